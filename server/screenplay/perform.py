"""Run a screenplay as fast as it will go, into a take."""

import math
from collections.abc import Callable
from pathlib import Path

from server.screenplay.directing.director import performance_on
from server.screenplay.directing.places import share_done
from server.shows.perform import LONGEST_S
from server.stage.frame import Event
from server.stage.stage import Stage
from server.takes.opening import Screenplay
from server.takes.writer import drafting

REPORT_TICKS = 10


def perform_play(
    stage: Stage, screenplay: Screenplay, seconds: float | None, path: Path, report: Callable[[float], None]
) -> list[Event]:
    """Until the stage's performance is over, or for `seconds`. Returns its `script.failed` events."""
    performance = performance_on(stage)
    assert performance
    failures = []
    end = math.ceil((seconds or LONGEST_S) * stage.rate - 1e-6)
    share = share_done(performance.play)
    with drafting(path, stage.rate, stage.seed) as writer:
        writer.note(screenplay=screenplay)
        while stage.tick < max(end, 1) and (seconds or performance.state == "running" or stage.waiting):
            writer.add(frame := stage.step())
            failures += [event for event in frame.events if event["event"] == "script.failed"]
            if stage.tick % REPORT_TICKS == 0:
                report(stage.tick / end if seconds else share(performance.next))
        writer.note(orders=stage.voice_queue.orders)
    return failures
