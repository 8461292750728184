"""Show control: recording, the stage's clock, panic and reloading."""

from typing import Annotated

from msgspec import Meta

from server.cues.base import FASTEST, SLOWEST, Name, StageCue, StageTime, TimeCue, about


class Record(StageCue, frozen=True):
    """Starts recording a new take, or stops. `offbook perform` passes over it."""

    on: Annotated[bool, about("If false, stop.")] = True
    name: Annotated[Name | None, about("A plain name for the take. The server chooses the folder.")] = None


class Panic(StageCue, frozen=True):
    """Makes everyone silent and neutral, ahead of any cues that are still on their way to the stage.

    It ends all speech, actions, queued and scheduled cues, feelings, holds, looks, outside poses and
    autonomy, and undoes `pause` and `speed`. Actors keep their places, seats and props. A screenplay is held,
    and a replay pauses.
    """


class Reload(StageCue, frozen=True):
    """Reads the show and its library files again, as saving one of them does."""


class Pause(TimeCue, frozen=True):
    """Holds the clock and the sound. Frames keep coming. `offbook perform` passes over it."""


class Resume(TimeCue, frozen=True):
    """Lets the clock and the sound go on."""


class Speed(TimeCue, frozen=True):
    """Scales time. On a stage that is acting, lines keep their own pace. A replay has sound only at 1."""

    value: Annotated[float, Meta(ge=SLOWEST, le=FASTEST), about("1 is real time.")]


class Seek(TimeCue, frozen=True):
    """Jumps to a time in a replay."""

    to: Annotated[StageTime, about("In the take's seconds.")]


class Loop(TimeCue, frozen=True):
    """Chooses the part of a replay to play, and whether it repeats."""

    on: Annotated[bool, about("Repeat it.")] = True
    start: Annotated[StageTime, about("In the take's seconds.")] = 0.0
    end: Annotated[StageTime | None, about("By default the take's end.")] = None
