"""Where a speaker stops, and for how long."""

from voice.orders import Directed, Tone

_CLOSERS = "\"'”’»)]}」』）"
_MARKS = {"。": ".", "！": "!", "？": "?", "؟": "?", "，": ",", "、": ",", "；": ";", "：": ":", "।": "."}
_PAUSES_S = {"…": 0.6, "?": 0.45, ".": 0.4, "!": 0.32, ":": 0.28, ";": 0.28, "—": 0.22, ",": 0.16}
_UNMARKED_S = 0.05  # where a long sentence was cut
_SHORTER_WHEN_ACTIVE = 0.45  # Schröder's 0.2 is for synthesisers whose pauses also follow their rate


def final_mark(text: str) -> str:
    """The punctuation that ends a word, in its Latin form, or ""."""
    bare = text.rstrip(_CLOSERS)
    if bare.endswith(".."):
        return "…"
    if bare.endswith("--"):
        return "—"
    mark = "?" if bare.endswith("?!") else _MARKS.get(bare[-1:], bare[-1:])
    return mark if mark in _PAUSES_S else ""


def pause_stretch(tone: Tone) -> float:
    return 1 - _SHORTER_WHEN_ACTIVE * tone.activation


def pause_after_s(last: Directed) -> float:
    """The silence between a sentence that ends with this word and the next."""
    return _PAUSES_S.get(final_mark(last.text), _UNMARKED_S) * pause_stretch(last.tone) / last.pace
