"""A hand placed relative to the body, as the tables write it and as the kernels read it."""

import math
from typing import Annotated

import msgspec

from common.arrays import Floats
from common.errors import UserError
from common.tables import look_up
from motion.core.compiled import NumpyRecord, Rotation, Vector, kernel
from motion.core.rotations import Quat, aimed, inverse, mirrored, put_quat, quat, rotate, unrotate, yawed
from motion.core.scalars import DEGREE, soft_max
from motion.core.trigonometry import atan2
from motion.core.vectors import FORWARD, UP, Vec3, across, cross, dot, length, sided, unit, vec
from motion.humanoid.limbs.arm_pose import ArmPose, arm_limb, forearm_of, hand_of, reach_for, upper_arm_of
from motion.humanoid.limbs.landmarks import LANDMARK_BONES, LANDMARKS, Landmarks
from motion.rig.figure import Figure, from_stage, place_bone, position_of, rotation_of
from motion.rig.skeleton import HAND, HEAD, UPPER_ARM, UPPER_CHEST, UPPER_LEG, on_side, sign_of

PALM_CENTRE_PALMS = Vec3(0.7, -0.18, 0.0)  # from the wrist of a left hand, on the skin
TIP_PASSES = 3
FOLLOWS_THE_HEAD, LETS_GO_OVER = 30.0 * DEGREE, 10.0 * DEGREE

Curl = Annotated[float, msgspec.Meta(ge=-0.4, le=1)]
Triple = tuple[float, float, float]


class HandShape(msgspec.Struct, forbid_unknown_fields=True):
    curl: tuple[Curl, Curl, Curl, Curl, Curl]
    spread: Annotated[float, msgspec.Meta(ge=0, le=1)]


class HandEntry(msgspec.Struct, forbid_unknown_fields=True):
    """Vectors are [outward, up, forward] in the frame of the landmark's bone."""

    on: str
    at: Triple  # the middle of the palm, in arm lengths from the landmark
    fingers: Triple
    palm: Triple
    elbow: Triple
    shape: str = "relaxed"
    drift: float = 0.0  # how far it wanders, in arm lengths; 0 for a hand that rests on the body


class HandPose(NumpyRecord):
    landmark: int
    bone: int
    at: Vector
    rotation: Rotation
    elbow: Vector
    curl: Annotated[Floats, 5]
    spread: float
    drift: float
    has_tip: bool  # `at` places a point of a prop, and not the palm
    tip: Vector  # from the wrist of a left hand


def write_hand_pose(pose: HandPose, entry: HandEntry, shapes: dict[str, HandShape]) -> None:
    pose.landmark = look_up(entry.on, LANDMARKS, "landmark")
    pose.bone = LANDMARK_BONES[entry.on]
    pose.at[:], pose.elbow[:], pose.drift = entry.at, entry.elbow, entry.drift
    if not (any(entry.fingers) and any(entry.palm) and any(entry.elbow)):
        raise UserError("fingers, palm and elbow are directions, so none may be [0, 0, 0].")
    pose.has_tip = False
    put_quat(pose.rotation, aimed(Vec3(*entry.fingers), Vec3(*entry.palm) * -1.0))
    shape = look_up(entry.shape, shapes, "hand shape")
    pose.curl[:], pose.spread = shape.curl, shape.spread


@kernel
def holds_other_arm(hand: HandPose) -> bool:
    return hand.bone == HAND or hand.bone == UPPER_ARM


