"""Put a hand or the lips on another actor, or meet their hand."""

import math

import numpy as np

from common.tables import look_up
from motion.api import contacts, hands
from motion.core.rotations import Quat, aimed, mirrored, pitched, rotate, yawed
from motion.core.scalars import clamp
from motion.core.vectors import FORWARD, UP, Vec3, across, between, heading_to, sided, unit, vec
from motion.humanoid.anchors import facing_a_clasp, frame_of, hanging_m
from motion.humanoid.limbs.contact import (
    ARM_TO_ARM,
    BY_OWN_SHOULDER,
    CLASPS,
    FITS,
    HAND_IN_HAND,
    ON_THE_STAGE,
    WRAPS,
)
from motion.humanoid.limbs.hand_pose import PALM_CENTRE_PALMS, HandEntry, HandShape, Triple
from motion.humanoid.limbs.landmarks import LANDMARKS
from motion.humanoid.state import Body
from motion.rig.figure import from_stage, position_of, rotation_of, to_stage
from motion.rig.proportions import girth_at, skull_at
from motion.rig.skeleton import CHEST, HEAD, HIPS, SHOULDER, SPINE, UPPER_ARM, UPPER_CHEST, on_side, sign_of
from motion.rig.solids import SKULL, centre_of

MEETS_WITHIN_ARMS = (-0.75, 0.8)  # of the lower actor's shoulders
REACHES_DOWN = 0.85  # of the higher one's arm
SHOULDER_TOP_ARMS = Vec3(-0.02, 0.11, 0.02)  # from the joint of a left one
DOWN_THE_ARM, DOWN_THE_FOREARM = 0.65, (0.35, 0.85)  # of the way to the next joint
GRABBED_FOREARM, FACE_TO_FACE = 0.72, -0.9  # of the way to the wrist; a cosine
HIGHEST_ON_AN_ARM_ARMS = 0.25  # from the toucher's own shoulder
ACROSS_THE_BACK, BEHIND_THE_NECK_ARMS = (1.0, 0.85, 0.7, 0.5, 0.3), Vec3(0.0, -0.2, -0.13)
LEVEL_FROM = -0.35  # the sine of the slope down to an arm or a cheek at which a hand is still level
CHEEK_SKULLS = Vec3(0.85, -0.35, -0.35)  # [outward, up, forward] for whoever faces it
KISSED_DEG = {"cheek": (-24.0, 46.0), "crown": (48.0, 70.0)}  # up from the middle of the head, and round
# On a trunk: how far from its shoulders, in its own arms, and the bearing from its front in degrees.
ON_THE_TRUNK = {
    "their_chest": (-0.12, 38),
    "their_side": (-0.55, 90),
    "their_shoulder_blade": (-0.2, 165),
    "their_back": (-0.58, 165),
}
HIGHEST_ON_A_TRUNK_ARMS = 0.25  # from the toucher's own shoulders
WRAPPING_REACH, LEAST_WRAP = 0.86, math.radians(-30)  # the share of its reach that an arm has for going round
AIMS_SHORT_ARMS, LEANS_IN_S = 0.15, 0.38  # of the middle of their shoulders; a half-life
USUAL_LEG_M = 0.85  # shorter ones could not keep up with a shove
ON_A_SHOULDER = ("their_shoulder", "their_far_shoulder")
ON_AN_ARM = ("their_arm", "their_forearm")  # the upper arm, if the forearm is in a lap or too low
MOVING = {"hand_in_hand": HAND_IN_HAND, "arm_to_arm": ARM_TO_ARM, "own_shoulder": BY_OWN_SHOULDER}
MEETS = dict.fromkeys(("between", "hand_in_hand", "arm_to_arm"), CLASPS)
MEETS |= dict.fromkeys(("their_shoulder_blade", "their_back", "their_far_shoulder"), WRAPS)
PLACES = dict.fromkeys(("between", *MOVING, *ON_AN_ARM, "their_cheek", *ON_A_SHOULDER, *ON_THE_TRUNK))


