"""From an OSC message to cues. The rules read each cue's fields, so most new cues need nothing here."""

from collections.abc import Container
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

from msgspec import inspect

from common.errors import UserError
from common.names import MAX_NAME_LENGTH
from common.suggest import suggest
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES
from server.cues import CUES, MAX_GAIN, ActorCue, Cue, SetCue, StageCue, fields
from server.cues.parsing import decode_cues, parse_cue
from server.live.osc.packets import Argument, Message

ID_PREFIX = "id="
POSE_PARTS = {name.lower(): "bones" for name in BONES} | {name.lower(): "face" for name in FACE_CHANNELS}


class OscField(NamedTuple):
    name: str
    required: bool
    takes_text: bool
    takes_number: bool
    takes_point: bool
    takes_words: bool
    is_level: bool  # a share, a gain or the like, which can be 0
    is_switch: bool
    is_count: bool

    @property
    def wants_number(self) -> bool:
        """A count that may also be text is a label, as in `hush`, so a lone number there is a button's."""
        return self.takes_number or self.is_switch or (self.is_count and not self.takes_text)

    def suits(self, numbers: int) -> bool:
        """Whether it can take from arguments that start with this many numbers."""
        if numbers == 0:
            return self.takes_text or self.takes_words
        return self.takes_number or self.is_switch or self.is_count or (self.takes_point and numbers >= 2)

    def read(self, argument: Argument) -> Argument | int:
        if isinstance(argument, float) and self.is_switch:
            return bool(argument)
        if isinstance(argument, float) and self.is_count and argument.is_integer():
            return int(argument)
        return argument


def cues_of(message: Message, on_stage: Container[str] = ()) -> list[Cue]:
    """The address is a plain one: `patterns.py` has expanded any other."""
    match message.address.strip("/").split("/"):
        case ["offbook", "cue"]:
            # Max splits unquoted text at its spaces.
            return decode_cues(" ".join(map(str, message.arguments)))
        case ["offbook", name, cue, *word] if len(word) <= 1:
            cue = cue.lower()
            if cue not in CUES:
                raise UserError(f'There is no cue "{cue[:MAX_NAME_LENGTH]}". {suggest(cue, CUES)}')
            family = _family(cue)
            if family is StageCue and name.lower() != "stage":
                raise UserError(f'"{cue}" is a cue to the whole stage. Its address is /offbook/stage/{cue}.')
            subject = {} if family is StageCue else {"name" if family is SetCue else "actor": name}
            arguments, label = _without_id(message.arguments)
            if cue == "say" and word in ([], ["text"]):
                arguments = _rejoined(arguments, () if word else on_stage)
            values = _values(cue, word[0] if word else None, arguments)
            return [] if values is None else [parse_cue({"cue": cue, **subject, **values, **label})]
    raise UserError(
        "An address is /offbook/ACTOR/CUE, /offbook/ACTOR/CUE/WORD, /offbook/THING/CUE,"
        " /offbook/stage/CUE or /offbook/cue."
    )


def _without_id(arguments: list[Argument]) -> tuple[list[Argument], dict[str, str]]:
    match arguments:
        case [*rest, str(last)] if last.startswith(ID_PREFIX) and len(last.split()) == 1:
            return rest, {"id": last.removeprefix(ID_PREFIX)}
    return arguments, {}


def _rejoined(arguments: list[Argument], on_stage: Container[str]) -> list[Argument]:
    """Max splits a line that is not quoted at its spaces, and sends what looks like a number as one."""
    words = [f"{word:.15g}" if isinstance(word, float) else word for word in arguments]
    if not words or len(words[0].split()) > 1:
        return arguments
    if len(words) == 2 and arguments[1] in on_stage:
        return [*words]
    return [" ".join(words)]


