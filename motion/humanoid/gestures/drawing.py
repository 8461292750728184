"""Draw one stroke of speech: a gesture gives its form, and people's figures its place, size and slant."""

import math
import random
from typing import NamedTuple

import msgspec

from motion.core.rotations import Quat, rolled, rotate, swing_between
from motion.core.scalars import DEGREE, clamp, mix, ramp
from motion.core.vectors import Vec3, between, length, unit
from motion.fitting.figures import people
from motion.humanoid.gestures.timing import Key
from motion.humanoid.limbs.hand_pose import HandEntry

LANDMARK = "shoulder"  # only a hand that is placed from it, and in the air, is redrawn
# Places are [outward, up, forward] in arm lengths. The built-in beats are written for the first.
USUAL_PLACE, USUAL_ELBOW = Vec3(0.14, -0.42, 0.56), Vec3(0.1, -0.5, 0.02)
WRIST_TO_PALM = Vec3(0.02, 0.04, 0.2)  # with the arm a little longer, since mime is done close to the chest
# Shares of people's figures, for the quietest stroke and for the biggest.
SPREAD, LENGTH = (0.5, 1.1), (0.9, 2.0)
KEPT_THROUGH_A_THOUGHT = 0.6  # the correlation of one stroke's place with the next
LENGTH_SPREAD_SHARE, SLANT = 0.5, 24.0 * DEGREE
FOREARM_TURNS_HAND = 0.75
# The other hand does as the leading one, but less, and sometimes goes the same way and not the mirrored way.
OTHER_FOLLOWS, OTHER_OWN_SPREAD, SAME_WAY_CHANCE = 0.6, 0.4, 0.3
NEAREST, FURTHEST, LOWEST, LOWEST_SEATED, HIGHEST = 0.52, 1.0, -0.8, -0.46, 0.5
INMOST, INMOST_OF_TWO = -0.4, -0.12
CLEAR_OF_THE_CHEST, BESIDE_THE_CHEST, CHEST_ENDS = 0.48, 0.14, (0.15, 0.6)
CLEAR_OF_THE_FACE, FACE_BEGINS = 0.14, (-0.15, 0.15)
ELBOW_OUT_IF_HIGH, ELBOW_OUT_IF_ACROSS = 0.5, 0.9
RETURNS_TO_POISE = 0.55  # between strokes, a hand sinks only part of the way


class GestureSpace(NamedTuple):
    """How a speaker uses the room in front of them."""

    thought: int  # strokes with the same one keep to the same region
    vigour: float  # from 0 to 1
    seated: bool
    shift: Vec3  # the actor's own habit, from where people's strokes end
    spread: float  # and a multiple of how widely


def draw_stroke(
    keys: list[Key], apex: int, roams: float, space: GestureSpace, dice: random.Random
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
    size = mix(*LENGTH, space.vigour) * dice.lognormvariate(0, LENGTH_SPREAD_SHARE * fitted.length_spread)

    keys = [key._replace(hands=dict(key.hands)) for key in keys]
    for role, at_apex in keys[apex].hands.items():
        end = Vec3(*at_apex.at)
        inmost = INMOST if len(keys[apex].hands) == 1 else INMOST_OF_TWO
        moved = _within_reach(end + (centre + (other if role else lead)) * roams, inmost, space.seated)
        slant = rolled(roams * dice.gauss(0, SLANT))
        for key in keys:
            if role in key.hands and _is_in_the_air(hand := key.hands[role]):
                at = moved + rotate(slant, Vec3(*hand.at) - end) * mix(1.0, size, roams)
                key.hands[role] = _moved(hand, _within_reach(at, inmost, space.seated))
    return keys


def sink_towards(poise: Key, last: Key, seated: bool) -> Key:
    hands = dict(poise.hands)
    for role, hand in last.hands.items():
        if role in hands and _is_in_the_air(hand) and _is_in_the_air(hands[role]):
            at = between(Vec3(*hand.at), Vec3(*hands[role].at), RETURNS_TO_POISE)
            hands[role] = _moved(hands[role], _within_reach(at, INMOST_OF_TWO, seated))
    return poise._replace(hands=hands)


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
