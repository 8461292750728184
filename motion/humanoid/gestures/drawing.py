"""Draw one stroke of speech: a gesture gives its form, and people's figures its place, size and slant."""

import math
import random
from itertools import pairwise
from typing import NamedTuple

import msgspec

from motion.core.rotations import Quat, rolled, rotate
from motion.core.scalars import DEGREE, clamp, mix, ramp
from motion.core.vectors import Vec3, between
from motion.fitting.figures import people
from motion.humanoid.gestures.space import (
    GestureSpace,
    is_in_the_air,
    moved,
    turned_down,
    with_hands_apart,
    with_natural_elbow,
    within_reach,
)
from motion.humanoid.gestures.timing import S_PER_ROOT_ARM, Key, longest_way
from motion.humanoid.limbs.hand_pose import HandEntry

# Places are [outward, up, forward] in arm lengths. The built-in beats are written for this one.
USUAL_PLACE = Vec3(0.14, -0.42, 0.56)
# With the arm a little longer, since mime is done close to the chest.
WRIST_TO_PALM = Vec3(-0.03, -0.04, 0.27)
TALK_IS_NARROWER = Vec3(-0.2, -0.03, 0.02)  # than mime: its hands are mostly between the shoulders
REACHES_TO_ITS_PLACE = Vec3(0.08, 0.08, 0.2)  # the leading hand, in a thought that is put to one side
OPENS_OUT_BETWEEN = (1.7, 0.6)  # of vigour
# Shares of people's figures, at a vigour of 0 and of 1.
SPREAD, LENGTH = (0.3, 1.2), (0.7, 2.6)
KEPT_THROUGH_A_THOUGHT = 0.85  # the correlation of one stroke's place with the next
LENGTH_SPREAD_SHARE, SLANT = 0.5, 35.0 * DEGREE
CHECKS_S = 0.07  # at its apex, so that it is seen to land on the syllable
DIES_AWAY = 0.78  # each stroke of a thought is this much of the one before
# Shares of the way from where a gesture is written to where it is drawn, before its apex and after.
SETS_OUT_FROM, RECOILS_TO = 0.45, 0.95
# What a thought keeps to. Each is a mean and a spread, and then the bounds.
TURNED_DOWN, TURNED_DOWN_BETWEEN = (0.0, 20.0 * DEGREE), (-20.0 * DEGREE, 32.0 * DEGREE)
ELBOW_RAISED, ELBOW_RAISED_BETWEEN = (-4.0 * DEGREE, 8.0 * DEGREE), (-15.0 * DEGREE, 15.0 * DEGREE)
BEND, BEND_BETWEEN = (0.13, 0.1), (-0.12, 0.28)
NATURAL_ELBOW_FROM_ROAMS = 0.3
# The other hand does as the leading one, but less, and sometimes goes the same way and not the mirrored way.
OTHER_FOLLOWS, OTHER_OWN_SPREAD, SAME_WAY_CHANCE = 0.7, 0.4, 0.35
# An echo goes from where a hand hangs, since one that waits at the belly looks parked.
WAITING_PLACE, SHARED_SHAPES = Vec3(0.2, -0.98, 0.26), ("open", "offering", "soft", "claw", "flat")
# A stroke stays below the face, unless it is written higher or has great vigour.
HIGHEST_END, SOARS_BETWEEN, WINDS_UP = (0.08, 0.45), (0.8, 1.6), 0.14
LOWEST_END, VIGOUR_LIFTS, LIFTS_BETWEEN = -0.56, 0.25, (0.7, 1.2)  # down by the hips, a beat only paddles
# Between strokes, a hand sinks only part of the way. It goes further from where it would be tiring to hold.
SINKS_TO_POISE, OUTSTRETCHED_BETWEEN, HIGHEST_POISE = (0.16, 0.5), (0.82, 1.05), 0.02


class Form(NamedTuple):
    """What all the strokes of one thought have in common."""

    places: list[list[float]]  # for each hand, in standard deviations
    same_way: bool
    slant: float
    turned_down: float
    elbow_raised: float
    bend: float


def draw_stroke(
    keys: list[Key], apex: int, roams: float, space: GestureSpace, dice: random.Random
) -> list[Key]:
    form = _form_of(space.thought)
    size = mix(*LENGTH, space.vigour) * DIES_AWAY**space.earlier
    size *= dice.lognormvariate(0, LENGTH_SPREAD_SHARE * people().strokes.length_spread)
    keys = [key._replace(hands=dict(key.hands), bend=form.bend * roams**0.5) for key in keys]
    for key in keys:
        if space.echo and 0 in key.hands:
            key.hands[1] = _echo_of(key.hands[0], space.echo)
    shifts, slant = _shifts(form, space, dice), rolled(roams * form.slant)
    for role in keys[apex].hands:
        own = space.echo if role and space.echo else 1.0
        shift = (shifts[role] * roams + space.shift) * own
        _redraw_hand(keys, apex, role, shift, mix(1.0, size, roams), slant, space)
    keys = [_with_arms_of(form, with_hands_apart(key), roams) for key in keys]
    _allow_time(keys, apex)
    return keys


