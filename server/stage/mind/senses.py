"""Who can see and hear what."""

import math
from typing import NamedTuple

import numpy as np

from affect.mind.beliefs import NO_KIND, Glimpse
from affect.mind.state import Spot, ThingNature
from motion.api import crowd, eyes, placement
from motion.core.records import with_attributes
from server.stage.kernel.sight import Outlook, compiled_sight
from server.stage.state.actor import ActorState
from server.stage.state.occupancy import places_in, things_used
from server.stage.state.world import World
from server.stage.verbs.using import USING
from server.stage.verbs.vending import is_bought

ABSORBED_M = 7.0  # all that someone who is intent on something takes in
SMELL_M, VOICE_M = 2.0, 8.0
RUSH_FROM_M, RUSH_M_S = 9.0, 2.0  # closing faster than this is alarming
SHOWN_FROM_M = 4.0  # what someone carries is noticed
WALL_M = 1.6  # a box this tall hides what is behind it
ENGROSSING = {"drink", "eat", "operate", "ride", "flee", "routine"}
TASTING = ("drink", "eat")
SIGHT = ("sight",)


class _KnownThing(NamedTuple):
    id: str
    nature: ThingNature
    places: int
    is_prop: bool


class _Perceivable(NamedTuple):
    """All that can be perceived. It holds until someone or something comes or goes."""

    key: tuple[object, ...]
    ids: list[str]
    states: list[ActorState]
    rows: dict[str, int]
    things: list[_KnownThing]


def nature_of(world: World, name: str) -> ThingNature:
    """As the `nature` cue gave it, else the kind that has the thing's name or its shape."""
    return world.natures.get(name) or ThingNature(
        name if name in world.library.kind else world.set.things[name].shape
    )


class Perception:
    def __init__(self, world: World) -> None:
        self._world = world
        self._scene: _Perceivable | None = None
        self._sight = compiled_sight()
        self._outlooks = np.zeros(1, Outlook.dtype)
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
        world = self._world
        _ = self._present_scene()
        self._sight.survey(self._outlooks, world.records, world.slots, world.set.records)

    def glimpse(self, who: str, absorbed: bool) -> list[Glimpse]:
        world = self._world
        scene = self._present_scene()
        state = self._world.actors[who]
        yaw = eyes.yaw(world[who].body)
        range_m = min(state.mind.sight_m, ABSORBED_M if absorbed else math.inf)
        view = yaw, float(state.mind.field_of_view_deg), float(range_m)
        self._sight.look(self._outlooks, world.set.records, scene.rows[who], *view)
        people, things, nearby = [each[: count[0]].tolist() for each, count in self._shortlists]
        # Something is seen to be taken when someone within range is at it, or is making for it.
        used = [name for row, *_ in nearby for name in things_used(scene.states[row]) if name]
        return [
            *[self._person(who, scene.ids[row], (x, z), m, m_s, used) for row, x, z, m, m_s, _ in people],
            *[_thing(state, scene.things[row], (x, z), m, used) for row, x, z, m, _, _ in things],
        ]

    def sees_it_taken(self, who: str, name: str) -> bool:
        """Whether a look across would find a thing full, or gone from where it was."""
        world, state = self._world, self._world.actors[who]
        here = placement.position(world[who].body)[::2]
        if math.dist(here, state.mind.known[name].spot) > state.mind.sight_m:
            return False
        if name not in world.set.things:
            return True
        others = (other for other in world.actors.values() if other is not state)
        return sum(name in things_used(other) for other in others) >= places_in(world, name)

    def witnesses(self, spot: Spot, visible: bool, loudness_m: float) -> dict[str, str]:
        """Who perceives something at a spot, and how. `loudness_m` is how far an ordinary ear hears it."""
        world = self._world
        scene = self._present_scene()
        minds = [state.mind for state in scene.states]
        offsets = np.array(spot) - crowd.positions(world.bodies, world.slots)[:, ::2]
        hears = np.hypot(*offsets.T) < np.array([mind.hearing_m for mind in minds]) * loudness_m / VOICE_M
        sees = np.zeros_like(hears)
        if visible:
            self.survey()
            senses = np.reshape([(mind.field_of_view_deg, mind.sight_m) for mind in minds], (-1, 2))
            views = np.column_stack([crowd.gaze_yaws(world.bodies, world.slots), senses])
            self._sight.witness(self._outlooks, views, float(spot[0]), float(spot[1]), sees)
        return {scene.ids[row]: "saw" if sees[row] else "heard" for row in np.flatnonzero(sees | hears)}

    def _person(
        self, who: str, other: str, spot: Spot, distance_m: float, closing_m_s: float, used: list[str]
    ) -> Glimpse:
        world, state = self._world, self._world.actors[other]
        rushing = closing_m_s > RUSH_M_S and distance_m < RUSH_FROM_M
        busy = state.conversing and state.focus.target != who
        busy = busy or not ENGROSSING.isdisjoint([action.kind for action in state.actions])
        room = not busy and bool(state.seat) and used.count(state.seat) < places_in(world, state.seat)
        brings: tuple[tuple[str, ThingNature], ...] = ()
        if rushing or distance_m < SHOWN_FROM_M:
            brings = tuple((prop, nature_of(world, prop)) for prop in state.holding if prop)
        return Glimpse(other, spot, None, busy, room, SIGHT, rushing, brings)

    def _present_scene(self) -> _Perceivable:
        world = self._world
        key = world.revision, world.set.revision, world.natures_told, id(world.library)
        if self._scene is None or self._scene.key != key:
            ids, states = list(world.actors), list(world.actors.values())
            rows = {who: row for row, who in enumerate(ids)}
            self._scene = _Perceivable(key, ids, states, rows, self._list_things())
            self._mark_walls()
        return self._scene

    def _list_things(self) -> list[_KnownThing]:
        world, outlook, kinds = self._world, self._outlook, self._world.library.kind
        things: list[_KnownThing] = []
        for name, thing in world.set.things.items():
            if (nature := nature_of(world, name)).kind in kinds or name in world.natures:
                outlook.pieces[len(things)] = world.set.slots[name]
                outlook.seen_from_m[len(things)] = kinds.get(nature.kind, NO_KIND).seen_from_m
                things.append(_KnownThing(name, nature, places_in(world, name), thing.kind == "prop"))
        outlook.thing_count = len(things)
        return things

    def _mark_walls(self) -> None:
        layout = self._world.set
        boxes = (
            thing for thing in layout.things.values() if (thing.kind, thing.shape) == ("obstacle", "box")
        )
        walls = [layout.slots[box.id] for box in boxes if box.size[1] >= WALL_M]
        self._outlook.is_wall[:] = False
        self._outlook.is_wall[walls] = True


def _thing(state: ActorState, thing: _KnownThing, spot: Spot, distance_m: float, used: list[str]) -> Glimpse:
    name = thing.id
    users = used.count(thing.id)
    full = users >= thing.places
    senses = SIGHT + _contacts(state, name) if distance_m < SMELL_M else SIGHT
    carried = thing.is_prop and (full or any(a.prop == name and is_bought(a) for a in state.actions))
    return Glimpse(name, spot, thing.nature, full, 0 < users < thing.places, senses, False, (), carried)


def _contacts(state: ActorState, name: str) -> tuple[str, ...]:
    """The senses, other than sight, that reach something near."""
    using = [a for a in state.actions if USING in a.steps and name in (a.prop, a.thing)]
    tasting = any(action.kind in TASTING for action in using)
    touching = bool(using) or name in (state.seat, *state.holding)
    return ("smell", "touch", "taste") if tasting else ("smell", "touch") if touching else ("smell",)
