"""An OpenTimelineIO timeline: for each actor, its actions on video tracks and its lines on an audio track."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from server.exports.plan import Plan
from server.exports.timeline_items import TimelineItem, actions_and_notes
from server.takes.lines import SpokenLine, spoken_lines

Node = dict[str, Any]

ANIMATIONS = "fbx", "glb", "bvh"  # an action refers to the first of these that is being exported
COLOURS = {
    "feel": "PINK",
    "mood": "PURPLE",
    "temperament": "PURPLE",
    "calm": "PURPLE",
    "failed": "RED",
    "cut": "YELLOW",
}


class _TimelineClip(NamedTuple):
    """A clip, over these frames of the export."""

    frames: range
    name: str
    media: str | None
    details: dict[str, Any]


def write_otio(plan: Plan) -> None:
    actions, notes = actions_and_notes(plan.take)
    lines = spoken_lines(plan.take)
    own: dict[tuple[str, str], list[Any]] = defaultdict(list)
    for kind, items in (("actions", actions), ("notes", notes), ("lines", lines)):
        for item in items:
            own[kind, item.actor].append(item)
    video, audio = [], []
    for actor, stays in plan.actors.items():
        name = stays[0].name
        markers = list(_markers(plan, actor, own["notes", actor]))
        for number, lane in enumerate(_lanes(plan, own["actions", actor]), 1):
            video.append(_track(plan, name if number == 1 else f"{name} ({number})", "Video", actor, lane))
            video[-1]["markers"] = markers if number == 1 else []
    for actor, name in plan.voices.items():
        audio.append(_track(plan, f"{name} (voice)", "Audio", actor, list(_voice(plan, own["lines", actor]))))
    cuts = [
        _marker(plan, TimelineItem("cut", "", tick, tick, {}))
        for tick in plan.take.cuts()
        if _is_in(plan, tick)
    ]
    timeline = _node("Timeline.1", plan.take.path.stem, {"seed": plan.take.seed}) | {
        "global_start_time": _time(plan, plan.clock.first_frame),
        "tracks": _node("Stack.1", "tracks", {}) | {"children": video + audio, "markers": cuts},
    }
    with (plan.folder / "take.otio").open("w", encoding="utf-8", newline="\n") as file:
        json.dump(timeline, file, indent=1)
    if lines and "wav" not in plan.formats:
        plan.notes.append("take.otio refers to each actor's WAV beside it. Export the wav format too.")


def _lanes(plan: Plan, actions: list[TimelineItem]) -> list[list[_TimelineClip]]:
    """A track cannot hold two things at once, so an action takes the first that is free."""
    suffix = next((name for name in ANIMATIONS if name in plan.formats), None)
    lanes: list[list[_TimelineClip]] = [[]]
    for action in actions:
        if frames := range(plan.frame_at(action.start_tick), plan.frame_at(action.end_tick)):
            if not (free := [lane for lane in lanes if not lane or lane[-1].frames.stop <= frames.start]):
                lanes += (free := [[]])
            media = suffix and f"{plan.stems[action.actor]}.{suffix}"
            free[0].append(_TimelineClip(frames, action.title, media, {"cue": action.kind, **action.details}))
    return lanes


def _voice(plan: Plan, lines: list[SpokenLine]) -> Iterator[_TimelineClip]:
    """Each covers its line in whole frames. All are windows on one file, so the sound keeps its place."""
    free = 0
    for line in lines:
        start, end = ((seconds - plan.start_s) * plan.fps for seconds in (line.start_s, line.end_s))
        if frames := range(max(free, math.floor(start + 1e-6)), min(plan.frames, math.ceil(end - 1e-6))):
            details = {"cue": "say", "utterance": line.utterance, "text": line.text, "cut": line.cut}
            yield _TimelineClip(frames, line.text or "sound", f"{plan.stems[line.actor]}.wav", details)
            free = frames.stop


def _markers(plan: Plan, actor: str, notes: list[TimelineItem]) -> Iterator[Node]:
    entrances = [
        TimelineItem(kind, actor, tick, tick, {})
        for stay in plan.actors[actor]
        for kind, tick in (("enter", stay.first_tick), ("exit", stay.end_tick))
    ]
    for note in sorted(entrances + notes, key=lambda note: note.start_tick):
        if _is_in(plan, note.start_tick):
            yield _marker(plan, note)


def _is_in(plan: Plan, tick: int) -> bool:
    return plan.take.tick_at(float(plan.start_s)) <= tick and plan.frame_at(tick) < plan.frames


def _marker(plan: Plan, note: TimelineItem) -> Node:
    frames = range(plan.frame_at(note.start_tick), plan.frame_at(note.end_tick))
    marker = _node("Marker.2", note.title, {"cue": note.kind, **note.details})
    return marker | {"color": COLOURS.get(note.kind, "BLUE"), "marked_range": _range(plan, frames)}


def _track(plan: Plan, name: str, kind: str, actor: str, spans: list[_TimelineClip]) -> Node:
    children = []
    filled = 0
    for span in spans:
        children += [*_gap(plan, span.frames.start - filled), _clip(plan, span)]
        filled = span.frames.stop
    children += _gap(plan, plan.frames - filled)
    return _node("Track.1", name, {"actor": actor}) | {"kind": kind, "children": children}


def _gap(plan: Plan, frames: int) -> list[Node]:
    return [_node("Gap.1", "", {}) | {"source_range": _range(plan, range(frames))}] if frames else []


def _clip(plan: Plan, span: _TimelineClip) -> Node:
    """The exported files all begin at the start timecode."""
    first = plan.clock.first_frame
    media = _node("MissingReference.1", "", {})
    if span.media:
        available = _range(plan, range(plan.frames), first)
        media = _node("ExternalReference.1", span.media, {}) | {
            "target_url": span.media,
            "available_range": available,
        }
    return _node("Clip.2", span.name, span.details) | {
        "source_range": _range(plan, span.frames, first),
        "media_references": {"DEFAULT_MEDIA": media},
        "active_media_reference_key": "DEFAULT_MEDIA",
    }


def _node(schema: str, name: str, details: dict[str, Any]) -> Node:
    return {"OTIO_SCHEMA": schema, "name": name, "metadata": {"offbook": details} if details else {}}


def _range(plan: Plan, frames: range, offset: int = 0) -> Node:
    start, duration = _time(plan, frames.start + offset), _time(plan, len(frames))
    return {"OTIO_SCHEMA": "TimeRange.1", "start_time": start, "duration": duration}


def _time(plan: Plan, frames: int) -> Node:
    return {"OTIO_SCHEMA": "RationalTime.1", "rate": float(plan.fps), "value": float(frames)}
