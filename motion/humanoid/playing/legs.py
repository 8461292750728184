"""A clip on the hips and legs, before the feet are kept."""

from motion.clips.sampling import ClipSample, rotation_in
from motion.core.compiled import kernel
from motion.core.joins import join_point
from motion.core.rotations import put_quat, quat, rotate, yawed
from motion.core.scalars import soft_max
from motion.core.vectors import UP, put_vec, vec
from motion.humanoid.base.pose import join_bone
from motion.humanoid.limbs.legs import between_hips
from motion.humanoid.state import Body
from motion.rig.figure import (
    Figure,
    fitted,
    offset_of,
    place_bone,
    place_upper_body,
    position_of,
    to_stage,
    turn_bone,
)
from motion.rig.skeleton import HEAD, HIPS, LOWER_LEG, TOES, UPPER_CHEST, UPPER_LEG, on_side

LOW_LEGS = 0.7  # with the pelvis any higher, only feet and hands can be on the floor
# How far each stays above the floor, in leg lengths.
PELVIS_LEGS, KNEE_LEGS, CHEST_LEGS, HEAD_LEGS, FLOOR_SOFTNESS_LEGS = 0.11, 0.06, 0.11, 0.09, 0.03
# How much each counts towards the length of a join. Getting up off the floor takes well over a second.
HIPS_IMPORTANCE_PER_LEG, HIPS_TURN_IMPORTANCE, LEG_IMPORTANCE = 11.0, 3.0, 1.0


@kernel
def lay_clip_on_legs(body: Body, sample: ClipSample) -> None:
    """The pelvis is scaled by the length of the legs, which keeps the feet near the floor."""
    figure, rig = body.figure, body.figure.rig
    heading = yawed(body.root.heading)
    hips = heading * rotation_in(sample, HIPS)
    figure.floor = body.root.position[1]
    pelvis = rotate(heading, vec(sample.pose.pelvis) * rig.leg_length) + UP * rig.sole.ankle_height
    pelvis += vec(body.root.position)
    turn_bone(figure, HIPS, hips)
    put_quat(figure.rotation[HIPS], hips)
    put_vec(figure.position[HIPS], pelvis - rotate(hips, between_hips(figure)))
    for side in range(2):
        for bone in range(on_side(UPPER_LEG, side), on_side(TOES, side) + 1):
            turn_bone(figure, bone, fitted(rig, bone, rotation_in(sample, bone)))
    if sample.pose.pelvis[1] < LOW_LEGS:
        figure.position[HIPS, 1] += depth_in_floor_m(figure)


@kernel
def depth_in_floor_m(figure: Figure) -> float:
    """A body that is stouter than the clip's, or longer in the thigh, would sink in as it kneels or lies."""
    leg_m = figure.rig.leg_length
    place_upper_body(figure)
    pelvis_y = to_stage(figure, HIPS, between_hips(figure)).y
    lowest = min(pelvis_y - PELVIS_LEGS * leg_m, position_of(figure, UPPER_CHEST).y - CHEST_LEGS * leg_m)
    lowest = min(lowest, to_stage(figure, HEAD, vec(figure.rig.skull.centre)).y - HEAD_LEGS * leg_m)
    for side in range(2):
        place_bone(figure, on_side(UPPER_LEG, side))
        knee = to_stage(figure, on_side(UPPER_LEG, side), offset_of(figure, on_side(LOWER_LEG, side)))
        lowest = min(lowest, knee.y - KNEE_LEGS * leg_m)
    return soft_max(figure.floor - lowest, 0.0, FLOOR_SOFTNESS_LEGS * leg_m)


@kernel
def join_legs(body: Body) -> None:
    base, figure, join = body.base_pose, body.figure, body.base_pose.legs_join
    importance = HIPS_IMPORTANCE_PER_LEG / figure.rig.leg_length
    hips = join_point(join, base.hips, base.hips_gap, position_of(figure, HIPS), importance)
    put_vec(figure.position[HIPS], hips)
    join_bone(base, join, figure, HIPS, HIPS_TURN_IMPORTANCE)
    put_quat(figure.rotation[HIPS], quat(figure.local[HIPS]))
    for side in range(2):
        for bone in range(on_side(UPPER_LEG, side), on_side(TOES, side) + 1):
            join_bone(base, join, figure, bone, LEG_IMPORTANCE)
