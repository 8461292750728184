"""What a [direction] within a line means."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from affect.emotions import EMOTION_WORDS
from server.library.catalogue import Library

PAUSES_S = {"pause": 0.6, "beat": 0.6, "short_pause": 0.3, "long_pause": 1.4, "silence": 1.4}
LONGEST_PAUSE_S = 10.0
USUAL_INTENSITY = 0.8
NO_FEELING = ("neutral", "calm")

_WITH_AMOUNT = re.compile(r"(?P<name>[^\d:=-]*)[:=]?\s*(?:(?P<amount>\d+(?:\.\d+)?)\s*(?P<unit>m?s)?)?")
# Writers and language models also put [sadly], [angrily], [shrugs] and [shakes head].
_ENDINGS = (("", ""), ("ly$", ""), ("ily$", "y"), (r"s(?=_|$)", ""), (r"es(?=_|$)", ""), ("ing$", ""))


class Directions(NamedTuple):
    pause_s: float
    feeling: tuple[str, float] | None  # an emotion and its intensity; no emotion ends the one before
    gestures: list[str]
    unknown: list[str]


def interpret(tags: tuple[str, ...], library: Library) -> Directions:
    pause_s = 0.0
    feeling = None
    gestures = []
    unknown = []
    for tag in (part.strip() for written in tags for part in written.split(",")):
        found = _WITH_AMOUNT.fullmatch(tag)
        amount = float(found["amount"]) if found and found["amount"] else None
        for name in _spellings(tag, found["name"] if found else ""):
            if name in PAUSES_S:
                seconds = amount / 1000 if amount and found and found["unit"] == "ms" else amount
                pause_s += PAUSES_S[name] if seconds is None else seconds
            elif name in library.gesture:
                gestures.append(name)
                pause_s += library.gesture[name].silence_s
            elif name in EMOTION_WORDS and (amount or 0.0) <= 1:
                feeling = EMOTION_WORDS[name], USUAL_INTENSITY if amount is None else amount
            elif name in NO_FEELING:
                feeling = "", 0.0
            else:
                continue
            break
        else:
            unknown.append(tag)
    return Directions(min(pause_s, LONGEST_PAUSE_S), feeling, gestures, unknown)


def _spellings(tag: str, without_amount: str) -> Iterator[str]:
    for written in (tag, without_amount):
        name = "_".join(re.findall(r"[^\W_]+", written))
        yield from (re.sub(ending, stem, name, count=1) if ending else name for ending, stem in _ENDINGS)
