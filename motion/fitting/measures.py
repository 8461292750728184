"""A recording in the terms of the controllers: what each would measure, and where the wrists are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from common.arrays import Floats
from motion.clips.animation import Animation
from motion.clips.performer import Performer, performer_of
from motion.core.springs import HALF_WAY
from motion.fitting.figures import HELD_HALF_LIFE_S, TRUNK
from motion.rig import quaternions
from motion.rig import skeleton as bones
from motion.rig.skeleton import on_side, sign_of

RATE = 30.0
JITTER_S = 0.05
HEADING_S = 4.0  # a slower turn than this is where the performer faces
CHEST_SHARE_OF_MASS = 0.35
STANDING_FROM_LEGS, STANDING_WITHIN_LEGS_S, TRAVEL_S = 0.85, 0.25, 0.5
STANDING_WITHIN_DEG = 35.0  # of upright, and of the heading


class Measured(NamedTuple):
    """At RATE."""

    trunk: Floats  # (frames, TRUNK), in degrees or percent of leg length
    wrists: Floats  # (frames, 2, 3): [outward, up, forward] from each shoulder, in arm lengths
    elbows: Floats  # likewise
    spacing: Floats  # of the ankles, in leg lengths
    standing: Floats  # 1 while the performer stands in one place, else 0


def measure(animation: Animation) -> Measured:
    performer = performer_of(animation)
    ahead = performer.smoothed(performer.way(bones.HIPS, (0, 0, 1)), HEADING_S)
    unturned = Rotation.from_euler("y", -np.arctan2(ahead[:, :1], ahead[:, 2:]))
    trunk = _trunk(performer, unturned)
    ankles = [performer.places[:, on_side(bones.FOOT, side)] for side in range(2)]
    height = performer.pelvis[:, 1] - np.minimum(ankles[0][:, 1], ankles[1][:, 1])
    travel = performer.speed(performer.smoothed(performer.pelvis, TRAVEL_S))
    bent = np.maximum(abs(trunk["lean"]), abs(trunk["hips_square"]))
    standing = (
        (height > STANDING_FROM_LEGS) & (travel < STANDING_WITHIN_LEGS_S) & (bent < STANDING_WITHIN_DEG)
    )
    columns = (
        np.stack([trunk[name] for name in TRUNK], axis=1),
        np.stack([_from_shoulder(performer, bones.HAND, side) for side in range(2)], axis=1),
        np.stack([_from_shoulder(performer, bones.LOWER_ARM, side) for side in range(2)], axis=1),
        np.linalg.norm(ankles[0] - ankles[1], axis=1),
    )
    frames = (np.arange(0, animation.seconds, 1 / RATE) * animation.rate).round().astype(int)
    trunk_rows, wrists, elbows, spacing = (performer.smoothed(it, JITTER_S)[frames] for it in columns)
    return Measured(trunk_rows, wrists, elbows, spacing, standing[frames].astype(float))


def _trunk(performer: Performer, unturned: Rotation) -> dict[str, Floats]:
    hips, chest, head = (
        (unturned * Rotation.from_quat(performer.turns[:, bone])).as_euler("YXZ", degrees=True).T
        for bone in (bones.HIPS, bones.UPPER_CHEST, bones.HEAD)
    )
    spine = performer.places[:, bones.NECK] - performer.pelvis
    mass = 100 * unturned.apply(performer.pelvis + CHEST_SHARE_OF_MASS * spine - performer.middle(bones.FOOT))
    at_rest = performer.offsets[bones.SPINE : bones.NECK + 1].sum(axis=0) - performer.offsets[bones.UPPER_LEG]
    _, up, forward = unturned.apply(spine).T
    return {
        "balance": mass[:, 2],
        "knees": np.minimum(_knee_deg(performer, 0), _knee_deg(performer, 1)),
        "pelvis_under": hips[1],
        "lean": np.degrees(np.arctan2(forward, up) - np.arctan2(at_rest[2], at_rest[1])),
        "chest_lift": (chest[1] - hips[1]) / 2,  # the waist has the other half
        "head_to_focus_pitch": head[1],
        "weight_between_feet": mass[:, 0],
        "hip_tilt": hips[2],
        "hips_square": hips[0],
        "shoulder_line": chest[2],
        "chest_to_focus": chest[0],
        "head_tilt": head[2],
        "head_to_focus_yaw": head[0],
    }


def _knee_deg(performer: Performer, side: int) -> Floats:
    hip, knee, ankle = (
        performer.places[:, on_side(bone, side)] for bone in (bones.UPPER_LEG, bones.LOWER_LEG, bones.FOOT)
    )
    cosine = (quaternions.unit(knee - hip) * quaternions.unit(ankle - knee)).sum(axis=1)
    bend: Floats = np.degrees(np.arccos(cosine.clip(-1, 1)))
    return bend


def _from_shoulder(performer: Performer, joint: int, side: int) -> Floats:
    shoulder, elbow, hand = (on_side(bone, side) for bone in (bones.UPPER_ARM, bones.LOWER_ARM, bones.HAND))
    reach = performer.places[:, on_side(joint, side)] - performer.places[:, shoulder]
    in_chest = quaternions.rotate(quaternions.inverse(performer.turns[:, bones.UPPER_CHEST]), reach)
    arm = np.linalg.norm(performer.offsets[[elbow, hand]], axis=1).sum()
    place: Floats = in_chest * (sign_of(side), 1, 1) / arm
    return place


def changes(values: Floats) -> Floats:
    """From what has been held."""
    return values - followed(values, HELD_HALF_LIFE_S)


def followed(values: Floats, half_life_s: float) -> Floats:
    """As the spring of `motion.core.springs.follow` would."""
    kept = np.exp(-HALF_WAY / half_life_s / RATE)
    result: Floats = values[0] + lfilter(
        [(1 - kept) ** 2], [1, -2 * kept, kept**2], values - values[0], axis=0
    )
    return result


def while_standing(recordings: Sequence[Measured], values: Sequence[Floats]) -> Floats:
    return np.concatenate([rows[it.standing > 0] for it, rows in zip(recordings, values, strict=True)])


def standing_s(recordings: Sequence[Measured]) -> float:
    return float(sum(recording.standing.sum() for recording in recordings) / RATE)
