"""Recording, and the stage's clock."""

from typing import Annotated

from msgspec import Meta

from server.stage.cues.base import FASTEST, SLOWEST, Name, StageCue, StageTime, TimeCue


class Record(StageCue, frozen=True):
    on: bool = True
    name: Name | None = None


class Pause(TimeCue, frozen=True):
    pass


class Resume(TimeCue, frozen=True):
    pass


class Speed(TimeCue, frozen=True):
    value: Annotated[float, Meta(ge=SLOWEST, le=FASTEST)]


class Seek(TimeCue, frozen=True):
    to: StageTime


class Loop(TimeCue, frozen=True):
    on: bool = True
    start: StageTime = 0.0
    end: StageTime | None = None
