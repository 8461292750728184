"""Lay a piece of speech on the stage clock: its lips, breaths, accents, words and directions."""

import random

from server.stage.library.catalogue import Library
from server.stage.speech.directions import interpret
from server.stage.speech.line import Feeling, Line, Lips, Pause, Phrase, Pulse, WordStart
from voice.script import Token
from voice.speech import LIP_MARGIN_S, Speech

BREATH_GAP_S = 0.22  # a silence that is long enough to breathe in
FULL_BREATH_S, QUICKEST_BREATH_S = 0.6, 0.1
FEELING_LEADS_S = 0.3  # a thought shows on the face before it is put into words
PAUSE_LEADS_S = 0.1
# An accent is mostly a nod. Some go up instead, and the strong ones take the brows with them.
UPWARD_SHARE, SIDEWAYS_SPREAD, SIZE_SPREAD = 0.18, 0.33, 0.2
BROWS_CHANCE_BY_STRENGTH = 0.95


def lay_speech(line: Line, speech: Speech, start_s: float, now_s: float, dice: random.Random) -> None:
    line.start_s, line.end_s = min(line.start_s, start_s), start_s + speech.seconds
    line.lips.append(Lips(start_s - LIP_MARGIN_S, line.end_s + LIP_MARGIN_S, speech.lips))
    for phoneme in speech.phonemes:
        _extend_phrases(line, start_s + phoneme.start_s, start_s + phoneme.end_s, now_s, dice)
    if line.phrases and speech.words:
        line.phrases[-1].asks = not {"?", "？", "؟"}.isdisjoint(speech.words[-1].text)  # noqa: RUF001
    # The last phrase may have grown, so its pause is marked afresh.
    line.marks = [mark for mark in line.marks if not isinstance(mark, Pause)]
    for phrase in line.phrases:
        if phrase.end_s - PAUSE_LEADS_S > now_s:
            line.mark(Pause(phrase.end_s - PAUSE_LEADS_S))
    line.pulses += [_pulse(start_s + accent.at_s, accent.strength, dice) for accent in speech.accents]


def lay_words(line: Line, words: list[Token], speech: Speech, start_s: float, library: Library) -> None:
    for token, word in zip(words, speech.words, strict=False):
        line.mark(WordStart(start_s + word.start_s, len(line.middles_s)))
        line.middles_s.append(start_s + (word.start_s + word.end_s) / 2)
        if token.tags:
            directions = interpret(token.tags, library)
            if directions.feeling:
                lead_s = max(FEELING_LEADS_S, directions.pause_s)
                line.mark(Feeling(start_s + word.start_s - lead_s, *directions.feeling))


def _extend_phrases(line: Line, start_s: float, end_s: float, now_s: float, dice: random.Random) -> None:
    last = line.phrases[-1] if line.phrases else None
    if last and start_s - last.end_s < BREATH_GAP_S:
        last.end_s = end_s
        return
    earliest_s = max(now_s, last.end_s) if last else now_s
    breath_s = min(max(start_s - FULL_BREATH_S, earliest_s), start_s - QUICKEST_BREATH_S)
    line.phrases.append(Phrase(breath_s, start_s, end_s, dice.uniform(-1, 1), dice.uniform(-1, 1)))


def _pulse(at_s: float, strength: float, dice: random.Random) -> Pulse:
    size = strength * dice.lognormvariate(0, SIZE_SPREAD)
    upward = strength < 1 and dice.random() < UPWARD_SHARE
    turn, tilt = (size * dice.gauss(0, SIDEWAYS_SPREAD) for _ in range(2))
    brows = strength * (dice.random() < BROWS_CHANCE_BY_STRENGTH * strength)
    return Pulse(at_s, -0.7 * size if upward else size, turn, tilt, brows)
