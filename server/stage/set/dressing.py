"""What the cues of the set do. Naming a thing again moves it, and keeps whatever the cue leaves out."""

import math

from motion.core.rotations import rotate, yawed
from motion.core.vectors import UP, Vec3
from motion.eyes.attention import THING
from motion.placing import put_body
from server.stage import cues, places
from server.stage.actions.action import LEGS
from server.stage.actions.agenda import Agenda
from server.stage.actions.moving import before_seat, seated_hips
from server.stage.company import Company
from server.stage.cues import cue_name
from server.stage.frame import Thing
from server.stage.names import actor_id

SEAT_WIDTH_M, SEAT_DEPTH_M = 0.44, 0.38
JUMP_M = 0.1  # a seat that takes its sitter further than this at once makes a cut
FIRST_SHAPES = {"mark": "spot", "obstacle": "box", "seat": "stool", "prop": "cup"}
SIZES_M = {
    ("mark", "spot"): (0.3, 0.0, 0.3),
    ("mark", "arrow"): (0.3, 0.0, 0.3),
    ("obstacle", "box"): (1.0, 1.0, 1.0),
    ("obstacle", "table"): (1.2, 0.75, 0.7),
    ("seat", "stool"): (SEAT_WIDTH_M, 0.45, SEAT_DEPTH_M),
    ("prop", "cup"): (0.07, 0.1, 0.07),
    ("prop", "bottle"): (0.06, 0.24, 0.06),
    ("prop", "ball"): (0.09, 0.09, 0.09),
    ("prop", "book"): (0.03, 0.2, 0.13),
    ("prop", "box"): (0.09, 0.09, 0.09),
}

Piece = cues.Mark | cues.Obstacle | cues.Seat | cues.Prop


def dress(cue: cues.SetCue, agenda: Agenda) -> None:
    company, name = agenda.company, actor_id(cue.name)
    company.drop(name, fall=False)
    if riders := company.set.props_on(name):
        before = company.set.position(name), company.set.yaw(name), company.set.things[name].size[1]
    if isinstance(cue, Piece):
        known = company.set.things.get(name)
        yaw = math.radians(cue.facing) if cue.facing is not None else company.set.yaw(name) if known else 0.0
        resting = isinstance(cue, cues.Prop)
        position = places.on_surface(company, cue.position) if resting else places.spot(company, cue.position)
        company.set.place(_describe(cue, known), position, yaw)
    else:
        company.lose_sight_of(THING, company.set.slots[name])
        company.set.remove(name)

    for prop in riders:
        _ride_or_fall(prop, name, before, company)
    for who, part in company.parts.items():
        if part.seat == name:
            _ride_or_rise(who, name, agenda)
        if any(LEGS in action.parts or action.prop for action in part.actions):
            agenda.rouse(who)


def _describe(cue: Piece, known: Thing | None) -> Thing:
    kind = cue_name(cue)
    asked = "arrow" if isinstance(cue, cues.Mark) and cue.facing is not None else getattr(cue, "shape", None)
    shape = asked or (known.shape if known else FIRST_SHAPES[kind])
    size = known.size if known and known.shape == shape else SIZES_M[kind, shape]
    if isinstance(cue, cues.Seat) and cue.height:
        size = (size[0], cue.height, size[2])
    elif isinstance(cue, cues.Obstacle | cues.Prop) and cue.size:
        width, height, depth = places.point(cue.size, size[1])
        size = (width, height, depth)
    return Thing(actor_id(cue.name), kind, shape, size)


def _ride_or_fall(prop: str, support: str, before: tuple[Vec3, float, float], company: Company) -> None:
    """`before` is the position, yaw and height that the support had."""
    layout, (position, yaw, height) = company.set, before
    if support not in layout.things:
        return company.let_fall(prop)
    turn, rise = layout.yaw(support) - yaw, layout.things[support].size[1] - height
    moved = layout.position(support) + rotate(yawed(turn), layout.position(prop) - position) + UP * rise
    layout.place(layout.things[prop], moved, layout.yaw(prop) + turn)


def _ride_or_rise(who: str, seat: str, agenda: Agenda) -> None:
    company, body = agenda.company, agenda.company[who].body
    if seat in company.set.things:
        feet = before_seat(company, who, seat)
        agenda.stage.cut |= math.dist(feet.position, body.root.position) > JUMP_M
        put_body(body, feet.position, feet.facing or 0.0)
        body.sitting.hips[:] = seated_hips(company, who, seat)
    else:
        company.parts[who].seat, body.sitting.wanted, body.sitting.settled = "", False, False
