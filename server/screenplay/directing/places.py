"""Places in a play."""

from collections.abc import Callable
from itertools import accumulate

from msgspec import Struct

from common.errors import UserError
from server import cues
from server.screenplay.play import Play, Speech


class Place(Struct, frozen=True, order=True):
    """A beat, by its indices."""

    scene: int = 0
    beat: int = 0


def share_done(play: Play) -> Callable[[Place], float]:
    before = [0, *accumulate(len(scene.beats) for scene in play.scenes)]
    return lambda place: (before[place.scene] + place.beat) / (before[-1] + 1)


def find(play: Play, cue: cues.Jump) -> Place:
    if sum(wish is not None for wish in (cue.number, cue.line, cue.scene)) != 1:
        raise UserError('Give "jump" one of "number", "line" and "scene".')
    for index, scene in enumerate(play.scenes):
        if index + 1 == cue.scene or (cue.line and cue.line <= scene.line):
            return Place(index)
        for offset, beat in enumerate(scene.beats):
            if (isinstance(beat, Speech) and beat.number == cue.number) or (
                cue.line and cue.line <= beat.line
            ):
                return Place(index, offset)
    if cue.line:
        raise UserError(f"The script has nothing to perform from line {cue.line} on.")
    kind, count = ("scene", len(play.scenes)) if cue.scene else ("speech", sum(1 for _ in play.speeches()))
    raise UserError(f"The script has no {kind} {cue.scene or cue.number}. It has {count}.")
