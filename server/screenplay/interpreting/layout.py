"""The plain set, open to an audience at +Z.

The floor downstage is clear. Tables and seats stand in a row behind it, turned a little inward, and other
furniture in a second row behind an aisle. The door is at the audience's left, and other marks at its right,
so that whoever goes to the window stays in view.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator

from server import cues
from server.screenplay.interpreting.dressing import TABLE, Dressing, NeededThing
from server.screenplay.play import DOOR, SetPiece
from server.stage.set.furniture import SIZES_M

FRONT_ROW_Z_M, ROW_DEPTH_M = -1.1, 2.1
GAP_M = 0.9  # wide enough to walk through
BESIDE_TABLE_M = 0.45
SEAT_TURN_DEGREES = 30.0
MARK_X_M, MARK_SPACING_M = 2.6, 0.7
MARK_HEIGHT_M = 1.5  # a window is looked at, as well as walked to
DOOR_X_M, DOOR_Z_M, DOOR_CLEAR_M = -3.5, 0.2, 1.2
PROP_SPACING_M, PROP_INSET_M = 0.22, 0.14
DECIMALS = 2


def lay_out(dressing: Dressing, carried: Collection[str], outdoors: bool) -> tuple[SetPiece, ...]:
    """A show's set stays as it is, and gains only what the actors use, behind it."""
    things = {name: thing for name, thing in dressing.things.items() if thing.used or not dressing.furnished}
    added = {name: thing for name, thing in things.items() if not thing.given}
    props = {name: thing for name, thing in added.items() if thing.noun.kind == "prop"}
    if props.keys() - carried and not outdoors and not any(thing.is_surface for thing in things.values()):
        table = dressing.add(TABLE, beyond_limit=True)
        things[table] = added[table] = dressing.things[table]
    pieces = {name: thing.given for name, thing in things.items() if thing.given}
    depths = [piece.position[-1] for piece in pieces.values() if isinstance(piece.position, list)]
    z = min(FRONT_ROW_Z_M, min(depths, default=math.inf) - ROW_DEPTH_M)
    marks = [name for name, thing in added.items() if thing.noun.kind == "mark" and name != DOOR]
    furniture = [name for name, thing in added.items() if thing.noun.kind in ("seat", "obstacle")]
    tables = [name for name in furniture if added[name].noun.shape == "table"]
    front = [*tables[:1], *(name for name in furniture if added[name].noun.kind == "seat"), *tables[1:]]
    back = [name for name in furniture if name not in front]
    pieces |= _row({name: added[name] for name in front}, z, off_centre=False)
    pieces |= _row(
        {name: added[name] for name in back}, z - ROW_DEPTH_M * (1 if front else 0.5), off_centre=True
    )
    sides = [piece.position[0] for piece in pieces.values() if isinstance(piece.position, list)]
    for index, name in enumerate(marks):
        x = max(MARK_X_M, max(sides, default=0.0) + DOOR_CLEAR_M) + index * MARK_SPACING_M
        pieces[name] = cues.Mark(name, [round(x, DECIMALS), MARK_HEIGHT_M, DOOR_Z_M])
    if DOOR not in pieces:
        x = min(DOOR_X_M, min(sides, default=0.0) - DOOR_CLEAR_M)
        pieces[DOOR] = cues.Mark(DOOR, [round(x, DECIMALS), DOOR_Z_M])
    surfaces = {name: piece for name, piece in pieces.items() if things[name].is_surface}
    # Those that are carried come last, so that the others have the best places.
    in_order = dict(sorted(props.items(), key=lambda prop: prop[0] in carried))
    return (*pieces.values(), *_props(in_order, surfaces, things))


def _size(thing: NeededThing) -> tuple[float, float]:
    """Its width and depth."""
    noun = thing.noun
    size = noun.size or SIZES_M[noun.kind, noun.shape]
    return size[0], size[-1]


def _row(things: dict[str, NeededThing], z: float, off_centre: bool) -> Iterator[tuple[str, SetPiece]]:
    """From the middle outward, on alternate sides. The back row keeps out from behind the table."""
    first = next(iter(things.values()), None)
    centred = bool(first and not off_centre and (first.noun.kind != "seat" or len(things) % 2))
    reach = dict.fromkeys((1, -1), GAP_M / 2 + (GAP_M if off_centre else 0.0))
    for index, (name, thing) in enumerate(things.items()):
        width = _size(thing)[0]
        side = 1 if index % 2 == 0 else -1
        if centred and index == 0:
            x = 0.0
            gap = BESIDE_TABLE_M if thing.noun.shape == "table" else GAP_M
            reach = dict.fromkeys(reach, width / 2 + gap)
        else:
            x = side * (reach[side] + width / 2)
            reach[side] += width + GAP_M
        yield name, _piece(name, thing, [round(x, DECIMALS), round(z, DECIMALS)])


def _piece(name: str, thing: NeededThing, position: list[float]) -> SetPiece:
    noun = thing.noun
    if noun.kind == "seat":
        inward = -math.copysign(SEAT_TURN_DEGREES, position[0]) if position[0] else 0.0
        return cues.Seat(name, position, inward, shape=noun.shape)
    return cues.Obstacle(name, position, noun.size, 0.0, noun.shape)


def _props(
    props: dict[str, NeededThing], surfaces: dict[str, SetPiece], things: dict[str, NeededThing]
) -> Iterator[cues.Prop]:
    """Along the front edge of a surface, and when all are full, on the floor."""
    placed = Counter[str]()
    for name, prop in props.items():
        free = (on for on in (prop.on, *surfaces) if on in surfaces and placed[on] < _room(things[on]))
        on = next(free, "")
        if on:
            across = (placed[on] + 1) // 2 * (-1) ** placed[on] * PROP_SPACING_M
            x, z = _on(surfaces[on], across, _size(things[on])[1] / 2 - PROP_INSET_M)
        else:
            x = MARK_X_M / 2 - placed[on] * PROP_SPACING_M
            z = DOOR_Z_M
        placed[on] += 1
        yield cues.Prop(name, [round(x, DECIMALS), round(z, DECIMALS)], prop.noun.shape, prop.noun.size)


def _room(surface: NeededThing) -> int:
    return 1 + 2 * int((_size(surface)[0] / 2 - PROP_INSET_M) / PROP_SPACING_M)


def _on(surface: SetPiece, across: float, forward: float) -> tuple[float, float]:
    assert isinstance(surface, cues.Obstacle)
    sine, cosine = math.sin(yaw := math.radians(surface.facing or 0.0)), math.cos(yaw)
    x, z = surface.position[0], surface.position[-1]
    return x + across * cosine + forward * sine, z - across * sine + forward * cosine
