"""Put a hand on another actor, or meet theirs."""

import math

from common.tables import look_up
from motion.api import hands
from motion.core.rotations import IDENTITY, Quat, aimed, inverse, mirrored, quat, rotate, unrotate, yawed
from motion.core.scalars import clamp
from motion.core.vectors import ORIGIN, UP, Vec3, between, heading_to, sided, vec
from motion.humanoid.limbs.contact import ON_THE_STAGE, is_held
from motion.humanoid.limbs.hand_pose import PALM_CENTRE_PALMS, HandEntry, HandShape
from motion.humanoid.state import Body
from motion.rig.figure import position_of, rotation_of, to_stage
from motion.rig.proportions import girth_at
from motion.rig.skeleton import CHEST, HIPS, SHOULDER, SPINE, UPPER_ARM, UPPER_CHEST, on_side, sign_of
from motion.rig.solids import SKULL, centre_of

MEETS_WITHIN_ARMS = (-0.75, 0.7)  # of the lower actor's shoulders
SHOULDER_TOP_ARMS = Vec3(-0.02, 0.11, 0.02)  # from the joint of a left one
DOWN_THE_ARM = 0.65  # of the way to the elbow
CHEEK_SKULLS = Vec3(0.85, -0.35, -0.35)  # [outward, up, forward] for whoever faces it
# On a trunk: how far from its shoulders, in its own arms, and the bearing from its front in degrees.
ON_THE_TRUNK = {"their_chest": (-0.12, 38), "their_shoulder_blade": (-0.2, 158), "their_back": (-0.58, 162)}
HIGHEST_ON_A_TRUNK_ARMS = 0.25  # from the toucher's own shoulders
PLACES = dict.fromkeys(("between", "their_shoulder", "their_arm", "their_cheek", *ON_THE_TRUNK))


def shoulders(body: Body) -> Vec3:
    """The point between them."""
    return between(position_of(body.figure, UPPER_ARM), position_of(body.figure, on_side(UPPER_ARM, 1)), 0.5)


def meeting_place(one: Body, other: Body, up_arms: float) -> Vec3:
    """Between their shoulders and this far above them, or as near to that as the lower of them can reach."""
    lower, higher = sorted((one, other), key=lambda body: shoulders(body).y)
    low_m, high_m = lower.figure.rig.arm_length, higher.figure.rig.arm_length
    place = between(shoulders(lower), shoulders(higher), low_m / (low_m + high_m))
    least_m, most_m = (shoulders(lower).y + arms * low_m for arms in MEETS_WITHIN_ARMS)
    height_m = max(place.y + up_arms * (low_m + high_m) / 2, shoulders(higher).y - high_m)
    return place._replace(y=float(clamp(height_m, least_m, most_m)))


def meeting_place_standing(one: Body, other: Body, up_arms: float) -> Vec3:
    """The same, for when both are on their feet."""
    rigs = one.figure.rig, other.figure.rig
    height_m = sum(rig.rest[UPPER_ARM, 1] + up_arms * rig.arm_length for rig in rigs) / 2
    highest_m = min(rig.rest[UPPER_ARM, 1] for rig in rigs)
    return between(vec(one.root.position), vec(other.root.position), 0.5) + UP * float(
        min(height_m, highest_m)
    )


