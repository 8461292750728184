"""Where a hand must be, and in what shape, to touch, grasp or press something."""

import math

from motion.api.envelope import reach_time_s
from motion.api.hands import OPEN_CURL, HandGoal
from motion.core.rotations import aimed, mirrored, pitched, rotate, yawed
from motion.core.scalars import DEGREE, ramp
from motion.core.vectors import FORWARD, LEFT, UP, Vec3, cross, heading_to, unit, vec
from motion.humanoid.limbs.grips import curl_round, grip_shape, middle_in_hand
from motion.humanoid.limbs.hand_pose import HandShape
from motion.humanoid.state import Body
from motion.rig.figure import position_of
from motion.rig.skeleton import BONE_INDEX, HAND, UPPER_ARM, on_side, sign_of
from motion.world.props import WIDE, HeldProp

SHAPE_BY_QUALITY = {"forceful": "claw", "guarded": "cupped", "heavy": "relaxed", "open": "open"}
TIPPED_DOWN, TIPPED_UP = 65.0 * DEGREE, 45.0 * DEGREE
LOWEST_GRIP_M = 0.066
FINGER, BACK_OF_HAND = Vec3(0.0, 0.35, 1.0), Vec3(0.5, 1.0, 0.0)  # pressing; [outward, up, forward]
INDEX_DISTAL = BONE_INDEX["leftIndexDistal"]
WRIST_FROM_SHOULDER_M, WRIST_BELOW_SHOULDER_M, ARM_RADIUS_M = 0.11, 0.17, 0.07
HANDING_BELOW_SHOULDERS_M = 0.27


def to_touch(body: Body, side: int, wrist: Vec3, shapes: dict[str, HandShape]) -> HandGoal:
    """The mood shapes an empty hand."""
    task, qualities = body.hand_tasks[side], body.context.qualities
    quality = max(SHAPE_BY_QUALITY, key=lambda name: getattr(qualities, name))
    shape = shapes[SHAPE_BY_QUALITY[quality] if getattr(qualities, quality) > 0.5 else "soft"]
    if task.carrying:
        shape = HandShape((task.grip_curl,) * 5, shapes["relaxed"].spread)
    return HandGoal(wrist, shape, move_s=reach_time_s(body, side, wrist))


def to_grasp(
    body: Body, side: int, prop: HeldProp, base: Vec3, closed: bool, height_share: float
) -> HandGoal:
    """A prop that stands on `base`: thumb up, and tipped down for a low one."""
    rig = body.figure.rig
    guide = body.root.guide
    sign = sign_of(side)
    middle = base + UP * max(height_share * prop.size[1], LOWEST_GRIP_M)
    hips = vec(body.sitting.hips) if body.sitting.wanted else vec(guide.position) + UP * rig.rest[0, 1]
    elbow = hips + rotate(yawed(guide.heading), Vec3(sign * 1.3 * rig.rest[UPPER_ARM, 0], 0.0, -0.1))
    above = (middle.y - hips.y) / rig.arm_length
    tip = TIPPED_DOWN * ramp(above, 0.35, -1.0) - TIPPED_UP * ramp(above, 0.7, 1.8)
    heading = guide.heading if prop.load == WIDE else heading_to(elbow, middle)
    hand = yawed(heading) * pitched(tip) * mirrored(aimed(FORWARD, cross(UP, FORWARD)), sign)
    wrist = middle - rotate(hand, middle_in_hand(prop, rig.palm_length, sign))
    shape = grip_shape(curl_round(prop, rig.palm_length)) if closed else grip_shape(OPEN_CURL, 0.55)
    return HandGoal(wrist, shape, hand, reach_time_s(body, side, wrist))


def to_press(
    body: Body, side: int, button: Vec3, facing: float, short_m: float, shape: HandShape
) -> HandGoal:
    """With the tip of the index finger, which stops `short_m` from the button."""
    rest = body.figure.rig.rest
    sign = sign_of(side)
    last, before = (vec(rest[on_side(INDEX_DISTAL - back, side)]) for back in range(2))
    tip = last + (last - before) - vec(rest[on_side(HAND, side)])
    hand = yawed(facing) * mirrored(aimed(FINGER, BACK_OF_HAND), sign)
    wrist = button - rotate(hand, tip + LEFT * (sign * short_m))
    return HandGoal(wrist, shape, hand, reach_time_s(body, side, wrist))


def wrist_on_shoulder(body: Body, other: Body, here: tuple[float, float]) -> Vec3:
    """On the other's upper arm that is nearer to (x, z), and no higher than its own shoulder."""
    shoulders = _shoulders(other)
    shoulder = min(shoulders, key=lambda it: math.dist((it.x, it.z), here))
    towards = unit(Vec3(here[0] - shoulder.x, 0.0, here[1] - shoulder.z))
    outward = unit(shoulder - (shoulders[0] + shoulders[1]) * 0.5)
    wrist = shoulder + towards * WRIST_FROM_SHOULDER_M + outward * ARM_RADIUS_M
    return wrist._replace(y=min(wrist.y - WRIST_BELOW_SHOULDER_M, _shoulders(body)[0].y))


def handing_place(giver: Body, receiver: Body) -> Vec3:
    axes = zip(*_shoulders(giver), *_shoulders(receiver), strict=True)
    return Vec3(*(float(sum(axis)) / 4 for axis in axes)) - UP * HANDING_BELOW_SHOULDERS_M


def _shoulders(body: Body) -> list[Vec3]:
    return [position_of(body.figure, on_side(UPPER_ARM, side)) for side in range(2)]
