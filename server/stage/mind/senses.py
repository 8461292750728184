"""Who can see and hear what."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from affect.mind.beliefs import Glimpse
from affect.mind.state import Nature, Spot
from motion.core.compiled import Floats, Ints
from server.stage.actions.using import USING
from server.stage.actions.vending import is_bought
from server.stage.company import Company, Part
from server.stage.set.users import places_in, things_used

MOST_PEOPLE, MOST_THINGS = 6, 10  # the nearest, that are attended to at once
AT_HAND_M = 1.2  # what is this near is sensed without looking
ABSORBED_M = 7.0  # all that someone who is intent on something takes in
SMELL_M, VOICE_M = 2.0, 8.0
RUSH_FROM_M, RUSH_M_S = 9.0, 2.0  # closing faster than this is alarming
SHOWN_FROM_M = 4.0  # what someone carries is noticed
WALL_M = 1.6  # a box this tall hides what is behind it
ENGROSSING = ("drink", "eat", "operate", "ride", "flee", "routine")
TASTING = ("drink", "eat")
SIGHT = ("sight",)


class _Scene(NamedTuple):
    """All that can be perceived, people first. It holds until someone or something comes or goes."""

    key: tuple[object, ...]
    ids: list[str]
    people: Ints  # their slots
    things: Ints
    seen_from_m: Floats
    walls: Ints


class _Seen(NamedTuple):
    id: str
    spot: Spot
    distance_m: float


def nature_of(company: Company, name: str) -> Nature:
    """As the `nature` cue gave it, else the kind that has the thing's name or its shape."""
    return company.natures.get(name) or Nature(
        name if name in company.library.kind else company.set.things[name].shape
    )


