"""The stage and its events in few, plain words, since a model pays for each."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from offbook import Event, Thing

MAX_LINES = 60
NOTICEABLE = 0.1  # weaker feelings and needs go unmentioned
# Too many, or told already by another event.
PASSED_OVER = ("cast", "audio.clip", "audio.silenced", "speech.word")
BOOKKEEPING = ("time", "event", "actor", "id", "utterance", "action")


def tell_actor(state: Mapping[str, Any]) -> str:
    parts = [f"at {_spot(state['position'])} facing {round(state['facing'])}"]
    details = {
        "sitting on": state.get("seat"),
        "holding": " and ".join(f"{prop} ({hand})" for hand, prop in state.get("holding", {}).items()),
        "doing": ", ".join(state.get("actions", ())),
        "goal:": state.get("goal"),
        "feels": _strongest(state["emotions"]),
        "hides": state.get("mask") and state["mask"]["emotion"],
        "mood": _strongest(state["mood"]),
        "has": _strongest(state.get("needs", {})),
        "likes": _strongest(state.get("liking", {})),
        "autonomy": state.get("autonomy"),
    }
    parts += [f"{label} {detail}" for label, detail in details.items() if detail]
    return f"{state['id']}: {'; '.join(parts)}"


def tell_thing(name: str, thing: Thing) -> str:
    height = f", {thing.position[1]:.2f} m up" if thing.position[1] > NOTICEABLE else ""
    return f"{name}: {thing.kind} ({thing.shape}) at {_spot(thing.position.tolist())}{height}"


class Narrator:
    def __init__(self) -> None:
        self._begun: dict[Any, Any] = {}  # the fields of each action under way, which its end does not repeat

    def tell(self, events: Iterable[Event], own_ids: Collection[str | int] = ()) -> list[str]:
        """The hearer has just sent the cues with `own_ids`, and needs no word of the instant ones."""
        lines = []
        for event in events:
            name = event["event"]
            action = (event.get("actor"), event.get("action"))
            if name == "cue.started":
                self._begun[action] = event["fields"]
            elif name in PASSED_OVER or (
                name == "cue.done" and "action" not in event and event.get("id") in own_ids
            ):
                continue
            elif words := _tell_event(event, self._begun.pop(action, {})):
                when = f"{event['time']:.1f}s" if "time" in event else ""
                lines.append(" ".join(filter(None, [when, event.get("actor"), words])))
        if len(lines) > MAX_LINES:
            return [f"({len(lines) - MAX_LINES} earlier events left out)", *lines[-MAX_LINES:]]
        return lines


def _tell_event(event: Event, fields: Mapping[str, Any]) -> str:
    cue = " ".join([event.get("cue", "a cue"), *_pairs(fields)])
    match event["event"]:
        case "cue.done":
            return "" if event.get("cue") == "say" else f"{cue}: done"
        case "cue.failed":
            return f"{cue}: FAILED. {event['error']}"
        case "speech.started":
            to = f" to {event['to']}" if "to" in event else ""
            ignored = f" (unknown directions: {', '.join(event['ignored'])})" if "ignored" in event else ""
            return f"says{to}: {_quoted(event['text'])}{ignored}"
        case "goal.started" | "goal.finished" if "text" in event:
            return f"{event['event'].replace('.', ' ')}: {event['text']}"
        case "speech.finished":
            return "stops speaking"
        case "speech.cancelled":
            return f"is cut off after {_quoted(event['spoken'])}" if event["spoken"] else ""
    details = _pairs({key: value for key, value in event.items() if key not in BOOKKEEPING})
    return " ".join([event["event"].replace(".", " "), *details])


def _pairs(fields: Mapping[str, Any]) -> list[str]:
    rounded = {key: round(value, 2) if isinstance(value, float) else value for key, value in fields.items()}
    return [f"{key}={_quoted(value)}" for key, value in rounded.items() if value not in (None, "")]


def _quoted(value: Any) -> str:
    """On one line, so that what an actor says cannot pass for an event."""
    return json.dumps(value, ensure_ascii=False)


def _strongest(levels: Mapping[str, float]) -> str:
    ranked = sorted(levels.items(), key=lambda entry: -abs(entry[1]))
    return ", ".join(f"{name} {level:.1f}" for name, level in ranked if abs(level) >= NOTICEABLE)


def _spot(position: list[float]) -> str:
    x, _, z = (round(metres, 1) + 0.0 for metres in position)  # adding 0 mends a -0
    return f"[{x:g}, {z:g}]"