@kernel
def solve_hand_pose(
    arm: ArmPose, hand: HandPose, moved: Vec3, figure: Figure, landmarks: Landmarks, side: int
) -> None:
    """Set the arm's joints to make the pose on this side of the placed trunk, `moved` from its place."""
    sign = sign_of(side)
    rig = figure.rig
    bone = on_side(UPPER_LEG, side) if hand.bone == UPPER_LEG else hand.bone
    if holds_other_arm(hand):
        bone = on_side(hand.bone, 1 - side)
        # It may still be where the last tick's trunk had it.
        for link in range(on_side(UPPER_ARM, 1 - side), bone + 1):
            place_bone(figure, link)
    palm = vec(landmarks.at[hand.landmark]) + (vec(hand.at) + moved) * rig.arm_length
    tip = vec(hand.tip) if hand.has_tip else PALM_CENTRE_PALMS * rig.palm_length
    wrist = palm - rotate(quat(hand.rotation), tip)
    in_chest = inverse(rotation_of(figure, UPPER_CHEST)) * rotation_of(figure, bone)
    if bone == HEAD:
        in_chest = _short_of_the_shoulder(in_chest, sign)
    wrist = from_stage(figure, UPPER_CHEST, position_of(figure, bone)) + rotate(in_chest, sided(wrist, sign))
    shoulder = from_stage(figure, UPPER_CHEST, position_of(figure, on_side(UPPER_ARM, side)))
    to_arm_space = mirrored(in_chest, sign)
    elbow = rotate(to_arm_space, vec(hand.elbow))
    rotation = to_arm_space * quat(hand.rotation)
    if hand.has_tip or holds_other_arm(hand):
        elbow = vec(hand.elbow)  # it hangs from the chest, however the landmark turns
    limb = arm_limb(figure, side)
    to_wrist = sided(wrist - shoulder, sign)
    reach_for(arm, limb, to_wrist, elbow, rotation)
    # A wrist at its limit turns the prop less than was asked, and the arm makes up the miss.
    for _ in range(TIP_PASSES if hand.has_tip else 0):
        turned = upper_arm_of(arm) * forearm_of(arm, limb) * hand_of(arm, limb)
        reach_for(arm, limb, to_wrist + rotate(rotation, tip) - rotate(turned, tip), elbow, rotation)
    _shape_fingers(arm, hand)


@kernel
def _short_of_the_shoulder(head: Quat, sign: float) -> Quat:
    """A hand does not follow a head that turns far its own way, which would take it behind the neck."""
    nose = rotate(head, FORWARD)
    past = soft_max(sign * atan2(nose.x, nose.z) - FOLLOWS_THE_HEAD, 0.0, LETS_GO_OVER)
    return yawed(-sign * past) * head


@kernel
def place_hand(
    arm: ArmPose, hand: HandPose, figure: Figure, side: int, wrist: Vec3, turn: Quat, elbow_way: Vec3
) -> None:
    """With the fingers of `hand`, at a place in stage space."""
    chest, sign = rotation_of(figure, UPPER_CHEST), sign_of(side)
    to_wrist = sided(unrotate(chest, wrist - position_of(figure, on_side(UPPER_ARM, side))), sign)
    elbow = sided(unrotate(chest, elbow_way), sign)
    reach_for(arm, arm_limb(figure, side), to_wrist, elbow, mirrored(inverse(chest) * turn, sign))
    _shape_fingers(arm, hand)


@kernel
def elbow_above(figure: Figure, side: int, wrist: Vec3, way: Vec3, lowest_m: float) -> Vec3:
    """Where it points. From `way`, it swings round the line to the wrist until it is high enough."""
    shoulder, limb = position_of(figure, on_side(UPPER_ARM, side)), arm_limb(figure, side)
    upper_m, lower_m, span_m = length(limb.upper), length(limb.lower), length(wrist - shoulder)
    line, along_m = unit(wrist - shoulder), (span_m**2 + upper_m**2 - lower_m**2) / (2.0 * span_m)
    radius_m, down = math.sqrt(max(upper_m**2 - along_m**2, 1e-4)), unit(across(UP * -1.0, line))
    most = max((shoulder.y + line.y * along_m - lowest_m) / max(radius_m * -down.y, 1e-6), 0.0)
    way, aside = unit(across(way, line)), cross(line, down)
    if dot(way, down) <= most:
        return way
    return down * most + aside * math.copysign(math.sqrt(1.0 - most**2), dot(aside, way))


@kernel
def _shape_fingers(arm: ArmPose, hand: HandPose) -> None:
    for finger in range(5):
        arm.curl[finger] = hand.curl[finger]
    arm.spread = hand.spread
