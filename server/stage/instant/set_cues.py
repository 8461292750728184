"""What the cues of the set do. Naming a thing again moves it, and keeps whatever the cue leaves out."""

import math
from itertools import count

import numpy as np

from common.arrays import Floats
from common.names import actor_id
from motion.api import placement, seats, supports
from motion.core.rotations import rotate, yawed
from motion.core.vectors import UP, Vec3
from motion.world.pieces import MAX_PIECES
from server import cues
from server.cues import cue_name
from server.stage.frame import Thing
from server.stage.scheduler import Scheduler
from server.stage.set.falling import let_fly
from server.stage.set.furniture import FIRST_SHAPES, LEAVES, SITTING_PLACES, SIZES_M, surface_m
from server.stage.state import places
from server.stage.state.action import LEGS, ActionError
from server.stage.state.occupancy import astride_of
from server.stage.state.world import World
from server.stage.verbs.seat_places import ROOM_BEFORE_SEAT_M, before_seat, find_table, give_seat

JUMP_M = 0.1  # a seat that takes its sitter further than this at once makes a cut
CLEAR_OF_ACTORS_M = 0.3
RING_SPACING_M, RING_GROWTH, SPOTS_IN_A_RING = 0.1, 1.5, 16  # of the search for a clear place

Piece = cues.Mark | cues.Obstacle | cues.Seat | cues.Prop


def dress(cue: cues.SetCue, scheduler: Scheduler) -> None:
    world = scheduler.world
    name = actor_id(cue.name)
    world.drop(name, fall=False)
    riders = world.set.props_on(name)
    astride = astride_of(world, name)
    known = world.set.things.get(name)
    if known:
        before = world.set.position(name), world.set.yaw(name), surface_m(known)
    if isinstance(cue, Piece):
        yaw = math.radians(cue.facing) if cue.facing is not None else world.set.yaw(name) if known else 0.0
        resting = isinstance(cue, cues.Prop)
        position = places.on_surface(world, cue.position) if resting else places.spot(world, cue.position)
        thing = _describe(cue, known)
        if (not known or known.shape != thing.shape) and not world.set.has_room_for(thing):
            counted = "A door counts as 3 and a cupboard as 5."
            raise ActionError("set_full", f"The set is full: it admits {MAX_PIECES} things. {counted}")
        if not isinstance(cue, cues.Prop) and cue.clear:
            position = _clear_place(thing, position, world)
        world.set.place(thing, position, yaw)
        if isinstance(cue, cues.Obstacle) and cue.open is not None and thing.shape in LEAVES:
            world.set.hang_leaf(name, cue.open)
    else:
        world.remove_thing(places.require(world, name))
        world.natures.pop(name, None)

    for prop in riders:
        _ride_or_fall(prop, name, before, world)
    now = world.set.things.get(name)
    for who, state in world.actors.items():
        if state.support == name and (
            now != known or before[:2] != (world.set.position(name), world.set.yaw(name))
        ):
            _lose_support(who, scheduler)
        if who in astride:
            _ride_or_dismount(who, name, before if now == known else None, scheduler)
        elif state.seat == name:
            _ride_or_rise(who, name, bool(now and known and now.shape == known.shape), scheduler)
        elif state.seat and seats.is_settled(world[who].body) and known and known.shape == "table":
            find_table(world, who, state.seat)
        if any(LEGS in action.parts or action.prop for action in state.actions):
            scheduler.rouse(who)


def _describe(cue: Piece, known: Thing | None) -> Thing:
    kind = cue_name(cue)
    asked = "arrow" if isinstance(cue, cues.Mark) and cue.facing is not None else getattr(cue, "shape", None)
    shape = asked or (known.shape if known else FIRST_SHAPES[kind])
    size = known.size if known and known.shape == shape else SIZES_M[kind, shape]
    if isinstance(cue, cues.Seat) and cue.height:
        size = (size[0], cue.height / SITTING_PLACES[shape][0].y, size[2])
    elif isinstance(cue, cues.Obstacle | cues.Prop) and cue.size:
        width, height, depth = places.point(cue.size, size[1])
        size = (width, height, depth)
    return Thing(actor_id(cue.name), kind, shape, size)


def _clear_place(thing: Thing, wanted: Vec3, world: World) -> Vec3:
    """The nearest at which it can face any way, and it and its neighbours can still be walked up to."""
    radius_m = math.hypot(*thing.size[::2]) / 2
    boxes = world.set.boxes_but(thing.id)
    standing = [places.spot(world, who)[::2] for who, state in world.actors.items() if state.seat != thing.id]
    angles = np.linspace(0, math.tau, SPOTS_IN_A_RING, endpoint=False)
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    actors = np.reshape(standing, (-1, 2))

    def is_clear(spot: Floats) -> bool:
        apart_m = np.linalg.norm(actors - spot, axis=1)
        has_room = (boxes.gaps(spot) >= radius_m + ROOM_BEFORE_SEAT_M).all()
        return bool(has_room and (apart_m >= radius_m + CLEAR_OF_ACTORS_M).all())

    spots = (wanted[::2] + way * RING_SPACING_M * ring**RING_GROWTH for ring in count() for way in ways)
    x, z = next(filter(is_clear, spots))
    return Vec3(float(x), wanted.y, float(z))


def _lose_support(who: str, scheduler: Scheduler) -> None:
    """It has gone, or moved. Someone who lay on it is left sitting there, by a cut."""
    world = scheduler.world
    world.leave_posture(who)
    supports.forget_support(world[who].body)
    if world.actors[who].seat and supports.is_off_its_feet(world[who].body):
        supports.leave_at_once(world[who].body)
        scheduler.stage.cut = True


def _ride_or_fall(prop: str, support: str, before: tuple[Vec3, float, float], world: World) -> None:
    """`before` is the position, yaw and height that the support had."""
    layout, (position, yaw, height) = world.set, before
    if support not in layout.things:
        return let_fly(layout, prop)
    turn, rise = layout.yaw(support) - yaw, surface_m(layout.things[support]) - height
    moved = layout.position(support) + rotate(yawed(turn), layout.footing(prop) - position) + UP * rise
    layout.place(layout.things[prop], moved, layout.yaw(prop) + turn)


def _ride_or_dismount(
    who: str, seesaw: str, before: tuple[Vec3, float, float] | None, scheduler: Scheduler
) -> None:
    """`before` is None if the seesaw has gone, or is no longer the same one."""
    layout, body = scheduler.world.set, scheduler.world[who].body
    if before is None:
        return seats.dismount(body, piece_has_gone=True)
    turn = layout.yaw(seesaw) - before[1]
    was = placement.position(body)
    moved = layout.position(seesaw) + rotate(yawed(turn), was - before[0])
    scheduler.stage.cut |= math.dist(moved, was) > JUMP_M
    placement.put_at_once(body, moved, placement.heading(body) + turn)


def _ride_or_rise(who: str, seat: str, remains: bool, scheduler: Scheduler) -> None:
    world, body = scheduler.world, scheduler.world[who].body
    if remains:
        feet = before_seat(world, who, seat)
        scheduler.stage.cut |= math.dist(feet.position, placement.position(body)) > JUMP_M
        placement.put_at_once(body, feet.position, feet.facing or 0.0)
        give_seat(world, who, seat)
        find_table(world, who, seat)
    else:
        world.actors[who].seat = ""
        seats.rise(body)
