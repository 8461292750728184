"""The records of the set, and the kernels that keep a prop in its hand and a rider on its seesaw."""

from typing import Annotated, Any

from motion.core.compiled import Record, Rotation, Vector, kernel
from motion.core.rotations import IDENTITY, Quat, blend, pitched, put_quat, quat, rotate
from motion.core.scalars import ease
from motion.core.vectors import ORIGIN, UP, Vec3, between, put_vec, vec
from motion.rig.figure import position_of, rotation_of
from motion.rig.skeleton import HAND, on_side
from motion.state import Body
from motion.walking.neighbours import MAX_OBSTACLES, Surroundings
from motion.walking.saddle import OFF
from motion.walking.seesaw import Seesaw, rock, weigh_on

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
    # Relative to the holder's hand, or else to the stage. A prop slips from the first to the second,
    # and anything else is at rest in the second.
    was: Placement
    settles: Placement
    slipping_s: float
    slip_s: float
    seesaw: Seesaw
    axle_m: float  # above the base, of a seesaw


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
def _tilted(piece: Piece) -> tuple[Vec3, Quat]:
    turn, axle = quat(piece.settles.rotation) * pitched(piece.seesaw.tilt.value), UP * piece.axle_m
    return vec(piece.settles.position) + axle - rotate(turn, axle), turn


@kernel
def ride_piece(body: Body, scenery: Scenery) -> None:
    """A rider's hips and hands go with its seesaw, which feels its weight."""
    saddle = body.sitting.saddle
    if saddle.phase == OFF or saddle.piece < 0:
        return
    piece = scenery.pieces[saddle.piece]
    (base, turn), seesaw, lever_m = _tilted(piece), piece.seesaw, -saddle.hips[2]
    weigh_on(seesaw, body.sitting, body.moment.manner.energy)
    put_vec(body.sitting.hips, base + rotate(turn, vec(saddle.hips)))
    saddle.rise_m, saddle.rise_m_s = lever_m * seesaw.tilt.value, lever_m * seesaw.tilt.velocity
    saddle.rise_m_s2 = lever_m * seesaw.acceleration
    for side in range(2):
        if saddle.gripping[side]:
            job, wrist = body.jobs[side], base + rotate(turn, vec(saddle.wrists[side]))
            # The lure trails its target, and the trunk would sway after it.
            job.lure[1].value += wrist.y - job.target[1]
            put_vec(job.target, wrist)
            put_quat(job.rotation, turn * quat(saddle.hands[side]))


@kernel
def move_props(scenery: Scenery, actors: Any, dt: float) -> None:
    for slot in range(scenery.used):
        piece = scenery.pieces[slot]
        if piece.seesaw.most_tilt > 0.0:
            # It is shown as its riders found it, and then moves on.
            base, turn = _tilted(piece)
            put_vec(piece.on_stage.position, base)
            put_quat(piece.on_stage.rotation, turn)
            rock(piece.seesaw, dt)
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
