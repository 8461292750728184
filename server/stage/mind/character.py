"""A character as a show's cast table writes it, and the cues that it stands for."""

from collections.abc import Iterator
from typing import Any

from affect.mind.state import Mind
from server import cues

# Each table, the cue that its entries become, and the field that their names fill.
TABLES = {
    "motives": ("motive", "name"),
    "needs": ("need", "name"),
    "standards": ("standard", "name"),
    "likes": ("like", "target"),
}
USUAL = Mind()
DECIMALS = 3


def split_character(actor: str, entry: dict[str, Any]) -> dict[tuple[str, ...], dict[str, Any]]:
    """The fields of the entrance and of each further cue, by their keys within the entry."""
    entrance: dict[str, Any] = {}
    further: dict[tuple[str, ...], dict[str, Any]] = {}
    for key, value in entry.items():
        if key.lower() in TABLES and isinstance(value, dict):
            cue, field = TABLES[key.lower()]
            further |= {
                (key, name): {"cue": cue, field: name, "value": level} for name, level in value.items()
            }
        elif key.lower() == "autonomy":
            further[key,] = {"cue": "autonomy", "level": float(value) if isinstance(value, bool) else value}
        else:
            entrance[key] = value
    entries = {(): {**entrance, "cue": "enter"}, **further}
    return {keys: {**fields, "actor": actor} for keys, fields in entries.items()}


def character_cues(who: str, mind: Mind) -> Iterator[cues.Cue]:
    """Those that give another actor this character, though not what it knows or remembers."""
    yield from (cues.Motive(actor=who, name=name, value=value) for name, value in mind.motives.items())
    yield from (cues.Standard(actor=who, name=name, value=value) for name, value in mind.standards.items())
    for name, value in mind.needs.items():
        if value != USUAL.needs[name]:
            yield cues.Need(actor=who, name=name, value=round(value, DECIMALS))
    senses = mind.sight_m, mind.field_of_view_deg, mind.hearing_m
    if senses != (USUAL.sight_m, USUAL.field_of_view_deg, USUAL.hearing_m):
        yield cues.Senses(who, *senses)
    if mind.autonomy:
        yield cues.Autonomy(actor=who, level=mind.autonomy)
