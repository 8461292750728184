"""How a prop lies in a hand, and which point of it goes to the face."""

import math

from motion.core.rotations import Quat, pitched, rotate, unrotate, yawed
from motion.core.scalars import DEGREE, clamp
from motion.core.vectors import FORWARD, UP, Vec3, across, sided, unit
from motion.humanoid.limbs.hand_pose import PALM_CENTRE_PALMS, HandShape
from motion.world.props import LONG, WIDE, HeldProp

THUMB_CURLS, SHAFT_RADIUS_M = 0.6, 0.016
# In a left hand, a prop stands along the thumb's side. A camera is held by its side, with the fingers up it.
UPRIGHT_IN_HAND = pitched(90.0 * DEGREE)
CAMERA_TIPPED, CAMERA_CURL, CAMERA_OUT_PALMS = 68.0 * DEGREE, 0.22, 1.3
# Where the lips go: in shares of the height, and of the radius towards them.
MOUTHPIECES = {"cup": (1.0, 0.94), "can": (1.0, 0.7), "bottle": (0.99, 0.2), "snack": (0.96, 0.0)}
NEAR_EDGE, VIEWFINDER = (1.0, 0.8), Vec3(0.0, 0.8, -0.5)
TOWARDS_THE_LIPS = Vec3(0.0, -1.0, -1.0)  # picks the near side of a rim, from upright to poured out


def radius_m(prop: HeldProp) -> float:
    """From the palm to its middle."""
    if prop.load == LONG:
        return min(SHAFT_RADIUS_M, min(prop.size[::2]) / 2)
    return (prop.size[0] if prop.shape == "camera" or prop.load == WIDE else min(prop.size[::2])) / 2


def curl_round(prop: HeldProp, palm_m: float) -> float:
    """Fingers close further round a thinner thing."""
    if prop.shape == "camera":
        return CAMERA_CURL
    return clamp(0.72 - 0.7 * radius_m(prop) / palm_m, 0.08, 0.7)


def grip_shape(curl: float, spread: float = 0.25) -> HandShape:
    return HandShape((curl * THUMB_CURLS, curl, curl, curl, curl), spread)


def middle_in_hand(prop: HeldProp, palm_m: float, sign: float) -> Vec3:
    palm = PALM_CENTRE_PALMS * palm_m
    along_m = CAMERA_OUT_PALMS * palm_m if prop.shape == "camera" else palm.x * 1.15
    return sided(Vec3(along_m, palm.y - radius_m(prop), 0.0), sign)


def lie_in_hand(
    prop: HeldProp, palm_m: float, sign: float, facing: Vec3 = FORWARD, height_share: float = 0.5
) -> tuple[Vec3, Quat]:
    """Its base and its turn, from the wrist. A small one, but for a camera, keeps the way that it faces."""
    yaw = math.copysign(math.pi / 2, facing.x) if prop.load == WIDE else math.atan2(facing.x, facing.z)
    turn = UPRIGHT_IN_HAND * yawed(yaw)
    if prop.shape == "camera":
        turn = UPRIGHT_IN_HAND * yawed(sign * math.pi / 2) * pitched(CAMERA_TIPPED)
    return middle_in_hand(prop, palm_m, sign) - rotate(turn, UP * (prop.size[1] * height_share)), turn


def tip_in_hand(prop: HeldProp, palm_m: float, hand: Quat) -> Vec3:
    """Its rim, end or viewfinder, from the wrist of a left hand that is turned so before the face."""
    base, turn = lie_in_hand(prop, palm_m, 1.0)
    if prop.shape == "camera":
        return base + rotate(turn, Vec3(*(share * m for share, m in zip(VIEWFINDER, prop.size, strict=True))))
    height, edge = MOUTHPIECES.get(prop.shape, NEAR_EDGE)
    nearward = unit(across(unrotate(hand, TOWARDS_THE_LIPS), FORWARD))
    return base + FORWARD * (height * prop.size[1]) + nearward * (edge * radius_m(prop))
