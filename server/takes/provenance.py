"""What a trimmed or spliced take keeps of the screenplay that it was played from."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec.structs import replace

from server.stage.frame import Event
from server.takes.opening import NotesFrom, Overlap, Screenplay
from server.takes.reader import TakeReader


def without_texts(screenplay: Screenplay) -> Screenplay:
    """A trim is made to be handed on, so it keeps only what a retake needs to find the user's own files."""
    return replace(screenplay, text="", show_text="", notes=())


def lines_in_preparation(take: TakeReader, tick: int) -> list[Event]:
    """The `script.beat` of each line that was prepared before the tick, and had not yet begun."""
    beats: dict[object, Event] = {}
    for _, event in take.timed_events(0, tick):
        if event["event"] == "script.beat":
            beats[event.get("speaker")] = event
        elif event["event"] == "speech.started":
            beats.pop(event.get("actor"), None)
        elif event["event"] == "script.scene":
            beats.clear()
    return list(beats.values())


def orders_within(take: TakeReader, kept: range) -> dict[str, list[str]]:
    """Digests go clip by clip, so those of an utterance that has lost its start would be out of step."""
    clips = take.clips(end_tick=kept.stop)
    begun = {clip.utterance for clip in clips if clip.start_s < kept.start / take.rate}
    whole = {clip.utterance for clip in clips} - begun
    return {utterance: digests for utterance, digests in take.facts.orders.items() if utterance in whole}


def joins_within(joins: Iterable[Overlap], kept: range) -> list[Overlap]:
    """On the clock of the stretch that is kept."""
    return [
        Overlap(max(join.first_tick - kept.start, 0), min(join.end_tick, kept.stop) - kept.start)
        for join in joins
        if join.end_tick > kept.start and join.first_tick < kept.stop
    ]


def shared_screenplay(takes: Sequence[TakeReader]) -> Screenplay | None:
    """That of those takes which have one, unless they differ in name or show. The later take's word holds."""
    scripted = [(take, its) for take in takes if (its := take.facts.screenplay)]
    if len({(its.name, its.show_name) for _, its in scripted}) != 1:
        return None
    texts = {1: ""}  # of the notes, by line
    for take, screenplay in scripted:
        for _, event in take.timed_events(0, take.ticks):
            if event["event"] == "script.beat":
                texts[event["number"]] = _notes_at(screenplay, event["number"])
    runs = groupby(sorted(texts), texts.get)
    return replace(
        scripted[-1][1], notes=tuple(NotesFrom(min(numbers), text or "") for text, numbers in runs)
    )


def _notes_at(screenplay: Screenplay, number: int) -> str:
    return next((text for first, text in reversed(screenplay.notes) if first <= number), "")
