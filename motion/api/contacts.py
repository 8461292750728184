"""Hold a hand to something, and move it in straight lines from one such hold to the next."""

from typing import NamedTuple

from motion.api import hands
from motion.core.rotations import IDENTITY, Quat, inverse, quat, unrotate
from motion.core.vectors import ORIGIN, Vec3, vec
from motion.humanoid.limbs.contact import (
    BY_OWN_SHOULDER,
    FITS,
    HAND_IN_HAND,
    ON_A_PIECE,
    ON_THE_STAGE,
    is_held,
)
from motion.humanoid.state import Body
from motion.world.pieces import Piece


class HoldAnchor(NamedTuple):
    bone: int = ON_THE_STAGE
    origin: Vec3 = ORIGIN  # of its frame, as it is now
    turn: Quat = IDENTITY
    piece: int = 0


STAGE = HoldAnchor()


def on_piece(slot: int, piece: Piece) -> HoldAnchor:
    return HoldAnchor(ON_A_PIECE, vec(piece.on_stage.position), quat(piece.on_stage.rotation), slot)


def hold(
    body: Body,
    side: int,
    anchor: HoldAnchor,
    goal: hands.HandGoal,
    elbow: Vec3 = ORIGIN,
    impact: bool = False,
) -> None:
    """A hand that is not yet held gets there as in any reach, and takes up `elbow`, unless that is zero.

    The goal is in stage space, and has a rotation and a time. With `impact` it arrives at speed, and
    goes on so into any hold that follows.
    """
    task, contact, wrist, turn = body.hand_tasks[side], body.contacts[side], goal.wrist, goal.rotation
    assert turn
    contact.follows_through = contact.impact and is_held(contact, task)
    if is_held(contact, task):
        start, start_turn, contact.start_curl[:] = vec(task.target), quat(task.rotation), task.curl
    else:
        hands.reach(body, side, goal)
        start, start_turn, contact.start_curl[:] = wrist, turn, goal.shape.curl
        task.elbow_way[:], task.has_elbow = elbow, any(elbow)
    task.foreseen[:], contact.aims, contact.aim[:] = 0.0, impact, wrist
    task.unaided = anchor.bone in (HAND_IN_HAND, BY_OWN_SHOULDER)  # wherever the shoulders leave it
    contact.serial, contact.bone, contact.piece = task.serial, anchor.bone, anchor.piece
    contact.start[:], contact.end[:] = (unrotate(anchor.turn, it - anchor.origin) for it in (start, wrist))
    contact.start_turn[:], contact.end_turn[:] = (inverse(anchor.turn) * it for it in (start_turn, turn))
    contact.end_curl[:], contact.impact, contact.gripped = goal.shape.curl, impact, False
    contact.time_s, contact.seconds, contact.anchor[:], contact.meets = 0.0, goal.move_s, wrist, FITS


def foresee(body: Body, side: int, wrist: Vec3) -> None:
    """The trunk gets ready for a hold that will come too quickly for it to follow."""
    body.hand_tasks[side].foreseen[:] = wrist - vec(body.contacts[side].anchor)
