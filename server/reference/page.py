"""The cue reference, as Markdown."""

import json
import sys
from collections import defaultdict

from msgspec import inspect

from affect.emotions import EMOTION_WORDS, EMOTIONS
from common.names import MAX_NAME_LENGTH
from server.cues import CUES, FLOOR_M, LARGEST_SERIAL, LATEST_S, MAX_TURN_DEGREES, ActorCue
from server.cues.fields import Field, fields_of, listed_fields
from server.reference.schema import meaning_of

OPENING = """\
# Cue reference

<!-- Generated from server/cues/ by `uv run python -m tools.generate`. -->

[Cues and shows](cues.md) explains places, queues and events, and [speech](speech.md) explains lines.
[cues.schema.json](cues.schema.json) is this page as a JSON Schema, which `offbook schema` and
`GET /api/schema` also give. A field in bold is required. A point is `[x, z]` or `[x, y, z]` in metres.
Degrees of facing are 0 at +Z and 90 at +X.
"""


def reference_page() -> str:
    subjects = cues_by_subject()
    parts = [OPENING.strip(), "| Subject | Cues |\n|---|---|"]
    for subject, names in subjects.items():
        parts[-1] += f"\n| {subject} | {', '.join(f'[{name}](#{name})' for name in names)} |"
    shared = fields_of(ActorCue)
    parts += [
        "## Fields that cues share",
        "Every cue takes `id` and `at`. A cue with an `actor` also takes `queue` and `priority`.",
        _table([shared[name] for name in ("id", "at", "queue", "priority")]),
    ]
    for subject, names in subjects.items():
        parts += [f"## {subject}", *(cue_section(name) for name in names)]
    return "\n\n".join([*parts, "## Emotions", _emotions()]) + "\n"


def cues_by_subject() -> dict[str, list[str]]:
    """A subject is the first line of the docstring of the file that defines the cue."""
    subjects = defaultdict(list)
    for name, kind in CUES.items():
        heading = (sys.modules[kind.__module__].__doc__ or "").partition("\n")[0]
        subjects[heading.removesuffix(".")].append(name)
    return subjects


def cue_section(name: str) -> str:
    fields = listed_fields(CUES[name])
    return "\n\n".join([f"### {name}", meaning_of(CUES[name]), *([_table(fields)] if fields else [])])


def takes(field: Field) -> str:
    if set(EMOTIONS) <= set(field.words):
        return "emotion"
    return ", ".join(f"`{word}`" for word in field.words) or " or ".join(map(_in_brief, field.kinds))


def _table(fields: list[Field]) -> str:
    rows = ["| Field | Takes | Default | Meaning |", "|---|---|---|---|"]
    for field in fields:
        name = f"**`{field.name}`**" if field.required else f"`{field.name}`"
        shown = isinstance(field.default, int | float | str) and field.default != ""
        default = f"`{json.dumps(field.default)}`" if shown else ""
        rows.append(f"| {name} | {takes(field)} | {default} | {field.meaning} |")
    return "\n".join(rows)


def _in_brief(kind: inspect.Type) -> str:
    match kind:
        case inspect.FloatType() if kind.le == MAX_TURN_DEGREES:
            return "degrees"
        case inspect.FloatType() if kind.le == LATEST_S:
            return "seconds"
        case inspect.FloatType() | inspect.IntType():
            noun = "whole number" if isinstance(kind, inspect.IntType) else "number"
            if kind.ge is None or kind.le is None or kind.le == LARGEST_SERIAL:
                return noun
            return f"{kind.ge:,.10g} to {kind.le:,.10g}" + ("" if noun == "number" else ", whole")
        case inspect.StrType():
            return "name" if kind.max_length == MAX_NAME_LENGTH else "text"
        case inspect.BoolType():
            return "true or false"
        case inspect.BytesType():
            return "base64, or in a file a path"
        case inspect.ListType(item_type=inspect.FloatType() as item):
            if item.ge == -FLOOR_M:
                return "point"
            return f"`[width, depth]` or `[width, height, depth]`, {_in_brief(item)} m"
        case inspect.ListType() | inspect.VarTupleType():
            return "list"
    return "object"


def _emotions() -> str:
    rows = ["| Emotion | Also |", "|---|---|"]
    for emotion in EMOTIONS:
        words = [f"`{word}`" for word, meant in EMOTION_WORDS.items() if meant == emotion != word]
        rows.append(f"| `{emotion}` | {', '.join(words)} |")
    return "\n".join(rows)
