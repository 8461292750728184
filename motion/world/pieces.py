"""The records of the set, and how its moving pieces move."""

from typing import Annotated

from motion.core.compiled import NumpyRecord, Rotation, Vector, kernel
from motion.core.rotations import (
    IDENTITY,
    Quat,
    blend,
    from_turn,
    inverse,
    pitched,
    put_quat,
    quat,
    rotate,
    unrotate,
)
from motion.core.scalars import ease, ease_in
from motion.core.vectors import ORIGIN, UP, Vec3, between, put_vec, vec
from motion.world.flight import Arc, Flight, place_in_flight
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
    pivot: Vector  # in its own frame: what it turns about as it slips
    slams: bool  # it ends its slip at full speed
    flight: Flight  # if any, in place of a straight slip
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
    progress, flight, pivot = piece.slipping_s / piece.slip_s, piece.flight, vec(piece.pivot)
    settled = ease_in(progress, 0.5) if piece.slams else ease(progress)
    rotation = blend(quat(piece.was.rotation), quat(piece.settles.rotation), settled)
    position = between(_point_of(piece.was, pivot), _point_of(piece.settles, pivot), settled)
    if flight.arcs > 0:
        position = place_in_flight(flight, piece.slipping_s)
        rotation = from_turn(vec(flight.spin) * min(piece.slipping_s / flight.seconds[0], 1.0)) * rotation
    base = origin + rotate(turn, position - rotate(rotation, pivot))
    if piece.holder != NOBODY or flight.arcs > 0:  # a long one slides up through the hand, or topples
        base += UP * max(-base.y, -base.y - rotate(turn * rotation, UP).y * piece.height, 0.0)
    put_vec(piece.on_stage.position, base)
    put_quat(piece.on_stage.rotation, turn * rotation)


@kernel
def _point_of(placement: Placement, point: Vec3) -> Vec3:
    return vec(placement.position) + rotate(quat(placement.rotation), point)


def start_slip(piece: Piece, parent: tuple[Vec3, Quat], settles: tuple[Vec3, Quat], slip_s: float) -> None:
    """From where it is on stage, to a place relative to its new parent."""
    piece.pivot[:], piece.slams, piece.flight.arcs = ORIGIN, False, 0
    origin, turn = parent
    put_vec(piece.was.position, unrotate(turn, vec(piece.on_stage.position) - origin))
    put_quat(piece.was.rotation, inverse(turn) * quat(piece.on_stage.rotation))
    put_vec(piece.settles.position, settles[0])
    put_quat(piece.settles.rotation, settles[1])
    piece.slipping_s, piece.slip_s = 0.0, slip_s


def start_flight(piece: Piece, arcs: list[Arc], rests: Quat, spin: Vec3) -> None:
    """Of a piece that nobody holds. `rests` is how it is turned at the end."""
    middle, flight = UP * (piece.height / 2), piece.flight
    settles = arcs[-1].end - rotate(rests, middle), rests
    start_slip(piece, (ORIGIN, IDENTITY), settles, sum(arc.seconds for arc in arcs))
    piece.pivot[:], flight.arcs, flight.spin[:] = middle, len(arcs), spin
    flight.points[: len(arcs) + 1] = [_point_of(piece.was, middle), *(arc.end for arc in arcs)]
    flight.seconds[: len(arcs)] = [arc.seconds for arc in arcs]
