"""An action in progress, and what it can see and do while it is being advanced."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from motion.core.chance import channel_key
from motion.core.vectors import Vec3
from motion.state import Body
from server.stage.cues import AnyCue, Look

if TYPE_CHECKING:
    from server.stage.actions.agenda import Agenda
    from server.stage.company import Company, Part

LEGS, HEAD, VOICE = "legs", "head", "voice"
HANDS = ("left hand", "right hand")
NEVER = 2**62
STILL_THERE_M = 0.03


class ActionError(Exception):
    """An action cannot go on. `reason` is a word for programs, and the message is for people."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Timed(msgspec.Struct):
    """A gesture that belongs to a moment, in stage seconds. It is made then or not at all."""

    apex_s: float
    poised_until_s: float = 0.0  # the hands wait in the air for the next
    line_size: float = 1.0  # in a big line, a gesture may pass the usual bounds of talk


class Action(msgspec.Struct, eq=False):
    cue: AnyCue
    kind: str
    serial: int
    priority: int
    reports: bool = True  # false for what an actor does of its own accord, and for a routine's steps
    parent: int = 0  # the serial of the routine that it is a step of
    optional: bool = False  # a step whose failure is not its parent's
    started: bool = False
    lingering: bool = False  # it is done, but holds its pose until something else wants the limb
    parts: list[str] = []
    side: int = 0
    wake_tick: int = NEVER
    steps: dict[str, bool] = {}  # those begun, and whether each has finished
    # What its steps need to remember.
    numbers: dict[str, float] = {}
    points: dict[str, tuple[float, float, float]] = {}
    partner: str = ""
    prop: str = ""
    thing: str = ""  # of the set, that it uses or is on the way to
    line: str = ""  # the utterance, or the thought, that it belongs to
    look_before: Look | None = None  # which a plan gives back when it ends
    timed: Timed | None = None


@dataclass
class Player:
    """One actor on a stage."""

    agenda: "Agenda"
    who: str

    @property
    def company(self) -> "Company":
        return self.agenda.company

    @property
    def part(self) -> "Part":
        return self.company.parts[self.who]

    @cached_property
    def body(self) -> Body:
        return self.company[self.who].body

    @property
    def lead_side(self) -> int:
        return self.company.library.style[self.part.style].lead_side

    @property
    def now_s(self) -> float:
        return self.agenda.stage.tick / self.agenda.stage.rate

    @property
    def acted_s(self) -> float:
        """The clock of bodies and actions, which `speed` scales. Speech keeps to `now_s`."""
        return self.agenda.stage.acted_ticks / self.agenda.stage.rate

    def chance(self, *purpose: object) -> random.Random:
        # A count in `Action.numbers` comes back from a save as a float, and must give the same throws.
        words = (int(word) if isinstance(word, float) and word.is_integer() else word for word in purpose)
        return random.Random(channel_key(self.company.seed, self.who, *words))


@dataclass
class Doing(Player):
    """One actor at one of its actions. A verb is a function of this, called until it returns True."""

    action: Action

    def dice(self, *purpose: object) -> random.Random:
        return self.chance(self.action.serial, *purpose)

    def step(self, name: str, start: Callable[[], object], finished: Callable[[], bool]) -> bool:
        """Start a step the first time that it is met, and say whether it has finished."""
        steps = self.action.steps
        if name not in steps:
            steps[name] = False
            start()
        steps[name] = steps[name] or bool(finished())
        return steps[name]

    def once(self, name: str, deed: Callable[[], object]) -> bool:
        return self.step(name, deed, lambda: True)

    def pause(self, name: str, seconds: float) -> bool:
        """A step that only takes time: the actor's own, which the stage's speed scales."""
        stage = self.agenda.stage
        due = self.action.numbers.setdefault(name, stage.acted_ticks + math.ceil(seconds * stage.rate - 1e-6))
        if (ticks_left := math.ceil((due - stage.acted_ticks) / stage.speed - 1e-6)) > 0:
            self.action.wake_tick = min(self.action.wake_tick, stage.tick + ticks_left)
        return ticks_left <= 0

    def first(self, name: str, find: Callable[[], Vec3]) -> Vec3:
        """A point as it was found the first time that it was asked for."""
        if name not in self.action.points:
            x, y, z = map(float, find())
            self.action.points[name] = x, y, z
        return Vec3(*self.action.points[name])

    def has_moved(self, name: str, place: Vec3) -> bool:
        """Whether something is no longer where it was first seen."""
        return math.dist(self.first(name, lambda: place), place) > STILL_THERE_M

    def look_again_in(self, seconds: float) -> None:
        self.action.wake_tick = min(
            self.action.wake_tick, max(self.tick_after(seconds), self.agenda.stage.tick + 1)
        )

    def tick_after(self, seconds: float) -> int:
        stage = self.agenda.stage
        return stage.tick + math.ceil(seconds * stage.rate / stage.speed - 1e-6)
