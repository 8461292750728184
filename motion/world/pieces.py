"""The records of the set, and how its moving pieces move."""

from typing import Annotated

from motion.core.compiled import NumpyRecord, Rotation, Vector, kernel
from motion.core.rotations import Quat, blend, inverse, pitched, put_quat, quat, rotate, unrotate
from motion.core.scalars import ease
from motion.core.vectors import UP, Vec3, between, put_vec, vec
from motion.world.neighbours import MAX_OBSTACLES, Surroundings
from motion.world.seesaw import Seesaw, rock

MAX_PIECES = MAX_OBSTACLES
NOBODY = -1


class Placement(NumpyRecord):
    position: Vector  # of the middle of the base
    rotation: Rotation


class Piece(NumpyRecord):
    on_stage: Placement
    height: float
    holder: int  # an actor's slot
    side: int
    # Relative to the holder's hand, or else to the stage. A prop slips from the first to the second,
    # and anything else is at rest in the second.
    was: Placement
    settles: Placement
    slipping_s: float
    slip_s: float
    seesaw: Seesaw
    axle_m: float  # above the base, of a seesaw


class Scenery(NumpyRecord):
    used: int  # no piece has a slot from here on
    pieces: Annotated[list[Piece], MAX_PIECES]
    around: Surroundings


@kernel
def tilted(piece: Piece) -> tuple[Vec3, Quat]:
    turn, axle = quat(piece.settles.rotation) * pitched(piece.seesaw.tilt.value), UP * piece.axle_m
    return vec(piece.settles.position) + axle - rotate(turn, axle), turn


@kernel
def move_piece(piece: Piece, origin: Vec3, turn: Quat, dt: float) -> None:
    """`origin` and `turn` are those of the hand that holds it, or else of the stage."""
    if piece.seesaw.most_tilt > 0.0:
        # It is shown as its riders found it, and then moves on.
        base, tilt = tilted(piece)
        put_vec(piece.on_stage.position, base)
        put_quat(piece.on_stage.rotation, tilt)
        rock(piece.seesaw, dt)
    if piece.holder == NOBODY and piece.slipping_s >= piece.slip_s:
        return
    piece.slipping_s += dt
    settled = ease(piece.slipping_s / piece.slip_s)
    position = between(vec(piece.was.position), vec(piece.settles.position), settled)
    rotation = blend(quat(piece.was.rotation), quat(piece.settles.rotation), settled)
    put_vec(piece.on_stage.position, origin + rotate(turn, position))
    put_quat(piece.on_stage.rotation, turn * rotation)


def start_slip(piece: Piece, parent: tuple[Vec3, Quat], settles: tuple[Vec3, Quat], slip_s: float) -> None:
    """From where it is on stage, to a place relative to its new parent."""
    origin, turn = parent
    put_vec(piece.was.position, unrotate(turn, vec(piece.on_stage.position) - origin))
    put_quat(piece.was.rotation, inverse(turn) * quat(piece.on_stage.rotation))
    put_vec(piece.settles.position, settles[0])
    put_quat(piece.settles.rotation, settles[1])
    piece.slipping_s, piece.slip_s = 0.0, slip_s
