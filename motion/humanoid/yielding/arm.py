"""An arm gives way to a body or the set: the elbow swings round, the hand lies on it and the fingers fit it.

How far each has given is remembered and dies away, so an arm stays on the side that it came from.
"""

from typing import Annotated, NamedTuple

from common.arrays import Floats
from motion.core.compiled import Channels, NumpyRecord, Vector, kernel
from motion.core.rotations import Quat, about, from_turn, inverse, mirrored, quat, rotate, unrotate
from motion.core.scalars import DEGREE, clamp, mix, ramp
from motion.core.vectors import (
    FORWARD,
    UP,
    Vec3,
    across,
    between,
    cross,
    dot,
    length,
    no_longer_than,
    put_vec,
    sided,
    unit,
    vec,
)
from motion.humanoid.limbs.arm_pose import (
    ARM_CHANNELS,
    LEAST,
    MOST,
    ArmPose,
    arm_limb,
    forearm_of,
    hand_of,
    keep_palm,
    reach_for,
    upper_arm_of,
)
from motion.humanoid.limbs.arms import pose_arm
from motion.humanoid.limbs.clearance import fingertip
from motion.humanoid.limbs.hand_pose import PALM_CENTRE_PALMS
from motion.humanoid.yielding.neighbour import (
    FASTEST_PUSH_M_S,
    FORGOTTEN,
    RETURNS_HALF_LIFE_S,
    Rod,
    SolidNeighbour,
    push_on,
    rod_of,
)
from motion.humanoid.yielding.scenery import HAND_WITHIN_PALMS, lift_over_the_top, push_on_a_finger
from motion.rig.capsules import CAPSULE_COUNT, FIRST_OF_ARMS
from motion.rig.figure import Figure, offset_of, place_bone, position_of, rotation_of, to_stage
from motion.rig.skeleton import HAND, LOWER_ARM, THUMB, UPPER_ARM, UPPER_CHEST, on_side, sign_of

PASSES, STIFFEST, PRESSED = 3, 0.3, 0.6  # the last is the share of a resting hand that is kept out
# How readily each thing gives, for a push of a metre or a radian. The wrist's shift is 1.
SWIVELS, HAND_TURNS, FINGERS_CURL, HELD_SHIFTS = 150.0, 40.0, 400.0, 0.25
MOST_SWIVEL, MOST_SHIFT_ARMS, MOST_TURN = 70.0 * DEGREE, 0.6, 40.0 * DEGREE
FASTEST_CHANGE = 6.0  # radians a second
STRAIGHT_FINGER, RADIANS_A_CURL, THUMB_RADIANS_A_CURL = (-0.12, 0.0), 2.4, 0.8
PALM_RADIUS_PALMS, KNUCKLE_RADIUS_PALMS, FINGER_RADIUS_PALMS, THUMB_RADIUS_PALMS = 0.3, 0.22, 0.18, 0.26
LEAST_ELBOW_HEIGHT, SHOULDER_STAYS, DISLODGED_BY_M = 0.2, (0.1, 0.45), (0.008, 0.02)


class Freedom(NamedTuple):
    """How far a push on the elbow or the hand may move the wrist, and whether the hand may turn."""

    by_elbow: float
    by_hand: float
    turns: float
    holds: bool = False  # only a deep push moves the wrist, and it does not spring back
    thickness: float = 1.0  # the share of the hand that keeps out of another body
    solids: int = CAPSULE_COUNT  # how many of its capsules the hand meets
    surfacing: float = 0.0  # see push_on_a_finger


LADEN_ARM = Freedom(0.0, 0.0, 0.0)
STRIKING_ARM, LANDING_ARM = Freedom(HELD_SHIFTS, 1.0, 1.0), Freedom(HELD_SHIFTS, 1.0, 1.0, False, PRESSED)
HOLDING_ARM = Freedom(HELD_SHIFTS, 1.0, 0.0, True, PRESSED)
CLASPING_ARM = Freedom(0.0, 0.0, 0.0, True, 1.0, FIRST_OF_ARMS)  # or their wrist would open its fingers