def shoulders(body: Body) -> Vec3:
    """The point between them."""
    return between(position_of(body.figure, UPPER_ARM), position_of(body.figure, on_side(UPPER_ARM, 1)), 0.5)


def meeting_place(one: Body, other: Body, up_arms: float) -> Vec3:
    """Between their shoulders and this far above them, or as near to that as the lower of them can reach."""
    lower, higher = sorted((one, other), key=lambda body: shoulders(body).y)
    low_m, high_m = lower.figure.rig.arm_length, higher.figure.rig.arm_length
    place = between(shoulders(lower), shoulders(higher), low_m / (low_m + high_m))
    least_m, most_m = (shoulders(lower).y + arms * low_m for arms in MEETS_WITHIN_ARMS)
    height_m = max(place.y + up_arms * (low_m + high_m) / 2, shoulders(higher).y - REACHES_DOWN * high_m)
    return place._replace(y=float(clamp(height_m, least_m, most_m)))


def send(
    body: Body,
    side: int,
    other: Body,
    hand: HandEntry,
    shape: HandShape,
    meeting: Vec3,
    seconds: float,
    impact: bool,
) -> None:
    """The hand's vectors are [outward, up, forward] for someone who faces the other. `at` is in arm lengths.

    On a back they are as if it faced straight away, and hand in hand as if the arm hung straight down.
    """
    look_up(hand.on, PLACES, "place to touch")
    sign, facing = sign_of(side), yawed(heading_to(shoulders(body), shoulders(other)))
    if hand.on == "between":
        bone, place, facing = ON_THE_STAGE, meeting, facing_a_clasp(shoulders(body), shoulders(other))
    elif hand.on in MOVING:
        bone, (place, facing) = MOVING[hand.on], frame_of(body, side, MOVING[hand.on], other)
    elif hand.on in ON_THE_TRUNK:
        bone, place, facing = _on_their_trunk(body, side, other, hand.on, facing)
    else:
        bone, place = _on_them(body, side, other, hand.on, facing)
        if hand.on not in ON_A_SHOULDER:  # from above, the fingers point down along them
            drop = min(unit(place - shoulders(body)).y - LEVEL_FROM, 0.0)
            facing = facing * pitched(-math.asin(drop))
    arm_m = body.figure.rig.arm_length
    if hand.on != "own_shoulder":
        arm_m = (arm_m + other.figure.rig.arm_length) / 2
    turn = facing * mirrored(aimed(Vec3(*hand.fingers), Vec3(*hand.palm) * -1.0), sign)
    wrist = place + rotate(facing, sided(Vec3(*hand.at), sign)) * arm_m
    wrist -= rotate(turn, sided(PALM_CENTRE_PALMS, sign) * body.figure.rig.palm_length)
    anchor = contacts.HoldAnchor(bone, *frame_of(body, side, bone, other))
    contacts.hold(body, side, anchor, hands.HandGoal(wrist, shape, turn, seconds), Vec3(*hand.elbow), impact)
    body.contacts[side].meets = MEETS.get(hand.on, FITS)


def knock_the_head(body: Body, side: int, degrees_s: Triple) -> None:
    """Towards that side. The speeds are of yaw, pitch and roll."""
    yaw, pitch, roll = map(math.radians, degrees_s)
    trunk = body.yielding_trunk
    trunk.active, trunk.knocked[:] = True, (pitch, sign_of(side) * yaw, sign_of(side) * roll)


def make_for(body: Body, side: int, other: Body) -> None:
    """A hand has been drawn back, and the trunk gets ready for it to come at the other."""
    short_of_them = unit(shoulders(body) - shoulders(other)) * (AIMS_SHORT_ARMS * other.figure.rig.arm_length)
    contact, task = body.contacts[side], body.hand_tasks[side]
    task.unaided, task.effort_s = False, max(task.effort_s, LEANS_IN_S)
    contact.aims, contact.aim[:] = True, shoulders(other) + short_of_them


