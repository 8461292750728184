"""Reaching and pointing, and getting near enough to reach."""

import math
from collections.abc import Callable

import numpy as np

from motion.core.rotations import Quat, put_quat, rotate, unrotate, yawed
from motion.core.scalars import mix
from motion.core.vectors import Vec3, put_vec, vec
from motion.limbs.hand_pose import HandShape
from motion.limbs.job import NO_CONTROL, POINT, REACH
from motion.rig.skeleton import HAND, HIPS, SIDE_NAMES, UPPER_ARM, on_side, sign_of
from server.stage import cues, places
from server.stage.actions.action import HANDS, LEGS, ActionError, Doing
from server.stage.actions.moving import face_if_idle, get_up, spot_beside
from server.stage.actions.routing import Goal, go
from server.stage.places import heading_to

# Level distances from the root, in arm lengths.
NEAREST_ARMS, BEST_ARMS, FURTHEST_ARMS, CROUCHED_FURTHEST_ARMS = 0.5, 0.85, 1.5, 0.78
WITHOUT_A_STEP_ARMS = 1.3
SEATED_REACH_ARMS = 1.6  # from the shoulder
HIGHEST_ARMS = 0.88  # above the shoulder
CROUCHES_UNTURNED_DEG, CROUCH_BELOW_LEGS = (-5, 35), 0.7
STOOP_BELOW_LEGS, BETWEEN_HANDS_ARMS = 1.1, (2.0, 0.9)  # upright, stooping
LOWEST_M = 0.15
SQUARE_ON_DEG = 12.0  # an actor who steps up to something leaves it this far to the side of the reaching hand
REACH_S, REACH_S_PER_M = 0.9, 0.9
TRUNK_HALF_LIFE_SHARE = 0.38  # of the reach's time
EXACT_M, NEAR_ENOUGH_TO_GRASP_M, FALLEN_SHORT_M = 0.0002, 0.012, 0.01
SHAPE_BY_QUALITY = {"forceful": "claw", "guarded": "cupped", "heavy": "relaxed", "open": "open"}
GLANCE_S = 1.1
REACHES_UNTURNED_DEG, POINTS_UNTURNED_DEG = (-40, 85), (-45, 100)  # from across the body to outward


def choose_hand(doing: Doing, asked: str | None, target: Vec3 | None) -> int:
    """The hand asked for, else a free one: on the target's side if that is clear, else the leading one."""
    if asked:
        return SIDE_NAMES.index(asked)
    side = doing.lead_side
    if target is not None:
        local = _from_root(doing, target)
        if abs(local.x) > max(0.12, 0.35 * local.z) and math.hypot(local.x, local.z) < 1.0:
            side = int(local.x < 0)
    return min(
        (side, 1 - side), key=lambda s: (bool(doing.part.holding[s]), doing.agenda.is_at_work(doing, s))
    )


def hand_for_target(doing: Doing, cue: cues.Reach | cues.Point) -> list[str]:
    doing.action.side = choose_hand(doing, cue.hand, places.sight(doing.company, cue.target, 1.0))
    return [HANDS[doing.action.side]]


def _from_root(doing: Doing, target: Vec3) -> Vec3:
    guide = doing.body.root.guide
    return unrotate(yawed(guide.heading), target - vec(guide.position))


def _is_low(doing: Doing, target: Vec3) -> bool:
    return bool(_from_root(doing, target).y < CROUCH_BELOW_LEGS * doing.body.figure.rig.leg_length)


def _outward_deg(doing: Doing, target: Vec3) -> float:
    local = _from_root(doing, target)
    return math.degrees(math.atan2(local.x * sign_of(doing.action.side), local.z))


def require_height(doing: Doing, target: Vec3) -> float:
    """How far it is above the shoulder, in arm lengths, if a hand can go that high and that low."""
    rig, height = doing.body.figure.rig, _from_root(doing, target).y
    rise = (height - rig.rest[UPPER_ARM, 1]) / rig.arm_length
    if rise > HIGHEST_ARMS or height < LOWEST_M - 1e-6:
        highest_m = rig.rest[UPPER_ARM, 1] + HIGHEST_ARMS * rig.arm_length
        heights = f"{LOWEST_M:g} to {highest_m:.2f} m"
        raise ActionError(
            "out_of_reach", f'A height of {height:.2f} m is out of reach: "{doing.who}" reaches {heights}.'
        )
    return float(rise)


