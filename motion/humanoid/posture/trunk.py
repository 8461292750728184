"""Turn the negotiated angles into rotations of the spine, head and shoulders."""

from motion.core.compiled import kernel
from motion.core.rotations import IDENTITY, mirrored, rolled, turned, yawed
from motion.core.scalars import DEGREE
from motion.humanoid.posture.angles import Angles
from motion.rig.figure import Figure, turn_bone
from motion.rig.skeleton import CHEST, HEAD, HIPS, JAW, NECK, SHOULDER, SPINE, UPPER_CHEST, on_side, sign_of


@kernel
def pose_trunk(figure: Figure, angles: Angles) -> None:
    """The hips are left relative to the heading."""
    a = angles
    _bend(figure, HIPS, a.hips_yaw, a.hips_pitch, a.hips_roll)
    # The middle bone takes a third of each curve, so that the back is an arc and not two hinges.
    _bend(figure, SPINE, a.waist_yaw * 2 / 3, a.waist_pitch * 2 / 3, a.waist_roll * 2 / 3)
    yaw, pitch, roll = a.waist_yaw + a.chest_yaw, a.waist_pitch + a.chest_pitch, a.waist_roll + a.chest_roll
    _bend(figure, CHEST, yaw / 3, pitch / 3, roll / 3)
    _bend(figure, UPPER_CHEST, a.chest_yaw * 2 / 3, a.chest_pitch * 2 / 3, a.chest_roll * 2 / 3)
    _bend(figure, NECK, a.neck_yaw, a.neck_pitch, a.neck_roll)
    _bend(figure, HEAD, a.head_yaw, a.head_pitch, a.head_roll)
    turn_bone(figure, JAW, IDENTITY)
    for side in range(2):
        shrug = yawed(-a.shoulder_forward[side] * DEGREE) * rolled(a.shoulder_up[side] * DEGREE)
        turn_bone(figure, on_side(SHOULDER, side), mirrored(shrug, sign_of(side)))


@kernel
def _bend(figure: Figure, bone: int, yaw_deg: float, pitch_deg: float, roll_deg: float) -> None:
    turn_bone(figure, bone, turned(yaw_deg * DEGREE, pitch_deg * DEGREE, roll_deg * DEGREE))
