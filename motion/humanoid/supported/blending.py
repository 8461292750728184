"""The pose that the keys add up to. Each in turn draws it towards its own, by how far its move has gone."""

import math
from typing import Annotated

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, kernel
from motion.core.rotations import quat, rotate
from motion.core.scalars import clamp, ease, mix, ramp
from motion.core.vectors import LEFT, UP, Vec3, between, length, put_vec, sided, vec
from motion.humanoid.limbs.hand_pose import PALM_CENTRE_PALMS
from motion.humanoid.supported.progress import Supported
from motion.humanoid.supported.table import (
    ON_ITSELF,
    ON_THE_FLOOR,
    ON_THE_TOP,
    STANDING,
    HandKey,
    LegKey,
    LegPose,
    SupportKey,
    SupportKeys,
    TrunkPose,
)
from motion.rig.proportions import Rig
from motion.rig.skeleton import UPPER_ARM, sign_of

TRUNK_CHANNELS, LEG_CHANNELS, FIRST_TURN = TrunkPose.length, LegPose.length, 3
STRAIGHT_ARMS, SHORTER_DROP_ARMS = 0.95, 0.2  # a leaning shoulder is lower, and a wrist is above the top
EVENNESS = 0.5  # between minimum jerk, which lingers at each key, and a cubic
AIRBORNE, WORTH_A_LIFT_M = (0.13, 0.87), 0.04  # the part of a step in which the foot travels


class Blend(NumpyRecord):
    """In metres. Each leg is as if it were the left."""

    share: float  # that is not the standing body's
    trunk: TrunkPose
    legs: Annotated[list[LegPose], 2]
    # A weight, and the sum of the places that have it, each times its own share.
    propped: float
    shoulders: Annotated[Floats, 2]
    bearing: Annotated[Floats, 2]  # on each hand
    hands: Annotated[Floats, 2, 3]
    on_elbow: Annotated[Floats, 2]
    propping: Annotated[Floats, 2]
    ankles: Annotated[Floats, 2, 3]  # in stage space, by side


@kernel
def blend_keys(blend: Blend, supported: Supported, table: SupportKeys, rig: Rig) -> None:
    """`blend` begins with the trunk and legs of the standing body."""
    blend.share = blend.propped = 0.0
    for role in range(2):
        blend.shoulders[role] = blend.bearing[role] = blend.on_elbow[role] = blend.propping[role] = 0.0
        put_vec(blend.hands[role], Vec3(0.0, 0.0, 0.0))
    for k in range(table.count):
        progress = supported.progress[k]
        if progress > 0.0:
            key, share = table.each[k], eased(progress)
            _blend_trunk(blend, key, share, supported.top_m, rig)
            for role in range(2):
                _blend_leg(blend.legs[role], key.legs[role], progress, supported.top_m, rig.leg_length)
                if key.hand_from[role] != STANDING:
                    _blend_hand(
                        blend, role, table.each[key.hand_from[role]].hands[role], share, supported, rig
                    )


@kernel
def eased(progress: float) -> float:
    return mix(ease(progress), ramp(progress, 0.0, 1.0), EVENNESS)


@kernel
def _blend_trunk(blend: Blend, key: SupportKey, share: float, top_m: float, rig: Rig) -> None:
    trunk = blend.trunk
    pelvis = vec(key.trunk.pelvis) * rig.leg_length + UP * (key.tops * top_m)
    put_vec(trunk.pelvis, between(vec(trunk.pelvis), pelvis, share * key.given.pelvis[0]))
    for i in range(FIRST_TURN, TRUNK_CHANNELS):
        trunk.values[i] = mix(trunk.values[i], key.trunk.values[i], share * key.given.values[i])
    blend.share = mix(blend.share, 1.0, share)
    blend.propped = mix(blend.propped, 1.0 * key.propped, share)
    for i in range(2):
        blend.shoulders[i] = mix(blend.shoulders[i], key.shoulders[i] * rig.arm_length, share)


@kernel
def _blend_leg(leg: LegPose, key: LegKey, progress: float, top_m: float, leg_m: float) -> None:
    """A foot that goes to a new place is lifted there."""
    t = clamp((progress - key.during[0]) / (key.during[1] - key.during[0]), 0.0, 1.0)
    share = eased(t)
    if key.given.footprint[0] > 0.0:
        place = vec(key.pose.footprint) * leg_m + UP * (key.tops * top_m)
        lift_m = key.lift_legs * leg_m * ramp(length(place - vec(leg.footprint)), 0.0, WORTH_A_LIFT_M)
        along = eased(clamp((t - AIRBORNE[0]) / (AIRBORNE[1] - AIRBORNE[0]), 0.0, 1.0))
        aloft = math.sin(math.pi * eased(t))
        put_vec(leg.footprint, between(vec(leg.footprint), place, along) + UP * (lift_m * aloft))
        share = along
    for i in range(FIRST_TURN, LEG_CHANNELS):
        leg.values[i] = mix(leg.values[i], key.pose.values[i], share * key.given.values[i])


@kernel
def _blend_hand(blend: Blend, role: int, hand: HandKey, share: float, supported: Supported, rig: Rig) -> None:
    bears = 1.0 if hand.used and hand.surface != ON_ITSELF else 0.0
    place = place_on_support(hand, role, supported, rig) * bears
    put_vec(blend.hands[role], between(vec(blend.hands[role]), place, share))
    blend.bearing[role] = mix(blend.bearing[role], bears, share)
    blend.on_elbow[role] = mix(blend.on_elbow[role], bears * hand.forearm, share)
    blend.propping[role] = mix(blend.propping[role], bears * hand.props, share)


@kernel
def place_on_support(hand: HandKey, role: int, supported: Supported, rig: Rig) -> Vec3:
    """Of a wrist or an elbow, from the root and with the leading side on the left."""
    at = sided(vec(hand.pose.at), sign_of(role))
    to_the_palm = rotate(quat(hand.pose.rotation), PALM_CENTRE_PALMS) * (rig.palm_length * (not hand.forearm))
    to_the_wrist = sided(to_the_palm, sign_of(role)) * -1.0
    if hand.surface == ON_THE_FLOOR:
        return at * rig.leg_length + to_the_wrist
    on_face = vec(supported.face) * -supported.face_m
    if hand.straight:
        drop_arms = (rig.rest[UPPER_ARM, 1] - supported.top_m) / rig.arm_length - SHORTER_DROP_ARMS
        at += LEFT * (sign_of(role) * math.sqrt(max(STRAIGHT_ARMS**2 - drop_arms**2, 0.04)))
    if hand.surface == ON_THE_TOP:
        return Vec3(on_face.x, supported.top_m, on_face.z) + at * rig.arm_length + to_the_wrist
    return on_face + at * rig.leg_length + to_the_wrist
