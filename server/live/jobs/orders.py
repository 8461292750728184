"""What the server and a job's process say to each other, as JSON."""

from msgspec import Struct


class Export(Struct, tag=True):
    take: str
    formats: list[str]
    fps: str | None
    archive: str  # the zip to make, in a folder that the job has to itself


class InstallVoices(Struct, tag=True):
    pass


class RetakeOrder(Struct, tag=True):
    script: str
    show: str | None
    take: str | None  # with none, the whole script is performed
    number: int
    lock: list[str]
    output: str
    seed: int
    rate: float


Order = Export | InstallVoices | RetakeOrder


class JobUpdate(Struct, omit_defaults=True):
    progress: float | None = None
    notes: list[str] = []
    error: str = ""
