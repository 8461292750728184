"""Starts and stops recordings as a live stage's frames ask, and tells of them. It runs on the tick."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from server.cues import Cue, Record
from server.stage.frame import Event, Frame
from server.takes.folder import free_paths
from server.takes.ongoing import Ongoing
from server.takes.opening import Screenplay
from server.takes.recording import TakeRecording

MAX_OPEN_TAKES = 4  # one that is recording, and those that are closing
CLOSING_PATIENCE_S = 15.0
CROWDED = "the takes before it are still being written. Wait for the disk, and record again"
CLOSED = "Closed %s, with %g s."

log = logging.getLogger(__name__)


class Recorder:
    def __init__(
        self, folder: Path, rate: float, seed: int, first_path: Path | None = None, overwrite: bool = False
    ) -> None:
        """With `first_path`, the first frame starts a take there. Only that one may `overwrite`."""
        self._folder, self._rate, self._seed = folder, rate, seed
        self._wanted: Iterable[Path] | None = [first_path] if first_path else None
        self._replaced = first_path if overwrite else None
        self.screenplay: Screenplay | None = None  # for each take to hold
        self._ongoing = Ongoing()
        self._latest: TakeRecording | None = None
        self._open: dict[TakeRecording, set[str]] = {}  # each with the events that have told of it
        self._news: list[Event] = []

    def obey(self, cues: Iterable[Cue]) -> None:
        """A take stops at once, and starts with the next frame."""
        for cue in cues:
            if isinstance(cue, Record):
                if self._latest:
                    self._latest.stop()
                # One that --record has named keeps that name.
                self._wanted = (self._wanted or free_paths(self._folder, cue.name)) if cue.on else None

    def add(self, frame: Frame) -> None:
        self.obey(frame.cues)
        if self._wanted:
            self._start(self._wanted, frame)
            self._wanted = None
        elif self._latest and self._latest.is_on:
            self._latest.add(frame)
        self._ongoing.follow(frame)

    def news(self) -> list[Event]:
        """Events, still without their times, for what the writers' threads have done since the last call."""
        for recording, told in list(self._open.items()):
            closed = recording.is_closed()
            about = _about(recording)
            if recording.path and "started" not in told:
                told.add("started")
                log.info("Recording %s from %.1f s of stage time.", recording.path, recording.start_s)
                self._news.append({"event": "recording.started", **about, "start": recording.start_s})
            if (obstacle := recording.obstacle) and "held" not in told:
                told.add("held")
                log.warning("%s", error := _holding(obstacle))
                self._news.append({"event": "recording.held", **about, "error": error})
            elif "held" in told and not (obstacle or recording.cause):
                told.remove("held")
                log.info("The disk takes %s again, and none of it was lost.", recording.path)
                self._news.append({"event": "recording.resumed", **about})
            if recording.cause and "failed" not in told:
                told.add("failed")
                self._tell_failure(about, _failure(recording))
            if closed:
                del self._open[recording]
                if recording.saved_s:
                    log.info(CLOSED, recording.path, recording.saved_s)
                    self._news.append({"event": "recording.stopped", **about, "seconds": recording.saved_s})
        news = self._news
        self._news = []
        return news

    def status(self) -> dict[str, Any]:
        """Of the latest take."""
        if self._wanted or not (latest := self._latest):
            return {"on": bool(self._wanted), "take": None, "seconds": 0.0, "error": None}
        obstacle = latest.obstacle
        error = _failure(latest) if latest.cause else _holding(obstacle) if obstacle else None
        return {"on": latest.is_on, **_about(latest), "seconds": latest.saved_s, "error": error}

    def close(self) -> list[str]:
        """Once the tick has stopped. Returns what became of each take that was open."""
        lines = []
        for recording in self._open:
            recording.stop_waiting()
            if not recording.is_closed(CLOSING_PATIENCE_S):
                lines.append(f"The disk does not answer. {recording.saved_s:g} s of the take were saved.")
                log.warning("%s", lines[-1])
            elif recording.rescued:
                lines.append(f"The disk refused {recording.path}. The whole take is in {recording.rescued}.")
                log.warning("%s", lines[-1])
            elif recording.cause:
                lines.append(_failure(recording))
                log.warning("%s", lines[-1])
            else:
                lines.append(f"Wrote {recording.path}: {recording.saved_s:g} s.")
                log.info(CLOSED, recording.path, recording.saved_s)
        return lines

    def _start(self, paths: Iterable[Path], frame: Frame) -> None:
        if len(self._open) >= MAX_OPEN_TAKES:
            return self._tell_failure({"take": None}, f"Recording cannot start: {CROWDED}.")
        self._latest = TakeRecording(
            paths, self._rate, self._seed, frame.tick, self.screenplay, self._replaced
        )
        self._replaced = None
        self._open[self._latest] = set()
        self._latest.add(self._ongoing.carried_into(frame))

    def _tell_failure(self, about: Event, error: str) -> None:
        log.warning("%s", error)
        self._news.append({"event": "recording.failed", **about, "error": error})


def _about(recording: TakeRecording) -> Event:
    """Clients learn a take's name, and never its folder."""
    return {"take": recording.path and recording.path.name}


def _holding(obstacle: str) -> str:
    return f"The take cannot be written: {obstacle}. Until then it is in memory, so keep the server running."


def _failure(recording: TakeRecording) -> str:
    text = f"Recording has stopped: {recording.cause}."
    if recording.path and recording.saved_s:
        text += f" {recording.path.name} keeps the {recording.saved_s:g} s that were written."
    return text
