"""What is said in a recording, and when."""

import numpy as np

from voice.hearing.decoding import decode
from voice.loudness import loudness_db
from voice.orders import Recording
from voice.speech import LIP_RATE, Phoneme, Speech, Word, to_pcm


def hear(order: Recording) -> Speech:
    samples, rate = decode(order.audio, order.pcm_rate)
    level_db = loudness_db(samples, rate)
    loud = level_db > max(level_db.max() - 18, -55)
    runs = np.flatnonzero(np.diff(loud, prepend=False, append=False)).reshape(-1, 2) / LIP_RATE
    phonemes = tuple(Phoneme("ʌ", start, end, True) for start, end in runs.tolist())
    edges = np.linspace(0, len(samples) / rate, len(order.words) + 1).tolist()
    words = tuple(Word(word.text, edges[n], edges[n + 1]) for n, word in enumerate(order.words))
    return Speech(to_pcm(samples), rate, words, phonemes)
