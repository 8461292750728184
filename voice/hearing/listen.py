"""What is said in a recording, and when: by its timings, else its transcript, else the sound alone."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from scipy.ndimage import maximum_filter1d

from voice.hearing.accents import find_accents
from voice.hearing.decoding import decode
from voice.hearing.ear import Grid, likelihoods
from voice.hearing.spelling import spell
from voice.hearing.stream import hear_piece
from voice.hearing.timings import matched, read_timings, spread
from voice.hearing.viterbi import Spelling, aligned, free_phonemes
from voice.loudness import loudness_db
from voice.orders import Recording
from voice.speech import LIP_RATE, Phoneme, SpeechAudio, Word, to_pcm

MOST_LETTERS_A_SECOND = 60
WORST_MISFIT = 1.15  # beyond it the transcript is of something else
UNWRITTEN_S = 0.15  # a sound this far from any word is one that the transcript left out


def hear(order: Recording) -> SpeechAudio:
    if order.streamed and not order.timings and not order.words:
        return hear_piece(order)
    samples, rate = decode(order.audio, order.pcm_rate)
    texts = [word.text for word in order.words]
    words, phonemes = read_timings(order.timings, len(samples) / rate)
    if words and not phonemes:
        phonemes = _within_words(likelihoods(samples, rate), words, order.language)
    if words:
        words = matched(texts, words) if texts else words
    elif texts or not phonemes:
        words, heard = _by_transcript(likelihoods(samples, rate), texts, order.language)
        phonemes = phonemes or heard
    emphasised = {index for index, word in enumerate(order.words) if word.emphasis}
    accents = find_accents(samples, rate, loudness_db(samples, rate), phonemes, words, emphasised)
    return SpeechAudio(to_pcm(samples), rate, tuple(words), tuple(phonemes), tuple(accents))


def _by_transcript(likely: Grid, texts: Sequence[str], language: str) -> tuple[list[Word], list[Phoneme]]:
    """A transcript that cannot be of this sound is only captioned, and the lips follow the sound."""
    heard = free_phonemes(likely)
    seconds = len(likely) / LIP_RATE
    possible = heard and 0 < sum(map(len, texts)) <= MOST_LETTERS_A_SECOND * seconds
    fit = aligned(likely, spell(texts, language)) if possible else None
    if not fit or fit[1] > WORST_MISFIT:
        return spread(texts, *((heard[0].start_s, heard[-1].end_s) if heard else (0.0, seconds))), heard
    words: list[Word] = []
    for text, own in zip(texts, fit[0], strict=True):
        now_s = words[-1].end_s if words else 0.0
        words.append(Word(text, own[0].start_s, own[-1].end_s) if own else Word(text, now_s, now_s))
    phonemes = [phoneme for own in fit[0] for phoneme in own] + _unwritten(heard, words, len(likely))
    return words, sorted(phonemes, key=lambda phoneme: phoneme.start_s)


def _unwritten(heard: Sequence[Phoneme], words: Sequence[Word], rows: int) -> list[Phoneme]:
    written = np.zeros(rows, bool)
    for word in words:
        written[_rows(word)] = True
    near = maximum_filter1d(written, 2 * round(UNWRITTEN_S * LIP_RATE) + 1)
    return [phoneme for phoneme in heard if not near[_rows(phoneme)].any()]


def _within_words(likely: Grid, words: Sequence[Word], language: str) -> list[Phoneme]:
    phonemes: list[Phoneme] = []
    for word, spelling in zip(words, spell([word.text for word in words], language), strict=True):
        for phoneme in _within_word(likely[_rows(word)], spelling, word.end_s - word.start_s):
            start_s, end_s = (
                min(word.start_s + at_s, word.end_s) for at_s in (phoneme.start_s, phoneme.end_s)
            )
            phonemes.append(replace(phoneme, start_s=start_s, end_s=end_s))
    return phonemes


def _within_word(likely: Grid, spelling: Spelling, seconds: float) -> list[Phoneme]:
    if not spelling:
        return free_phonemes(likely) if len(likely) else []
    if fit := aligned(likely, [spelling]):
        return fit[0][0]
    edges_s = np.linspace(0, seconds, len(spelling) + 1).tolist()
    return [replace(each, start_s=edges_s[n], end_s=edges_s[n + 1]) for n, each in enumerate(spelling)]


def _rows(span: Word | Phoneme) -> slice:
    return slice(round(span.start_s * LIP_RATE), round(span.end_s * LIP_RATE))
