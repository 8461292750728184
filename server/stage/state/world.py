"""All that is on a stage: the actors, with their records and their states, and the set."""

from itertools import count
from typing import Any, cast

import numpy as np

from affect.mind.state import ThingNature
from motion.api import PERSON, THING, Body, crowd, hands, manner, resting, setup, supports
from motion.core.chance import channel_key
from motion.core.records import with_attributes
from motion.core.rotations import Quat
from motion.core.vectors import UP, Vec3
from motion.world.pieces import Scenery, start_slip
from motion.world.props import HeldProp
from server.avatars.registry import BODIES, avatar_named
from server.cues import Look
from server.library.catalogue import PLAIN_STYLE, Library
from server.stage.frame import POSE, Cast, CastMember, Places, Poses
from server.stage.kernel.manner import styled_manner_map
from server.stage.kernel.runner import TickRunner
from server.stage.kernel.tick import Actor, parent_of
from server.stage.set.falling import let_fly
from server.stage.set.layout import Set
from server.stage.state.actor import ActorState, Focus
from server.stage.state.playback import set_idle

# A new actor is run for a moment out of sight, so that its first frame is already at ease.
SETTLING_STEPS, SETTLING_DT = 8, 0.25
MAX_LIKINGS_KNOWN = 2000


class World:
    def __init__(self, seed: int, library: Library) -> None:
        self.seed, self.library = seed, library
        self.actors: dict[str, ActorState] = {}
        self.set = Set()
        self.revision = 0
        self.story: dict[str, str] = {}
        self.natures: dict[str, ThingNature] = {}
        self.natures_told = 0
        self.next_thought_tick = 0  # no mind is due before this
        # An actor keeps its slot while it is on stage, so that others can refer to it by number.
        self.adopt(np.zeros(4, Actor.dtype))
        self._bare_stage = np.zeros(1, Scenery.dtype)
        self.runner = TickRunner()
        self._cast = Cast(-1, ())
        self._slots = np.zeros(0, np.int64)

    def adopt(self, records: np.ndarray[Any, Any]) -> None:
        self.records = records
        self._by_slot = with_attributes(records)
        self.bodies = self._by_slot["body"]

    def __getitem__(self, actor_id: str) -> Actor:
        return cast(Actor, self._by_slot[self.actors[actor_id].slot])

    @property
    def cast(self) -> Cast:
        if self._cast.revision != (revision := self.revision + self.set.revision):
            members = (
                CastMember(id, p.name, avatar_named(p.body), p.entrance) for id, p in self.actors.items()
            )
            self._cast = Cast(revision, tuple(members), self.set.shown())
            self._slots = np.array([state.slot for state in self.actors.values()], np.int64)
        return self._cast

    @property
    def slots(self) -> np.ndarray[Any, Any]:
        """Of the cast's members."""
        _ = self.cast  # which brings them up to date
        return self._slots

    def own_body(self, actor_id: str) -> str:
        return actor_id if actor_id in BODIES else BODIES[channel_key(actor_id) % len(BODIES)]

    def own_style(self, actor_id: str) -> str:
        return actor_id if actor_id in self.library.style else PLAIN_STYLE

    def own_voice(self, actor_id: str, body: str) -> str:
        return body if body in BODIES else self.own_body(actor_id)

    def add(self, actor_id: str, name: str, body: str, style: str) -> Actor:
        """A new actor at the origin. Call `settle` once it is where it belongs."""
        taken = {state.slot for state in self.actors.values()}
        slot = next(slot for slot in count() if slot not in taken)
        if slot == len(self.records):
            grown = np.zeros(2 * slot, Actor.dtype)
            _bytes(grown)[:slot] = _bytes(self.records)
            self.adopt(grown)
        _bytes(self.records)[slot] = 0
        self.revision += 1
        self.actors[actor_id] = ActorState(name, body, style, slot, self.revision, Look(actor=actor_id))

        setup.wake_face(self[actor_id].face, channel_key(self.seed, actor_id))
        self._embody(actor_id)
        self._tell_likings_about(actor_id)
        return self[actor_id]

    def change_body(self, actor_id: str, body: str) -> None:
        """It keeps its mind, its gains and its conditions, and is left at the origin as by `add`."""
        state = self.actors[actor_id]
        self._empty_hands(actor_id)
        gains, conditions = manner.gains(self[actor_id].body), resting.conditions(self[actor_id].body)
        self.revision += 1
        state.body, state.entrance = body, self.revision
        state.seat = ""
        self.leave_posture(actor_id)
        state.focus = Focus()
        state.conversing = False
        self.bodies[state.slot] = np.zeros((), Body.dtype)
        self._embody(actor_id)
        manner.set_gains(self[actor_id].body, gains)
        resting.set_conditions(self[actor_id].body, conditions)
        self.tell_likings(of=actor_id)

    def _embody(self, actor_id: str) -> None:
        actor = self[actor_id]
        state = self.actors[actor_id]
        key = channel_key(self.seed, actor_id)
        avatar = avatar_named(state.body)
        style = self.library.style[state.style]
        setup.wake_body(actor.body, state.slot, avatar.rig, avatar.landmarks, key, style.of_body)
        set_idle(actor.body, style, self.library, key)
        actor.manner_map = styled_manner_map(style)

    def settle(self, actor_id: str) -> None:
        slot = np.array([self.actors[actor_id].slot], np.int64)
        pose = np.zeros(1, POSE)
        resting.settle_unseen(self[actor_id].body, SETTLING_STEPS * SETTLING_DT)
        for _ in range(SETTLING_STEPS):
            self.runner.step(self.records, slot, self._bare_stage, pose, SETTLING_DT)

    def remove(self, actor_id: str) -> None:
        self._empty_hands(actor_id)
        self.leave_posture(actor_id)
        slot = self.actors.pop(actor_id).slot
        self.revision += 1
        self._tell_likings_about(actor_id)
        crowd.lose_sight_of(self.bodies, PERSON, slot)

    def leave_posture(self, actor_id: str) -> None:
        """Begin to get up from the floor, or off a support. A seat is another matter."""
        state = self.actors[actor_id]
        if state.posture:
            state.posture, state.support = None, ""
            supports.leave(self[actor_id].body)
            self.set.lay_body(state.slot, None)

    def remove_thing(self, name: str) -> None:
        crowd.lose_sight_of(self.bodies, THING, self.set.slots[name])
        self.set.remove(name)

    def tell_likings(self, of: str) -> None:
        """Bring an actor's body up to date with whom it likes."""
        liking = self.actors[of].liking
        while len(liking) > MAX_LIKINGS_KNOWN:
            del liking[min(liking, key=lambda name: (name in self.actors, abs(liking[name])))]
        likings = (
            (self.actors[other].slot, value) for other, value in liking.items() if other in self.actors
        )
        setup.set_likings(self[of].body, likings)

    def _tell_likings_about(self, other: str) -> None:
        for who, state in self.actors.items():
            if other in state.liking:
                self.tell_likings(of=who)

    def holder_of(self, prop: str) -> str:
        return next((who for who, state in self.actors.items() if prop in state.holding), "")

    def drop(self, prop: str, fall: bool) -> None:
        """Free the hand that holds a prop, if any. Unless it falls, the caller gives it a new place."""
        if not (who := self.holder_of(prop)):
            return
        for side in [side for side, held in enumerate(self.actors[who].holding) if held == prop]:
            self.actors[who].holding[side] = ""
            hands.let_go(self[who].body, side)
        if fall:
            let_fly(self.set, prop)

    def _empty_hands(self, actor_id: str) -> None:
        for prop in filter(None, list(self.actors[actor_id].holding)):
            self.drop(prop, fall=True)

    def regrip(self, prop: str, hand: tuple[int, int], settles: tuple[Vec3, Quat], slip_s: float) -> None:
        """Hand a prop to (slot, side), or to (NOBODY, 0). It slips to its new place there."""
        piece = self.set[prop]
        piece.holder, piece.side = hand
        start_slip(piece, parent_of(piece, self._by_slot), settles, slip_s)
        piece.pivot[:] = UP * (piece.height / 2)

    def held(self, prop: str) -> HeldProp:
        return HeldProp(self.set.things[prop].shape, self.set.things[prop].size)

    def step(self, dt: float) -> tuple[Poses, list[str]]:
        """Everyone's pose, and whose body has an event that an action may be waiting for."""
        members = self.cast.members
        poses = np.empty(len(members), POSE)
        if not self.runner.step(self.records, self._slots, self.set.records, poses, dt):
            return poses, []
        return poses, [members[row].id for row in crowd.take_events(self.bodies, self._slots)]

    def foresee(self, dt: float) -> tuple[Poses, Places]:
        """What a step would show. It is taken on copies, so the performance is as if it had not been."""
        records, scenery = (_bytes(it).copy().view(it.dtype)[:, 0] for it in (self.records, self.set.records))
        poses = np.empty(len(self.actors), POSE)
        self.runner.step(records, self.slots, scenery, poses, dt)
        return poses, self.set.places_in(scenery)


def _bytes(records: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    return records.view(np.uint8).reshape(len(records), -1)
