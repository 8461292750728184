"""What a cue means by a place: coordinates, or the name of an actor or of something on the set."""

import math

import numpy as np

from motion.core.compiled import Floats
from motion.core.rotations import rotate, unrotate, yawed
from motion.core.scalars import clamp
from motion.core.vectors import UP, Vec3, unit, vec
from motion.rig.skeleton import UPPER_CHEST
from server.stage.company import Company
from server.stage.cues import CueError, Place
from server.stage.names import actor_id

FROM_THE_EDGE_M = 0.12  # a prop is put down this far on to a top
PROP_SPACING_M = 0.18
AT_ONES_FEET_M = 0.42
SHORT_OF_CHEST_M = 0.3  # a hand that reaches for someone stops here


def require(company: Company, name: str) -> str:
    """The id of something that a cue named, which may have gone since the cue was checked."""
    if (known := actor_id(name)) not in company.parts and known not in company.set.things:
        raise CueError(f'"{known}" is no longer on stage.')
    return known


def point(coordinates: list[float], height: float) -> Vec3:
    """`[x, y, z]`, or `[x, z]` at this height."""
    return Vec3(coordinates[0], coordinates[1] if len(coordinates) == 3 else float(height), coordinates[-1])


def spot(company: Company, place: Place) -> Vec3:
    """Where something stands."""
    if not isinstance(place, str):
        return point(place, 0.0)
    name = require(company, place)
    return (
        vec(company[name].body.root.guide.position) if name in company.parts else company.set.position(name)
    )


def sight(company: Company, place: Place, level_m: float) -> Vec3:
    """Where to look or point: someone's eyes, a thing's middle, or for `[x, z]` this height."""
    if not isinstance(place, str):
        return point(place, level_m)
    name = require(company, place)
    if name in company.parts:
        return vec(company[name].body.gaze.eyes)
    return company.set.position(name) + UP * (company.set.things[name].size[1] / 2)


def touch(company: Company, place: Place, level_m: float, who: str) -> Vec3:
    """Where a wrist goes in reaching for a place."""
    if not isinstance(place, str):
        return point(place, level_m)
    name, reacher = require(company, place), spot(company, who)
    if name in company.parts:
        chest = vec(company[name].body.figure.position[UPPER_CHEST])
        return chest + unit(Vec3(reacher.x - chest.x, 0.0, reacher.z - chest.z)) * SHORT_OF_CHEST_M
    if company.set.things[name].kind == "mark":
        marked = company.set.position(name)
        return marked if marked.y > 0 else marked + UP * level_m
    return _on_top(company, name, reacher, 0.0) + UP * 0.05


def resting_place(company: Company, place: Place | None, who: str) -> Vec3:
    """Where a prop is put: at a point, or clear of other props on the near side of a top or the floor."""
    if isinstance(place, list):
        return on_surface(company, place)
    guide, layout = company[who].body.root.guide, company.set
    loose = [id for id, thing in layout.things.items() if thing.kind == "prop" and not company.holder_of(id)]

    def candidate(aside_m: float) -> Vec3:
        if place is None:
            x, _, z = vec(guide.position) + rotate(yawed(guide.heading), Vec3(aside_m, 0.0, AT_ONES_FEET_M))
            return on_surface(company, [x, z])
        name = require(company, place)
        along = rotate(yawed(heading_to(vec(guide.position), layout.position(name))), Vec3(aside_m, 0.0, 0.0))
        nearest = _on_top(company, name, vec(guide.position), FROM_THE_EDGE_M)
        return _on_top(company, name, nearest + along, FROM_THE_EDGE_M)

    spots = [candidate(step * PROP_SPACING_M) for step in (0, 1, -1, 2, -2, 3, -3)]
    free = (s for s in spots if all(math.dist(s, layout.position(id)) > 0.6 * PROP_SPACING_M for id in loose))
    return next(free, spots[0])


def on_surface(company: Company, place: Place) -> Vec3:
    """`[x, y, z]`, or whatever top is at `[x, z]`, or the middle of a named one."""
    if isinstance(place, str):
        name = require(company, place)
        return _on_top(company, name, company.set.position(name), 0.0)
    return point(place, company.set.surface_below(point(place, math.inf)))


def _on_top(company: Company, name: str, near: Vec3, margin_m: float) -> Vec3:
    base, turn = company.set.position(name), yawed(company.set.yaw(name))
    width, height, depth = company.set.things[name].size
    wanted, x, z = unrotate(turn, near - base), max(width / 2 - margin_m, 0.0), max(depth / 2 - margin_m, 0.0)
    return base + rotate(turn, Vec3(clamp(wanted.x, -x, x), height, clamp(wanted.z, -z, z)))


def heading(company: Company, facing: float | Place, start: Vec3) -> float:
    """Degrees as radians, or else the way from `start` to a place."""
    return (
        heading_to(start, spot(company, facing)) if isinstance(facing, str | list) else math.radians(facing)
    )


def heading_to(start: Vec3, end: Vec3) -> float:
    return math.atan2(end.x - start.x, end.z - start.z)


def others_spots(company: Company, who: str) -> Floats:
    """(x, z) of every other actor."""
    slots = [part.slot for other, part in company.parts.items() if other != who]
    return np.array(company.records["body"]["root"]["position"][slots, ::2], np.float64)
