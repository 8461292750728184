"""Find a clip's floor, and when each foot is planted. Lengths are in leg lengths."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import grey_opening

from common.arrays import Floats
from motion.clips.frames import LIFTED, ON_FLOOR, ON_STEP
from motion.clips.performer import Mask, Performer, spells, without_short
from motion.rig import quaternions
from motion.rig.skeleton import FOOT, LOWER_LEG, TOES, UPPER_ARM, UPPER_LEG, on_side

# Files do not say where the sole is, so every foot is taken to be a usual one.
ANKLE_HEIGHT, HEEL_BEHIND, BALL_AHEAD, TOES_LONG = 0.09, 0.07, 0.15, 0.08
SOLE_DOWN, FLAT, SHIN_UPRIGHT = 0.05, 0.94, 0.94  # the least height of each one's own up
# A foot is still if it is within this many times the clip's own drift, and between these speeds a second.
DRIFTS, STILLEST, LOOSEST = 5.0, 0.03, 0.3
STILL_PER_BODY_SPEED, STILL_PER_RADIAN = 0.12, 0.04
NEAR_FLOOR, FLOOR_WANDERS, FLOOR_CLUSTER, FLOOR_SMOOTHING_S = 0.05, 0.1, 0.03, 0.25
LONGEST_LEAP_S, DRIFTS_FOR_S, STEADY_SHARE = 1.2, 2.5, 0.8
_RADII = {UPPER_LEG: 0.1, LOWER_LEG: 0.06, UPPER_ARM: 0.07}
LAIN_ON = [on_side(bone, side) for bone in _RADII for side in range(2)]
LAIN_ON_RADII = np.repeat(list(_RADII.values()), 2)
SHORTEST_S, SHORTEST_LIFT_S, LEAST_STEP, ON_STEP_S = 0.05, 0.25, 0.05, 0.2
LEAST_TILT, MOST_TILT = np.radians(1.5), np.radians(28.0)
LEAST_STANDING_S = 0.1
BELT_FROM, BELT_STEADINESS, ON_THE_SPOT = 0.25, 0.6, 0.35
FILES_FLOOR = (-0.15, 3.0)  # the heights of a body for which its file's floor is believed


def sole_of(body: Performer, side: int) -> Floats:
    """(frames, 3, 3): the heel, the ball and the tip of the toes."""
    foot, toes = on_side(FOOT, side), on_side(TOES, side)
    ahead = float(np.clip(body.offsets[toes, 2], 0.6 * BALL_AHEAD, 1.3 * BALL_AHEAD))
    heel = body.carried(foot, (0.0, -ANKLE_HEIGHT, -HEEL_BEHIND))
    drop = float(np.clip(-body.offsets[toes, 1], 0.0, ANKLE_HEIGHT))
    ball = body.carried(foot, (0.0, -drop, ahead)) - (0.0, ANKLE_HEIGHT - drop, 0.0)
    toe_way = body.way(toes, (0.0, 0.0, TOES_LONG))
    return np.stack([heel, ball, ball + toe_way], axis=1)


def _height(sole: Floats) -> Floats:
    lowest: Floats = sole[:, :2, 1].min(axis=1)
    return lowest


def _is_flat(body: Performer, side: int) -> Mask:
    return body.way(on_side(FOOT, side), (0.0, 1.0, 0.0))[:, 1] > FLAT


def belt_speed(body: Performer) -> Floats:
    """How fast a clip that walks on the spot would travel. Zero for any other."""
    none = np.zeros(3)
    if np.ptp(body.pelvis[:, ::2], axis=0).max() > ON_THE_SPOT or len(body.places) < 4:
        return none
    soles = np.stack([sole_of(body, side) for side in range(2)], axis=1)
    heights = np.stack([_height(soles[:, side]) for side in range(2)], axis=1)
    lower = heights.argmin(axis=1)
    frames = np.arange(len(lower))
    velocity = np.gradient(soles[:, :, :2].mean(axis=2), axis=0)[frames, lower] * body.rate * (1, 0, 1)
    low = heights.min(axis=1) <= max(heights.min() + FLOOR_CLUSTER, np.percentile(heights.min(axis=1), 30))
    usual: Floats = np.median(velocity[low], axis=0)
    speed = np.linalg.norm(usual)
    steady = np.mean(np.linalg.norm(velocity[low] - usual, axis=1) < 0.5 * speed) > BELT_STEADINESS
    treads = np.column_stack([_is_flat(body, side) for side in range(2)])[frames, lower][low].any()
    return -usual if speed > BELT_FROM and steady and treads and 0 < lower.mean() < 1 else none


def _still(body: Performer, side: int) -> Mask:
    foot = on_side(FOOT, side)
    speed = body.speed(sole_of(body, side)).min(axis=1)
    slow = speed < LOOSEST
    drift = np.median(speed[slow]) if slow.any() else LOOSEST
    limit = np.clip(DRIFTS * drift, STILLEST, LOOSEST)
    limit += STILL_PER_BODY_SPEED * body.speed(body.pelvis) * limit / LOOSEST
    limit += STILL_PER_RADIAN * body.speed(body.way(foot, (0.0, 0.0, 1.0)))
    still: Mask = (speed < limit) & (body.way(foot, (0.0, 1.0, 0.0))[:, 1] > SOLE_DOWN)
    return still


def with_level_feet(body: Performer) -> Performer:
    """Many files' T-poses have the feet tipped. Under an upright shin, a foot that is still is flat."""
    turns = body.turns.copy()
    for side in range(2):
        foot, toes, knee = on_side(FOOT, side), on_side(TOES, side), on_side(LOWER_LEG, side)
        shin = quaternions.unit(body.places[:, knee] - body.places[:, foot])
        lower = body.places[:, foot, 1] < body.places[:, on_side(FOOT, 1 - side), 1] + FLOOR_CLUSTER
        standing = _still(body, side) & lower & (shin[:, 1] > SHIN_UPRIGHT)
        if standing.sum() < LEAST_STANDING_S * body.rate:
            continue
        ups = quaternions.rotate(quaternions.inverse(turns[standing, foot]), quaternions.UP)
        up = quaternions.unit(np.median(ups, axis=0))
        if LEAST_TILT < (tilt := np.arccos(up[1])) < MOST_TILT:
            level = quaternions.about(quaternions.unit(np.cross(quaternions.UP, up)), np.array(tilt))
            turns[:, [foot, toes]] = quaternions.product(turns[:, [foot, toes]], level)
    return body._replace(turns=turns)


