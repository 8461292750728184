"""The actors on a stage and the set around them: their records, their names, and the compiled step."""

from itertools import count
from typing import Any, cast

import msgspec
import numpy as np

from affect.direction import About
from affect.mind.state import Mind, Nature
from motion.birth import wake_body, wake_face
from motion.core.chance import channel_key
from motion.core.rotations import yawed
from motion.core.vectors import Vec3
from motion.eyes.attention import NOTHING, PERSON, SILENT, refocus
from motion.rig.skeleton import sign_of
from motion.state import Body
from motion.walking.avoidance import MAX_LIKINGS
from server.stage.actions.action import NEVER, Action
from server.stage.avatars import BODIES, avatar_named
from server.stage.crew import Crew
from server.stage.cues import Look, Mask
from server.stage.frame import POSE, Cast, Member, Places, Poses
from server.stage.library.catalogue import PLAIN_STYLE, Library
from server.stage.library.styles import apply_style
from server.stage.records import with_attributes
from server.stage.set.layout import Set
from server.stage.set.pieces import NOBODY, Scenery
from server.stage.speech.line import Line
from server.stage.taste import Taste
from server.stage.tick import Actor

# A new actor is run for a moment out of sight, so that its first frame is already at ease.
SETTLING_STEPS, SETTLING_DT = 8, 0.25
FALL_S = 0.45
MAX_LIKINGS_KNOWN = 2000


class Heed(msgspec.Struct, frozen=True):
    """Whom or what the eyes attend to, if it has a name, and the actor's role in a conversation."""

    target: str = ""
    role: int = SILENT


class Part(msgspec.Struct):
    """What is known of an actor outside its record."""

    name: str
    body: str
    style: str
    slot: int
    entrance: int
    look: Look  # as it was last told
    look_tick: int = -1
    heeding: Heed = Heed()
    conversing: bool = False
    abouts: dict[int, About] = {}
    liking: dict[str, float] = {}
    tracking: dict[str, float] = {}  # how far each zone obeys a tracker; 1 unless listed
    actions: list[Action] = []
    actions_given: int = 0
    wake_tick: int = 0
    quirk_tick: int = 0
    holding: list[str] = msgspec.field(default_factory=lambda: ["", ""])  # the prop in each hand
    seat: str = ""
    heading_for: str = ""  # a seat or a machine, which nobody else may then choose
    place: int = 0  # which of that seat's
    group: str = ""
    voice: str = ""
    language: str = ""
    lines: list[Line] = []
    lines_given: int = 0
    redraw_tick: int = NEVER  # of the curves of its speech
    mind: Mind = msgspec.field(default_factory=Mind)
    mask: Mask | None = None
    taste: Taste = {}
    missed: str = ""  # the latest event, if it passed this actor by


