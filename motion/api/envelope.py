"""What a hand can reach from where the body is, how long that takes, and where to stand to do it."""

import math

from motion.core.rotations import rotate, unrotate, yawed
from motion.core.scalars import mix
from motion.core.vectors import Vec3, heading_to, vec
from motion.humanoid.limbs.hand_task import REACH
from motion.humanoid.state import Body
from motion.rig.figure import from_stage
from motion.rig.skeleton import HIPS, UPPER_ARM, UPPER_CHEST, on_side, sign_of

# Level distances from the root, in arm lengths.
NEAREST_ARMS, BEST_ARMS, FURTHEST_ARMS, CROUCHED_FURTHEST_ARMS = 0.5, 0.85, 1.5, 0.78
WITHOUT_A_STEP_ARMS = 1.3
SEATED_REACH_ARMS, SUPPORTED_REACH_ARMS = 1.6, 1.15  # from the shoulder
HIGHEST_ARMS = 0.88  # above the shoulder
CROUCHES_UNTURNED_DEG, CROUCH_BELOW_LEGS = (-5, 35), 0.7
STOOP_BELOW_LEGS, BETWEEN_HANDS_ARMS = 1.1, (2.0, 0.9)  # upright, stooping
LOWEST_M = 0.15
SQUARE_ON_DEG = 12.0  # an actor who steps up to something leaves it this far to the side of the reaching hand
REACH_S, REACH_S_PER_M = 0.9, 0.9
REACHES_UNTURNED_DEG, POINTS_UNTURNED_DEG = (-40, 85), (-45, 100)  # from across the body to outward


def heights_m(body: Body) -> tuple[float, float]:
    """The least and the most, above the floor that it stands on."""
    rig = body.figure.rig
    return LOWEST_M, rig.rest[UPPER_ARM, 1] + HIGHEST_ARMS * rig.arm_length


def nearer_side(body: Body, target: Vec3) -> int | None:
    """The side that a target is on, if it is close and that is clear."""
    local = _from_root(body, target)
    is_clear = abs(local.x) > max(0.12, 0.35 * local.z) and math.hypot(local.x, local.z) < 1.0
    return int(local.x < 0) if is_clear else None


def is_within_reach(body: Body, side: int, target: Vec3) -> bool:
    """Without a step, if nothing is in the way."""
    rig = body.figure.rig
    sitting = body.sitting
    local = _from_root(body, target)
    if not (sitting.settled and body.supported.settled):
        return False
    if body.supported.active:
        is_near = (
            math.dist(body.figure.position[on_side(UPPER_ARM, side)], target)
            < SUPPORTED_REACH_ARMS * rig.arm_length
        )
        return bool(is_near and from_stage(body.figure, UPPER_CHEST, target).z > 0.0)
    if sitting.wanted:
        upright = vec(rig.rest[on_side(UPPER_ARM, side)]) - vec(rig.rest[HIPS])
        shoulder = vec(sitting.hips) + rotate(yawed(body.root.heading), upright)
        is_near = math.dist(shoulder, target) < SEATED_REACH_ARMS * rig.arm_length
        return bool(is_near and target.y > sitting.hips[1] and local.z > -0.1)
    furthest_m = min(standing_distances_m(body, target)[1], WITHOUT_A_STEP_ARMS * rig.arm_length)
    across_deg, outward_deg = CROUCHES_UNTURNED_DEG if _is_low(body, target) else REACHES_UNTURNED_DEG
    is_handy = across_deg < _outward_deg(body, side, target) < outward_deg
    return is_handy and NEAREST_ARMS * rig.arm_length < math.hypot(local.x, local.z) < furthest_m


def can_point_unturned(body: Body, side: int, target: Vec3) -> bool:
    return POINTS_UNTURNED_DEG[0] < _outward_deg(body, side, target) < POINTS_UNTURNED_DEG[1]


def is_torn(body: Body, side: int, target: Vec3) -> bool:
    """Whether the other hand is held somewhere that one trunk cannot serve along with this target."""
    other, rig = body.hand_tasks[1 - side], body.figure.rig
    held = vec(other.target)
    stooping = min(_from_root(body, place).y for place in (held, target)) < STOOP_BELOW_LEGS * rig.leg_length
    most_arms = BETWEEN_HANDS_ARMS[1] if stooping else BETWEEN_HANDS_ARMS[0]
    return other.kind == REACH and math.dist(held, target) > rig.arm_length * most_arms


def standing_distances_m(body: Body, target: Vec3) -> tuple[float, float]:
    """The best and the furthest level distance from which to reach it."""
    rig = body.figure.rig
    rise_arms = (_from_root(body, target).y - rig.rest[UPPER_ARM, 1]) / rig.arm_length
    overhead = max(rise_arms + 0.3, 0.0) / (HIGHEST_ARMS + 0.3)
    upright_arms = mix(FURTHEST_ARMS, NEAREST_ARMS + 0.08, overhead**2)
    furthest_m = (CROUCHED_FURTHEST_ARMS if _is_low(body, target) else upright_arms) * rig.arm_length
    return min(BEST_ARMS * rig.arm_length, furthest_m - 0.02), furthest_m


def facing_to_reach(spot: Vec3, side: int, target: Vec3) -> float:
    return heading_to(spot, target) - sign_of(side) * math.radians(SQUARE_ON_DEG)


def reach_time_s(body: Body, side: int, target: Vec3) -> float:
    """A reach that needs the trunk waits for it, and the mood sets the pace."""
    rig = body.figure.rig
    manner = body.context.manner
    shoulder = on_side(UPPER_ARM, side)
    # From wherever the shoulder is, or from upright if that is further, since it must come back up too.
    upright_m = math.dist(rig.rest[shoulder], _from_root(body, target))
    far_m = max(math.dist(body.figure.position[shoulder], target), upright_m)
    seconds = REACH_S + REACH_S_PER_M * max(far_m - 0.8 * rig.arm_length, 0.0)
    return float(seconds * (1.0 - 0.3 * manner.energy + 0.6 * max(manner.guard, 0.0)))


def _from_root(body: Body, target: Vec3) -> Vec3:
    guide = body.root.guide
    return unrotate(yawed(guide.heading), target - vec(guide.position))


def _is_low(body: Body, target: Vec3) -> bool:
    return _from_root(body, target).y < CROUCH_BELOW_LEGS * body.figure.rig.leg_length


def _outward_deg(body: Body, side: int, target: Vec3) -> float:
    local = _from_root(body, target)
    return math.degrees(math.atan2(local.x * sign_of(side), local.z))
