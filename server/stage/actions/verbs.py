"""Each kind of action: the function that carries it out, and the parts of the body that it needs."""

from collections.abc import Callable
from typing import Any, NamedTuple

from server.stage.actions import gesturing, giving, handling, moving, pattern, reaching
from server.stage.actions.action import LEGS, VOICE, ActionError, Doing
from server.stage.speech import lines, listening


class Verb(NamedTuple):
    advance: Callable[[Doing, Any], bool]  # true when it is done
    needs: Callable[[Doing, Any], list[str]] = lambda doing, cue: []  # it also chooses the hand
    hesitant: bool = False  # an actor's style may delay it
    given: Callable[[Doing, Any], None] = lambda doing, cue: None  # before it waits for its turn
    ended: Callable[[Doing, ActionError | None], None] = lambda doing, error: None


def _legs(doing: Doing, cue: object) -> list[str]:
    return [LEGS]


VERBS = {
    "walk": Verb(moving.walk, _legs, hesitant=True),
    "run": Verb(moving.walk, _legs),
    "turn": Verb(moving.turn, _legs, hesitant=True),
    "sit": Verb(moving.sit, _legs, hesitant=True),
    "stand": Verb(moving.stand, moving.legs_if_seated, hesitant=True),
    "reach": Verb(reaching.reach, reaching.hand_for_target, hesitant=True),
    "point": Verb(reaching.point, reaching.hand_for_target, hesitant=True),
    "take": Verb(handling.take, handling.hand_for_prop, hesitant=True),
    "put": Verb(handling.put, handling.hand_for_prop, hesitant=True),
    "give": Verb(giving.give, giving.parts_to_give, hesitant=True),
    "receive": Verb(giving.receive, giving.parts_to_receive),
    "gesture": Verb(gesturing.gesture, gesturing.gesture_parts),
    "routine": Verb(gesturing.routine),
    "wait": Verb(gesturing.wait),
    "test_pattern": Verb(pattern.show_pattern, ended=pattern.end_pattern),
    "say": Verb(lines.say, lambda doing, cue: [VOICE], given=lines.take_up, ended=lines.close),
    "listen": Verb(listening.listen),
    "think": Verb(listening.think, ended=listening.end_state),
}
