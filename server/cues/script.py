"""Running a screenplay."""

from typing import Annotated

from msgspec import Meta

from server.cues.base import StageCue, about

_Count = Annotated[int, Meta(ge=1, le=10_000_000)]


class Go(StageCue, frozen=True):
    """Lets a screenplay that is held go on."""


class Hold(StageCue, frozen=True):
    """Holds the screenplay once the speech or move under way is over. The actors stay alive."""


class Jump(StageCue, frozen=True):
    """Cuts to a place in the screenplay. Give one of the three. The actors keep their minds."""

    number: Annotated[_Count | None, about("A speech, counted from 1 over the whole play.")] = None
    line: Annotated[_Count | None, about("A line of the file.")] = None
    scene: Annotated[_Count | None, about("A scene, counted from 1.")] = None
