"""Turn five curls and a spread into the rotations of fifteen finger bones."""

import numpy as np

from motion.core.compiled import kernel
from motion.core.rotations import about, mirrored, pitched, rolled, yawed
from motion.core.scalars import DEGREE, mix
from motion.core.vectors import Vec3, unit
from motion.humanoid.limbs.arm_pose import ArmPose
from motion.rig.figure import Figure, turn_bone
from motion.rig.skeleton import THUMB, on_side, sign_of

FIST = np.radians([84.0, 98.0, 58.0])  # knuckle, middle joint, tip
# Index to little finger, towards the thumb.
TOGETHER = np.radians([-7.0, 0.0, 5.0, 11.0])
SPLAYED = np.radians([14.0, 2.0, -10.0, -24.0])

# The thumb rests at 45 degrees, swings under the palm at its root, and folds across it.
THUMB_FOLD_AXIS = unit(Vec3(0.35, 1.0, -0.35))
THUMB_UNDER_PALM = (12.0 * DEGREE, 52.0 * DEGREE)  # flat, fist
THUMB_TO_INDEX = (16.0 * DEGREE, -10.0 * DEGREE)  # together, splayed
THUMB_FOLD = (38.0 * DEGREE, 55.0 * DEGREE)  # middle joint, tip


@kernel
def pose_fingers(figure: Figure, side: int, pose: ArmPose) -> None:
    thumb = on_side(THUMB, side)
    sign = sign_of(side)
    curl = pose.curl[0]
    under = mix(THUMB_UNDER_PALM[0], THUMB_UNDER_PALM[1], curl)
    inward = mix(THUMB_TO_INDEX[0], THUMB_TO_INDEX[1], pose.spread)
    turn_bone(figure, thumb, mirrored(pitched(under) * yawed(inward), sign))
    for joint in range(2):
        turn_bone(figure, thumb + 1 + joint, mirrored(about(THUMB_FOLD_AXIS, THUMB_FOLD[joint] * curl), sign))

    for finger in range(4):
        knuckle = thumb + 3 * (finger + 1)
        curl = pose.curl[finger + 1]
        fan = mix(TOGETHER[finger], SPLAYED[finger], pose.spread) * (1.0 - curl)
        turn_bone(figure, knuckle, mirrored(yawed(-fan) * rolled(-FIST[0] * curl), sign))
        for joint in range(1, 3):
            turn_bone(figure, knuckle + joint, mirrored(rolled(-FIST[joint] * curl), sign))
