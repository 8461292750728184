"""Where an actor's root bone goes: along the ground between the feet, facing as they do.

A root under the hips would sway with every shift of weight, and played in place the feet would slide.
"""

import math

import numpy as np
from scipy.ndimage import gaussian_filter1d

from common.arrays import Floats
from motion.rig.kinematics import forward_kinematics
from motion.rig.quaternions import UP, about, rotate
from motion.rig.skeleton import FOOT, HIPS, LOWER_LEG, UPPER_LEG, on_side
from server.exports.plan import Plan
from server.exports.sampling import TICK_ROUNDING, Stretch
from server.stage.frame import Poses
from server.takes.reader import ActorTrack

SMOOTHING_S = 0.25  # a Gaussian's SD: enough to iron single steps out of a walk
REACH_SD = 4
LEGS = [HIPS, *(on_side(bone, side) for side in range(2) for bone in (UPPER_LEG, LOWER_LEG, FOOT))]
LEG_PARENTS, FEET = (-1, 0, 1, 2, 0, 4, 5), [3, 6]  # within those


def root_path(plan: Plan, track: ActorTrack, stretch: Stretch) -> tuple[Floats, Floats]:
    """Positions and rotations. It is smoothed over ticks, so the frame rate and range do not change it."""
    ticks = plan.ticks_at(np.array(stretch.frames)).clip(track.first_tick, track.end_tick - 1)
    first = int(ticks[0] + TICK_ROUNDING)
    width = SMOOTHING_S * plan.take.rate
    margin = math.ceil(REACH_SD * width) + 2
    cuts = stretch.cuts
    start = cuts[cuts <= first].max(initial=max(track.first_tick, first - margin))
    end = cuts[cuts > first].min(initial=min(track.end_tick, int(ticks[-1]) + margin))
    stance = _stance(plan.take.poses(track, int(start), int(end)), plan.take.offsets(track))
    smooth = gaussian_filter1d(stance, width, axis=1, mode="nearest", truncate=REACH_SD)
    x, z, heading = (np.interp(ticks, np.arange(start, end), values) for values in smooth)
    return np.stack([x, np.zeros_like(x), z], axis=1), about(UP, heading)


def _stance(poses: Poses, offsets: Floats) -> Floats:
    """Rows of x, z and heading. Both are such that the T-pose stands at the origin, facing +Z."""
    places, axes = forward_kinematics(
        offsets[LEGS], poses["hips"][:, None], poses["rotations"][:, LEGS], LEG_PARENTS
    )
    middle = places[:, FEET].mean(axis=1)
    rest = offsets[HIPS] + offsets[LEGS[1:]].sum(axis=0) / 2
    left = axes[:, FEET, 0].sum(axis=1)  # unlike the way it points, this holds as a foot rolls
    heading = np.unwrap(np.arctan2(-left[:, 2], left[:, 0]))
    middle -= rotate(about(UP, heading), rest)
    return np.stack([middle[:, 0], middle[:, 2], heading])
