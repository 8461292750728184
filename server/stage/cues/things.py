"""The set."""

from typing import Annotated, Literal

from msgspec import Meta

from server.stage.cues.base import Coordinates, Degrees, Place, SetCue, Size


class Mark(SetCue, frozen=True):
    position: Coordinates
    facing: Degrees | None = None


class Obstacle(SetCue, frozen=True):
    position: Coordinates
    size: Size | None = None
    facing: Degrees | None = None
    shape: Literal["box", "table"] | None = None


class Seat(SetCue, frozen=True):
    position: Coordinates
    facing: Degrees | None = None
    height: Annotated[float, Meta(ge=0.3, le=0.55)] | None = None


class Prop(SetCue, frozen=True):
    position: Place
    shape: Literal["cup", "bottle", "ball", "book", "box"] | None = None
    size: (
        Annotated[list[Annotated[float, Meta(ge=0.01, le=0.5)]], Meta(min_length=2, max_length=3)] | None
    ) = None
    facing: Degrees | None = None


class Remove(SetCue, frozen=True):
    pass