def _furthest_m(doing: Doing, target: Vec3) -> float:
    """The level distance at which a standing actor can still reach this height."""
    rig, rise = doing.body.figure.rig, require_height(doing, target)
    if _is_low(doing, target):
        return float(CROUCHED_FURTHEST_ARMS * rig.arm_length)
    overhead = max(rise + 0.3, 0.0) / (HIGHEST_ARMS + 0.3)
    return float(mix(FURTHEST_ARMS, NEAREST_ARMS + 0.08, overhead**2) * rig.arm_length)


def is_within_reach(doing: Doing, target: Vec3) -> bool:
    body, side = doing.body, doing.action.side
    rig, local = body.figure.rig, _from_root(doing, target)
    level_m = math.hypot(local.x, local.z)
    furthest_m = min(_furthest_m(doing, target), WITHOUT_A_STEP_ARMS * rig.arm_length)
    across_deg, outward_deg = CROUCHES_UNTURNED_DEG if _is_low(doing, target) else REACHES_UNTURNED_DEG
    handy = across_deg < _outward_deg(doing, target) < outward_deg
    if (
        doing.company.set.walls_around(target)
        .crossed(body.root.guide.position[::2], np.array(target[::2]))
        .any()
    ):
        return False
    if body.sitting.wanted:
        upright = vec(rig.rest[on_side(UPPER_ARM, side)]) - vec(rig.rest[HIPS])
        shoulder = vec(body.sitting.hips) + rotate(yawed(body.root.heading), upright)
        near = (
            math.dist(shoulder, target) < SEATED_REACH_ARMS * rig.arm_length
            and target.y > body.sitting.hips[1]
        )
        return bool(near and local.z > -0.1 and body.sitting.settled)
    roomy = level_m > NEAREST_ARMS * rig.arm_length
    return bool(roomy and level_m < furthest_m and handy and body.sitting.settled)


def _is_torn(doing: Doing, target: Vec3) -> bool:
    """Whether the other hand is held somewhere that one trunk cannot serve along with this target."""
    other, arm_m = doing.body.jobs[1 - doing.action.side], doing.body.figure.rig.arm_length
    held = vec(other.target)
    stooping = (
        min(_from_root(doing, place).y for place in (held, target))
        < STOOP_BELOW_LEGS * doing.body.figure.rig.leg_length
    )
    return bool(other.kind == REACH and math.dist(held, target) > arm_m * BETWEEN_HANDS_ARMS[int(stooping)])


def come_within_reach(doing: Doing, name: str, target: Vec3) -> bool:
    """A step that does nothing if the target is in reach, and otherwise walks up to it."""
    body = doing.body

    def plan() -> None:
        if _is_torn(doing, target):
            doing.agenda.let_go_of_reaches(doing)
        if is_within_reach(doing, target) and not (body.route.active or body.gait.stepping):
            doing.action.steps[name] = True
            return
        furthest_m = _furthest_m(doing, target)
        best_m = min(BEST_ARMS * body.figure.rig.arm_length, furthest_m - 0.02)
        doing.first(name, lambda: spot_beside(doing, target, best_m, furthest_m))
        doing.agenda.claim(doing, [LEGS])

    def goal() -> Goal:
        spot = Vec3(*doing.action.points[name])
        return Goal(spot, heading_to(spot, target) - sign_of(doing.action.side) * math.radians(SQUARE_ON_DEG))

    # While the other hand's errand has the legs, wait: it may bring this target within reach too.
    earlier = (
        other for other in doing.part.actions if other.serial < doing.action.serial and not other.lingering
    )
    if any(other.kind in ("reach", "take", "put") and LEGS in other.parts for other in earlier):
        return False
    doing.once(f"plan {name}", plan)
    return doing.action.steps.get(name, False) or (get_up(doing, f"get up {name}") and go(doing, name, goal))


