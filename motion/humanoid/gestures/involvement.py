"""How much of the body goes into a drawn stroke: the weight behind it, and the eyes that go with it."""

import math
import random

from motion.core.scalars import clamp, mix, ramp
from motion.core.vectors import ORIGIN, Vec3, between
from motion.humanoid.gestures.keys import controller_targets
from motion.humanoid.gestures.pulls import FIRST_MUSCLE, GLANCE_DOWN, GLANCE_LEFT
from motion.humanoid.gestures.space import GestureSpace, is_in_the_air
from motion.humanoid.gestures.timing import Key
from motion.rig.skeleton import sign_of

PULLS = (0.5, 1.35)  # multiples of what a gesture asks of the trunk, at a vigour of 0 and of 1
# Some thoughts are of the forearm alone, and some of the whole body.
WEIGHT_SPREAD, MOST_WEIGHT = 0.55, 1.4
# Degrees, for each arm length that a stroke comes down and goes out to the side.
BY_A_FALL = {"knees": 14.0, "lean": 6.0, "chest_lift": 3.0, "head_to_focus_pitch": 9.0, "balance": 2.5}
BY_A_SWEEP = {"shoulder_line": -3.0, "head_tilt": -4.0, "hips_square": 13.0, "weight_between_feet": 4.0}
THRUST_COUNTS, LONGEST_STROKE, LONGEST_RISE = 0.7, 0.7, 0.25
GATHERS, STAYS_DOWN = -0.3, 0.35  # shares of that, before the apex and after
SEATED_WEIGHT = 0.85
# With no legs to move on, a seated speaker goes into a thought from the hips, or sits back from it.
SEATED_LEAN, SEATED_LEAN_DEG, LEANS_EARLY = {"lean": 1.0, "pelvis_under": 0.6}, (-5.0, 16.0), 0.5
WATCHES_ITS_HANDS, WATCHES_BY_WEIGHT, LOOKS_AT_A_WIDE_HAND = 0.1, 0.2, 0.6
WIDE_FROM, HIGH_FROM = (0.25, 0.5), (-0.1, 0.15)
# From the shoulder to the eyes, and how far beyond the hand they look.
EYES, BEYOND = Vec3(-0.32, 0.22, 0.1), 0.3
GLANCE_MOST_DEG = (65.0, 40.0)  # aside, and up or down


def involve_body(keys: list[Key], apex: int, side: int, roams: float, space: GestureSpace) -> list[Key]:
    dice = random.Random(f"{space.thought} body")
    weight = min(space.vigour * dice.lognormvariate(0, WEIGHT_SPREAD), MOST_WEIGHT)
    size = mix(1.0, mix(*PULLS, space.vigour * space.room), roams)
    pulls = [
        {row: pull * (size if row < FIRST_MUSCLE else 1.0) for row, pull in key.pulls.items()} for key in keys
    ]
    if apex and 0 in keys[apex - 1].hands and is_in_the_air(keys[apex - 1].hands[0]):
        travel = Vec3(*keys[apex].hands[0].at) - Vec3(*keys[apex - 1].hands[0].at)
        freedom = SEATED_WEIGHT if space.seated else space.room
        _put_weight_behind(pulls, apex, side, travel * (weight * freedom))
    if space.seated:
        lean_deg = dice.uniform(*SEATED_LEAN_DEG) * min(space.vigour, 1.0)
        for index, at_key in enumerate(pulls):
            _add_pulls(at_key, side, SEATED_LEAN, lean_deg * (LEANS_EARLY if index < apex else 1.0))
    if space.glances:
        watches = dice.random() < WATCHES_ITS_HANDS + WATCHES_BY_WEIGHT * weight
        if watches or dice.random() < LOOKS_AT_A_WIDE_HAND:
            glances = [_glance_at_hands(key, side, watches) for key in keys]
            # The eyes are there before the hands.
            glances = [glances[apex]] * apex + glances[apex:]
            pulls = [own | it if watches else it | own for own, it in zip(pulls, glances, strict=True)]
    else:
        pulls = [it | {GLANCE_LEFT: 0.0, GLANCE_DOWN: 0.0} for it in pulls]
    return [key._replace(pulls=it) for key, it in zip(keys, pulls, strict=True)]


def _put_weight_behind(pulls: list[dict[int, float]], apex: int, side: int, travel: Vec3) -> None:
    """The body gathers against the stroke, gives with it, and comes only part of the way back."""
    fall = clamp(THRUST_COUNTS * travel.z - travel.y, -LONGEST_RISE, LONGEST_STROKE)
    sweep = clamp(travel.x, -LONGEST_STROKE, LONGEST_STROKE)
    asked = {name: gain * fall for name, gain in BY_A_FALL.items()}
    asked |= {name: gain * sweep for name, gain in BY_A_SWEEP.items()}
    for index, at_key in enumerate(pulls):
        share = GATHERS if index < apex else 1.0 if index == apex else STAYS_DOWN
        _add_pulls(at_key, side, asked, share)


def _add_pulls(at_key: dict[int, float], side: int, asked: dict[str, float], share: float) -> None:
    for name, pull in asked.items():
        for row, sign in controller_targets(side)[name]:
            at_key[row] = at_key.get(row, 0.0) + share * sign * pull


def _glance_at_hands(key: Key, side: int, watches: bool) -> dict[int, float]:
    """Someone who is not watching them looks only after a hand that goes wide or high."""
    if 0 not in key.hands or not is_in_the_air(key.hands[0]):
        return {}
    lead = Vec3(*key.hands[0].at)
    share = 1.0 if watches else max(ramp(lead.x, *WIDE_FROM), ramp(lead.y, *HIGH_FROM))
    out, up, forward = between(ORIGIN, lead - EYES, share)
    aside_deg, down_deg = (math.degrees(math.atan2(it, forward + BEYOND)) for it in (out, -up))
    return {
        GLANCE_LEFT: sign_of(side) * clamp(aside_deg, -GLANCE_MOST_DEG[0], GLANCE_MOST_DEG[0]),
        GLANCE_DOWN: clamp(down_deg, -GLANCE_MOST_DEG[1], GLANCE_MOST_DEG[1]),
    }
