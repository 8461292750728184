"""What each actor of a take said, did and felt, as spans for a timeline to draw."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from affect.emotions import EMOTIONS
from server.exports.timeline_items import actions_and_notes
from server.screenplay.notes.renumbering import CUT, renumbered
from server.screenplay.play import ID_PREFIX
from server.screenplay.production import Production
from server.stage.frame import Event
from server.takes.describing import speaker_names
from server.takes.lines import spoken_lines
from server.takes.reader import ActorTrack, TakeReader

NOTICEABLE = 0.15  # a weaker emotion is not drawn
# Feelings are read from the frames, whatever caused them. A long or crowded take is read more sparsely.
FINEST_S, MOST_READINGS = 0.25, 4000


def describe_tracks(take: TakeReader, served: Production | None = None) -> dict[str, Any]:
    """If the take is of the screenplay that is being served, its beats have that one's present numbers."""
    spans: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)

    def add(actor: str, kind: str, start_s: float, end_s: float, label: str) -> None:
        spans[actor, kind].append({"start": round(start_s, 3), "end": round(end_s, 3), "label": label})

    for line in spoken_lines(take):
        add(line.actor, "speech", line.start_s, line.end_s, line.text)
    for action in actions_and_notes(take)[0]:
        add(action.actor, "actions", action.start_tick / take.rate, action.end_tick / take.rate, action.title)
    all_ticks = sum(track.end_tick - track.first_tick for track in take.tracks)
    stride = math.ceil(max(FINEST_S * take.rate, all_ticks / MOST_READINGS))
    for track in take.tracks:
        for start, end, emotion in _strongest_feelings(take, track, stride):
            add(track.id, "feelings", start / take.rate, end / take.rate, emotion)

    kinds = ("speech", "actions", "feelings")
    names = speaker_names(take)
    actors = [
        {"id": id, "name": name, "tracks": {kind: spans[id, kind] for kind in kinds}}
        for id, name in names.items()
    ]
    whole = {"name": take.path.name, "seconds": take.seconds, "rate": take.rate, "actors": actors}
    if screenplay := take.facts.screenplay:
        events: Iterable[tuple[int, Event]] = take.timed_events(0, take.ticks)
        if served and served.screenplay.name == screenplay.name:
            events = renumbered(events, served.play)
        whole["script"] = {"name": screenplay.name, "beats": list(_beats(events, take.rate))}
    return whole


def _beats(events: Iterable[tuple[int, Event]], rate: float) -> Iterator[dict[str, Any]]:
    """Scenes, moves and speeches. A speech counts from its first word, as it is prepared during the last."""
    prepared: dict[str, dict[str, int]] = {}
    for tick, event in events:
        start = round(tick / rate, 3)
        if event["event"] in ("script.scene", "script.move"):
            yield {"start": start, "line": event["line"]}
        elif event["event"] == "script.beat" and event["number"] != CUT:
            prepared[f"{ID_PREFIX}{event['number']}"] = {"line": event["line"], "number": event["number"]}
        elif event["event"] == "speech.started" and event.get("id") in prepared:
            yield {"start": start, **prepared[event["id"]]}


def _strongest_feelings(take: TakeReader, track: ActorTrack, stride: int) -> Iterator[tuple[int, int, str]]:
    def strongest(tick: int) -> str:
        felt = take.poses(track, tick, tick + 1)["emotions"][0]
        return EMOTIONS[int(felt.argmax())] if felt.max() >= NOTICEABLE else ""

    for emotion, (*ticks,) in groupby(range(track.first_tick, track.end_tick, stride), strongest):
        if emotion:
            yield ticks[0], min(ticks[-1] + stride, track.end_tick), emotion