def _values(cue: str, word: str | None, arguments: list[Argument]) -> dict[str, Any] | None:
    """The cue's fields by name, or nothing for a button's release."""
    fields = _fields(cue)
    values: dict[str, Any] = {}
    number_is_due = bool(fields) and fields[0].wants_number
    if cue == "think" and arguments in ([0.0], [1.0]):  # a button, although seconds come first
        number_is_due = False
    if is_fader(cue) and not fields[0].required:  # `track 0` and `mask 0` are toggles for all at once
        number_is_due = True
    if cue == "pose" and word and (part := POSE_PARTS.get(word.lower())):
        return {part: {word: arguments[0] if len(arguments) == 1 else arguments}}
    if word is not None:
        # What a fader sets should stay where the fader is.
        if is_fader(cue) and any(field.name == "hold" for field in fields):
            values["hold"] = True
        if cue == "feel" and list(map(type, arguments)) == [float]:  # a level, and no target
            values["overall"] = True
        if named := [field for field in fields if field.name == word.lower()]:
            return values | _fill(named, arguments)
        if not (fields and fields[0].takes_text):
            names = [field.name for field in fields]
            hint = suggest(word, names) if names else "End the address at the cue."
            raise UserError(f'This cue has no field "{word[:MAX_NAME_LENGTH]}". {hint}')
        values[fields[0].name] = word
        fields = fields[1:]
        number_is_due = is_fader(cue)
    match arguments:
        # A lone number that has no place can only be from a button.
        case [float(pressed)] if not number_is_due:
            return values if pressed else None
    return values | _fill(fields, arguments)


def _fill(fields: list[OscField], arguments: list[Argument]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for index, field in enumerate(fields):
        if not arguments:
            break
        later = fields[index + 1 :]
        numbers = len(list(takewhile(lambda argument: isinstance(argument, float), arguments)))
        # An argument that suits no field stays here, so that the error is about the likeliest one.
        if not (field.required or field.suits(numbers)) and any(other.suits(numbers) for other in later):
            continue
        used = 1
        if field.takes_point and numbers >= 2:
            # In `enter 1 2 90` the third number is the facing, and in `look 1 2 3` it is part of the point.
            used = 2 if numbers == 3 and later and later[0].takes_number else min(numbers, 3)
            values[field.name] = arguments[:used]
        elif field.takes_words and numbers == 0:
            values[field.name] = list(takewhile(lambda argument: isinstance(argument, str), arguments))
            used = len(values[field.name])
        else:
            values[field.name] = field.read(arguments[0])
        arguments = arguments[used:]
    if arguments:
        wanted = ", ".join(field.name for field in fields) or "nothing more"
        raise UserError(f"There are too many arguments. This address takes: {wanted}.")
    return values


@lru_cache
def is_fader(cue: str) -> bool:
    """Whether it takes a level at /CUE/WORD. Any other cue there is a button, whose 1 is no speed or size."""
    if cue not in CUES or _family(cue) is not ActorCue:
        return False
    if cue == "clip":  # its mood is a level, but /clip/wipe is a button, as /gesture/wave is
        return False
    named = cue == "mood" or any(field.takes_text for field in _fields(cue)[:1])
    return named and next((field.is_level for field in _fields(cue) if field.takes_number), False)


def _family(cue: str) -> type[Cue]:
    return fields.family_of(CUES[cue])


@cache
def _fields(cue: str) -> list[OscField]:
    """Those that arguments fill: all but the ones that every cue of its family has."""
    return [_field(field) for field in fields.particular_fields(CUES[cue])]


def _field(field: fields.Field) -> OscField:
    kinds = set(map(type, field.kinds))
    items = {type(kind.item_type) for kind in field.kinds if isinstance(kind, inspect.ListType)}
    ranges = [(kind.ge, kind.le) for kind in field.kinds if isinstance(kind, inspect.FloatType)]
    return OscField(
        field.name,
        required=field.required,
        takes_text=inspect.StrType in kinds or inspect.LiteralType in kinds,
        takes_number=inspect.FloatType in kinds,
        takes_point=inspect.FloatType in items,
        takes_words=inspect.StrType in items,
        is_level=any(span in ((0, 1), (-1, 1), (0, MAX_GAIN)) for span in ranges),
        is_switch=inspect.BoolType in kinds,
        is_count=inspect.IntType in kinds,
    )
