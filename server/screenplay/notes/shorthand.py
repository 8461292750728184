"""Read a note in plain words, such as "Theo: a bit smaller, and look away"."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from common.errors import UserError
from common.names import actor_id
from server.screenplay.notes.change import (
    DISTANCES,
    FEELINGS,
    OTHER,
    PACES,
    SIZES,
    USUAL_INTENSITY,
    WAITS_S,
    Change,
    Setting,
    settled,
    within,
)
from server.screenplay.words.lexicon import MANNER
from server.screenplay.words.phrases import listed

MAX_NOTE_LENGTH = 500
EXAMPLES = "bigger, smaller, slower, wait 2 s, look away, angry, shrug, hide it, or you know he is lying"
SUGGESTIONS, LIKE_ENOUGH, MOST_NAMES_TRIED = 3, 0.6, 200
INTENSITY_BY_STEP = 0.6

_TABLE = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
_MANNERS = {
    word: emotion for emotion, columns in MANNER["feelings"].items() for word in listed(",".join(columns))
}
_BETWEEN_CLAUSES = re.compile(r"[;:!\n]|[,.](?!\d)|\s[-\u2013\u2014]+\s|\b(?:and|but|then)\b", re.IGNORECASE)
_SLOT = re.compile(r"\{(\w+)\}")
_SECONDS = re.compile(r"(\d+(?:[.,]\d+)?|\.\d+|[a-z]+)(?: ?(?:s|secs?|seconds?))?")
_ENDINGS = (("$^", ""), ("ly$", ""), ("i(ly|er)$", "y"), ("der$", ""), ("s(?= |$)", ""), ("es(?= |$)", ""))


class KnownNames(NamedTuple):
    actors: dict[str, str]  # ids, by each thing that they may be called
    things: Collection[str]
    gestures: Collection[str]
    feelings: dict[str, str] = FEELINGS


class _NotUnderstood(UserError):
    """It holds the clause."""


class _NotePattern(NamedTuple):
    written: str
    pattern: re.Pattern[str]
    fields: dict[str, Any]


def read_note(text: str, setting: Setting, actor: str | None = None) -> list[Change]:
    """A change for each clause. Raises UserError with suggestions."""
    gestures = setting.library.gesture
    manners = {word: emotion for word, emotion in _MANNERS.items() if actor_id(word) not in gestures}
    names = KnownNames(setting.actors(), setting.places(), gestures, manners | FEELINGS)
    try:
        return [settled(change, setting) for change in _read(text, names, actor)]
    except _NotUnderstood as error:
        raise UserError(f'"{error}" is not understood. {_suggestions(_plain(str(error)), names)}') from None


def is_shorthand(text: str, names: KnownNames) -> bool:
    """A writer's "to Theo" is better read as a parenthetical, which the lines around it can follow."""
    try:
        return any(not change.to for change in _read(text, names, None))
    except UserError:
        return False


def _read(text: str, names: KnownNames, actor: str | None) -> list[Change]:
    """A name directs the clauses after it."""
    if len(text) > MAX_NOTE_LENGTH:
        raise UserError(f"A note can be at most {MAX_NOTE_LENGTH} characters. Give it as several.")
    changes: list[Change] = []
    named_last = False
    for clause in filter(None, map(str.strip, _BETWEEN_CLAUSES.split(text))):
        if named_last := actor_id(clause) in names.actors:
            earlier, actor = actor, clause
        elif _plain(clause):
            changes.append(_read_clause(clause, names, actor))
    if not changes:
        raise UserError(f"The note asks for nothing. Try {EXAMPLES}.")
    if named_last:  # as in "look away, Theo"
        changes = [msgspec.structs.replace(c, actor=actor) if c.actor == earlier else c for c in changes]
    return changes


def _read_clause(clause: str, names: KnownNames, actor: str | None) -> Change:
    words = clause.split()
    readings = [(actor, clause)] + [
        (" ".join(words[:count]), " ".join(words[count:]))
        for count in range(1, len(words))
        if actor_id(" ".join(words[:count])) in names.actors
    ]
    for who, rest in readings:
        for steps, core in _degrees(_plain(rest)):
            if (fields := _match(core, names)) is not None:
                return _by_steps(msgspec.convert(fields | {"actor": who}, Change), steps)
    raise _NotUnderstood(clause)


