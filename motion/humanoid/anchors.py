"""Where the things are that a body's hands, lips and seat are held to. All are read before anyone moves."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import (
    IDENTITY,
    Quat,
    from_turn,
    inverse,
    nearest,
    pitched,
    quat,
    rotate,
    swing_between,
    to_turn,
    yawed,
)
from motion.core.scalars import DEGREE, mix, ramp, soft_max, wrap
from motion.core.vectors import (
    ORIGIN,
    UP,
    Vec3,
    across,
    between,
    heading_to,
    length,
    put_vec,
    sided,
    unit,
    vec,
)
from motion.humanoid.limbs.arms import move_progress
from motion.humanoid.limbs.contact import (
    ARM_TO_ARM,
    BY_OWN_SHOULDER,
    HAND_IN_HAND,
    ON_A_PIECE,
    ON_THE_STAGE,
    WRAPS,
    HandContact,
    grip_there,
    is_held,
    keep_contact,
    move_goal,
)
from motion.humanoid.limbs.hand_pose import PALM_CENTRE_PALMS
from motion.humanoid.limbs.hand_task import HandTask
from motion.humanoid.state import Body
from motion.humanoid.yielding.arm import take_up_give
from motion.rig.figure import Figure, position_of, rotation_of, to_stage
from motion.rig.skeleton import HAND, HEAD, UPPER_ARM, on_side, sign_of
from motion.world.pieces import Scenery

HANGS_ARMS, TO_THE_PALM_PALMS, SLACK_M = 0.95, 0.7, 0.03
FINDS_ITS_FIT_S, FIT_HALF_LIFE_S, CLASP_LIFTS_M = 0.12, 0.04, 0.04
WRAPS_WITHIN_ARMS, SETTLES_FROM, DRAWS_BACK_HALF_LIFE_S = 0.9, 0.8, 0.07
WRIST_BEARS = 18.0 * DEGREE  # short of the turn that its hold asks for
CLASP_SLOPES = 0.75  # of the line between their shoulders, or the wrists could not bend so far
SAGS = 0.45  # of the slack in two joined arms
LONGER_ARM_FOLDS = (0.05, 0.55)  # as that slack grows between these shares of their length


@kernel
def keep_contacts(body: Body, other: Body, scenery: Scenery) -> None:
    for side in range(2):
        contact, task = body.contacts[side], body.hand_tasks[side]
        if is_held(contact, task):
            origin, turn = frame_of(body, side, contact.bone, other)
            if contact.bone == ON_A_PIECE:
                place = scenery.pieces[contact.piece].on_stage
                origin, turn = vec(place.position), quat(place.rotation)
            has_landed = (
                contact.time_s > contact.seconds + FINDS_ITS_FIT_S and move_progress(body.arms[side]) == 1.0
            )
            if has_landed and body.rest.in_touch:
                give, share = body.yielding_arms[side].give, 1.0 - 0.5 ** (body.context.dt / FIT_HALF_LIFE_S)
                shift, hand_turn = take_up_give(give, body.figure, side, share)
                grip_there(contact, turn, shift, hand_turn)
                _ease_the_wrist(contact, task, body.figure, side, turn, share)
            elif contact.meets == WRAPS and contact.time_s > SETTLES_FROM * contact.seconds:
                _draw_back(contact, body.figure, side, turn, body.context.dt)
            keep_contact(contact, task, origin, turn, body.context.dt)
    kiss, sitting = body.yielding_trunk.kiss, body.sitting
    if kiss.wanted:
        put_vec(kiss.target, to_stage(other.figure, HEAD, vec(kiss.on_them)))
    if sitting.slides:
        piece = scenery.pieces[sitting.piece]
        place = piece.on_stage
        hips = vec(place.position) + rotate(quat(place.rotation), vec(sitting.on_piece))
        put_vec(body.figure.seat.centre, vec(body.figure.seat.centre) + hips - vec(sitting.hips))
        put_vec(sitting.hips, hips)
        if piece.slipping_s >= piece.slip_s:
            sitting.slides, body.has_event = False, True


@kernel
def _ease_the_wrist(
    contact: HandContact, task: HandTask, figure: Figure, side: int, turn: Quat, share: float
) -> None:
    """What it holds may turn further than a wrist can. The hand then pivots on its palm."""
    wanted, palm = quat(task.rotation), sided(PALM_CENTRE_PALMS, sign_of(side)) * figure.rig.palm_length
    strain = to_turn(nearest(rotation_of(figure, on_side(HAND, side)) * inverse(wanted), IDENTITY))
    pivot = from_turn(unit(strain) * (share * max(length(strain) - WRIST_BEARS, 0.0)))
    grip_there(contact, turn, rotate(wanted, palm) - rotate(pivot * wanted, palm), pivot)


@kernel
def _draw_back(contact: HandContact, figure: Figure, side: int, turn: Quat, dt: float) -> None:
    """A hand that is landing at full stretch slides back along them, so that its arm has some to spare."""
    to_shoulder = position_of(figure, on_side(UPPER_ARM, side)) - vec(contact.anchor)
    far_m = soft_max(length(to_shoulder) - WRAPS_WITHIN_ARMS * figure.rig.arm_length, 0.0, SLACK_M)
    move_goal(contact, turn, unit(to_shoulder) * (far_m * (1.0 - 0.5 ** (dt / DRAWS_BACK_HALF_LIFE_S))))


@kernel
def frame_of(body: Body, side: int, bone: int, other: Body) -> tuple[Vec3, Quat]:
    """The origin and the turn of any anchor but a piece."""
    if bone == HAND_IN_HAND:
        shoulder, place = position_of(body.figure, on_side(UPPER_ARM, side)), _clasp(body, side, other)
        heading = body.root.heading + wrap(other.root.heading - body.root.heading) / 2
        return place, swing_between(UP * -1.0, unit(place - shoulder)) * yawed(heading)
    if bone == ARM_TO_ARM:
        return _arm_to_arm(body.figure, side, other.figure)
    if bone == BY_OWN_SHOULDER:
        return position_of(body.figure, on_side(UPPER_ARM, side)), yawed(body.root.heading)
    if bone in (ON_THE_STAGE, ON_A_PIECE):
        return ORIGIN, IDENTITY
    return position_of(other.figure, bone), rotation_of(other.figure, bone)


@kernel
def hanging_m(figure: Figure) -> float:
    """From the shoulder to the palm of an arm that is nearly straight."""
    return HANGS_ARMS * figure.rig.arm_length + TO_THE_PALM_PALMS * figure.rig.palm_length


@kernel
def facing_a_clasp(own: Vec3, theirs: Vec3) -> Quat:
    """For a hand that meets another between these shoulders."""
    return yawed(heading_to(own, theirs)) * pitched(-CLASP_SLOPES * math.asin(unit(theirs - own).y))


@kernel
def _arm_to_arm(figure: Figure, side: int, other: Figure) -> tuple[Vec3, Quat]:
    """Two right hands or two left ones, between their shoulders. They sag as the arms go slack."""
    own, theirs = position_of(figure, on_side(UPPER_ARM, side)), position_of(other, on_side(UPPER_ARM, side))
    own_m, their_m = hanging_m(figure), hanging_m(other)
    slack_m = soft_max(own_m + their_m - length(theirs - own), 0.0, SLACK_M)
    share = mix(own_m / (own_m + their_m), 0.5, ramp(slack_m / (own_m + their_m), *LONGER_ARM_FOLDS))
    return between(own, theirs, share) - UP * (SAGS * slack_m), facing_a_clasp(own, theirs)


@kernel
def _clasp(body: Body, side: int, other: Body) -> Vec3:
    """The lowest place that both hands can hang to. Each of the two finds the same."""
    own_m, their_m = hanging_m(body.figure), hanging_m(other.figure)
    own = position_of(body.figure, on_side(UPPER_ARM, side))
    theirs = position_of(other.figure, on_side(UPPER_ARM, 1 - side))
    height_m = max(own.y - own_m, theirs.y - their_m) + CLASP_LIFTS_M
    own_aside_m, their_aside_m = (
        _third_side_m(own_m, own.y - height_m),
        _third_side_m(their_m, theirs.y - height_m),
    )
    place = across(between(own, theirs, own_aside_m / (own_aside_m + their_aside_m)), UP)
    return place + UP * soft_max(_lowest_m(own, own_m, place), _lowest_m(theirs, their_m, place), SLACK_M)


@kernel
def _lowest_m(shoulder: Vec3, reach_m: float, place: Vec3) -> float:
    return shoulder.y - _third_side_m(reach_m, length(across(shoulder - place, UP)))


@kernel
def _third_side_m(reach_m: float, other_m: float) -> float:
    """Of a right triangle whose long side is the arm."""
    return math.sqrt(max(reach_m**2 - other_m**2, 0.1 * reach_m**2))
