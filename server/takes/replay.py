"""Plays a take in the place of a stage: it takes cues, steps, and gives frames on the take's own clock."""

import bisect
import logging
from collections.abc import Sequence
from typing import Any

from common.errors import UserError
from server import cues
from server.cues import Cue, cue_name
from server.cues.parsing import numbered
from server.stage.frame import Clip, Event, Frame
from server.takes.blending import aligned, blended
from server.takes.describing import describe_actor
from server.takes.format import TakeError
from server.takes.frames import TakeFrames
from server.takes.ongoing import Ongoing
from server.takes.reader import TakeReader

MAX_WAITING_CUES = 10_000

log = logging.getLogger(__name__)


class Replay:
    def __init__(self, take: TakeReader) -> None:
        self.rate = take.rate
        self._take = take
        self._take_frames = TakeFrames(take)
        self._paused, self._looping, self._speed = False, False, 1.0
        self._range = range(take.ticks)  # that is played
        self._position = 0.0  # in ticks
        self._next_tick = 0  # the first whose events have not been given
        self._jumped = True  # so that the next frame shows the position itself
        self._audible = False  # whether the outputs have been given the clips that are due
        self._waiting: list[tuple[int, Cue]] = []
        self._events: list[Event] = []
        self._ongoing = Ongoing()
        self._shown = self._take_frames.picture(0)

    def take(self, batch: Sequence[Cue]) -> None:
        """All of the cues, or else none. An `at` waits until the replay has reached that time."""
        for number, cue in enumerate(batch, 1):
            try:
                self._check(cue)
            except UserError as error:
                raise numbered(error, number, len(batch)) from None
        if len(self._waiting) + len(batch) > MAX_WAITING_CUES:
            raise UserError(f"At most {MAX_WAITING_CUES:,} cues can wait in a replay. Send these later.")
        for cue in batch:
            if (due := self._take.tick_at(cue.at or 0.0)) > self._position:
                bisect.insort_right(self._waiting, (due, cue), key=lambda entry: entry[0])
            else:
                self._run(cue)

    def step(self) -> Frame:
        while self._waiting and self._waiting[0][0] <= self._position:
            self._run(self._waiting.pop(0)[1])
        if not (self._paused or self._jumped):
            self._advance()
        try:
            self._shown = self._play()
        except TakeError as error:
            self._shown = self._give_up(error)
        self._events, self._jumped = [], False
        self._ongoing.follow(self._shown)
        return self._shown

    def describe(self, name: str) -> dict[str, Any]:
        return describe_actor(self._shown, name)

    def why(self, name: str, about: str = "") -> list[str]:
        raise UserError("A take does not hold its actors' reasons. Ask a live stage.")

    def status(self) -> dict[str, Any]:
        span = {"start": self._range.start / self.rate, "end": self._range.stop / self.rate}
        replay = {"take": self._take.path.name, "seconds": self._take.seconds, "loop": self._looping, **span}
        return {"paused": self._paused, "speed": self._speed, "replay": replay}

    def _check(self, cue: Cue) -> None:
        if not isinstance(cue, cues.TimeCue | cues.Panic):
            controls = "pause, resume, seek, speed, loop and panic"
            raise UserError(f'This is a replay, which cannot take "{cue_name(cue)}". It takes {controls}.')
        if isinstance(cue, cues.Seek) and self._take.tick_at(cue.to) > self._take.ticks:
            raise UserError(f"There is no {cue.to:g} s to seek to. The take lasts {self._take.seconds:g} s.")
        if isinstance(cue, cues.Loop) and not self._take.ticks_between(cue.start, cue.end):
            raise UserError(
                f"The start must come before the end, and within the take's {self._take.seconds:g} s."
            )

    def _run(self, cue: Cue) -> None:
        match cue:
            case cues.Pause():
                self._paused = True
            case cues.Panic():
                self._paused = True
                self._waiting.clear()
            case cues.Resume():
                if self._paused and self._is_at_end():
                    self._jump(self._range.start)
                self._paused = False
            case cues.Speed():
                self._speed = cue.value
            case cues.Seek():
                self._jump(min(self._take.tick_at(cue.to), self._take.ticks - 1))
            case cues.Loop():
                self._looping = cue.on
                self._range = self._take.ticks_between(cue.start, cue.end)
                if int(self._position) not in self._range:
                    self._jump(self._range.start)
        self._tell("cue.done", cue=cue_name(cue), **cues.given(cue, ("id",)))

    def _advance(self) -> None:
        if not self._is_at_end():
            # At its own speed a take is shown tick for tick.
            ahead = int(self._position) + 1 if self._speed == 1 else round(self._position + self._speed, 6)
            self._position = min(ahead, self._range.stop - 1)
        elif self._looping:
            self._jump(self._range.start)
            self._tell("replay.looped")
        else:
            self._paused = True
            self._tell("replay.ended")

    def _jump(self, tick: int) -> None:
        self._events += self._ongoing.break_off(self._shown.time, "a jump in the replay")
        self._position, self._next_tick, self._jumped = tick, tick, True

    def _play(self) -> Frame:
        passed = [self._take_frames.frame(tick) for tick in range(self._next_tick, int(self._position) + 1)]
        self._next_tick += len(passed)
        clips, silenced = self._sound(passed)
        return self._picture()._replace(
            cut=self._jumped or any(frame.cut for frame in passed),
            events=self._events + [event for frame in passed for event in frame.events],
            clips=clips,
            silenced=silenced,
        )

    def _picture(self) -> Frame:
        tick = int(self._position)
        share = self._position % 1
        frame = self._take_frames.picture(tick)._replace(time=self._position / self.rate)
        if not share or (after := self._take_frames.picture(tick + 1)).cut or after.cast != frame.cast:
            return frame
        return frame._replace(
            poses=blended(frame.poses, aligned(after.poses, frame.poses), share),
            places=blended(frame.places, aligned(after.places, frame.places), share),
        )

    def _sound(self, passed: list[Frame]) -> tuple[Sequence[Clip], Sequence[str]]:
        wanted = not self._paused and self._speed == 1
        if wanted and self._audible and not self._jumped:
            return passed[0].clips, passed[0].silenced
        silenced = self._ongoing.silence()
        tick = int(self._position)
        rest = self._take_frames.sounding(tick, announced_before=tick + 1) if wanted else []
        # A frame's silences apply to its own clips too, so after a jump within a line the rest waits a frame.
        self._audible = wanted and all(clip.utterance not in silenced for clip in rest)
        return rest if self._audible else [], silenced

    def _give_up(self, error: TakeError) -> Frame:
        """Hold the last good frame. A seek may find a part that is whole."""
        log.warning("The replay has paused: %s", error)
        self._position, self._paused, self._audible = self._shown.tick, True, False
        self._next_tick = self._shown.tick + 1
        self._tell("replay.failed", error=str(error).replace(str(self._take.path), self._take.path.name))
        return self._shown._replace(
            cut=False, events=self._events, clips=(), silenced=self._ongoing.silence()
        )

    def _is_at_end(self) -> bool:
        return self._position >= self._range.stop - 1

    def _tell(self, event: str, **details: Any) -> None:
        self._events.append({"time": self._position / self.rate, "event": event, **details})