class ArmGive(Channels):
    """In arm space."""

    shift: Vector  # of the wrist
    turn: Vector  # of the hand
    swivel: float  # of the elbow, about the line from shoulder to wrist
    curl: Annotated[Floats, 5]


class YieldingArm(NumpyRecord):
    active: bool
    give: ArmGive
    # What that adds to the pose, and added a tick ago.
    change: ArmPose
    last_change: ArmPose


GIVE_CHANNELS, SWIVEL_CHANNEL = ArmGive.length, ArmGive.index["swivel"]


@kernel
def yield_arm(
    arm: YieldingArm,
    figure: Figure,
    side: int,
    shown: ArmPose,
    neighbour: SolidNeighbour,
    by_the_set: bool,
    freedom: Freedom,
    scratch: list[ArmPose],
    dt: float,
) -> None:
    """The figure holds `shown`."""
    for i in range(ARM_CHANNELS):
        arm.last_change.values[i] = arm.change.values[i] * arm.active
    if arm.active:
        kept, total = 0.5 ** (dt / RETURNS_HALF_LIFE_S), 0.0
        for i in range(GIVE_CHANNELS):
            arm.give.values[i] *= 1.0 if freedom.holds and i < SWIVEL_CHANNEL else kept
            total += abs(arm.give.values[i])
        arm.active = total > FORGOTTEN
        _pose_with_give(arm, figure, side, shown, freedom, scratch, dt)
    for _ in range(PASSES if neighbour.near or by_the_set else 0):
        for bone in range(on_side(UPPER_ARM, side), on_side(HAND, side) + 1):
            place_bone(figure, bone)
        touched = _yield_sleeve(arm.give, figure, side, neighbour, freedom, dt)
        touched |= _yield_hand(arm.give, figure, side, shown, neighbour, by_the_set, freedom, dt)
        if not touched:
            break
        arm.active = True
        _limit(arm.give, figure.rig.arm_length)
        _pose_with_give(arm, figure, side, shown, freedom, scratch, dt)


@kernel
def _pose_with_give(
    arm: YieldingArm,
    figure: Figure,
    side: int,
    shown: ArmPose,
    freedom: Freedom,
    scratch: list[ArmPose],
    dt: float,
) -> None:
    """IK rounds off a pose near its limits, so only the difference that the give makes is taken from it.

    That can leap as a wrist passes behind the shoulder, and is followed at a limited speed.
    """
    give, most_change = arm.give, FASTEST_CHANGE * dt
    limb, upper, plain, given = arm_limb(figure, side), upper_arm_of(shown), scratch[0], scratch[1]
    forearm = upper * forearm_of(shown, limb)
    wrist, hand = rotate(upper, limb.upper) + rotate(forearm, limb.lower), forearm * hand_of(shown, limb)
    plain_pole, shifted = cross(wrist, rotate(upper, limb.axis)), wrist + vec(give.shift)
    for i in range(ARM_CHANNELS):
        plain.values[i] = given.values[i] = 0.0
    reach_for(plain, limb, wrist, plain_pole, hand)
    pole = rotate(about(unit(shifted), give.swivel), cross(shifted, rotate(upper, limb.axis)))
    reach_for(given, limb, shifted, pole, from_turn(vec(give.turn)) * hand)
    if freedom.holds:
        palm = PALM_CENTRE_PALMS * figure.rig.palm_length
        keep_palm(plain, limb, wrist, plain_pole, hand, palm)
        keep_palm(given, limb, shifted, pole, from_turn(vec(give.turn)) * hand, palm)
    for finger in range(5):
        given.curl[finger] = give.curl[finger]
    for i in range(ARM_CHANNELS):
        least, most = min(LEAST[i], shown.values[i]), max(MOST[i], shown.values[i])
        last = arm.last_change.values[i]
        arm.change.values[i] = clamp(
            given.values[i] - plain.values[i], last - most_change, last + most_change
        )
        given.values[i] = clamp(shown.values[i] + arm.change.values[i], least, most)
    pose_arm(figure, side, given)


