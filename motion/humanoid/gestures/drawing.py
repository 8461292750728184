"""Draw one stroke of speech: a gesture gives its form, and people's figures its place, size and slant."""

import math
import random
from itertools import pairwise
from typing import NamedTuple

import msgspec

from motion.core.rotations import Quat, about, rolled, rotate, swing_between
from motion.core.scalars import DEGREE, clamp, mix, ramp
from motion.core.vectors import LEFT, Vec3, between, length, unit
from motion.fitting.figures import people
from motion.humanoid.gestures.pulls import FIRST_MUSCLE, GLANCE_DOWN, GLANCE_LEFT
from motion.humanoid.gestures.timing import Key
from motion.humanoid.limbs.hand_pose import HandEntry
from motion.rig.skeleton import sign_of

LANDMARK = "shoulder"  # only a hand that is placed from it, and in the air, is redrawn
# Places are [outward, up, forward] in arm lengths. The built-in beats are written for the first.
USUAL_PLACE, USUAL_ELBOW = Vec3(0.14, -0.42, 0.56), Vec3(0.1, -0.5, 0.02)
WRIST_TO_PALM = Vec3(
    -0.03, -0.04, 0.27
)  # with the arm a little longer, since mime is done close to the chest
# Shares of people's figures, at a vigour of 0 and of 1.
SPREAD, LENGTH = (0.3, 1.25), (0.7, 2.6)
PULLS = (0.5, 2.0)  # likewise, of what a gesture asks of the trunk
KEPT_THROUGH_A_THOUGHT = 0.3  # the correlation of one stroke's place with the next
LENGTH_SPREAD_SHARE, SLANT = 0.5, 40.0 * DEGREE
# Shares of the way from where a gesture is written to where it is drawn, before its apex and after.
SETS_OUT_FROM, RECOILS_TO, S_PER_ROOT_ARM = 0.45, 0.7, 0.55
# How far a thought turns the palms down: a mean and a spread, and the bounds.
TURNED_DOWN, TURNED_DOWN_BETWEEN = (22.0 * DEGREE, 40.0 * DEGREE), (-15.0 * DEGREE, 85.0 * DEGREE)
WINGED, MOST_WINGED, WING, WINGS_BETWEEN = (0.1, 0.7), 1.1, Vec3(0.7, 0.55, 0.1), (-0.55, 0.0)
FOREARM_TURNS_HAND = 0.75
# The other hand does as the leading one, but less, and sometimes goes the same way and not the mirrored way.
OTHER_FOLLOWS, OTHER_OWN_SPREAD, SAME_WAY_CHANCE = 0.7, 0.4, 0.35
# An echo goes from where a hand hangs, since one that waits at the belly looks parked.
WAITING_PLACE, SHARED_SHAPES = Vec3(0.42, -0.95, 0.2), ("open", "offering", "soft", "claw", "flat")
NEAREST, FURTHEST, LOWEST, LOWEST_SEATED, HIGHEST = 0.52, 1.1, -0.95, -0.46, 0.8
HIGHEST_END, WINDS_UP = 0.0, 0.12  # a stroke stays below the face, unless it is written higher
INMOST, INMOST_OF_TWO, BESIDE_A_PROP = -0.5, -0.12, 0.05
CLEAR_OF_THE_CHEST, BESIDE_THE_CHEST, CHEST_ENDS = 0.48, 0.14, (0.15, 0.6)
AHEAD = (0.42, 1.1)  # the furthest, by the room that there is
CLEAR_OF_THE_FACE, FACE_BEGINS = 0.14, (-0.1, 0.2)
ELBOW_OUT_IF_HIGH, ELBOW_OUT_IF_ACROSS = 0.3, 0.5
HIGH_FROM, EYES_LEAD_UP = (-0.15, 0.05), 0.2
LOOKS_AT_A_WIDE_HAND, WIDE_FROM, GLANCE_SHARE = 0.75, (0.3, 0.55), 0.9
RETURNS_TO_POISE, HIGHEST_POISE = 0.45, -0.35  # between strokes, a hand sinks only part of the way


class GestureSpace(NamedTuple):
    """How a speaker uses the room in front of them."""

    thought: int  # strokes with the same one keep to the same region
    vigour: float  # 0 for the quietest stroke, and 1 for that of someone miming a story
    glances: bool  # the eyes may leave the listener for the hand
    aside: float  # radians to the left, where the thought is put
    echo: float  # how much of a one-handed stroke the other hand makes too
    seated: bool
    room: float  # 0 with someone or something right in front, and 1 with nothing in reach
    carrying: bool  # the other hand has something in the way
    shift: Vec3  # the actor's own habit, from where people's strokes end
    spread: float  # and a multiple of how widely