def leave_to_the_arm(body: Body, side: int) -> None:
    """The trunk does not go after that hand."""
    body.hand_tasks[side].unaided = True


def _on_them(body: Body, side: int, other: Body, name: str, facing: Quat) -> tuple[int, Vec3]:
    """A bone of the other's, and a point on its skin in stage space."""
    figure, rig = other.figure, other.figure.rig
    own_shoulder = position_of(body.figure, on_side(UPPER_ARM, side))
    theirs = min((0, 1), key=lambda it: math.dist(position_of(figure, on_side(UPPER_ARM, it)), own_shoulder))
    if math.cos(body.root.heading - other.root.heading) < FACE_TO_FACE:  # or both hands might take one arm
        theirs = 1 - side
    if name in ON_A_SHOULDER:
        top = vec(rig.offset[UPPER_ARM]) + SHOULDER_TOP_ARMS * rig.arm_length
        near, far = (
            to_stage(figure, on_side(SHOULDER, it), sided(top, sign_of(it))) for it in (theirs, 1 - theirs)
        )
        if name == "their_shoulder":
            return on_side(SHOULDER, theirs), near
        # A short arm stops on the back, below the neck.
        round_the_neck = rotate(rotation_of(figure, UPPER_CHEST), BEHIND_THE_NECK_ARMS * rig.arm_length)
        places = [between(near, far, it) + round_the_neck * math.sin(math.pi * it) for it in ACROSS_THE_BACK]
        reached = (
            it for it in places if math.dist(own_shoulder, it) < WRAPPING_REACH * hanging_m(body.figure)
        )
        return UPPER_CHEST, next(reached, places[-1])
    if name in ON_AN_ARM:
        arm = on_side(UPPER_ARM, theirs)
        forearm = to_stage(figure, arm + 1, vec(rig.offset[arm + 2]) * GRABBED_FOREARM)
        up_arms = (forearm.y - own_shoulder.y) / body.figure.rig.arm_length
        if (
            name == "their_forearm"
            and -1.0 < up_arms < HIGHEST_ON_AN_ARM_ARMS / 2
            and not other.context.qualities.seated
        ):
            return arm + 1, forearm
        place = to_stage(figure, arm, vec(rig.offset[arm + 1]) * DOWN_THE_ARM)
        if place.y < own_shoulder.y + HIGHEST_ON_AN_ARM_ARMS * body.figure.rig.arm_length:
            return arm, place
        shares = np.linspace(*DOWN_THE_FOREARM, 6)
        places = [to_stage(figure, arm + 1, vec(rig.offset[arm + 2]) * float(it)) for it in shares]
        return arm + 1, next((it for it in places if it.y < own_shoulder.y), places[-1])
    cheek = sided(CHEEK_SKULLS, sign_of(side)) * other.landmarks.solids[SKULL].radii[0]
    return ON_THE_STAGE, centre_of(figure, other.landmarks.solids, SKULL) + rotate(facing, cheek)


def _on_their_trunk(body: Body, side: int, other: Body, name: str, facing: Quat) -> tuple[int, Vec3, Quat]:
    """A hand goes only as far round a back as its arm will, and turns to lie flat there."""
    figure, rig, sign = other.figure, other.figure.rig, sign_of(side)
    arms, bearing = ON_THE_TRUNK[name][0], math.radians(ON_THE_TRUNK[name][1])
    too_high_m = max(shoulders(other).y - shoulders(body).y - HIGHEST_ON_A_TRUNK_ARMS * rig.arm_length, 0.0)
    height_m = max(rig.rest[UPPER_ARM, 1] + arms * rig.arm_length - too_high_m, rig.rest[HIPS, 1])
    bone = max(it for it in (HIPS, SPINE, CHEST, UPPER_CHEST) if rig.rest[it, 1] <= height_m)

    def skin_at(bearing: float) -> Vec3:
        point = rotate(yawed(-sign * bearing), FORWARD * girth_at(rig.girth, height_m, -sign * bearing))
        return to_stage(figure, bone, point + Vec3(0.0, height_m, rig.girth.centre_z) - vec(rig.rest[bone]))

    if bearing <= math.pi / 2:
        return bone, skin_at(bearing), facing
    shoulder = position_of(body.figure, on_side(UPPER_ARM, side))
    spare_m = WRAPPING_REACH * hanging_m(body.figure) - math.dist(shoulder, skin_at(math.pi / 2))
    wrap = max(spare_m / girth_at(rig.girth, height_m, math.pi / 2), LEAST_WRAP)
    bearing = min(bearing, math.pi / 2 + wrap)
    back = rotate(rotation_of(figure, bone), FORWARD * -1.0)
    return bone, skin_at(bearing), yawed(math.atan2(back.x, back.z) + sign * (math.pi - bearing))


