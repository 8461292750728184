"""Who can see and hear what."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from affect.mind.beliefs import NO_KIND, Glimpse
from affect.mind.state import Nature, Spot
from motion.core.compiled import Floats
from server.stage.actions.using import USING
from server.stage.actions.vending import is_bought
from server.stage.company import Company, Part
from server.stage.mind.sight import Outlook, compiled_sight
from server.stage.records import with_attributes
from server.stage.set.users import places_in, things_used

ABSORBED_M = 7.0  # all that someone who is intent on something takes in
SMELL_M, VOICE_M = 2.0, 8.0
RUSH_FROM_M, RUSH_M_S = 9.0, 2.0  # closing faster than this is alarming
SHOWN_FROM_M = 4.0  # what someone carries is noticed
WALL_M = 1.6  # a box this tall hides what is behind it
ENGROSSING = {"drink", "eat", "operate", "ride", "flee", "routine"}
TASTING = ("drink", "eat")
SIGHT = ("sight",)


class _Thing(NamedTuple):
    id: str
    nature: Nature
    places: int
    is_prop: bool


class _Scene(NamedTuple):
    """All that can be perceived. It holds until someone or something comes or goes."""

    key: tuple[object, ...]
    ids: list[str]
    parts: list[Part]
    rows: dict[str, int]
    things: list[_Thing]
    walls: list[int]  # their pieces


def nature_of(company: Company, name: str) -> Nature:
    """As the `nature` cue gave it, else the kind that has the thing's name or its shape."""
    return company.natures.get(name) or Nature(
        name if name in company.library.kind else company.set.things[name].shape
    )


