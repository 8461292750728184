"""Each kind of action: the function that carries it out, and the parts of the body that it needs."""

from server import cues
from server.stage.mind import pursuing
from server.stage.scheduler import ActionContext, Verb
from server.stage.speech import greeting, lines, listening
from server.stage.state.action import LEGS, VOICE
from server.stage.verbs import (
    clip,
    consume,
    doors,
    flee,
    gesture,
    give,
    operate,
    pattern,
    postures,
    pouring,
    reach,
    ride,
    routine,
    sit,
    striking,
    take_put,
    throwing,
    touch,
    walk,
)
from server.stage.verbs.using import note_thing


def _legs(ctx: ActionContext, cue: object) -> list[str]:
    return [LEGS]


def _walk(ctx: ActionContext, cue: cues.Walk | cues.Run) -> bool:
    arrived = walk.walk(ctx, cue)
    greeting.be_seen_coming(ctx, cue, arrived)
    return arrived


def _never(cue: object) -> bool:
    return False


_CONSUME = Verb(consume.consume, consume.parts_to_consume, True, note_thing, consume.end_consuming)

VERBS = {
    "walk": Verb(_walk, _legs, hesitant=True),
    "run": Verb(_walk, _legs),
    "turn": Verb(walk.turn, _legs, hesitant=True, carries_on=lambda cue: cue.by is None),
    "sit": Verb(postures.sit_anywhere, _legs, hesitant=True, given=note_thing),
    "kneel": Verb(postures.kneel, _legs, hesitant=True),
    "crouch": Verb(postures.crouch, _legs, hesitant=True),
    "lie": Verb(postures.lie, _legs, hesitant=True),
    "lean": Verb(postures.lean, _legs, hesitant=True),
    "stand": Verb(sit.stand, sit.legs_if_down, hesitant=True),
    # These two aim once, and what they name may have moved since.
    "reach": Verb(reach.reach, reach.hand_for_target, hesitant=True, carries_on=_never),
    "point": Verb(reach.point, reach.hand_for_target, hesitant=True, carries_on=_never),
    "take": Verb(take_put.take, take_put.hand_for_prop, hesitant=True),
    "put": Verb(take_put.put, take_put.hand_for_prop, hesitant=True),
    "give": Verb(give.give, give.parts_to_give, hesitant=True),
    "receive": Verb(give.receive, give.parts_to_receive),
    "throw": Verb(throwing.throw, throwing.parts_to_throw, hesitant=True),
    "catch": Verb(throwing.catch, throwing.parts_to_catch),
    "drop": Verb(throwing.drop, take_put.hand_for_prop),
    "pour": Verb(pouring.pour, pouring.parts_to_pour, hesitant=True, ended=pouring.end_pouring),
    "hold_out": Verb(pouring.hold_out, pouring.parts_to_hold_out),
    "strike": Verb(striking.strike, striking.parts_to_strike),
    "open": Verb(doors.swing, doors.parts_to_swing, hesitant=True),
    "close": Verb(doors.swing, doors.parts_to_swing, hesitant=True),
    "touch": Verb(touch.touch_someone, _legs, hesitant=True, ended=touch.end_touch),
    "be_touched": Verb(touch.be_touched, touch.parts_to_be_touched, ended=touch.end_touch),
    "drink": _CONSUME,
    "eat": _CONSUME,
    "operate": Verb(operate.operate, _legs, True, note_thing, operate.end_operating),
    "ride": Verb(ride.ride, _legs, True, note_thing, ride.end_riding),
    "join": Verb(walk.join),
    "flee": Verb(flee.flee, _legs),
    "gesture": Verb(gesture.gesture, gesture.gesture_parts),
    "clip": Verb(clip.clip, clip.clip_parts),
    "routine": Verb(routine.routine),
    "pursue": Verb(pursuing.pursue, ended=pursuing.end_pursuit),
    "wait": Verb(routine.wait, carries_on=_never),
    "test_pattern": Verb(pattern.show_pattern, ended=pattern.end_pattern),
    "say": Verb(
        lines.say, lambda ctx, cue: [VOICE], given=lines.take_up, ended=lines.close, carries_on=_never
    ),
    "listen": Verb(listening.listen, carries_on=_never),
    "think": Verb(listening.think, ended=listening.end_state, carries_on=_never),
}