def draw_stroke(
    keys: list[Key], apex: int, side: int, roams: float, space: GestureSpace, dice: random.Random
) -> list[Key]:
    fitted, thought = people().strokes, random.Random(space.thought)
    fresh = math.sqrt(1.0 - KEPT_THROUGH_A_THOUGHT)
    drawn = [math.sqrt(KEPT_THROUGH_A_THOUGHT) * thought.gauss() + fresh * dice.gauss() for _ in range(3)]
    centre = (Vec3(*fitted.place) + WRIST_TO_PALM - USUAL_PLACE) * space.vigour + space.shift
    spread = mix(*SPREAD, space.vigour) * space.spread
    lead = _spread_out(drawn) * spread
    other = lead * OTHER_FOLLOWS + _spread_out([dice.gauss() for _ in range(3)]) * (OTHER_OWN_SPREAD * spread)
    if thought.random() < SAME_WAY_CHANCE:
        other = other._replace(x=-lead.x)
    turned_down = clamp(thought.gauss(*TURNED_DOWN), *TURNED_DOWN_BETWEEN) * roams
    winged = clamp(thought.gauss(*WINGED), 0.0, MOST_WINGED) * space.vigour * roams * space.room
    size = mix(*LENGTH, space.vigour) * dice.lognormvariate(0, LENGTH_SPREAD_SHARE * fitted.length_spread)

    keys = [key._replace(hands=dict(key.hands)) for key in keys]
    for key in keys:
        if space.echo and 0 in key.hands:
            key.hands[1] = _echo_of(key.hands[0], space.echo)
    for role, at_apex in keys[apex].hands.items():
        end = Vec3(*at_apex.at)
        inmost = BESIDE_A_PROP if space.carrying else INMOST
        own = space.echo if role and space.echo else 1.0
        moved = end + (centre + (other if role else lead)) * (roams * own)
        moved = _within_reach(moved._replace(y=min(moved.y, max(end.y, HIGHEST_END))), inmost, space.seated)
        slant = rolled(roams * dice.gauss(0, SLANT))
        for index, key in enumerate(keys):
            if role in key.hands and _is_in_the_air(hand := key.hands[role]):
                out_there = SETS_OUT_FROM if index < apex else 1.0 if index == apex else RECOILS_TO
                at = between(end, moved, out_there) + rotate(slant, Vec3(*hand.at) - end) * mix(
                    1.0, size, roams
                )
                at = at._replace(y=min(at.y, max(hand.at[1], HIGHEST_END) + WINDS_UP))
                at = _within_reach(at, inmost, space.seated)
                at = at._replace(z=min(at.z, mix(*AHEAD, space.room)))
                key.hands[role] = _turned_down(_moved(hand, at), turned_down, winged)
    keys = [_with_pulls(_with_hands_apart(key), mix(1.0, mix(*PULLS, space.vigour), roams)) for key in keys]
    _allow_time(keys, apex)
    if not space.glances:
        return [it._replace(pulls=it.pulls | {GLANCE_LEFT: 0.0, GLANCE_DOWN: 0.0}) for it in keys]
    if keys[apex].hands and dice.random() < LOOKS_AT_A_WIDE_HAND * roams:
        _look_at_the_hand(keys, apex, side)
    return keys


def _turned_down(hand: HandEntry, turn: float, winged: float) -> HandEntry:
    """The forearm rolls the palm towards the floor. A `winged` elbow comes up with a high hand."""
    palm = Vec3(*hand.palm)
    turn *= ramp(unit(palm).y, -0.9, -0.2)
    roll = about(unit(Vec3(*hand.at) - USUAL_ELBOW), turn)
    return msgspec.structs.replace(
        hand,
        fingers=tuple(rotate(roll, Vec3(*hand.fingers))),
        palm=tuple(rotate(roll, palm)),
        elbow=tuple(Vec3(*hand.elbow) + WING * (winged * ramp(hand.at[1], *WINGS_BETWEEN))),
    )


def _echo_of(lead: HandEntry, echo: float) -> HandEntry:
    at = between(WAITING_PLACE, Vec3(*lead.at), echo)
    shape = lead.shape if lead.shape in SHARED_SHAPES else "relaxed"
    return msgspec.structs.replace(_moved(lead, at) if _is_in_the_air(lead) else lead, shape=shape)


