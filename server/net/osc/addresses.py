"""From an OSC message to cues. The rules read each cue's fields, so a new cue needs nothing here."""

from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple

from msgspec import inspect

from motion.core.tables import suggest
from server.net.osc.packets import Argument, Message
from server.stage.cues import CUES, ActorCue, Cue, CueError
from server.stage.names import MAX_NAME_LENGTH
from server.stage.parsing import decode_cues, parse_cue

PATTERN_CHARACTERS = set("*?[]{}")


class Field(NamedTuple):
    name: str
    takes_text: bool
    takes_number: bool
    takes_point: bool
    is_switch: bool


def cues_of(message: Message) -> list[Cue]:
    if PATTERN_CHARACTERS & set(message.address):
        raise CueError("OSC address patterns are not supported. Send one message for each actor.")
    match message.address.strip("/").split("/"):
        case ["offbook", "cue"]:
            # Max splits unquoted text at its spaces.
            return decode_cues(" ".join(map(str, message.arguments)))
        case ["offbook", actor, cue, *word] if len(word) <= 1:
            values = _values(_fields(cue), word[0] if word else None, message.arguments)
            return [] if values is None else [parse_cue({"cue": cue, "actor": actor, **values})]
    raise CueError("An address is /offbook/ACTOR/CUE, /offbook/ACTOR/CUE/WORD or /offbook/cue.")


def _values(fields: list[Field], word: str | None, arguments: list[Argument]) -> dict[str, Any] | None:
    """The cue's fields by name, or nothing for a button's release."""
    values: dict[str, Any] = {}
    if word is not None:
        # This form is a fader's, and what a fader sets should stay where the fader is.
        if any(field.name == "hold" for field in fields):
            values["hold"] = True
        if named := [field for field in fields if field.name == word.lower()]:
            return values | _fill(named, arguments)
        if not (fields and fields[0].takes_text):
            names = [field.name for field in fields]
            hint = suggest(word, names) if names else "End the address at the cue."
            raise CueError(f'This cue has no field "{word[:MAX_NAME_LENGTH]}". {hint}')
        values[fields[0].name] = word
        fields = fields[1:]
    match arguments:
        # A lone number that has no place can only be from a button.
        case [float(pressed)] if not (fields and fields[0].takes_number):
            return values if pressed else None
    return values | _fill(fields, arguments)


def _fill(fields: list[Field], arguments: list[Argument]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for field, following in zip(fields, [*fields[1:], None], strict=False):
        if not arguments:
            break
        numbers = len(list(takewhile(lambda argument: isinstance(argument, float), arguments)))
        used = 1
        if field.takes_point and numbers >= 2:
            # In `enter 1 2 90` the third number is the facing, and in `look 1 2 3` it is part of the point.
            used = 2 if numbers == 3 and following and following.takes_number else min(numbers, 3)
            values[field.name] = arguments[:used]
        else:
            values[field.name] = bool(arguments[0]) if field.is_switch and numbers else arguments[0]
        arguments = arguments[used:]
    if arguments:
        wanted = ", ".join(field.name for field in fields) or "nothing more"
        raise CueError(f"There are too many arguments. This address takes: {wanted}.")
    return values


def _fields(cue: str) -> list[Field]:
    if cue.lower() not in CUES:
        raise CueError(f'There is no cue "{cue[:MAX_NAME_LENGTH]}". {suggest(cue.lower(), CUES)}')
    return _own_fields(cue.lower())


@cache
def _own_fields(cue: str) -> list[Field]:
    info = inspect.type_info(CUES[cue])
    assert isinstance(info, inspect.StructType)
    return [_field(field) for field in info.fields if field.name not in ActorCue.__struct_fields__]


def _field(field: inspect.Field) -> Field:
    kinds = set(map(type, field.type.types if isinstance(field.type, inspect.UnionType) else [field.type]))
    return Field(
        field.name,
        takes_text=inspect.StrType in kinds,
        takes_number=inspect.FloatType in kinds,
        takes_point=inspect.ListType in kinds,
        is_switch=inspect.BoolType in kinds,
    )
