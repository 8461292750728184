"""The JSON Schema of a cue, or of a list of them."""

import inspect
from functools import cache
from typing import Any

import msgspec

from server.cues import CUES, AnyCue, Traits
from server.cues.parsing import MAX_CUES_AT_ONCE

ABOUT = (
    "One Offbook cue, or a list of them. The server also forgives letter case. "
    "It alone checks how fields go together, and that what they name is there."
)


@cache
def cue_schema() -> dict[str, Any]:
    _, parts = msgspec.json.schema_components([AnyCue])
    parts[Traits.__name__]["additionalProperties"] = False
    cues = {}
    for name, kind in CUES.items():
        cue = cues[name] = parts.pop(kind.__name__)
        cue["properties"] = {"cue": {"const": name}} | {
            field: rule for field, rule in cue["properties"].items() if field != "cue"
        }
        cue |= {"title": name, "description": meaning_of(kind), "additionalProperties": False}
    # Choosing by name lets a validator tell what is wrong with that cue, not how it differs from all others.
    chosen = [
        {"if": {"properties": {"cue": {"const": name}}, "required": ["cue"]}, "then": _refer(name)}
        for name in cues
    ]
    any_cue = {"type": "object", "properties": {"cue": {"enum": list(cues)}}, "required": ["cue"]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Offbook cues",
        "description": ABOUT,
        "if": {"type": "array"},
        "then": {"items": _refer("Cue"), "maxItems": MAX_CUES_AT_ONCE},
        "else": _refer("Cue"),
        "$defs": {"Cue": any_cue | {"allOf": chosen}, **cues, **parts},
    }


def schema_text() -> str:
    """With a line for each field, so that it can be read and compared."""
    return _laid_out(cue_schema(), 0) + "\n"


def meaning_of(kind: type) -> str:
    """A cue's own docstring, on one line."""
    return " ".join(inspect.cleandoc(kind.__doc__ or "").split())


def _refer(name: str) -> dict[str, str]:
    return {"$ref": f"#/$defs/{name}"}


def _laid_out(value: Any, depth: int) -> str:
    indent = "\n" + "  " * (depth + 1)
    if isinstance(value, dict) and (depth == 0 or not {"$ref", "if"} & value.keys()) and depth < 4:
        entries = (f'{indent}"{key}": {_laid_out(entry, depth + 1)}' for key, entry in value.items())
        return "{" + ",".join(entries) + indent[:-2] + "}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[" + ",".join(indent + _laid_out(entry, depth + 1) for entry in value) + indent[:-2] + "]"
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