def _plain(text: str) -> str:
    text = re.sub(r"\b(he|she)s\b", r"\1 is", re.sub("['\u2019]", "", _spelt_out(text.casefold())))
    words = re.findall(r"\{\w+\}|-?\d*[.,]\d+|-\d+|[^\W_]+", text.replace("do not", "dont"))
    return " ".join(word for word in words if word not in _TABLE["idle"])


def _spelt_out(text: str) -> str:
    return re.sub("['\u2019]s(?= \\w+ing)", " is", re.sub("['\u2019]re\\b", " are", text))


def _degrees(clause: str) -> Iterator[tuple[float, str]]:
    """Each way to take the clause as a degree and the rest."""
    yield 1.0, clause
    for degree, steps in _TABLE["degrees"].items():
        rest, count = re.subn(rf"\b{_plain(degree)}\b", "", clause)
        if count:
            yield steps, " ".join(rest.split())


def _by_steps(change: Change, steps: float) -> Change:
    intensity = (change.intensity or USUAL_INTENSITY) * steps**INTENSITY_BY_STEP
    return msgspec.structs.replace(
        change,
        size=change.size and within(change.size**steps, SIZES),
        pace=change.pace and within(change.pace**steps, PACES),
        distance=change.distance and within(change.distance**steps, DISTANCES),
        wait=change.wait and within(change.wait * steps, WAITS_S),
        intensity=within(intensity, (0, 1)) if change.feeling and steps != 1 else change.intensity,
    )


@cache
def _phrases() -> list[_NotePattern]:
    return [
        _NotePattern(
            written,
            re.compile(_SLOT.sub(r"(?P<\1>.+)", _plain(written))),
            {field: value for field, value in entry.items() if field != "say"},
        )
        for entry in _TABLE["phrase"]
        for written in entry["say"]
    ]


def _match(clause: str, names: KnownNames) -> dict[str, Any] | None:
    for phrase in _phrases():
        if found := phrase.pattern.fullmatch(clause):
            slots = {f"{{{slot}}}": _fill(slot, words, names) for slot, words in found.groupdict().items()}
            if None not in slots.values():
                return {field: slots.get(value, value) for field, value in phrase.fields.items()}
    return None


def _fill(slot: str, words: str, names: KnownNames) -> str | float | None:
    if slot == "seconds":
        return _seconds(words)
    choices = _choices(slot, names)
    spellings = (actor_id(re.sub(ending, stem, words, count=1)) for ending, stem in _ENDINGS)
    return next((choices[name] for name in spellings if name in choices), None)


def _choices(slot: str, names: KnownNames) -> dict[str, str]:
    """By their names as a clause would have them."""
    others = dict.fromkeys(_TABLE["others"], OTHER)
    choices = {
        "feeling": names.feelings,
        "gesture": {name: name for name in names.gestures},
        "who": others | names.actors,
        "place": others | {thing: thing for thing in names.things} | names.actors,
    }.get(slot, {})
    return {_plain(name).replace(" ", "_"): meant for name, meant in choices.items()}


def _seconds(words: str) -> float | None:
    if not (found := _SECONDS.fullmatch(words)):
        return None
    seconds = _TABLE["numbers"].get(found[1]) if found[1].isalpha() else float(found[1].replace(",", "."))
    if seconds and seconds > WAITS_S[1]:
        raise UserError(f"A wait can be at most {WAITS_S[1]:g} seconds.")
    return seconds


def _suggestions(clause: str, names: KnownNames) -> str:
    sayable = {name: name for name in names.actors}
    for phrase in _phrases():
        slot = next(iter(phrase.pattern.groupindex), "")
        for name in list(_choices(slot, names))[:MOST_NAMES_TRIED] or ["2 s"]:
            written = _SLOT.sub(name.replace("_", " "), phrase.written)
            sayable[_plain(written)] = written
    near = [
        f'"{sayable[plain]}"'
        for plain in difflib.get_close_matches(clause, sayable, SUGGESTIONS, LIKE_ENOUGH)
    ]
    return (f"Did you mean {' or '.join(near)}? " if near else "") + f"Notes are such as {EXAMPLES}."
