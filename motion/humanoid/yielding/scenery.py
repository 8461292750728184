"""The floor, the seat and the nearest furniture, as an arm that gives way meets them."""

from motion.core.compiled import kernel
from motion.core.rotations import rotate
from motion.core.scalars import ramp, soft_max
from motion.core.vectors import ORIGIN, UP, Vec3, across, between, cross, length, sided, unit
from motion.humanoid.limbs.arm_pose import arm_limb, forearm_of, upper_arm_of
from motion.humanoid.limbs.arms import Arm, move_progress
from motion.humanoid.limbs.clearance import CUSHION_M, out_of_furniture
from motion.humanoid.yielding.neighbour import Rod
from motion.rig.figure import Figure, FurnitureBox, position_of, rotation_of
from motion.rig.skeleton import HAND, UPPER_ARM, UPPER_CHEST, on_side, sign_of

HAND_WITHIN_PALMS, OVER_A_TOP_ARMS, FINGERS_M = 2.2, 0.45, 0.08
HANGS_PALMS, GOES_FORWARD = 1.2, (0.35, 1.0)  # shares of its move
RISES_AT_ARMS = Vec3(0.25, 0.18, 0.15)  # outward and ahead of the shoulder, and above where it is bound
UNDER_A_TOP_M, SURFACES, SURFACED = 2.0, (0.0, 0.2), (1.0, 0.8)  # shares of its move
ON_TOP_FROM_M, ALONG_A_SLEEVE, SLEEVE_GIVES = (-0.02, 0.02), 4, 0.25  # the last is a share of its radius


@kernel
def is_by_the_set(figure: Figure, wrist: Vec3) -> bool:
    within_m = HAND_WITHIN_PALMS * figure.rig.palm_length
    if wrist.y - figure.floor < within_m or (figure.by_a_seat and _touches(figure.seat, wrist, within_m)):
        return True
    return figure.by_furniture and (
        _touches(figure.furniture, wrist, within_m) or _over_the_top(figure, wrist) > 0.0
    )


@kernel
def _touches(box: FurnitureBox, point: Vec3, radius_m: float) -> bool:
    return length(out_of_furniture(box, point, radius_m)) > 0.0


@kernel
def push_on_a_finger(figure: Figure, point: Vec3, radius_m: float, surfacing: float) -> Vec3:
    """It begins only once they touch, so a hand may lie flat.

    One that is `surfacing` is pushed out from under a top, or the top would hold it down.
    """
    push = UP * soft_max(figure.floor + radius_m - CUSHION_M - point.y, 0.0, CUSHION_M)
    if figure.by_furniture:
        plain = out_of_furniture(figure.furniture, point, radius_m - CUSHION_M)
        push += between(plain, out_of_furniture(figure.furniture, point, radius_m, UNDER_A_TOP_M), surfacing)
    if figure.by_a_seat:
        push += out_of_furniture(figure.seat, point, radius_m - CUSHION_M)
    return push


@kernel
def lift_over_the_top(figure: Figure, rod: Rod, wrist: Vec3) -> tuple[float, Vec3]:
    """How far along it to lift a sleeve whose hand is over a table. The nearest way out may be downwards."""
    over = _over_the_top(figure, wrist) if figure.by_furniture else 0.0
    share, lift_m, weights = 0.0, 0.0, 1e-12
    for step in range(ALONG_A_SLEEVE + 1 if over > 0.0 else 0):
        along = step / ALONG_A_SLEEVE
        point, radius_m = between(rod.start, rod.end, along), rod.end_radius * (1.0 - SLEEVE_GIVES)
        level = Vec3(point.x, max(point.y, figure.furniture.centre[1]), point.z)
        depth_m = length(out_of_furniture(figure.furniture, level, radius_m - CUSHION_M))
        share, lift_m, weights = share + along * depth_m**2, lift_m + depth_m**3, weights + depth_m**2
    return share / weights, UP * (over * lift_m / weights) if lift_m > 0.0 else ORIGIN


@kernel
def _over_the_top(figure: Figure, wrist: Vec3) -> float:
    box = figure.furniture
    above_m = wrist.y - _top_m(box)
    is_over = above_m < OVER_A_TOP_ARMS * figure.rig.arm_length and _is_over_furniture(box, wrist)
    return ramp(above_m, *ON_TOP_FROM_M) * is_over


@kernel
def _is_over_furniture(box: FurnitureBox, wrist: Vec3) -> bool:
    """Or near enough for the fingers to be."""
    return _touches(box, Vec3(wrist.x, box.centre[1], wrist.z), FINGERS_M)


@kernel
def is_below_the_top(figure: Figure, side: int) -> bool:
    """Of the hand, with its fingers hanging."""
    lowest_m = figure.position[on_side(HAND, side), 1] - HANGS_PALMS * figure.rig.palm_length
    return bool(figure.by_furniture and lowest_m < _top_m(figure.furniture))


@kernel
def surfacing_share(arm: Arm, figure: Figure, side: int) -> float:
    """1 for a hand that is on its way from below the top of the nearest furniture to above it."""
    progress = move_progress(arm)
    if not (arm.from_below and figure.by_furniture and progress < 1.0):
        return 0.0
    limb, upper = arm_limb(figure, side), upper_arm_of(arm.goal)
    goal = rotate(upper, limb.upper) + rotate(upper * forearm_of(arm.goal, limb), limb.lower)
    goal = rotate(rotation_of(figure, UPPER_CHEST), sided(goal, sign_of(side)))
    above_m = figure.position[on_side(UPPER_ARM, side), 1] + goal.y - _top_m(figure.furniture)
    return ramp(above_m, *ON_TOP_FROM_M) * ramp(progress, *SURFACES) * ramp(progress, *SURFACED)


@kernel
def past_the_edge(arm: Arm, figure: Figure, side: int, wrist: Vec3) -> Vec3:
    """Where to aim for now. A hand that is bound for a top comes up by the body before it goes forward."""
    shoulder, box = position_of(figure, on_side(UPPER_ARM, side)), figure.furniture
    if not (
        arm.from_below and arm.passing > 0.0 and wrist.y > _top_m(box) and _is_over_furniture(box, wrist)
    ):
        return wrist
    ahead = unit(across(wrist - shoulder, UP))
    beside = (
        ahead * RISES_AT_ARMS.z + cross(UP, ahead) * (sign_of(side) * RISES_AT_ARMS.x) + UP * RISES_AT_ARMS.y
    )
    raised = Vec3(shoulder.x, wrist.y, shoulder.z) + beside * figure.rig.arm_length
    return between(raised, wrist, ramp(move_progress(arm), *GOES_FORWARD))


@kernel
def _top_m(box: FurnitureBox) -> float:
    return float(box.centre[1] + box.half_size[1])
