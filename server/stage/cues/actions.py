"""What takes time, and owns parts of the body."""

from typing import Annotated

from msgspec import Meta

from server.stage.cues.base import ActorCue, Degrees, Hand, Name, Place, Seconds


class _Travel(ActorCue, frozen=True):
    to: Place
    speed: Annotated[float, Meta(ge=0.2, le=6)] | None = None
    facing: Degrees | Place | None = None
    distance: Annotated[float, Meta(ge=0.55, le=50)] | None = None
    follow: bool = False


class Walk(_Travel, frozen=True):
    pass


class Run(_Travel, frozen=True):
    pass


class Turn(ActorCue, frozen=True):
    to: Degrees | Place | None = None
    by: Annotated[float, Meta(ge=-180, le=180)] | None = None


class Sit(ActorCue, frozen=True):
    on: Name


class Stand(ActorCue, frozen=True):
    pass


class Reach(ActorCue, frozen=True):
    target: Place
    hand: Hand | None = None


class Point(ActorCue, frozen=True):
    target: Place
    hand: Hand | None = None
    seconds: Seconds = 1.2
    hold: bool = False


class Take(ActorCue, frozen=True):
    prop: Name
    hand: Hand | None = None


class Put(ActorCue, frozen=True):
    on: Place | None = None
    prop: Name | None = None


class Give(ActorCue, frozen=True):
    to: Name
    prop: Name | None = None


class Gesture(ActorCue, frozen=True):
    name: Name
    size: Annotated[float, Meta(ge=0.2, le=1.5)] = 1.0
    hand: Hand | None = None
    hold: bool = False


class Routine(ActorCue, frozen=True):
    name: Name
    target: Place | None = None
    times: Annotated[int, Meta(ge=1, le=1_000_000)] = 1


class Wait(ActorCue, frozen=True):
    seconds: Seconds


class TestPattern(ActorCue, tag="test_pattern", frozen=True):
    pass
