"""The shape of a speech: it starts held in, builds to a height late on, and eases."""

import random

import numpy as np

from motion.core.scalars import clamp, ramp
from server.stage.state.line import Line
from voice.speech import SpeechAudio

# The swell at each share of the way through the words.
SHARES, SWELLS = (0.0, 0.2, 0.5, 0.75, 1.0), (-0.8, -0.55, 0.1, 0.85, 0.15)
ARC_FROM_WORDS = (6, 28)  # a shorter line has no time to build
WORDS_IN_A_STREAMS_ARC = 45  # whose length nobody knows
EXCLAIMED, STRESSED, WHIM = 0.5, 0.4, 0.18
EXCLAMATION_MARKS = "!！"  # noqa: RUF001


def shape_phrases(line: Line, first: int, speech: SpeechAudio, start_s: float, dice: random.Random) -> None:
    """Give a swell to each phrase from `first` on, which are those of a piece that has just been placed."""
    total = WORDS_IN_A_STREAMS_ARC if line.cue.open else max(len(line.words), 1)
    for phrase in line.talk.phrases[first:]:
        span = phrase.start_s - start_s, phrase.end_s - start_s
        words = [i for i, word in enumerate(speech.words) if word.start_s < span[1] and word.end_s > span[0]]
        share = (len(line.middles_s) + np.mean(words or [0])) % total / total
        swell = float(np.interp(share, SHARES, SWELLS)) * ramp(total, *ARC_FROM_WORDS)
        swell += EXCLAIMED * any(mark in speech.words[i].text for i in words for mark in EXCLAMATION_MARKS)
        swell += STRESSED * any(accent.word in words and accent.strength >= 1 for accent in speech.accents)
        phrase.swell = clamp(swell + dice.gauss(0, WHIM), -1.0, 1.0)
