"""A stage as the live server runs it."""

import logging
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace

from affect.emotions import EMOTIONS
from affect.state import step_affect
from common.errors import UserError
from common.names import actor_id
from server.cues import PRIORITIES, ActorCue, Append, Cue, Record, Reload, Say, SetCue
from server.library.catalogue import Library
from server.live.tracking.trackers import Trackers
from server.saves import snapshot
from server.screenplay.directing.director import performance_on
from server.screenplay.production import Production
from server.shows.show import Show
from server.stage.frame import Event, Frame
from server.stage.instant import control
from server.stage.stage import Stage
from server.takes.clips import end_of, rest_of
from server.takes.ongoing import Ongoing
from server.takes.recorder import Recorder

MAX_NOTED_IN_A_PAUSE = 50_000  # cues or events, for a take's log. The stage itself misses none.

log = logging.getLogger(__name__)


class LiveStage(Stage):
    """It can be paused, recorded and reloaded, and it plays on after a fault in one cue."""

    waits_for_voice = False

    def __init__(self, seed: int = 0, rate: float = 60, library: Library | None = None) -> None:
        super().__init__(seed, rate, library)
        self.show = Show([])
        self.production: Production | None = None  # the files that its screenplay came from
        self.recorder: Recorder | None = None
        self.trackers: Trackers | None = None
        self.ask_for_reload: Callable[[Reload], object] | None = None  # whoever is asked answers the cue
        self._shown: Frame | None = None
        self._sound = Ongoing()
        self._held: Frame | None = None  # the picture of the pause, while there is one
        self._held_cues: deque[Cue] = deque(maxlen=MAX_NOTED_IN_A_PAUSE)
        self._held_events: deque[Event] = deque(maxlen=MAX_NOTED_IN_A_PAUSE)

    def step(self) -> Frame:
        self._run_waiting()
        if self.trackers:
            self.trackers.drive(self, time.perf_counter())
        if self.recorder:
            self.events += [{"time": self.time, **event} for event in self.recorder.news()]
        if self.paused and self._shown:
            return self._hold(self._shown)
        self._shown = frame = super().step()
        if self._held:
            frame = self._go_on(frame)
        elif self.recorder:
            self.recorder.add(frame)
        self._sound.follow(self._shown._replace(events=[]))
        return frame

    def go_back_to(self, saved: snapshot.Snapshot) -> None:
        """As a cut. A sentence that was being spoken when it was saved goes unheard."""
        if saved.rate != self.rate:
            raise UserError(
                f"That save was made at {saved.rate:g} frames a second. Serve with --rate {saved.rate:g}."
            )
        if self.recorder and self.recorder.status()["on"]:
            raise UserError("A take cannot go back in time. Stop recording first.")
        world, layout = self.world, self.world.set
        sounding = [clip.utterance for clip in self._sound.clips]
        control.unschedule(self.scheduler, "a restore")
        for who, state in world.actors.items():
            for line in state.lines:
                self.voice_queue.withdraw(line.utterance)
            self.scheduler.stop(who, len(PRIORITIES), "a restore")
        farewells = self.events
        revisions = (world.revision + 1, layout.revision)
        snapshot.load(self, saved)
        self.events[:0] = farewells
        # Clients tell casts and their members apart by these numbers, so none may come round again.
        world.revision, layout.revision = revisions
        for state in world.actors.values():
            state.entrance = world.revision = world.revision + 1
        for things in (layout.things, layout.parts):
            for name, thing in things.items():
                layout.revision += 1
                things[name] = thing._replace(entrance=layout.revision)
        self.voice_queue.silenced += dict.fromkeys(sounding)
        self.cut = True
        self._shown = None
        self._sound = Ongoing()
        self._held = None

    def describe(self, name: str) -> dict[str, Any]:
        described = super().describe(name)
        if self.paused:  # feelings are summed by the tick, so here a copy of them is
            step_affect(affect := self.world[actor_id(name)].affect.copy(), 0.0)
            for key, levels in (("emotions", affect.felt.tolist()), ("shown", affect.shown.tolist())):
                described[key] = {it: level for it, level in zip(EMOTIONS, levels, strict=True) if level}
        return described

    def status(self) -> dict[str, Any]:
        recording = {"recording": self.recorder.status()} if self.recorder else {}
        tracking = {"tracking": self.trackers.status()} if self.trackers else {}
        return {"paused": self.paused, "speed": self.speed, **recording, **tracking, **self._script_status()}

    def _script_status(self) -> dict[str, Any]:
        if not ((performance := performance_on(self)) and self.production):
            return {}
        position = {"state": performance.state, "line": performance.line, "number": performance.number}
        return {"script": {"name": self.production.path.name, **position}}

    def excuse(self, cue: Cue, fault: Exception) -> str:
        log.exception("A fault in Offbook cost this cue: %.300r", cue)
        return f"A fault in Offbook cost this cue: {fault!r}"

    def _run(self, cue: Cue) -> None:
        if isinstance(cue, Reload) and self.ask_for_reload:
            self.ask_for_reload(cue)
        else:
            super()._run(cue)

    def _hold(self, shown: Frame) -> Frame:
        """The last picture again, with what has been changed since, the news, and no sound."""
        given = self.given
        events = self.events
        self.given = []
        self.events = []
        if self.recorder:
            self.recorder.obey(given)
        self._held_cues += (_without_sound(cue) for cue in given if not isinstance(cue, Record))
        self._held_events += events
        silenced = [] if self._held else list(dict.fromkeys(clip.utterance for clip in self._sound.clips))
        before = self._held or shown
        is_stale = before.cast is not self.world.cast or any(isinstance(c, ActorCue | SetCue) for c in given)
        self._held = held = self._as_changed(shown) if is_stale else before
        cut = self.cut and not np.array_equal(held.poses["hips"], before.poses["hips"])
        return held._replace(cut=cut, cues=given, events=events, clips=(), silenced=silenced)

    def _as_changed(self, shown: Frame) -> Frame:
        """With the present cast, set and feelings. The bodies hold, unless one has come, gone or jumped."""
        world = self.world
        poses, places = world.foresee(1 / self.rate)
        if world.cast.members == shown.cast.members and not self.cut:
            for part in ("hips", "rotations", "face"):
                poses[part] = shown.poses[part]
            places = world.set.places()
        return shown._replace(cast=world.cast, poses=poses, places=places)

    def _go_on(self, frame: Frame) -> Frame:
        """A take goes on as if there had been no pause. Listeners are given the rest of the sound afresh."""
        if self.recorder:
            cues, events = [*self._held_cues, *frame.cues], [*self._held_events, *frame.events]
            self.recorder.add(frame._replace(cues=cues, events=events))
        self._held_cues.clear()
        self._held_events.clear()
        self._held = None
        unhushed = (clip for clip in self._sound.clips if clip.utterance not in frame.silenced)
        rest = [rest_of(clip, frame.time) for clip in unhushed if end_of(clip) > frame.time]
        return frame._replace(clips=[*rest, *frame.clips])


def _without_sound(cue: Cue) -> Cue:
    return replace(cue, audio=b"") if isinstance(cue, Say | Append) else cue
