"""Each kind of action: the function that carries it out, and the parts of the body that it needs."""

from collections.abc import Callable
from typing import Any, NamedTuple

from server.stage.actions import (
    consuming,
    fleeing,
    gesturing,
    giving,
    handling,
    moving,
    operating,
    pattern,
    reaching,
    riding,
    sequencing,
    sitting,
)
from server.stage.actions.action import LEGS, VOICE, ActionError, Doing
from server.stage.actions.using import note_thing
from server.stage.mind import pursuing
from server.stage.speech import lines, listening


class Verb(NamedTuple):
    advance: Callable[[Doing, Any], bool]  # true when it is done
    needs: Callable[[Doing, Any], list[str]] = lambda doing, cue: []  # it also chooses the hand
    hesitant: bool = False  # an actor's style may delay it
    given: Callable[[Doing, Any], None] = lambda doing, cue: None  # before it waits for its turn
    ended: Callable[[Doing, ActionError | None], None] = lambda doing, error: None
    carries_on: Callable[[Any], bool] = lambda cue: (
        True
    )  # when the same cue comes again, and does not restart


def _legs(doing: Doing, cue: object) -> list[str]:
    return [LEGS]


def _never(cue: object) -> bool:
    return False


_CONSUME = Verb(consuming.consume, consuming.parts_to_consume, True, note_thing, consuming.end_consuming)

VERBS = {
    "walk": Verb(moving.walk, _legs, hesitant=True),
    "run": Verb(moving.walk, _legs),
    "turn": Verb(moving.turn, _legs, hesitant=True, carries_on=lambda cue: cue.by is None),
    "sit": Verb(sitting.sit, _legs, hesitant=True, given=note_thing),
    "stand": Verb(sitting.stand, sitting.legs_if_seated, hesitant=True),
    # These two aim once, and what they name may have moved since.
    "reach": Verb(reaching.reach, reaching.hand_for_target, hesitant=True, carries_on=_never),
    "point": Verb(reaching.point, reaching.hand_for_target, hesitant=True, carries_on=_never),
    "take": Verb(handling.take, handling.hand_for_prop, hesitant=True),
    "put": Verb(handling.put, handling.hand_for_prop, hesitant=True),
    "give": Verb(giving.give, giving.parts_to_give, hesitant=True),
    "receive": Verb(giving.receive, giving.parts_to_receive),
    "drink": _CONSUME,
    "eat": _CONSUME,
    "operate": Verb(operating.operate, _legs, True, note_thing, operating.end_operating),
    "ride": Verb(riding.ride, _legs, True, note_thing, riding.end_riding),
    "join": Verb(moving.join),
    "flee": Verb(fleeing.flee, _legs),
    "gesture": Verb(gesturing.gesture, gesturing.gesture_parts),
    "routine": Verb(sequencing.routine),
    "pursue": Verb(pursuing.pursue, ended=pursuing.end_pursuit),
    "wait": Verb(sequencing.wait, carries_on=_never),
    "test_pattern": Verb(pattern.show_pattern, ended=pattern.end_pattern),
    "say": Verb(
        lines.say, lambda doing, cue: [VOICE], given=lines.take_up, ended=lines.close, carries_on=_never
    ),
    "listen": Verb(listening.listen, carries_on=_never),
    "think": Verb(listening.think, ended=listening.end_state, carries_on=_never),
}
