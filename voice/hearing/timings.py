"""The times that came with a recording: checking them, and reading them as words and phonemes."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from voice.hearing.arpabet import from_arpabet
from voice.orders import Timing, VoiceError
from voice.sounds import is_vowel
from voice.speech import Phoneme, Word

OVERRUN_S = 0.25  # services round their times, and a codec may trim the sound
SILENCES = {"sil", "sp", "spn", "pau", "_"}
PRIMARY, STRESS_MARKS = "ˈ", "ˈˌ"


def read_timings(timings: Sequence[Timing], seconds: float) -> tuple[list[Word], list[Phoneme]]:
    words: list[Timing] = []
    phonemes: list[Timing] = []
    for number, timing in enumerate(timings, 1):
        kind = words if timing.word else phonemes
        if bool(timing.word) == bool(timing.phoneme):
            raise VoiceError(f'Timing {number} needs either a "word" or a "phoneme", and not both.')
        if not 0 <= timing.start <= timing.end <= seconds + OVERRUN_S:
            raise VoiceError(
                f"Timing {number} runs from {timing.start:g} to {timing.end:g}, but the audio lasts "
                f"{seconds:.2f} s. Give its start and then its end, in seconds from the start of the audio."
            )
        if kind and timing.start < kind[-1].start:
            raise VoiceError(
                f"Timing {number} starts before the one ahead of it. List them in order of time."
            )
        kind.append(timing)
    timed_words = [
        Word(timing.word, *span) for timing, span in zip(words, _spans(words, seconds), strict=True)
    ]
    return timed_words, _phonemes([timing.phoneme.strip() for timing in phonemes], _spans(phonemes, seconds))


def _spans(timings: Sequence[Timing], seconds: float) -> list[tuple[float, float]]:
    """Each ends by the time that the next starts."""
    limits = [*(min(timing.start, seconds) for timing in timings), seconds]
    return [(limits[n], min(timing.end, limits[n + 1])) for n, timing in enumerate(timings)]


def _phonemes(names: Sequence[str], spans: Sequence[tuple[float, float]]) -> list[Phoneme]:
    sounding = [
        (name, span) for name, span in zip(names, spans, strict=True) if name and name.lower() not in SILENCES
    ]
    # Single small letters are in both alphabets, so the list is judged as a whole.
    known = [name for name, _ in sounding if from_arpabet(name) and (name.isupper() or len(name) > 1)]
    arpabet = bool(known) and all(name.isascii() for name, _ in sounding)
    marked = any(PRIMARY in name or (arpabet and name.endswith("1")) for name, _ in sounding)
    phonemes = []
    stress_due = False
    for name, span in sounding:
        symbol = (arpabet and from_arpabet(name)) or re.sub(f"[{STRESS_MARKS}]", "", name)
        stress_due = stress_due or PRIMARY in name or (arpabet and name.endswith("1"))
        if symbol:
            vowel = is_vowel(symbol)
            phonemes.append(Phoneme(symbol, *span, vowel and (stress_due if marked else symbol != "ə")))
            stress_due = stress_due and not vowel
    return phonemes


def matched(texts: Sequence[str], timed: Sequence[Word]) -> list[Word]:
    """Times for a transcript's words from another reading of it, which may have "forty two" for "42"."""
    ours, theirs = (
        [re.sub(r"\W", "", text).casefold() for text in side]
        for side in (texts, [word.text for word in timed])
    )
    words: list[Word] = []
    for kind, first, after, their_first, their_after in SequenceMatcher(None, ours, theirs).get_opcodes():
        block = timed[their_first:their_after]
        if kind == "equal" or len(block) == after - first:
            words += [
                Word(text, word.start_s, word.end_s)
                for text, word in zip(texts[first:after], block, strict=True)
            ]
        else:
            now_s = words[-1].end_s if words else timed[0].start_s
            span = (block[0].start_s, block[-1].end_s) if block else (now_s, now_s)
            words += spread(texts[first:after], *span)
    return words


def spread(texts: Sequence[str], start_s: float, end_s: float) -> list[Word]:
    """Share the time out by length, when nothing better is known."""
    pace_s = (end_s - start_s) / sum(len(text) + 1 for text in texts) if texts else 0.0
    words = []
    for text in texts:
        words.append(Word(text, start_s, min(start_s + pace_s * (len(text) + 1), end_s)))
        start_s = words[-1].end_s
    return words
