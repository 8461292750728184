"""The source of the Python client's typed method for each cue."""

import json
import keyword
import textwrap

from msgspec import inspect

from affect.emotions import EMOTION_WORDS, EMOTIONS
from server.cues import CUES, ActorCue, Cue
from server.cues.fields import Field, fields_of, listed_fields
from server.reference.schema import meaning_of

WIDTH = 110
OPENING = '''\
"""A method for each cue. Generated from server/cues/ by `uv run python -m tools.generate`."""

# fmt: off
from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from offbook._sending import Handle, Sender
from offbook._types import ClipFile, Numbers, Sound
'''


def client_methods() -> str:
    timing = fields_of(Cue)
    ranking = [field for name, field in fields_of(ActorCue).items() if name not in ("actor", *timing)]
    emotions = _wrapped([json.dumps(emotion) for emotion in EMOTIONS], " " * 4)
    by_actors = [name for name, kind in CUES.items() if issubclass(kind, ActorCue)]
    parts = [
        f"{OPENING}\nEmotion = Literal[\n{emotions}\n] | str  # everyday words work too",
        _typed_dict("Timed(TypedDict, total=False)", list(timing.values())),
        _typed_dict("Ranked(Timed, total=False)", ranking),
        "class ActorCues(Sender[Handle]):\n" + "\n\n".join(map(_method, by_actors)),
        "class StageCues(Sender[Handle]):\n" + "\n\n".join(_method(n) for n in CUES if n not in by_actors),
    ]
    return "\n\n\n".join(parts) + "\n"


def _typed_dict(heading: str, fields: list[Field]) -> str:
    return "\n".join([f"class {heading}:", *(f"    {field.name}: {_type(field)}" for field in fields)])


def _method(name: str) -> str:
    by_actor = issubclass(CUES[name], ActorCue)
    fields = listed_fields(CUES[name])[by_actor:]
    parameters = [_parameter(field) for field in fields]
    # A bare True says nothing to a reader, so from the first switch on, fields go by name.
    if switches := [index for index, field in enumerate(fields) if isinstance(field.default, bool)]:
        parameters.insert(switches[0], "*")
    parameters = ["self", *parameters, f"**common: Unpack[{'Ranked' if by_actor else 'Timed'}]"]
    heading = f"    def {_python_name(name)}({', '.join(parameters)}) -> Handle:"
    if len(heading) > WIDTH:
        heading = f"    def {_python_name(name)}(\n{_wrapped(parameters, ' ' * 8)}\n    ) -> Handle:"
    return f'{heading}\n{_docstring(name, fields)}\n        return self._cue("{name}", locals())'


def _docstring(name: str, fields: list[Field]) -> str:
    meanings = [f"{_python_name(field.name)}: {field.meaning}" for field in fields]
    paragraphs = [f'"""{meaning_of(CUES[name])}', *([""] if fields else []), *meanings]
    lines = [line for text in paragraphs for line in textwrap.wrap(text, WIDTH - 11) or [""]]
    lines = [*lines, '"""'] if len(lines) > 1 else [lines[0] + '"""']
    return textwrap.indent("\n".join(lines), " " * 8)


def _parameter(field: Field) -> str:
    declared = f"{_python_name(field.name)}: {_type(field)}"
    if field.required:
        return declared
    if isinstance(field.default, str):
        return f"{declared} = {json.dumps(field.default)}"
    if isinstance(field.default, int | float):
        return f"{declared} = {field.default}"
    return f"{declared} | None = None"


def _type(field: Field) -> str:
    if field.name == "file":
        return "ClipFile"
    if set(field.words) == set(EMOTION_WORDS):
        return "Emotion"
    if field.words:
        return f"Literal[{', '.join(map(json.dumps, field.words))}]"
    return " | ".join(map(_python_type, field.kinds))


def _python_type(kind: inspect.Type) -> str:
    match kind:
        case inspect.BytesType():
            return "Sound"
        case inspect.ListType(item_type=inspect.FloatType()):
            return "Numbers"
        case inspect.ListType() | inspect.VarTupleType():
            return f"Sequence[{_python_type(kind.item_type)}]"
        case inspect.DictType():
            return f"Mapping[str, {_python_type(kind.value_type)}]"
        case inspect.StructType():
            return "Mapping[str, Any]"
    plain = {
        inspect.FloatType: "float",
        inspect.IntType: "int",
        inspect.StrType: "str",
        inspect.BoolType: "bool",
    }
    return plain.get(type(kind), "Any")


def _python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _wrapped(items: list[str], indent: str) -> str:
    """As many items on each line as fit. One too long for any line is broken at its own commas."""
    items = [part for item in items for part in (item.split(", ") if len(indent + item) >= WIDTH else [item])]
    lines = [indent + f"{items[0]},"]
    for item in items[1:]:
        if len(f"{lines[-1]} {item},") > WIDTH:
            lines.append(indent[:-1])
        lines[-1] += f" {item},"
    return "\n".join(lines)
