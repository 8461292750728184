"""A cue's fields, as the parser's errors, OSC and the reference read them."""

from functools import cache
from typing import Any, NamedTuple

from msgspec import NODEFAULT, Struct, inspect

from server.cues import ActorCue, Cue, SetCue, StageCue


class Field(NamedTuple):
    name: str
    kinds: tuple[inspect.Type, ...]  # the types that it takes, besides null
    required: bool
    default: Any  # None if there is none
    meaning: str
    words: tuple[str, ...]  # those that it takes, if it takes only some


@cache
def fields_of(kind: type[Struct]) -> dict[str, Field]:
    info = inspect.type_info(kind)
    assert isinstance(info, inspect.StructType)
    return {field.name: _read(field) for field in info.fields}


def family_of(kind: type[Cue]) -> type[Cue]:
    return next(family for family in (ActorCue, SetCue, StageCue) if issubclass(kind, family))


def particular_fields(kind: type[Cue]) -> list[Field]:
    """All but the ones that every cue of its family has."""
    shared = family_of(kind).__struct_fields__
    return [field for name, field in fields_of(kind).items() if name not in shared]


def listed_fields(kind: type[Cue]) -> list[Field]:
    """Whom or what the cue is for, and then its own fields."""
    subject = {ActorCue: "actor", SetCue: "name"}.get(family_of(kind))
    return ([fields_of(kind)[subject]] if subject else []) + particular_fields(kind)


def _read(field: inspect.Field) -> Field:
    notes: dict[str, Any] = {}
    kinds = _unwrap(field.type, notes)
    literals = [str(word) for kind in kinds if isinstance(kind, inspect.LiteralType) for word in kind.values]
    default = None if field.default is NODEFAULT else field.default
    words = tuple(notes.get("enum", literals))
    return Field(field.name, kinds, field.required, default, notes.get("description", ""), words)


def _unwrap(kind: inspect.Type, notes: dict[str, Any]) -> tuple[inspect.Type, ...]:
    """The plain types within, whose descriptions and lists of words go into `notes`."""
    match kind:
        case inspect.Metadata():
            kinds = _unwrap(kind.type, notes)
            notes |= kind.extra_json_schema or {}
            return kinds
        case inspect.UnionType():
            return tuple(plain for part in kind.types for plain in _unwrap(part, notes))
        case inspect.NoneType():
            return ()
    return (kind,)
