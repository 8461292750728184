"""A stage as the live server runs it."""

import time
from typing import Any

from server.net.log import sparing_logger
from server.net.tracking.trackers import Trackers
from server.stage.cues import Cue
from server.stage.frame import Frame
from server.stage.stage import Stage
from server.takes.recorder import Recorder

log = sparing_logger(__name__)


class LiveStage(Stage):
    """It can be recorded, and it plays on after a fault in one cue."""

    waits_for_voice = False
    recorder: Recorder | None = None
    trackers: Trackers | None = None

    def step(self) -> Frame:
        if self.trackers:
            self.trackers.drive(self, time.perf_counter())
        if not self.recorder:
            return super().step()
        self.events += [{"time": self.time, **event} for event in self.recorder.news()]
        self.recorder.add(frame := super().step())
        return frame

    def status(self) -> dict[str, Any]:
        tracking = {"tracking": self.trackers.status()} if self.trackers else {}
        return tracking | ({"recording": self.recorder.status()} if self.recorder else {})

    def excuse(self, cue: Cue, fault: Exception) -> str:
        log.exception("A fault in Offbook cost this cue: %.300r", cue)
        return f"A fault in Offbook cost this cue: {fault!r}"
