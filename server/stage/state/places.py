"""What a cue means by a place: coordinates, or the name of an actor or of something on the set."""

import math

import numpy as np

from common.arrays import Floats
from common.errors import UserError
from common.names import actor_id
from motion.api import crowd, eyes, placement
from motion.core.rotations import rotate, unrotate, yawed
from motion.core.scalars import clamp
from motion.core.vectors import UP, Vec3, heading_to, unit
from motion.rig.skeleton import UPPER_CHEST
from server.cues import Place
from server.stage.set.furniture import surface_m
from server.stage.state.world import World

FROM_THE_EDGE_M = 0.12  # a prop is put down this far on to a top
PROP_SPACING_M = 0.18
ASIDE_M = [step * PROP_SPACING_M for step in (0, 1, -1, 2, -2, 3, -3)]
AT_ONES_FEET_M = 0.42
SHORT_OF_CHEST_M = 0.3  # a hand that reaches for someone stops here


def require(world: World, name: str) -> str:
    """The id of something that a cue named, which may have gone since the cue was checked."""
    if (known := actor_id(name)) not in world.actors and known not in world.set.things:
        raise UserError(f'"{known}" is no longer on stage.')
    return known


def point(coordinates: list[float], height: float) -> Vec3:
    """`[x, y, z]`, or `[x, z]` at this height."""
    return Vec3(coordinates[0], coordinates[1] if len(coordinates) == 3 else float(height), coordinates[-1])


def spot(world: World, place: Place) -> Vec3:
    """Where something stands."""
    if not isinstance(place, str):
        return point(place, 0.0)
    name = require(world, place)
    return placement.steered_position(world[name].body) if name in world.actors else world.set.position(name)


def sight(world: World, place: Place, level_m: float) -> Vec3:
    """Where to look or point: someone's eyes, a thing's middle, or for `[x, z]` this height."""
    if not isinstance(place, str):
        return point(place, level_m)
    name = require(world, place)
    if name in world.actors:
        return eyes.position(world[name].body)
    return world.set.position(name) + UP * (world.set.things[name].size[1] / 2)


def touch(world: World, place: Place, level_m: float, who: str) -> Vec3:
    """Where a wrist goes in reaching for a place."""
    if not isinstance(place, str):
        return point(place, level_m)
    name = require(world, place)
    reacher = spot(world, who)
    if name in world.actors:
        chest = placement.joint_position(world[name].body, UPPER_CHEST)
        return chest + unit(Vec3(reacher.x - chest.x, 0.0, reacher.z - chest.z)) * SHORT_OF_CHEST_M
    if world.set.things[name].kind == "mark":
        marked = world.set.position(name)
        return marked if marked.y > 0 else marked + UP * level_m
    return _on_top(world, name, reacher, 0.0) + UP * 0.05


def resting_place(world: World, place: Place | None, who: str) -> Vec3:
    """Where a prop is put: at a point, or clear of other props on the near side of a top or the floor."""
    if isinstance(place, list):
        return on_surface(world, place)
    body = world[who].body
    here, turn = placement.steered_position(body), yawed(placement.steered_heading(body))
    if place is not None:
        return free_spot_on(world, require(world, place), here, FROM_THE_EDGE_M)
    ahead = (here + rotate(turn, Vec3(aside_m, 0.0, AT_ONES_FEET_M)) for aside_m in ASIDE_M)
    return _clear_of_props(world, [on_surface(world, [spot.x, spot.z]) for spot in ahead])


def free_spot_on(world: World, name: str, near: Vec3, margin_m: float) -> Vec3:
    """On a top, that far in from its edge."""
    nearest, turn = _on_top(world, name, near, margin_m), yawed(heading_to(near, world.set.position(name)))
    along = (nearest + rotate(turn, Vec3(aside_m, 0.0, 0.0)) for aside_m in ASIDE_M)
    return _clear_of_props(world, [_on_top(world, name, spot, margin_m) for spot in along])


def _clear_of_props(world: World, spots: list[Vec3]) -> Vec3:
    """The first that is, or else the first."""
    props = (id for id, thing in world.set.things.items() if thing.kind == "prop" and not world.holder_of(id))
    taken = [world.set.footing(id) for id in props]
    return next((s for s in spots if all(math.dist(s, it) > 0.6 * PROP_SPACING_M for it in taken)), spots[0])


def on_surface(world: World, place: Place) -> Vec3:
    """`[x, y, z]`, or whatever top is at `[x, z]`, or the middle of a named one."""
    if isinstance(place, str):
        name = require(world, place)
        return _on_top(world, name, world.set.position(name), 0.0)
    return point(place, world.set.surface_below(point(place, math.inf)))


def _on_top(world: World, name: str, near: Vec3, margin_m: float) -> Vec3:
    base = world.set.position(name)
    turn = yawed(world.set.yaw(name))
    (width, _, depth), height = world.set.things[name].size, surface_m(world.set.things[name])
    wanted = unrotate(turn, near - base)
    x = max(width / 2 - margin_m, 0.0)
    z = max(depth / 2 - margin_m, 0.0)
    if world.set.things[name].shape == "cupboard":  # it is reached from the front
        wanted = Vec3(wanted.x / 4, 0.0, depth * bool(margin_m))
    return base + rotate(turn, Vec3(clamp(wanted.x, -x, x), height, clamp(wanted.z, -z, z)))


def heading(world: World, facing: float | Place, start: Vec3) -> float:
    """Degrees as radians, or else the way from `start` to a place."""
    return heading_to(start, spot(world, facing)) if isinstance(facing, str | list) else math.radians(facing)


def others_spots(world: World, who: str) -> Floats:
    """(x, z) of every other actor."""
    slots = np.array([state.slot for other, state in world.actors.items() if other != who], np.int64)
    return crowd.positions(world.bodies, slots)[:, ::2]