def send_hand(
    doing: Doing, kind: int, target: Vec3, shape: HandShape, rotation: Quat | None = None, move_s: float = 0.0
) -> None:
    job = doing.body.jobs[doing.action.side]
    job.kind, job.serial, job.arrived, job.move_s = kind, job.serial + 1, False, move_s
    job.control, job.busy = NO_CONTROL, False
    job.curl[:], job.spread, job.has_rotation = shape.curl, shape.spread, rotation is not None
    if kind == REACH and math.dist(job.target, target) > 0.01:
        job.effort_s = TRUNK_HALF_LIFE_SHARE * move_s
    job.overdue_s, job.tolerance_m = 0.0, EXACT_M if rotation is None else NEAR_ENOUGH_TO_GRASP_M
    put_vec(job.target, target)
    if rotation is not None:
        put_quat(job.rotation, rotation)


def move_hand(doing: Doing, name: str, send: Callable[[], None]) -> bool:
    return doing.step(name, send, lambda: doing.body.jobs[doing.action.side].arrived)


def glance_at(doing: Doing, target: Vec3, seconds: float = GLANCE_S) -> None:
    put_vec(doing.body.attention.errand, target)
    doing.body.attention.errand_s = seconds


def reach_time_s(doing: Doing, target: Vec3) -> float:
    """A reach that needs the trunk waits for it, and the mood sets the pace."""
    rig, manner = doing.body.figure.rig, doing.body.moment.manner
    shoulder = on_side(UPPER_ARM, doing.action.side)
    # From wherever the shoulder is, or from upright if that is further, since it must come back up too.
    far_m = max(
        math.dist(doing.body.figure.position[shoulder], target),
        math.dist(rig.rest[shoulder], _from_root(doing, target)),
    )
    beyond_m = max(far_m - 0.8 * rig.arm_length, 0.0)
    return float(
        (REACH_S + REACH_S_PER_M * beyond_m) * (1.0 - 0.3 * manner.energy + 0.6 * max(manner.guard, 0.0))
    )


def reach(doing: Doing, cue: cues.Reach) -> bool:
    company = doing.company
    waist_m = doing.body.root.position[1] + 1.35 * doing.body.figure.rig.leg_length
    target = doing.first("target", lambda: places.touch(company, cue.target, waist_m, doing.who))

    def send() -> None:
        send_hand(doing, REACH, target, _reaching_shape(doing), move_s=reach_time_s(doing, target))
        glance_at(doing, target)

    if not (come_within_reach(doing, "approach", target) and move_hand(doing, "reach", send)):
        return False
    short_m = math.dist(doing.body.figure.position[on_side(HAND, doing.action.side)], target)
    if short_m > FALLEN_SHORT_M:
        raise ActionError("out_of_reach", f"It is out of reach: the hand falls {short_m * 100:.0f} cm short.")
    doing.action.lingering = True
    return True


def _reaching_shape(doing: Doing) -> HandShape:
    shapes, job = doing.company.library.shape, doing.body.jobs[doing.action.side]
    if job.carrying:
        return HandShape((job.grip_curl,) * 5, shapes["relaxed"].spread)
    quality = max(SHAPE_BY_QUALITY, key=lambda name: getattr(doing.body.moment.qualities, name))
    return shapes[
        SHAPE_BY_QUALITY[quality] if getattr(doing.body.moment.qualities, quality) > 0.5 else "soft"
    ]


def point(doing: Doing, cue: cues.Point) -> bool:
    body, company = doing.body, doing.company
    target = places.sight(company, cue.target, body.figure.position[UPPER_ARM, 1])
    if doing.part.holding[doing.action.side]:
        raise ActionError("hands_full", f'The {HANDS[doing.action.side]} of "{doing.who}" is full.')

    def turn_if_behind() -> None:
        if not POINTS_UNTURNED_DEG[0] < _outward_deg(doing, target) < POINTS_UNTURNED_DEG[1]:
            face_if_idle(company, doing.who, target, share=0.8)

    def send() -> None:
        send_hand(doing, POINT, target, company.library.shape["pointing"])
        glance_at(doing, target)

    doing.once("turn", turn_if_behind)
    if not move_hand(doing, "point", send):
        return False
    doing.action.lingering = cue.hold
    return cue.hold or doing.pause("pointing", cue.seconds)