def sink_towards(poise: Key, last: Key, space: GestureSpace) -> Key:
    """A hand that is in the air keeps most of the pose that it ended in."""
    hands = dict(poise.hands)
    for role, hand in last.hands.items():
        if role in hands and is_in_the_air(hand) and is_in_the_air(hands[role]):
            stretched = ramp(math.hypot(*hand.at), *OUTSTRETCHED_BETWEEN)
            at = between(Vec3(*hand.at), Vec3(*hands[role].at), mix(*SINKS_TO_POISE, stretched))
            sunk = moved(hand, within_reach(at._replace(y=min(at.y, HIGHEST_POISE)), space))
            hands[role] = msgspec.structs.replace(sunk, drift=hands[role].drift, shape=_eased(hand.shape))
    return with_hands_apart(poise._replace(hands=hands))


def _eased(shape: str) -> str:
    return "soft" if shape in SHARED_SHAPES else shape


def _form_of(thought: int) -> Form:
    dice = random.Random(thought)
    return Form(
        [[dice.gauss() for _ in range(3)] for _ in range(2)],
        dice.random() < SAME_WAY_CHANCE,
        dice.gauss(0, SLANT),
        clamp(dice.gauss(*TURNED_DOWN), *TURNED_DOWN_BETWEEN),
        clamp(dice.gauss(*ELBOW_RAISED), *ELBOW_RAISED_BETWEEN),
        clamp(dice.gauss(*BEND), *BEND_BETWEEN),
    )


def _shifts(form: Form, space: GestureSpace, dice: random.Random) -> tuple[Vec3, Vec3]:
    """Of the leading hand and the other, from where the gesture is written."""
    kept, fresh = math.sqrt(KEPT_THROUGH_A_THOUGHT), math.sqrt(1.0 - KEPT_THROUGH_A_THOUGHT)
    spread = mix(*SPREAD, space.vigour) * space.spread
    lead, own = (_spread_out([kept * it + fresh * dice.gauss() for it in place]) for place in form.places)
    other = lead * OTHER_FOLLOWS + own * OTHER_OWN_SPREAD
    if form.same_way:
        other = other._replace(x=-lead.x)
    centre = (Vec3(*people().strokes.place) + WRIST_TO_PALM - USUAL_PLACE) * space.vigour
    centre += TALK_IS_NARROWER * ramp(space.vigour, *OPENS_OUT_BETWEEN)
    return centre + lead * spread + REACHES_TO_ITS_PLACE * bool(space.aside), centre + other * spread


def _redraw_hand(
    keys: list[Key], apex: int, role: int, shift: Vec3, size: float, slant: Quat, space: GestureSpace
) -> None:
    written = Vec3(*keys[apex].hands[role].at)
    highest = mix(*HIGHEST_END, ramp(space.vigour, *SOARS_BETWEEN)) + max(space.shift.y, 0.0)
    end = written + shift
    lowest = min(written.y, LOWEST_END) + VIGOUR_LIFTS * ramp(space.vigour, *LIFTS_BETWEEN)
    up = clamp(end.y, lowest + min(space.shift.y, 0.0), max(written.y, highest))
    end = within_reach(end._replace(y=up), space)
    sets_out_from = 1.0 if space.earlier else SETS_OUT_FROM
    for index, key in enumerate(keys):
        if role in key.hands and is_in_the_air(hand := key.hands[role]):
            out_there = sets_out_from if index < apex else 1.0 if index == apex else RECOILS_TO
            at = between(written, end, out_there) + rotate(slant, Vec3(*hand.at) - written) * size
            at = at._replace(y=min(at.y, max(hand.at[1], highest) + WINDS_UP))
            key.hands[role] = moved(hand, within_reach(at, space))


def _with_arms_of(form: Form, key: Key, roams: float) -> Key:
    natural = min(roams / NATURAL_ELBOW_FROM_ROAMS, 1.0)
    hands = dict(key.hands)
    for role, hand in key.hands.items():
        if is_in_the_air(hand):
            turned = turned_down(hand, form.turned_down * roams)
            hands[role] = with_natural_elbow(turned, form.elbow_raised, natural)
    return key._replace(hands=hands)


def _echo_of(lead: HandEntry, echo: float) -> HandEntry:
    at = between(WAITING_PLACE, Vec3(*lead.at), echo)
    shape = lead.shape if lead.shape in SHARED_SHAPES else "relaxed"
    return msgspec.structs.replace(moved(lead, at) if is_in_the_air(lead) else lead, shape=shape)


def _allow_time(keys: list[Key], apex: int) -> None:
    """A movement that has grown takes longer, so that it is not flung. The apex keeps its time."""
    late_s = CHECKS_S
    for index, (last, key) in enumerate(pairwise(keys), 1):
        short_s = max(S_PER_ROOT_ARM * math.sqrt(longest_way(last, key)) - (key.end_s - key.start_s), 0.0)
        if index <= apex:
            keys[index] = key._replace(start_s=max(key.start_s - short_s, last.start_s))
        else:
            keys[index] = key._replace(start_s=key.start_s + late_s, end_s=key.end_s + late_s + short_s)
            late_s += short_s


def _spread_out(normal: list[float]) -> Vec3:
    rows = people().strokes.place_spread
    return Vec3(*(sum(gain * value for gain, value in zip(row, normal, strict=True)) for row in rows))