@kernel
def _in_arm_space(figure: Figure, side: int, way: Vec3) -> Vec3:
    return sided(unrotate(rotation_of(figure, UPPER_CHEST), way), sign_of(side))


@kernel
def _yield_sleeve(
    give: ArmGive, figure: Figure, side: int, neighbour: SolidNeighbour, freedom: Freedom, dt: float
) -> bool:
    touched, shoulder = False, position_of(figure, on_side(UPPER_ARM, side))
    for part in range(2):
        rod = rod_of(figure, FIRST_OF_ARMS + 2 * side + part)
        along, push = push_on(rod, neighbour, CAPSULE_COUNT * neighbour.near)
        if dot(push, push) == 0.0:
            along, push = lift_over_the_top(figure, rod, position_of(figure, on_side(HAND, side)))
        if dot(push, push) == 0.0:
            continue
        touched, way = True, _in_arm_space(figure, side, unit(push))
        elbow = _in_arm_space(figure, side, position_of(figure, on_side(LOWER_ARM, side)) - shoulder)
        wrist = _in_arm_space(figure, side, position_of(figure, on_side(HAND, side)) - shoulder)
        of_elbow = 1.0 - along if part else along
        by_swivel = of_elbow * dot(cross(unit(wrist), elbow), way)
        by_shift = _shift_for_elbow(elbow, wrist, way) * of_elbow + way * (along * part)
        shifts = mix(freedom.by_elbow, freedom.by_hand, along * part) * _dislodged(freedom, push)
        step = min(length(push), FASTEST_PUSH_M_S * dt) * (1.0 if part else ramp(along, *SHOULDER_STAYS))
        step /= SWIVELS * by_swivel**2 + shifts * dot(by_shift, by_shift) + 0.1
        give.swivel += SWIVELS * by_swivel * step
        put_vec(give.shift, vec(give.shift) + by_shift * (shifts * step))
    return touched


@kernel
def _dislodged(freedom: Freedom, push: Vec3) -> float:
    return ramp(length(push), *DISLODGED_BY_M) if freedom.holds else 1.0


@kernel
def _shift_for_elbow(elbow: Vec3, wrist: Vec3, way: Vec3) -> Vec3:
    """How far the elbow goes that way, for a metre's shift of the wrist along each axis."""
    line, span_m = unit(wrist), length(wrist)
    outward = across(elbow, line)
    folding = span_m / (4.0 * max(length(outward), LEAST_ELBOW_HEIGHT * span_m))
    swinging = cross(cross(elbow, way), line) * (1.0 / span_m)
    return swinging + line * (0.5 * dot(way, line) - folding * dot(way, unit(outward)))