def on_the_floor(body: Performer) -> Performer:
    """With its floor at 0 throughout, though a studio's slopes and a converted file's may wander."""
    body = body.moved(quaternions.UP * -floor_height(body))
    contacts = foot_contacts(body, FLOOR_WANDERS)
    heights = np.column_stack([_height(sole_of(body, side)) for side in range(2)])
    levels = np.where(contacts == ON_FLOOR, heights, np.inf).min(axis=1)

    # With no foot down for long, someone is lying on the floor, unless they keep to a level such as a bed's.
    lowest = (body.places[:, LAIN_ON, 1] - LAIN_ON_RADII).min(axis=1)
    lowest = np.minimum(lowest, heights.min(axis=1))
    for spell in spells(contacts.max(axis=1) == LIFTED):
        if spell.stop - spell.start > LONGEST_LEAP_S * body.rate:
            gaps = lowest[spell]
            steady = np.mean(np.abs(gaps - np.median(gaps)) < FLOOR_WANDERS) > STEADY_SHARE
            drifts = not steady and spell.stop - spell.start > DRIFTS_FOR_S * body.rate
            if drifts or np.median(gaps) < FLOOR_WANDERS:
                levels[spell] = grey_opening(
                    gaps, (math.ceil(LONGEST_LEAP_S * body.rate / 2),), mode="nearest"
                )
    if not len(known := np.flatnonzero(np.isfinite(levels))):
        return body
    floor = body.smoothed(np.interp(np.arange(len(levels)), known, levels[known]), FLOOR_SMOOTHING_S)
    return body.moved(floor[:, None] * -quaternions.UP)


def floor_height(body: Performer) -> float:
    """The lowest level at which it often stands. One that flies or lies keeps its file's own floor."""
    standing = [_still(body, side) & _is_flat(body, side) for side in range(2)]
    rests = np.concatenate([_height(sole_of(body, side))[standing[side]] for side in range(2)])
    lowest = float(np.percentile(body.places[..., 1].min(axis=1), 5))
    if len(rests) and (low := np.percentile(rests, 8)) < lowest + FLOOR_WANDERS:
        return float(np.median(rests[rests < low + FLOOR_CLUSTER]))
    return 0.0 if FILES_FLOOR[0] < lowest < FILES_FLOOR[1] else lowest - ANKLE_HEIGHT


def foot_contacts(body: Performer, near_floor: float = NEAR_FLOOR) -> NDArray[np.uint8]:
    """(frames, 2), for a performer whose floor is at 0."""
    contacts = np.zeros((len(body.places), 2), np.uint8)
    soles = [sole_of(body, side) for side in range(2)]
    for side, sole in enumerate(soles):
        height, still = _height(sole), _still(body, side)
        # A foot that hardly goes anywhere between two rests has only been jolted.
        for gap in spells(~still):
            ends = sole[[max(gap.start - 1, 0), min(gap.stop, len(sole) - 1)]]
            moved = np.linalg.norm(sole[gap] - ends[0], axis=2).min(axis=1).max()
            if gap.stop - gap.start < SHORTEST_LIFT_S * body.rate and moved < LEAST_STEP and still.any():
                still[gap] = gap.start > 0 and gap.stop < len(sole)
        for spell in spells(without_short(still, SHORTEST_S * body.rate)):
            if height[spell].min() < near_floor:
                touching = sole[spell, :, 1].min(axis=1) < near_floor
                contacts[spell, side] = ON_FLOOR * touching
            elif spell.stop - spell.start > ON_STEP_S * body.rate:
                bears_weight = (height[spell] < _height(soles[1 - side])[spell] + FLOOR_CLUSTER).any()
                contacts[spell, side] = ON_STEP * bears_weight
    return contacts
