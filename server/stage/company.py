"""The actors on a stage: their records, their names, and the compiled step that moves them."""

from typing import Any, cast

import msgspec
import numpy as np

from affect.direction import About
from motion.birth import wake_body, wake_face
from motion.core.chance import channel_key
from motion.eyes.attention import NOTHING, PERSON, refocus
from server.stage.avatars import built_in_avatar
from server.stage.compiler import compiled_tick
from server.stage.frame import POSE, Cast, Member, Poses
from server.stage.tick import Actor, Workspace, built_in_tables

# A new actor is run for a moment out of sight, so that its first frame is already at ease.
SETTLING_STEPS, SETTLING_DT = 8, 0.25


class Part(msgspec.Struct):
    """What is known of an actor outside its record."""

    name: str
    body: str
    slot: int
    entrance: int
    abouts: dict[int, About] = {}


class Company:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.parts: dict[str, Part] = {}
        self.revision = 0
        # An actor keeps its slot while it is on stage, so that others can refer to it by number.
        self.records = np.zeros(4, Actor.dtype)
        self._workspace = np.zeros(1, Workspace.dtype)
        self._workspace["tables"] = built_in_tables()
        self._tick = compiled_tick()
        self._cast = Cast(-1, ())
        self._slots = np.zeros(0, np.int64)

    def __getitem__(self, actor_id: str) -> Actor:
        return cast(Actor, self.records.view(np.recarray)[self.parts[actor_id].slot])

    @property
    def cast(self) -> Cast:
        if self._cast.revision != self.revision:
            members = (
                Member(id, p.name, built_in_avatar(p.body), p.entrance) for id, p in self.parts.items()
            )
            self._cast = Cast(self.revision, tuple(members))
            self._slots = np.array([part.slot for part in self.parts.values()], np.int64)
        return self._cast

    def add(self, actor_id: str, name: str, body: str) -> Actor:
        """A new actor at the origin. Call `settle` once it is where it belongs."""
        taken = {part.slot for part in self.parts.values()}
        slot = next(slot for slot in range(len(taken) + 1) if slot not in taken)
        if slot == len(self.records):
            grown = np.zeros(2 * slot, Actor.dtype)
            _bytes(grown)[:slot] = _bytes(self.records)
            self.records = grown
        _bytes(self.records)[slot] = 0
        self.revision += 1
        self.parts[actor_id] = Part(name, body, slot, self.revision)

        actor, avatar, key = self[actor_id], built_in_avatar(body), channel_key(self.seed, actor_id)
        wake_body(actor.body, avatar.rig, avatar.landmarks, key)
        wake_face(actor.face, key)
        return actor

    def settle(self, actor_id: str) -> None:
        slot, pose = np.array([self.parts[actor_id].slot], np.int64), np.zeros(1, POSE)
        for _ in range(SETTLING_STEPS):
            self._tick(self.records, slot, self._workspace, pose, SETTLING_DT)

    def remove(self, actor_id: str) -> None:
        slot = self.parts.pop(actor_id).slot
        self.revision += 1
        records = self.records.view(np.recarray)
        for watcher in np.flatnonzero((records.body.attention.kind == PERSON) & (records.watching == slot)):
            records[watcher].body.attention.kind = NOTHING
            refocus(records[watcher].body.attention)

    def step(self, dt: float) -> Poses:
        poses = np.empty(len(self.cast.members), POSE)
        self._tick(self.records, self._slots, self._workspace, poses, dt)
        return poses


def _bytes(records: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    return records.view(np.uint8).reshape(len(records), -1)