def send(
    body: Body, side: int, other: Body, hand: HandEntry, shape: HandShape, meeting: Vec3, seconds: float
) -> None:
    """The hand's vectors are [outward, up, forward] for someone who faces the other. `at` is in arm lengths.

    From one such place to the next it goes straight, so two hands that are sent together stay together.
    An `elbow` of zeros is left to the mood.
    """
    look_up(hand.on, PLACES, "place to touch")
    task, contact, sign = body.hand_tasks[side], body.contacts[side], sign_of(side)
    facing = yawed(heading_to(shoulders(body), shoulders(other)))
    bone, place = (
        (ON_THE_STAGE, meeting) if hand.on == "between" else _on_them(body, side, other, hand.on, facing)
    )
    arm_m = (body.figure.rig.arm_length + other.figure.rig.arm_length) / 2
    turn = facing * mirrored(aimed(Vec3(*hand.fingers), Vec3(*hand.palm) * -1.0), sign)
    wrist = place + rotate(facing, sided(Vec3(*hand.at), sign)) * arm_m
    wrist -= rotate(turn, sided(PALM_CENTRE_PALMS, sign) * body.figure.rig.palm_length)

    goes_on = is_held(contact, task)
    start, start_turn = (vec(task.target), quat(task.rotation)) if goes_on else (wrist, turn)
    if goes_on:
        contact.start_curl[:] = task.curl
    else:
        hands.reach(body, side, hands.HandGoal(wrist, shape, turn, seconds))
        contact.start_curl[:], task.elbow_way[:], task.has_elbow = shape.curl, hand.elbow, any(hand.elbow)
    origin, frame = _frame(other, bone)
    body.touched, contact.serial, contact.bone = other.relations.slot, task.serial, bone
    contact.start[:], contact.end[:] = unrotate(frame, start - origin), unrotate(frame, wrist - origin)
    contact.start_turn[:], contact.end_turn[:] = inverse(frame) * start_turn, inverse(frame) * turn
    contact.end_curl[:] = shape.curl
    contact.time_s, contact.seconds, contact.anchor[:] = 0.0, seconds, wrist


def _frame(other: Body, bone: int) -> tuple[Vec3, Quat]:
    if bone == ON_THE_STAGE:
        return ORIGIN, IDENTITY
    return position_of(other.figure, bone), rotation_of(other.figure, bone)


def _on_them(body: Body, side: int, other: Body, name: str, facing: Quat) -> tuple[int, Vec3]:
    """A bone of the other's, and a point on its skin in stage space."""
    figure, rig = other.figure, other.figure.rig
    own_shoulder = position_of(body.figure, on_side(UPPER_ARM, side))
    theirs = min((0, 1), key=lambda it: math.dist(position_of(figure, on_side(UPPER_ARM, it)), own_shoulder))
    if name == "their_shoulder":
        top = vec(rig.offset[UPPER_ARM]) + SHOULDER_TOP_ARMS * rig.arm_length
        return on_side(SHOULDER, theirs), to_stage(
            figure, on_side(SHOULDER, theirs), sided(top, sign_of(theirs))
        )
    if name == "their_arm":
        arm = on_side(UPPER_ARM, theirs)
        return arm, to_stage(figure, arm, vec(rig.offset[arm + 1]) * DOWN_THE_ARM)
    if name == "their_cheek":
        cheek = sided(CHEEK_SKULLS, sign_of(side)) * other.landmarks.solids[SKULL].radii[0]
        return ON_THE_STAGE, centre_of(figure, other.landmarks.solids, SKULL) + rotate(facing, cheek)
    arms, bearing_deg = ON_THE_TRUNK[name]
    too_high_m = max(shoulders(other).y - shoulders(body).y - HIGHEST_ON_A_TRUNK_ARMS * rig.arm_length, 0.0)
    height_m = max(rig.rest[UPPER_ARM, 1] + arms * rig.arm_length - too_high_m, rig.rest[HIPS, 1])
    reaches_round = min(body.figure.rig.arm_length / rig.arm_length, 1.0) ** 0.5
    bearing = math.radians(bearing_deg) * reaches_round * sign_of(1 - side)
    point = rotate(yawed(bearing), Vec3(0.0, 0.0, girth_at(rig.girth, height_m, bearing)))
    bone = max(it for it in (HIPS, SPINE, CHEST, UPPER_CHEST) if rig.rest[it, 1] <= height_m)
    return bone, to_stage(figure, bone, point + Vec3(0.0, height_m, rig.girth.centre_z) - vec(rig.rest[bone]))


def meet(body: Body, other: Body, frees_arms: bool) -> None:
    """It gives way to this actor and no other. Its arms may leave their resting posture."""
    body.touched, body.rest.in_touch = other.relations.slot, frees_arms


def part(body: Body) -> None:
    body.rest.in_touch = False


def shove(body: Body, velocity: Vec3) -> None:
    """It is sent off its mark, and steps to catch itself."""
    body.root.guide.velocity[:] = velocity
