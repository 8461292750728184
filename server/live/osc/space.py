"""The addresses that a stage has just now, for patterns and OSCQuery, from the cues' fields."""

from collections.abc import Sequence
from functools import cache

from msgspec import inspect

from affect.emotions import EMOTION_WORDS
from server.cues import CUES, ActorCue, SetCue
from server.cues.fields import Field, particular_fields
from server.live.osc.addresses import is_fader
from server.stage.checking import THINGS
from server.stage.frame import Cast

ROOT, STAGE = "offbook", "stage"


def subjects_of(cue: str, cast: Cast) -> list[str]:
    """Those on stage that can take it."""
    if issubclass(CUES[cue], ActorCue):
        return [] if cue == "enter" else [member.id for member in cast.members]
    if issubclass(CUES[cue], SetCue):
        return [thing.id for thing in cast.whole_things if cue == thing.kind or cue not in THINGS]
    return [STAGE]


def faders_of(cue: str, others: Sequence[str]) -> dict[str, Field]:
    """The words that make a fader of a cue, each with the field that it sets. `others` are actors."""
    if cue == "like":
        return dict.fromkeys(others, _numbers(cue)[0])
    return _faders(cue)


@cache
def _faders(cue: str) -> dict[str, Field]:
    fields = particular_fields(CUES[cue])
    numbers = _numbers(cue)
    if is_fader(cue) and fields[0].words:
        # Everyday words for emotions work too, but each fader is listed once.
        return {word: numbers[0] for word in fields[0].words if EMOTION_WORDS.get(word, word) == word}
    # A cue of several optional numbers, such as the mood's axes.
    if len(numbers) > 1 and fields[0] in numbers and not fields[0].required and len(fields[0].kinds) == 1:
        return {field.name: field for field in numbers}
    return {}


@cache
def _numbers(cue: str) -> list[Field]:
    return [field for field in particular_fields(CUES[cue]) if isinstance(field.kinds[0], inspect.FloatType)]