class Senses:
    def __init__(self, company: Company) -> None:
        self._company = company
        self._scene: _Scene | None = None

    def glimpse(self, who: str, absorbed: bool) -> list[Glimpse]:
        company, scene, part = self._company, self._survey(), self._company.parts[who]
        root, count = company.records["body"]["root"], len(scene.people)
        things = company.set.records["pieces"]["on_stage"]["position"][0]
        spots = np.concatenate([root["position"][scene.people, ::2], things[scene.things, ::2]])
        offsets = spots - root["position"][part.slot, ::2]
        distances_m = np.hypot(offsets[:, 0], offsets[:, 1])
        range_m = min(part.mind.sight_m, ABSORBED_M if absorbed else math.inf)
        rows = self._in_view(part, range_m, offsets, distances_m)

        # Something is seen to be taken when someone within range is at it, or is making for it.
        nearby = (scene.ids[row] for row in np.flatnonzero(distances_m[:count] <= range_m).tolist())
        users = Counter(
            name for other in nearby if other != who for name in things_used(company.parts[other])
        )

        people = [row for row in rows if row < count and scene.ids[row] != who][:MOST_PEOPLE]
        velocities = root["guide"]["velocity"][scene.people[people], ::2]
        closing_m_s = -(velocities * offsets[people]).sum(axis=1) / np.maximum(distances_m[people], AT_HAND_M)
        seen = {
            row: _Seen(scene.ids[row], tuple(spots[row].tolist()), float(distances_m[row]))
            for row in people + [row for row in rows if row >= count][:MOST_THINGS]
        }
        closing = dict(zip(people, closing_m_s.tolist(), strict=True))
        return [
            self._person(who, it, closing[row], users) if row < count else self._thing(part, it, users)
            for row, it in seen.items()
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
        company, scene = self._company, self._survey()
        body, minds = company.records["body"], [part.mind for part in company.parts.values()]
        places = body["root"]["position"][scene.people, ::2]
        offsets = np.array(spot) - places
        distances_m = np.hypot(offsets[:, 0], offsets[:, 1])
        fields_deg = np.array([mind.field_of_view_deg for mind in minds])
        sees = _faces(offsets, distances_m, body["gaze"]["yaw"][scene.people], fields_deg) & visible
        sees &= distances_m <= [mind.sight_m for mind in minds]
        if len(scene.walls):
            sees &= ~self._hidden(np.array(spot), places)
        hears = distances_m < np.array([mind.hearing_m for mind in minds]) * loudness_m / VOICE_M
        return {scene.ids[row]: "saw" if sees[row] else "heard" for row in np.flatnonzero(sees | hears)}

    def _in_view(self, part: Part, range_m: float, offsets: Floats, distances_m: Floats) -> list[int]:
        """Rows of the scene, the nearest first. What is seen from afar counts as nearest of all."""
        scene, mind, body = self._survey(), part.mind, self._company.records["body"]
        facing = _faces(offsets, distances_m, body["gaze"]["yaw"][part.slot], mind.field_of_view_deg)
        in_range = distances_m <= np.maximum(scene.seen_from_m, range_m) * (range_m > 0)
        rows = np.flatnonzero((facing & in_range) | (distances_m <= AT_HAND_M))
        if len(scene.walls):
            here = body["root"]["position"][part.slot, ::2]
            rows = rows[~self._hidden(here, here + offsets[rows])]
        return list(
            rows[np.argsort(distances_m[rows] * (scene.seen_from_m[rows] == 0), kind="stable")].tolist()
        )

    def _person(self, who: str, seen: _Seen, closing_m_s: float, users: Counter[str]) -> Glimpse:
        company, part = self._company, self._company.parts[seen.id]
        rushing = closing_m_s > RUSH_M_S and seen.distance_m < RUSH_FROM_M
        shown = filter(None, part.holding) if rushing or seen.distance_m < SHOWN_FROM_M else ()
        busy = any(action.kind in ENGROSSING for action in part.actions)
        busy |= part.conversing and part.heeding.target != who
        room = not busy and bool(part.seat) and users[part.seat] < places_in(company, part.seat)
        brings = tuple((prop, nature_of(company, prop)) for prop in shown)
        return Glimpse(seen.id, seen.spot, None, busy, room, SIGHT, rushing, brings)

    def _thing(self, part: Part, seen: _Seen, users: Counter[str]) -> Glimpse:
        company, name = self._company, seen.id
        full = users[name] >= places_in(company, name)
        waiting = bool(users[name]) and not full
        senses = SIGHT + _contacts(part, name) if seen.distance_m < SMELL_M else SIGHT
        carried = company.set.things[name].kind == "prop" and (
            full or any(action.prop == name and is_bought(action) for action in part.actions)
        )
        return Glimpse(name, seen.spot, nature_of(company, name), full, waiting, senses, carried=carried)

    def _hidden(self, start: Floats, ends: Floats) -> NDArray[np.bool_]:
        around = self._company.set.records["around"][0]
        is_wall = np.isin(around["obstacles"]["piece"][: around["obstacle_count"]], self._survey().walls)
        return np.asarray(self._company.set.boxes().only(is_wall).crossed(ends, start).any(axis=-1))

    def _survey(self) -> _Scene:
        company, layout, kinds = self._company, self._company.set, self._company.library.kind
        key = company.revision, layout.revision, company.natures_told, id(company.library)
        if self._scene is None or self._scene.key != key:
            natures = {name: nature_of(company, name) for name in layout.things}
            things = [
                name for name, nature in natures.items() if nature.kind in kinds or name in company.natures
            ]
            far_m = [
                kinds[kind].seen_from_m if (kind := natures[name].kind) in kinds else 0.0 for name in things
            ]
            boxes = (
                thing for thing in layout.things.values() if (thing.kind, thing.shape) == ("obstacle", "box")
            )
            self._scene = _Scene(
                key,
                [*company.parts, *things],
                np.array([part.slot for part in company.parts.values()], np.int64),
                np.array([layout.slots[name] for name in things], np.int64),
                np.array([0.0] * len(company.parts) + far_m),
                np.array([layout.slots[box.id] for box in boxes if box.size[1] >= WALL_M], np.int64),
            )
        return self._scene


def _faces(offsets: Floats, distances_m: Floats, yaw: Floats, field_deg: Floats | float) -> NDArray[np.bool_]:
    ahead_m = offsets[:, 0] * np.sin(yaw) + offsets[:, 1] * np.cos(yaw)
    return np.asarray(ahead_m >= distances_m * np.cos(field_deg * math.pi / 360) - 1e-9)


def _contacts(part: Part, name: str) -> tuple[str, ...]:
    """The senses, other than sight, that reach something near."""
    using = [a for a in part.actions if USING in a.steps and name in (a.prop, a.thing)]
    tasting = any(action.kind in TASTING for action in using)
    touching = bool(using) or name in (part.seat, *part.holding)
    return ("smell",) + ("touch",) * touching + ("taste",) * tasting
