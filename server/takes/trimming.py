"""Copy a stretch of a take into a new one."""

from collections.abc import Callable
from pathlib import Path

from server.takes.format import TakeError
from server.takes.frames import TakeFrames
from server.takes.ongoing import Ongoing, shifted
from server.takes.provenance import joins_within, lines_in_preparation, orders_within, without_texts
from server.takes.reader import TakeReader
from server.takes.writer import drafting


def trim(
    take: TakeReader, start_s: float, end_s: float | None, path: Path, report: Callable[[float], None]
) -> int:
    """Returns the new take's length in ticks. What is under way at the start is carried into it."""
    take_frames = TakeFrames(take)
    ongoing = Ongoing()
    if not (kept := take.ticks_between(start_s, end_s)):
        raise TakeError(f"--start must come before --end, and lie within the take's {take.seconds:g} s.")
    for _, event in take.timed_events(0, kept.start):
        ongoing.hear(event)
    ongoing.clips = take_frames.sounding(kept.start, announced_before=kept.start)
    with drafting(path, take.rate, take.seed) as writer:
        dropped_s = kept.start / take.rate
        facts = take.facts
        writer.note(
            stage_time=facts.stage_time + dropped_s,
            wall_clock=facts.wall_clock and facts.wall_clock + dropped_s,
            screenplay=facts.screenplay and without_texts(facts.screenplay),
            orders=orders_within(take, kept),
            joins=joins_within(facts.joins, kept),
        )
        for tick, cue in take.timed_cues(kept.start, kept.stop):
            writer.add_cue(tick - kept.start, cue)
        for done, tick in enumerate(kept):
            frame = take_frames.frame(tick)
            if not done:
                beats = [beat | {"time": frame.time} for beat in lines_in_preparation(take, tick)]
                frame = ongoing.carried_into(frame._replace(events=[*beats, *frame.events]))
            writer.add(shifted(frame, -kept.start, take.rate))
            report(done / len(kept))
    return len(kept)
