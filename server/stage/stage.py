"""A stage takes cues, steps by a fixed dt, and gives frames. It knows no sockets and no clock."""

import bisect
import math
from collections.abc import Sequence
from typing import Any

from common.errors import UserError
from common.names import actor_id
from server import cues
from server.cues import Cue, cue_name
from server.cues.parsing import numbered
from server.library.catalogue import Library, built_in_library
from server.stage.checking import ACTOR, CueChecker
from server.stage.describing import describe_actor
from server.stage.frame import Event, Frame, Poses
from server.stage.host import Director
from server.stage.instant import apply, control
from server.stage.instant.pose import Tracked
from server.stage.mind import mind_cues, why
from server.stage.mind.events import witness
from server.stage.mind.minds import Minds
from server.stage.scheduler import ActionContext, Scheduler, SpeechHooks
from server.stage.speech import lines
from server.stage.speech.listening import update_focus
from server.stage.speech.speaking import speak
from server.stage.state import places
from server.stage.state.action import Action, ActionError
from server.stage.state.voice_queue import VoiceQueue
from server.stage.state.world import World
from server.stage.verb_table import VERBS

MAX_WAITING_CUES = 200_000


class Stage:
    waits_for_voice = True

    def __init__(self, seed: int = 0, rate: float = 60, library: Library | None = None) -> None:
        self.seed, self.rate = seed, rate
        self.tick = 0  # the next one to run
        self.paused = False  # only a live stage heeds it
        self.speed = 1.0  # of the actors, against the stage clock
        self.acted_ticks = 0.0  # the ticks run, each counted at its speed
        self.world = World(seed, library or built_in_library())
        self.voice_queue = VoiceQueue(rate, self.waits_for_voice)
        self.scheduler = Scheduler(
            self.world, self, VERBS, SpeechHooks(lines.drop_unwanted, speak, update_focus)
        )
        self.minds = Minds(self.scheduler)
        self.director: Director | None = None
        self.tracked: dict[str, Tracked] = {}  # by actor
        self.waiting: list[tuple[int, Cue]] = []  # by the tick at which each is due, then as given
        # Since the last frame.
        self.given: list[Cue] = []
        self.cut = False
        self.events: list[Event] = []

    @property
    def time(self) -> float:
        return self.tick / self.rate

    def take(self, batch: Sequence[Cue]) -> None:
        """Carry out the cues that are due and keep the rest, or raise UserError and take none of them."""
        due = [(self.due_tick(cue), cue) for cue in batch]
        if len(self.waiting) + sum(tick > self.tick for tick, _ in due) > MAX_WAITING_CUES:
            raise UserError(f"At most {MAX_WAITING_CUES:,} cues can wait for their time. Send these later.")
        # Cues that have waited for this tick were given first.
        self._run_waiting()
        checker = self.checker()
        for number, (tick, cue) in enumerate(due, 1):
            try:
                if tick <= self.tick:
                    checker.check(cue)
            except UserError as error:
                raise numbered(error, number, len(due)) from None
        for tick, cue in due:
            if tick <= self.tick:
                self._run(cue)
            else:
                bisect.insort_right(self.waiting, (tick, cue), key=lambda entry: entry[0])
                if isinstance(cue, cues.Say) and self.voice_queue.schedule(tick, cue, self.tick):
                    lines.rehearse(self.scheduler, cue)

    def step(self) -> Frame:
        self._run_waiting()
        if self.director:
            self.director.direct()
        if self.voice_queue.scheduled:
            lines.look_ahead(self.scheduler)
        self.events += self.minds.wake()
        self.scheduler.wake()
        world = self.world
        poses, roused = self._move()
        seen = world.cast, poses, world.set.places()
        frame = Frame(
            self.tick, self.time, self.cut, *seen, self.given, self.events, *self.voice_queue.hand_over()
        )
        self.tick += 1
        self.given = []
        self.events = []
        self.cut = False
        self.acted_ticks += self.speed
        for who in roused:
            self.scheduler.rouse(who)
        return frame

    def due_tick(self, cue: Cue) -> int:
        """The first tick at or after the cue's time. The margin forgives a rounded time."""
        return math.ceil((cue.at or 0.0) * self.rate - 1e-3)

    def describe(self, name: str) -> dict[str, Any]:
        who = actor_id(name)
        self.checker().require(who, ACTOR)
        return describe_actor(self.world, self.minds, who)

    def why(self, name: str, about: str = "") -> list[str]:
        """The chain from an emotion or an action back to its cause."""
        self.checker().require(actor_id(name), ACTOR)
        return why.why(self.minds, actor_id(name), about)

    def is_busy(self) -> bool:
        """Whether any cue is still to be answered."""
        actions = (action for state in self.world.actors.values() for action in state.actions)
        return bool(self.waiting) or any(action.reports and not action.lingering for action in actions)

    def checker(self) -> CueChecker:
        kinds = dict.fromkeys(self.world.actors, "actor") | {
            t.id: t.kind for t in (*self.world.set.things.values(), *self.world.set.parts.values())
        }
        return CueChecker(
            self.world.library,
            kinds,
            len(self.world.actors),
            self.director,
        )

    def check(self, cue: Cue) -> None:
        self.checker().check(cue)

    def apply(self, cue: Cue) -> None:
        if self.director:
            self.director.before(cue)
        match cue:
            case cues.Go() | cues.Hold() | cues.Jump():
                pass  # the director has seen to it
            case cues.Panic():
                control.panic(self.scheduler)
            case cues.Pause() | cues.Resume():
                self.paused = isinstance(cue, cues.Pause)
            case cues.Speed():
                control.change_speed(self.scheduler, cue.value)
            case _ if isinstance(cue, mind_cues.MIND_CUES):
                mind_cues.apply(cue, self.minds)
            case _:
                apply.apply(cue, self.scheduler)
        if self.director and isinstance(cue, cues.Enter):
            self.director.greet(actor_id(cue.actor))

    def witness(self, who: str, action: Action) -> None:
        witness(self.minds, ActionContext(self.scheduler, who, action))

    def report(self, event: str, cue: Cue, **details: Any) -> None:
        about: Event = {"cue": cue_name(cue)}
        if isinstance(cue, cues.ActorCue):
            about["actor"] = actor_id(cue.actor)
        if cue.id is not None:
            about["id"] = cue.id
        self.events.append({"time": self.time, "event": event, **about, **details})
        if self.director:
            self.director.hear(self.events[-1])

    def excuse(self, cue: Cue, fault: Exception) -> str:
        """What to say of a cue that met a fault of ours. Offline, the fault stops the run instead."""
        raise fault

    def _move(self) -> tuple[Poses, list[str]]:
        """Fast motion takes several steps, so that none is longer than at the actors' own speed."""
        steps = math.ceil(self.speed)
        roused = []
        for _ in range(steps):
            poses, more = self.world.step(self.speed / steps / self.rate)
            roused += more
        return poses, roused

    def _run_waiting(self) -> None:
        count = bisect.bisect_right(self.waiting, self.tick, key=lambda entry: entry[0])
        if not count:
            return
        checker = self.checker()
        due = self.waiting[:count]
        del self.waiting[:count]
        for _, cue in due:
            try:
                checker.check(cue)
            except UserError as error:
                self.report("cue.failed", cue, reason="refused", error=str(error))
            else:
                self._run(cue)

    def _run(self, cue: Cue) -> None:
        self.given.append(cue)
        try:
            if isinstance(cue, cues.ActorCue) and not isinstance(cue, cues.Enter):
                places.require(self.world, cue.actor)
                self.minds.give_way(cue)
                if cue.queue or cue_name(cue) in VERBS:
                    return self.scheduler.give(cue)
            self.apply(cue)
            # An engine sends a pose every frame.
            if cue.id is not None or not isinstance(cue, cues.Pose):
                self.report("cue.done", cue)
        except ActionError as error:
            self.report("cue.failed", cue, reason=error.reason, error=str(error))
        except UserError as error:  # a queued exit, earlier in the same list, took what this cue names
            self.report("cue.failed", cue, reason="gone", error=str(error))
        except Exception as fault:
            self.report("cue.failed", cue, reason="fault", error=self.excuse(cue, fault))
