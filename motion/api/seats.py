"""Sit, rise, and ride a seesaw."""

from typing import NamedTuple

from motion.api.contacts import HoldAnchor
from motion.core.rotations import Quat, unrotate
from motion.core.vectors import UP, Vec3, vec
from motion.humanoid.resting.footwork import ANKLES_BEHIND_LEGS
from motion.humanoid.state import Body
from motion.humanoid.supported.progress import is_engaged
from motion.humanoid.walking.saddle import LEAVING, MOUNTED, OFF, straddle
from motion.rig.skeleton import HIPS, LOWER_LEG, UPPER_ARM, UPPER_LEG

HIP_JOINT_ABOVE_SEAT_LEGS, FEET_AHEAD_THIGHS = 0.09, 0.95
LEVEL_THIGHS_LEGS, DANGLES_FROM_LEGS, RUNG_BEHIND_LEGS = 0.55, 0.08, 0.15  # the first is the height of a seat
ABOVE_A_TABLE_ARMS = 0.36  # the least for the shoulders, if the hands are to go on it
DRAWN_IN_KNEE_LEGS = 0.15  # the top of such a knee, above where its joint stands
HEELS_RISE = 6.0  # radians for each leg length by which the seat is too high
SEATED, UPRIGHT_ENOUGH = 0.01, 0.12


class Mount(NamedTuple):
    piece: int
    end: float  # 1 at the piece's +Z end, -1 at the other
    seat: Vec3  # its top, in the piece's own frame
    on: Vec3  # where the root stands astride it
    off: Vec3  # and where it stands clear


def set_seat(body: Body, top: Vec3, back_m: float, rung_m: float, skirted: bool) -> None:
    """Its back is that far behind `top`, and its rung that far above the floor. Either may be 0 for none."""
    sitting, leg_m = body.sitting, body.figure.rig.leg_length
    sitting.hips[:], sitting.back_m = top + _hips_above_seat(body), back_m
    dangles_m = top.y - body.root.position[1] - LEVEL_THIGHS_LEGS * leg_m
    sitting.perched = bool(rung_m or dangles_m > DANGLES_FROM_LEGS * leg_m)
    sitting.rung_m = max(rung_m, dangles_m) * sitting.perched
    sitting.heel_pitch = 0.0 if sitting.perched else HEELS_RISE * max(dangles_m, 0.0) / leg_m
    sitting.rung_behind_m = RUNG_BEHIND_LEGS * leg_m * bool(rung_m)
    sitting.table_top_m, sitting.skirted = 0.0, skirted


def set_table(body: Body, top_m: float, edge_m: float) -> None:
    """Its edge is that far ahead of the hips. A top of 0 is no table."""
    body.sitting.table_top_m, body.sitting.table_edge_m = top_m, edge_m


def has_elbows_over(body: Body, top_m: float) -> bool:
    """Once seated. A small child's hands stay in its lap."""
    rig = body.figure.rig
    shoulders_m = body.sitting.hips[1] + rig.rest[UPPER_ARM, 1] - rig.rest[HIPS, 1]
    return bool(shoulders_m - top_m > ABOVE_A_TABLE_ARMS * rig.arm_length)


def fit_knees_under(body: Body, underside_m: float) -> None:
    """Long legs are not drawn in, since that lifts the knees."""
    rig = body.figure.rig
    knees_m = body.root.position[1] + rig.rest[LOWER_LEG, 1] + DRAWN_IN_KNEE_LEGS * rig.leg_length
    body.sitting.skirted |= bool(knees_m > underside_m)


def slide_with(body: Body, seat: HoldAnchor) -> None:
    """The hips go with a piece until it comes to rest."""
    sitting = body.sitting
    sitting.slides, sitting.piece = True, seat.piece
    sitting.on_piece[:] = unrotate(seat.turn, vec(sitting.hips) - seat.origin)


def sit(body: Body) -> None:
    """On what `set_seat` or `mount` gave."""
    body.sitting.wanted, body.sitting.settled = True, False


def rise(body: Body) -> None:
    body.sitting.wanted = body.sitting.settled = False


def sit_at_once(body: Body) -> None:
    sitting = body.sitting
    sitting.wanted = True
    sitting.down.value = sitting.urge.lead.value = sitting.urge.trail.value = 1.0


def stand_at_once(body: Body) -> None:
    sitting = body.sitting
    sitting.wanted = False
    straddle(sitting.saddle, body.feet, False)
    for spring in (sitting.down, sitting.urge.lead, sitting.urge.trail):
        spring.value = spring.velocity = 0.0


def mount(body: Body, mount: Mount) -> None:
    saddle = body.sitting.saddle
    saddle.piece, saddle.end = mount.piece, mount.end
    body.sitting.back_m = body.sitting.rung_m = body.sitting.table_top_m = body.sitting.heel_pitch = 0.0
    body.sitting.perched = body.sitting.skirted = False
    saddle.hips[:] = mount.seat + _hips_above_seat(body)
    saddle.on[:], saddle.off[:] = mount.on, mount.off
    straddle(saddle, body.feet, True)


def grip_handle(body: Body, side: int, wrist: Vec3, hand: Quat) -> None:
    """A reaching hand goes with the piece from now on. Both are in the piece's own frame."""
    saddle = body.sitting.saddle
    saddle.wrists[side], saddle.hands[side] = wrist, hand
    saddle.gripping[side] = True


def set_pushing(body: Body, pushing: bool) -> None:
    body.sitting.saddle.keen = pushing


def dismount(body: Body, piece_has_gone: bool = False) -> None:
    saddle = body.sitting.saddle
    if piece_has_gone:
        saddle.piece = -1
    if saddle.phase != OFF:
        saddle.phase = LEAVING
        saddle.keen = saddle.gripping[:] = False
        rise(body)


def mark_ahead_m(body: Body) -> float:
    """How far its mark is from the middle of a seat."""
    rig = body.figure.rig
    return float(FEET_AHEAD_THIGHS * -rig.offset[LOWER_LEG, 1] + ANKLES_BEHIND_LEGS * rig.leg_length)


def is_sitting(body: Body) -> bool:
    """Or on the way down."""
    return body.sitting.wanted


def is_down(body: Body) -> bool:
    """On a seat, the floor or a support, or on the way there."""
    return bool(body.sitting.wanted or is_engaged(body.supported))


def is_on_a_seat(body: Body) -> bool:
    """Or not yet quite off it."""
    return bool(body.sitting.wanted or body.sitting.down.value > SEATED)


def is_on_its_feet(body: Body) -> bool:
    return not (is_on_a_seat(body) or is_engaged(body.supported))


def is_settled(body: Body) -> bool:
    """Whether it has finished sitting down or getting up."""
    return body.sitting.settled


def is_crouching(body: Body) -> bool:
    return body.context.qualities.crouched > UPRIGHT_ENOUGH


def is_mounted(body: Body) -> bool:
    return body.sitting.saddle.phase == MOUNTED


def is_pushing(body: Body) -> bool:
    return body.sitting.saddle.keen


def has_lost_its_mount(body: Body) -> bool:
    return body.sitting.saddle.piece < 0


def _hips_above_seat(body: Body) -> Vec3:
    rig = body.figure.rig
    return UP * float(HIP_JOINT_ABOVE_SEAT_LEGS * rig.leg_length - rig.offset[UPPER_LEG, 1])