def kiss(body: Body, other: Body, on: str) -> None:
    """On the `lips`, or on the nearer `cheek` or side of the `crown`."""
    kiss, skull, lips = body.yielding_trunk.kiss, other.figure.rig.skull, LANDMARKS["lips"]
    kiss.wanted, kiss.lips[:], kiss.on_them[:] = True, body.landmarks.at[lips], other.landmarks.at[lips]
    if on in KISSED_DEG:
        up, bearing = map(math.radians, KISSED_DEG[on])
        nearer = from_stage(other.figure, HEAD, to_stage(body.figure, HEAD, vec(kiss.lips))).x
        way = Vec3(math.copysign(math.sin(bearing), nearer), math.tan(up), math.cos(bearing)) * math.cos(up)
        kiss.on_them[:] = vec(skull.centre) + way * skull_at(skull, up, bearing)


def meet_a_kiss(body: Body, other: Body) -> None:
    """The place that the other's lips are making for goes to them."""
    kiss, theirs = body.yielding_trunk.kiss, other.yielding_trunk.kiss
    kiss.wanted, kiss.lips[:], kiss.on_them[:] = True, theirs.on_them, theirs.lips


def end_kiss(body: Body) -> None:
    body.yielding_trunk.kiss.wanted = False


def meet(body: Body, other: Body, frees_arms: bool) -> None:
    """It gives way to this actor and no other. Its arms may leave their resting posture."""
    body.touched, body.rest.in_touch, body.rest.arms_aside = other.relations.slot, True, frees_arms


def keep_posture(body: Body) -> None:
    """Someone who is down stays just as they are until the two part."""
    body.supported.steady = bool(body.supported.active)


def keep_abreast(body: Body, other: Body, side: int, defers: bool) -> None:
    """Hand in hand, with the other on this side. The one that `defers` follows when both are walking."""
    apart_m = math.dist(body.root.guide.position, other.root.guide.position)
    body.companion.left_m, body.companion.defers = -sign_of(side) * apart_m, defers
    body.companion.natural_m_s, body.relations.beside = math.inf, other.relations.slot


def can_reach_each_other(one: Body, other: Body, share: float) -> bool:
    """With this share of their two arms, from the shoulders that are nearest."""
    apart_m = min(
        math.dist(
            *(it.figure.position[on_side(UPPER_ARM, side)] for it, side in ((one, own), (other, theirs)))
        )
        for own in range(2)
        for theirs in range(2)
    )
    return apart_m < share * (hanging_m(one.figure) + hanging_m(other.figure))


def part(body: Body) -> None:
    end_kiss(body)
    body.rest.in_touch = body.rest.arms_aside = body.companion.follows = body.supported.steady = False
    body.companion.left_m, body.relations.beside = 0.0, -1


def shove(body: Body, away_from: Vec3, speed_m_s: float) -> None:
    """It is sent off its mark, and steps to catch itself."""
    velocity = unit(across(vec(body.root.position) - away_from, UP)) * speed_m_s
    body.root.guide.velocity[:] = velocity * min(math.sqrt(body.figure.rig.leg_length / USUAL_LEG_M), 1.0)
