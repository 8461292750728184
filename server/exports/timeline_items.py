"""What each actor did and was told in a take, for a timeline."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from common.names import actor_id
from server.takes.ongoing import ENDS, subject_of
from server.takes.reader import TakeReader

# The cues that take no time and are worth a note, and the fields that name each.
NOTED = {
    "feel": ("emotion", "intensity"),
    "mood": (),
    "temperament": (),
    "calm": (),
    "like": ("target", "value"),
    "look": ("target",),
    "stop": (),
    "hush": (),
    "cut": (),
}
NAMING_FIELDS = "name", "prop", "to", "on", "target"
FADER_GAP_S = 0.5  # the same cue again within this is one move of a fader


@dataclass
class TimelineItem:
    kind: str  # a cue's name, or "failed"
    actor: str
    start_tick: int
    end_tick: int
    details: dict[str, Any]

    @property
    def title(self) -> str:
        if self.kind == "failed":
            return f"{self.details.get('cue')} failed: {self.details.get('reason')}"
        named = (self.details[key] for key in NOTED.get(self.kind, NAMING_FIELDS) if key in self.details)
        return " ".join([self.kind, *map(_in_brief, named)])


def actions_and_notes(take: TakeReader) -> tuple[list[TimelineItem], list[TimelineItem]]:
    """Each in order of its start. Lines are not among the actions."""
    actions = []
    notes = list(_given(take))
    under_way = {}
    for tick, event in take.timed_events(0, take.ticks):
        kind, actor = event.get("cue"), event.get("actor")
        if not (kind and actor):
            continue
        if event["event"] == "cue.started":
            details = event["fields"] | {key: event[key] for key in ("id",) if key in event}
            if kind in NOTED:  # one that was queued
                notes.append(TimelineItem(kind, actor, tick, tick, details))
            elif kind != "say":
                actions.append(
                    TimelineItem(kind, actor, tick, take.ticks, details | {"outcome": "unfinished"})
                )
                under_way[subject_of(event)] = actions[-1]
        elif event["event"] in ENDS and (action := under_way.pop(subject_of(event), None)):
            action.end_tick = tick
            action.details["outcome"] = event.get("reason", "done")
        if event["event"] == "cue.failed" and event.get("reason") != "interrupted":
            failure = {key: event.get(key) for key in ("cue", "reason", "error")}
            notes.append(TimelineItem("failed", actor, tick, tick, failure))
    return actions, sorted(notes, key=lambda note: note.start_tick)


def _given(take: TakeReader) -> Iterator[TimelineItem]:
    latest: dict[tuple[str, ...], TimelineItem] = {}
    for tick, cue in take.timed_cues(0, take.ticks):
        if cue["cue"] not in NOTED or cue.get("queue"):
            continue
        details = {key: value for key, value in cue.items() if key not in ("cue", "actor", "at")}
        note = TimelineItem(cue["cue"], actor_id(cue["actor"]), tick, tick, details)
        about = (cue.get("emotion", ""), cue["target"] if isinstance(cue.get("target"), str) else "")
        before = latest.get(control := (note.kind, note.actor, *about))
        if before and tick - before.end_tick <= FADER_GAP_S * take.rate:
            before.end_tick = tick
            before.details = before.details | note.details
        else:
            latest[control] = note
            yield note


def _in_brief(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_in_brief, value))}]"
    return f"{round(value, 2):g}" if isinstance(value, float) else str(value)
