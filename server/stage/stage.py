"""A stage takes cues, steps by a fixed dt, and gives frames. It knows no sockets and no clock."""

import bisect
import math
from collections.abc import Sequence
from typing import Any

from affect import direction
from affect.emotions import EMOTIONS, MOOD_AXES
from affect.temperament import TRAITS
from motion.moment import Gains, Manner
from server.stage import cues, directing
from server.stage.company import Company
from server.stage.cues import Cue, CueError, cue_name
from server.stage.frame import Event, Frame
from server.stage.names import actor_id
from server.stage.parsing import numbered

MAX_WAITING_CUES = 200_000


class Stage:
    def __init__(self, seed: int = 0, rate: float = 60) -> None:
        self.seed, self.rate = seed, rate
        self.tick = 0  # the next one to run
        self.company = Company(seed)
        self.waiting: list[tuple[int, Cue]] = []  # by the tick at which each is due, then in the order given
        # Since the last frame.
        self.done: list[Cue] = []
        self.events: list[Event] = []

    @property
    def time(self) -> float:
        return self.tick / self.rate

    def take(self, batch: Sequence[Cue]) -> None:
        """Carry out the cues that are due and keep the rest, or else raise CueError and take none of them."""
        due = [(self.due_tick(cue), cue) for cue in batch]
        if len(self.waiting) + sum(tick > self.tick for tick, _ in due) > MAX_WAITING_CUES:
            raise CueError(f"At most {MAX_WAITING_CUES:,} cues can wait for their time. Send these later.")
        # Cues that have waited for this tick were given first.
        self._run_waiting()
        present = set(self.company.parts)
        for number, (tick, cue) in enumerate(due, 1):
            try:
                if tick <= self.tick:
                    directing.check(cue, present)
            except CueError as error:
                raise numbered(error, number, len(due)) from None
        for tick, cue in due:
            if tick <= self.tick:
                self._run(cue)
            else:
                bisect.insort_right(self.waiting, (tick, cue), key=lambda entry: entry[0])

    def step(self) -> Frame:
        self._run_waiting()
        poses = self.company.step(1 / self.rate)
        cut = any(isinstance(cue, cues.Cut) for cue in self.done)
        frame = Frame(self.tick, self.time, cut, self.company.cast, poses, self.done, self.events)
        self.tick, self.done, self.events = self.tick + 1, [], []
        return frame

    def due_tick(self, cue: Cue) -> int:
        """The first tick at or after the cue's time. The margin forgives a rounded time."""
        return math.ceil((cue.at or 0.0) * self.rate - 1e-3)

    def describe(self, name: str) -> dict[str, Any]:
        """An actor's present state, as plain data."""
        who = actor_id(name)
        directing.check(cues.Stop(actor=who), set(self.company.parts))
        actor, part = self.company[who], self.company.parts[who]
        affect, root = actor.affect, actor.body.root
        return {
            "id": who,
            "name": part.name,
            "body": part.body,
            "position": root.position.tolist(),
            "facing": math.remainder(math.degrees(root.heading), 360),
            "mood": dict(zip(MOOD_AXES, affect.mood.tolist(), strict=True)),
            "mood_held": [axis for axis, held in zip(MOOD_AXES, affect.mood_held, strict=True) if held],
            "emotions": {
                name: felt for name, felt in zip(EMOTIONS, affect.felt.tolist(), strict=True) if felt
            },
            "feelings": [
                {"emotion": f.emotion, "intensity": f.intensity, "held": f.held, **f.about._asdict()}
                for f in direction.feelings(affect, part.abouts)
            ],
            "temperament": dict(zip(TRAITS, affect.traits.tolist(), strict=True)),
            "manner": dict(zip(Manner.index, actor.manner.values.tolist(), strict=True)),
            "gains": dict(zip(Gains.index, actor.body.moment.wanted_gains.values.tolist(), strict=True)),
        }

    def _run_waiting(self) -> None:
        count = bisect.bisect_right(self.waiting, self.tick, key=lambda entry: entry[0])
        if not count:
            return
        present = set(self.company.parts)
        for _, cue in self.waiting[:count]:
            try:
                directing.check(cue, present)
            except CueError as error:
                self._report("cue.failed", cue, error=str(error))
            else:
                self._run(cue)
        del self.waiting[:count]

    def _run(self, cue: Cue) -> None:
        directing.apply(cue, self.company)
        self.done.append(cue)
        self._report("cue.done", cue)

    def _report(self, event: str, cue: Cue, **details: Any) -> None:
        about: Event = {"cue": cue_name(cue)}
        if isinstance(cue, cues.ActorCue):
            about["actor"] = actor_id(cue.actor)
        if cue.id is not None:
            about["id"] = cue.id
        self.events.append({"time": self.time, "event": event, **about, **details})
