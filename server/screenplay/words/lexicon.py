"""The lists in `lists/`, made ready for looking up."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from affect.emotions import EMOTION_WORDS
from server.library.catalogue import Library, built_in_library
from server.screenplay.words.phrases import Phrases, adverb_forms, by_name, listed, verb_forms


def word_lists(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("lists") / f"{name}.toml").read_text(encoding="utf-8"))


GRAMMAR, MANNER, _VERBS = word_lists("grammar"), word_lists("manner"), word_lists("verbs")
JOINTS, DETERMINERS, PREPOSITIONS, FILLERS, DENIALS, COPULAS, BODY, ABSTRACTIONS, ROOMS = (
    frozenset(listed(GRAMMAR[name]))
    for name in (
        *("joints", "determiners", "prepositions", "fillers", "denials"),
        *("copulas", "body", "abstractions", "rooms"),
    )
)
STATES = frozenset(form for verb in listed(GRAMMAR["states"]) for form in verb_forms(verb))
APPEARANCE = BODY | frozenset(listed(GRAMMAR["appearance"]))
WAYS = {way: move for move, ways in _VERBS["motion"].items() if move != "verbs" for way in listed(ways)}
DEGREES: dict[str, float] = GRAMMAR["degrees"]
USUAL_INTENSITY: float = MANNER["plain"]


class FeelingWord(NamedTuple):
    emotion: str
    intensity: float


class VerbMeaning(NamedTuple):
    """What a verb means: a move of `lists/verbs.toml`, a gesture, a feeling or an event."""

    kind: Literal["move", "gesture", "feeling", "event"]
    name: str


FEELINGS = Phrases(
    [
        *(
            (phrases, FeelingWord(emotion, MANNER[level]))
            for emotion, columns in MANNER["feelings"].items()
            for level, phrases in zip(("mild", "plain", "strong"), columns, strict=True)
        ),
        *(
            (word.replace("_", " "), FeelingWord(name, USUAL_INTENSITY))
            for word, name in EMOTION_WORDS.items()
        ),
    ],
    adverb_forms,
)


class Lexicon:
    """The words that depend on a show's library."""

    def __init__(self, library: Library) -> None:
        ignored = listed(_VERBS["ignored"]["gestures"])
        gestures = [name for name in library.gesture if name not in ignored]
        motions = listed(_VERBS["motion"]["verbs"])
        self.library = library
        self.verbs = Phrases(
            [
                *((phrases, VerbMeaning("move", name)) for name, phrases in _VERBS["moves"].items()),
                *(
                    (f"{verb} {way}", VerbMeaning("move", name))
                    for verb in motions
                    for way, name in WAYS.items()
                ),
                *((f"in {verb}s, in {verb}es", VerbMeaning("move", "enter")) for verb in motions),
                *((phrases, VerbMeaning("gesture", name)) for name, phrases in _VERBS["gestures"].items()),
                *((name.replace("_", " "), VerbMeaning("gesture", name)) for name in gestures),
                *((phrases, VerbMeaning("feeling", name)) for name, phrases in _VERBS["feelings"].items()),
                *((phrases, VerbMeaning("event", name)) for name, phrases in _VERBS["events"].items()),
            ],
            verb_forms,
        )
        heard = [name for name, rule in library.event.items() if rule.sense == "hearing" and name != "calm"]
        acts = {name: name.replace("_", " ") for name in heard}
        acts |= {name: f"{acts.get(name, '')}, {phrases}" for name, phrases in MANNER["acts"].items()}
        self.acts = by_name(acts, lambda verb: {f"{f}{ly}" for f in verb_forms(verb) for ly in ("", "ly")})


@cache
def built_in_lexicon() -> Lexicon:
    return Lexicon(built_in_library())
