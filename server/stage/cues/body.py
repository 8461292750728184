"""Attention, and the layers of the body."""

from typing import Annotated

from msgspec import Meta, field

from server.stage.cues.base import (
    MAX_GAIN,
    ActorCue,
    Coordinates,
    Degrees,
    Hand,
    Name,
    Place,
    Quaternion,
    Share,
)


class Look(ActorCue, frozen=True):
    target: Place | None = None
    steady: bool = False


class Release(ActorCue, frozen=True):
    hand: Hand | None = None


class Stop(ActorCue, frozen=True):
    pass


class Gain(ActorCue, frozen=True):
    layer: Name
    value: Annotated[float, Meta(ge=0, le=MAX_GAIN)]


class Pose(ActorCue, frozen=True):
    bones: dict[Name, Quaternion] = field(default_factory=dict)
    weight: Share = 1.0
    position: Coordinates | None = None
    facing: Degrees | None = None