def _with_hands_apart(key: Key) -> Key:
    """Both may go to one side, but neither passes the other."""
    if len(key.hands) < 2 or not all(map(_is_in_the_air, key.hands.values())):
        return key
    short = max(2 * INMOST_OF_TWO - sum(hand.at[0] for hand in key.hands.values()), 0.0) / 2
    return key._replace(
        hands={role: _moved(it, Vec3(*it.at) + LEFT * short) for role, it in key.hands.items()}
    )


def _with_pulls(key: Key, size: float) -> Key:
    return key._replace(
        pulls={row: pull * (size if row < FIRST_MUSCLE else 1.0) for row, pull in key.pulls.items()}
    )


def _allow_time(keys: list[Key], apex: int) -> None:
    """A movement that has grown takes longer, so that it is not flung. The apex keeps its time."""
    late_s = 0.0
    for index, (last, key) in enumerate(pairwise(keys), 1):
        both = key.hands.keys() & last.hands.keys()
        way = max((math.dist(key.hands[role].at, last.hands[role].at) for role in both), default=0.0)
        short_s = max(S_PER_ROOT_ARM * math.sqrt(way) - (key.end_s - key.start_s), 0.0)
        if index <= apex:
            keys[index] = key._replace(start_s=max(key.start_s - short_s, last.start_s))
        else:
            keys[index] = key._replace(start_s=key.start_s + late_s, end_s=key.end_s + late_s + short_s)
            late_s += short_s


def _look_at_the_hand(keys: list[Key], apex: int, side: int) -> None:
    """Up to the apex, if it goes well out to the side or up."""
    out, up, forward = next(iter(keys[apex].hands.values())).at
    wide = max(ramp(out, *WIDE_FROM), ramp(up, *HIGH_FROM))
    glance = {
        GLANCE_LEFT: wide * sign_of(side) * GLANCE_SHARE * math.degrees(math.atan2(out, forward)),
        GLANCE_DOWN: wide * GLANCE_SHARE * math.degrees(math.atan2(-up - EYES_LEAD_UP, 1.0)),
    }
    for index in range(apex + 1):
        keys[index] = keys[index]._replace(pulls=glance | keys[index].pulls)


def sink_towards(poise: Key, last: Key, seated: bool) -> Key:
    hands = dict(poise.hands)
    for role, hand in last.hands.items():
        if role in hands and _is_in_the_air(hand) and _is_in_the_air(hands[role]):
            at = between(Vec3(*hand.at), Vec3(*hands[role].at), RETURNS_TO_POISE)
            at = at._replace(y=min(at.y, HIGHEST_POISE))
            hands[role] = _moved(hands[role], _within_reach(at, INMOST, seated))
    return _with_hands_apart(poise._replace(hands=hands))


def _spread_out(normal: list[float]) -> Vec3:
    rows = people().strokes.place_spread
    return Vec3(*(sum(gain * value for gain, value in zip(row, normal, strict=True)) for row in rows))


def _is_in_the_air(hand: HandEntry) -> bool:
    return hand.on == LANDMARK and hand.drift > 0.0


def _within_reach(at: Vec3, inmost: float, seated: bool) -> Vec3:
    up = clamp(at.y, LOWEST_SEATED if seated else LOWEST, HIGHEST)
    out = max(at.x, mix(inmost, CLEAR_OF_THE_FACE, ramp(up, *FACE_BEGINS)))
    at = Vec3(out, up, max(at.z, mix(CLEAR_OF_THE_CHEST, BESIDE_THE_CHEST, ramp(out, *CHEST_ENDS))))
    return unit(at) * clamp(length(at), NEAREST, FURTHEST)


def _moved(hand: HandEntry, at: Vec3) -> HandEntry:
    """The hand turns with its forearm, so the wrist is bent as it was."""
    before, after = unit(Vec3(*hand.at) - USUAL_ELBOW), unit(at - USUAL_ELBOW)
    turn: Quat = swing_between(before, unit(between(before, after, FOREARM_TURNS_HAND)))
    lifted = ELBOW_OUT_IF_HIGH * max(at.y - hand.at[1], 0.0) + ELBOW_OUT_IF_ACROSS * max(-at.x, 0.0)
    return msgspec.structs.replace(
        hand,
        at=tuple(at),
        fingers=tuple(rotate(turn, Vec3(*hand.fingers))),
        palm=tuple(rotate(turn, Vec3(*hand.palm))),
        elbow=(hand.elbow[0] + lifted, *hand.elbow[1:]),
    )