class Senses:
    def __init__(self, company: Company) -> None:
        self._company = company
        self._scene: _Scene | None = None
        self._sight, self._outlooks = compiled_sight(), np.zeros(1, Outlook.dtype)
        self._outlook: Outlook = with_attributes(self._outlooks)[0]
        self._shortlists = [
            (self._outlooks[name]["each"][0], self._outlooks[name]["count"])
            for name in ("people", "things", "nearby")
        ]

    def forget(self) -> None:
        """For when the whole stage has been replaced."""
        self._scene = None

    def survey(self) -> None:
        """Note where everyone stands, for the glimpses that follow."""
        company, _ = self._company, self._present_scene()
        self._sight.survey(self._outlooks, company.records, company.slots, company.set.records)

    def glimpse(self, who: str, absorbed: bool) -> list[Glimpse]:
        company, scene, part = self._company, self._present_scene(), self._company.parts[who]
        yaw, range_m = (
            company[who].body.gaze.yaw,
            min(part.mind.sight_m, ABSORBED_M if absorbed else math.inf),
        )
        view = yaw, float(part.mind.field_of_view_deg), float(range_m)
        self._sight.look(self._outlooks, company.set.records, scene.rows[who], *view)
        people, things, nearby = [each[: count[0]].tolist() for each, count in self._shortlists]
        # Something is seen to be taken when someone within range is at it, or is making for it.
        used = [name for row, *_ in nearby for name in things_used(scene.parts[row]) if name]
        return [
            *[self._person(who, scene.ids[row], (x, z), m, m_s, used) for row, x, z, m, m_s, _ in people],
            *[_thing(part, scene.things[row], (x, z), m, used) for row, x, z, m, _, _ in things],
        ]

    def sees_it_taken(self, who: str, name: str) -> bool:
        """Whether a look across would find a thing full, or gone from where it was."""
        company, part = self._company, self._company.parts[who]
        here = company.records["body"]["root"]["position"][part.slot, ::2]
        if math.dist(here, part.mind.known[name].spot) > part.mind.sight_m:
            return False
        if name not in company.set.things:
            return True
        others = (other for other in company.parts.values() if other is not part)
        return sum(name in things_used(other) for other in others) >= places_in(company, name)

    def witnesses(self, spot: Spot, visible: bool, loudness_m: float) -> dict[str, str]:
        """Who perceives something at a spot, and how. `loudness_m` is how far an ordinary ear hears it."""
        company, scene = self._company, self._present_scene()
        body, minds = company.records["body"], [part.mind for part in scene.parts]
        places = body["root"]["position"][company.slots, ::2]
        offsets = np.array(spot) - places
        distances_m = np.hypot(offsets[:, 0], offsets[:, 1])
        hears = distances_m < np.array([mind.hearing_m for mind in minds]) * loudness_m / VOICE_M
        sees = np.zeros_like(hears)
        if visible:
            fields_deg = np.array([mind.field_of_view_deg for mind in minds])
            sees = _faces(offsets, distances_m, body["gaze"]["yaw"][company.slots], fields_deg)
            sees &= distances_m <= [mind.sight_m for mind in minds]
            if scene.walls:
                sees[sees] = ~self._hidden(np.array(spot), places[sees])
        return {scene.ids[row]: "saw" if sees[row] else "heard" for row in np.flatnonzero(sees | hears)}

    def _person(
        self, who: str, other: str, spot: Spot, distance_m: float, closing_m_s: float, used: list[str]
    ) -> Glimpse:
        company, part = self._company, self._company.parts[other]
        rushing = closing_m_s > RUSH_M_S and distance_m < RUSH_FROM_M
        busy = part.conversing and part.heeding.target != who
        busy = busy or not ENGROSSING.isdisjoint([action.kind for action in part.actions])
        room = not busy and bool(part.seat) and used.count(part.seat) < places_in(company, part.seat)
        brings: tuple[tuple[str, Nature], ...] = ()
        if rushing or distance_m < SHOWN_FROM_M:
            brings = tuple((prop, nature_of(company, prop)) for prop in part.holding if prop)
        return Glimpse(other, spot, None, busy, room, SIGHT, rushing, brings)

    def _hidden(self, start: Floats, ends: Floats) -> NDArray[np.bool_]:
        around = self._company.set.records["around"][0]
        is_wall = np.isin(
            around["obstacles"]["piece"][: around["obstacle_count"]], self._present_scene().walls
        )
        return np.asarray(self._company.set.boxes().only(is_wall).crossed(ends, start).any(axis=-1))

    def _present_scene(self) -> _Scene:
        company = self._company
        key = company.revision, company.set.revision, company.natures_told, id(company.library)
        if self._scene is None or self._scene.key != key:
            ids, parts = list(company.parts), list(company.parts.values())
            rows = {who: row for row, who in enumerate(ids)}
            self._scene = _Scene(key, ids, parts, rows, self._list_things(), self._list_walls())
        return self._scene

    def _list_things(self) -> list[_Thing]:
        company, outlook, kinds = self._company, self._outlook, self._company.library.kind
        things: list[_Thing] = []
        for name, thing in company.set.things.items():
            if (nature := nature_of(company, name)).kind in kinds or name in company.natures:
                outlook.pieces[len(things)] = company.set.slots[name]
                outlook.seen_from_m[len(things)] = kinds.get(nature.kind, NO_KIND).seen_from_m
                things.append(_Thing(name, nature, places_in(company, name), thing.kind == "prop"))
        outlook.thing_count = len(things)
        return things

    def _list_walls(self) -> list[int]:
        layout = self._company.set
        boxes = (
            thing for thing in layout.things.values() if (thing.kind, thing.shape) == ("obstacle", "box")
        )
        walls = [layout.slots[box.id] for box in boxes if box.size[1] >= WALL_M]
        self._outlook.is_wall[:] = False
        self._outlook.is_wall[walls] = True
        return walls


def _thing(part: Part, thing: _Thing, spot: Spot, distance_m: float, used: list[str]) -> Glimpse:
    name, users = thing.id, used.count(thing.id)
    full = users >= thing.places
    senses = SIGHT + _contacts(part, name) if distance_m < SMELL_M else SIGHT
    carried = thing.is_prop and (full or any(a.prop == name and is_bought(a) for a in part.actions))
    return Glimpse(name, spot, thing.nature, full, 0 < users < thing.places, senses, False, (), carried)


def _faces(offsets: Floats, distances_m: Floats, yaw: Floats, field_deg: Floats) -> NDArray[np.bool_]:
    ahead_m = offsets[:, 0] * np.sin(yaw) + offsets[:, 1] * np.cos(yaw)
    return np.asarray(ahead_m >= distances_m * np.cos(field_deg * math.pi / 360) - 1e-9)


def _contacts(part: Part, name: str) -> tuple[str, ...]:
    """The senses, other than sight, that reach something near."""
    using = [a for a in part.actions if USING in a.steps and name in (a.prop, a.thing)]
    tasting = any(action.kind in TASTING for action in using)
    touching = bool(using) or name in (part.seat, *part.holding)
    return ("smell",) + ("touch",) * touching + ("taste",) * tasting
