"""A reading from an engine that gives only sound. Its times are found by listening."""

from bisect import bisect_right

from voice.engines.reading import DraftPhoneme, Reading
from voice.hearing.listen import hear
from voice.orders import Directed, Recording


def aligned(audio: bytes, words: tuple[str, ...], language: str) -> Reading:
    speech = hear(Recording(audio, words=tuple(map(Directed, words)), language=language))
    ends_s = [word.end_s for word in speech.words[:-1]]
    sounds = [
        DraftPhoneme(
            p.symbol,
            p.start_s,
            p.end_s,
            2 if p.stressed else 0,
            bisect_right(ends_s, (p.start_s + p.end_s) / 2),
        )
        for p in speech.phonemes
    ]
    return Reading(speech.samples(), speech.sample_rate, sounds)