@kernel
def _yield_hand(
    give: ArmGive,
    figure: Figure,
    side: int,
    shown: ArmPose,
    neighbour: SolidNeighbour,
    by_the_set: bool,
    freedom: Freedom,
    dt: float,
) -> bool:
    """The fingers are fitted one by one. The hand as a whole goes by the part that is deepest."""
    hand, palm_m = on_side(HAND, side), figure.rig.palm_length
    wrist, within_m = position_of(figure, hand), HAND_WITHIN_PALMS * palm_m
    whole = Rod(wrist, wrist, within_m, within_m)
    by_them = neighbour.near and length(push_on(whole, neighbour, CAPSULE_COUNT)[1]) > 0.0
    if not (by_them or by_the_set):
        return False
    curl_axis = rotate(rotation_of(figure, hand), FORWARD * -sign_of(side))
    palmward = rotate(rotation_of(figure, hand), UP * -1.0)
    turns = HAND_TURNS * freedom.turns
    shift, turn, weights = Vec3(0.0, 0.0, 0.0), Vec3(0.0, 0.0, 0.0), 0.0
    for index in range(15):
        finger, part = index // 3, index % 3
        rod = _rod_of_hand(figure, side, finger, part)
        pressed = Rod(
            rod.start, rod.end, freedom.thickness * rod.start_radius, freedom.thickness * rod.end_radius
        )
        along, push = push_on(pressed, neighbour, freedom.solids * by_them)
        if by_the_set and dot(push, push) == 0.0:
            along, push = 1.0, push_on_a_finger(figure, rod.end, PRESSED * rod.end_radius, freedom.surfacing)
        if dot(push, push) == 0.0:
            continue
        point, way = between(rod.start, rod.end, along), unit(push)
        knuckle = to_stage(figure, hand, offset_of(figure, on_side(THUMB, side) + 3 * finger))
        curling = cross(curl_axis, point - knuckle) if finger > 0 else palmward * length(point - knuckle)
        by_curl = (RADIANS_A_CURL if finger > 0 else THUMB_RADIANS_A_CURL) * dot(curling, way) * (part > 0)
        curl = shown.curl[finger] + give.curl[finger]
        curls = FINGERS_CURL * (ramp(curl, *STRAIGHT_FINGER) if by_curl < 0.0 else ramp(curl, 1.0, 0.8))
        lever, way = _in_arm_space(figure, side, point - wrist), _in_arm_space(figure, side, way)
        by_turn = cross(lever, way)
        step = min(length(push), FASTEST_PUSH_M_S * dt)
        shifts = freedom.by_hand * _dislodged(freedom, push)
        step /= max(shifts, STIFFEST) + turns * dot(by_turn, by_turn) + curls * by_curl**2
        give.curl[finger] += curls * by_curl * step / 2
        shift, turn = shift + way * (shifts * step**3), turn + by_turn * (turns * step**3)
        weights += step**2
    if weights > 0.0:
        put_vec(give.shift, vec(give.shift) + shift * (1.0 / weights))
        put_vec(give.turn, vec(give.turn) + turn * (1.0 / weights))
    return weights > 0.0


@kernel
def _rod_of_hand(figure: Figure, side: int, finger: int, part: int) -> Rod:
    """From the wrist to a knuckle, from there to the middle joint, or from there to the tip."""
    hand, knuckle, palm_m = on_side(HAND, side), on_side(THUMB, side) + 3 * finger, figure.rig.palm_length
    first = offset_of(figure, knuckle)
    if part == 0:
        radii = PALM_RADIUS_PALMS * palm_m, KNUCKLE_RADIUS_PALMS * palm_m
        return Rod(position_of(figure, hand), to_stage(figure, hand, first), radii[0], radii[1])
    second = first + rotate(quat(figure.local[knuckle]), offset_of(figure, knuckle + 1))
    start, end = (first, second) if part == 1 else (second, fingertip(figure, side, finger))
    radius_m = (FINGER_RADIUS_PALMS if finger > 0 else THUMB_RADIUS_PALMS) * palm_m
    return Rod(to_stage(figure, hand, start), to_stage(figure, hand, end), radius_m, radius_m)


@kernel
def _limit(give: ArmGive, arm_m: float) -> None:
    give.swivel = clamp(give.swivel, -MOST_SWIVEL, MOST_SWIVEL)
    put_vec(give.shift, no_longer_than(vec(give.shift), MOST_SHIFT_ARMS * arm_m))
    put_vec(give.turn, no_longer_than(vec(give.turn), MOST_TURN))


@kernel
def take_up_give(give: ArmGive, figure: Figure, side: int, share: float) -> tuple[Vec3, Quat]:
    """That share of the hand's shift and turn, in stage space. The caller makes them part of its goal."""
    chest, sign = rotation_of(figure, UPPER_CHEST), sign_of(side)
    shift, turn = vec(give.shift) * share, vec(give.turn) * share
    put_vec(give.shift, vec(give.shift) - shift)
    put_vec(give.turn, vec(give.turn) - turn)
    return rotate(chest, sided(shift, sign)), chest * mirrored(from_turn(turn), sign) * inverse(chest)
