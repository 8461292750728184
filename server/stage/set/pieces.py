"""The records of the set, and the kernel that keeps a prop in the hand that holds it."""

from typing import Annotated, Any

from motion.core.compiled import Record, Rotation, Vector, kernel
from motion.core.rotations import IDENTITY, Quat, blend, put_quat, quat, rotate
from motion.core.scalars import ease
from motion.core.vectors import ORIGIN, Vec3, between, put_vec, vec
from motion.rig.figure import position_of, rotation_of
from motion.rig.skeleton import HAND, on_side
from motion.walking.avoidance import MAX_OBSTACLES, Surroundings

MAX_PIECES = MAX_OBSTACLES
NOBODY = -1


class Placement(Record):
    position: Vector  # of the middle of the base
    rotation: Rotation


class Piece(Record):
    on_stage: Placement
    height: float
    holder: int  # an actor's slot
    side: int
    # Relative to the holder's hand, or else to the stage. A prop slips from the first to the second.
    was: Placement
    settles: Placement
    slipping_s: float
    slip_s: float


class Scenery(Record):
    used: int  # no piece has a slot from here on
    pieces: Annotated[list[Piece], MAX_PIECES]
    around: Surroundings


@kernel
def parent_of(piece: Piece, actors: Any) -> tuple[Vec3, Quat]:
    if piece.holder == NOBODY:
        return ORIGIN, IDENTITY
    figure, hand = actors[piece.holder].body.figure, on_side(HAND, piece.side)
    return position_of(figure, hand), rotation_of(figure, hand)


@kernel
def move_props(scenery: Scenery, actors: Any, dt: float) -> None:
    for slot in range(scenery.used):
        piece = scenery.pieces[slot]
        if piece.holder == NOBODY and piece.slipping_s >= piece.slip_s:
            continue
        piece.slipping_s += dt
        settled = ease(piece.slipping_s / piece.slip_s)
        origin, turn = parent_of(piece, actors)
        position = between(vec(piece.was.position), vec(piece.settles.position), settled)
        put_vec(piece.on_stage.position, origin + rotate(turn, position))
        put_quat(
            piece.on_stage.rotation,
            turn * blend(quat(piece.was.rotation), quat(piece.settles.rotation), settled),
        )
