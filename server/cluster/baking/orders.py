"""What a bake and the workers put in their queues. Whatever may be large is an object, which they name."""

from importlib.metadata import version

import msgspec

from server.baking.job import BakeJob
from voice.casting import voice_named
from voice.orders import VoiceError


class QueuedRow(msgspec.Struct, frozen=True):
    bake: str
    number: int
    job: str  # without its avatar and its clips' data, which many rows share
    avatar: str  # empty for a built-in body
    makings: str


class Result(msgspec.Struct, frozen=True):
    number: int
    baked: str = ""
    error: str = ""


def clip_object(bake: str, id: str) -> str:
    return f"{bake}/clips/{id}"


def makings_of(job: BakeJob) -> str:
    """All that this machine brings to the job. Another that differs would bake other files."""
    makings = f"Offbook {version('offbook')}"
    if not (name := job.player.entrance.voice):
        return makings
    try:
        voice = voice_named(name)
    except VoiceError:
        return f"{makings} without the voice {name}"
    return f"{makings} with the voice {voice.engine}:{voice.name}"
