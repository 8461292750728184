"""What the server and a job's process say to each other."""

from msgspec import Struct


class Export(Struct):
    take: str
    formats: list[str]
    fps: str | None
    archive: str  # the zip to make, in a folder that the job has to itself


class InstallVoices(Struct):
    pass


class RetakeOrder(Struct):
    script: str
    show: str | None
    take: str | None  # with none, the whole script is performed
    number: int
    lock: list[str]
    output: str
    seed: int
    rate: float


Order = Export | InstallVoices | RetakeOrder


class JobUpdate(Struct):
    progress: float = 0.0
    notes: list[str] = []
    error: str = ""