class Company:
    def __init__(self, seed: int, library: Library) -> None:
        self.seed, self.library = seed, library
        self.parts: dict[str, Part] = {}
        self.set = Set()
        self.revision = 0
        self.story: dict[str, str] = {}
        self.natures: dict[str, Nature] = {}
        self.natures_told = 0
        self.next_thought_tick = 0  # no mind is due before this
        # An actor keeps its slot while it is on stage, so that others can refer to it by number.
        self.adopt(np.zeros(4, Actor.dtype))
        self._bare_stage = np.zeros(1, Scenery.dtype)
        self.crew = Crew()
        self._cast = Cast(-1, ())
        self._slots = np.zeros(0, np.int64)

    def adopt(self, records: np.ndarray[Any, Any]) -> None:
        self.records, self.actors = records, with_attributes(records)

    def __getitem__(self, actor_id: str) -> Actor:
        return cast(Actor, self.actors[self.parts[actor_id].slot])

    @property
    def cast(self) -> Cast:
        if self._cast.revision != (revision := self.revision + self.set.revision):
            members = (Member(id, p.name, avatar_named(p.body), p.entrance) for id, p in self.parts.items())
            self._cast = Cast(revision, tuple(members), tuple(self.set.things.values()))
            self._slots = np.array([part.slot for part in self.parts.values()], np.int64)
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
        taken = {part.slot for part in self.parts.values()}
        slot = next(slot for slot in count() if slot not in taken)
        if slot == len(self.records):
            grown = np.zeros(2 * slot, Actor.dtype)
            _bytes(grown)[:slot] = _bytes(self.records)
            self.adopt(grown)
        _bytes(self.records)[slot] = 0
        self.revision += 1
        self.parts[actor_id] = Part(name, body, style, slot, self.revision, Look(actor=actor_id))

        wake_face(self[actor_id].face, channel_key(self.seed, actor_id))
        self._embody(actor_id)
        self._tell_likings_about(actor_id)
        return self[actor_id]

    def change_body(self, actor_id: str, body: str) -> None:
        """It keeps its mind and its gains, and is left at the origin as by `add`."""
        part, old = self.parts[actor_id], self[actor_id].body
        for prop in filter(None, list(part.holding)):
            self.drop(prop, fall=True)
        gains, self.revision = old.moment.wanted_gains.values.copy(), self.revision + 1
        part.body, part.entrance, part.seat = body, self.revision, ""
        part.heeding, part.conversing = Heed(), False
        self.records["body"][part.slot] = np.zeros((), Body.dtype)
        self._embody(actor_id)
        self[actor_id].body.moment.wanted_gains.values[:] = gains
        self.tell_likings(of=actor_id)

    def _embody(self, actor_id: str) -> None:
        actor, part, key = self[actor_id], self.parts[actor_id], channel_key(self.seed, actor_id)
        avatar, style = avatar_named(part.body), self.library.style[part.style]
        wake_body(actor.body, avatar.rig, avatar.landmarks, key, sign_of(style.lead_side))
        apply_style(actor, style)
        actor.body.ties.slot = part.slot

    def settle(self, actor_id: str) -> None:
        slot, pose = np.array([self.parts[actor_id].slot], np.int64), np.zeros(1, POSE)
        for _ in range(SETTLING_STEPS):
            self.crew.step(self.records, slot, self._bare_stage, pose, SETTLING_DT)

    def remove(self, actor_id: str) -> None:
        for prop in filter(None, list(self.parts[actor_id].holding)):
            self.drop(prop, fall=True)
        slot = self.parts.pop(actor_id).slot
        self.revision += 1
        self._tell_likings_about(actor_id)
        self.lose_sight_of(PERSON, slot)

    def lose_sight_of(self, kind: int, slot: int) -> None:
        watchers = (self.records["body"]["attention"]["kind"] == kind) & (self.records["watching"] == slot)
        for watcher in np.flatnonzero(watchers):
            self.actors[watcher].body.attention.kind = NOTHING
            refocus(self.actors[watcher].body.attention)

    def tell_likings(self, of: str) -> None:
        """Bring an actor's record up to date with whom it likes. It keeps the strongest few."""
        liking, ties = self.parts[of].liking, self[of].body.ties
        while len(liking) > MAX_LIKINGS_KNOWN:
            del liking[min(liking, key=lambda name: (name in self.parts, abs(liking[name])))]
        views = [(self.parts[other].slot, value) for other, value in liking.items() if other in self.parts]
        strongest = sorted(views, key=lambda view: -abs(view[1]))[:MAX_LIKINGS]
        ties.liked_count = len(strongest)
        for i, (slot, value) in enumerate(strongest):
            ties.liked[i], ties.liking[i] = slot, value

    def _tell_likings_about(self, other: str) -> None:
        for who, part in self.parts.items():
            if other in part.liking:
                self.tell_likings(of=who)

    def holder_of(self, prop: str) -> str:
        return next((who for who, part in self.parts.items() if prop in part.holding), "")

    def drop(self, prop: str, fall: bool) -> None:
        """Free the hand that holds a prop, if any. Unless it falls, the caller gives it a new place."""
        if not (who := self.holder_of(prop)):
            return
        side = self.parts[who].holding.index(prop)
        self.parts[who].holding[side], self[who].body.jobs[side].carrying = "", False
        if fall:
            self.let_fall(prop)

    def let_fall(self, prop: str) -> None:
        x, _, z = above = self.set.position(prop)
        rest = Vec3(x, self.set.surface_below(above), z), yawed(self.set.yaw(prop))
        self.set.regrip(prop, self.actors, (NOBODY, 0), rest, FALL_S)

    def step(self, dt: float) -> tuple[Poses, list[str]]:
        """Everyone's pose, and who has news."""
        members = self.cast.members
        poses, news = np.empty(len(members), POSE), []
        if self.crew.step(self.records, self._slots, self.set.records, poses, dt):
            flags = self.records["body"]["news"]
            news = [members[row].id for row in np.flatnonzero(flags[self._slots])]
            flags[:] = False
        return poses, news

    def foresee(self, dt: float) -> tuple[Poses, Places]:
        """What a step would show. It is taken on copies, so the performance is as if it had not been."""
        records, scenery = (_bytes(it).copy().view(it.dtype)[:, 0] for it in (self.records, self.set.records))
        poses = np.empty(len(self.parts), POSE)
        self.crew.step(records, self.slots, scenery, poses, dt)
        return poses, self.set.places_in(scenery)


def _bytes(records: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    return records.view(np.uint8).reshape(len(records), -1)
