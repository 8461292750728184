"""Lay a piece of speech on the stage clock: its lips, breaths, accents, words and directions."""

import random

from motion.api import Lips
from server.library.catalogue import Library
from server.stage.speech.arc import shape_phrases
from server.stage.speech.directions import interpret
from server.stage.state.line import FeelingChange, Line, PhraseEnd, WordStart
from voice.markup import Token
from voice.speech import LIP_MARGIN_S, LIP_RATE, SpeechAudio

FEELING_LEADS_S = 0.3  # a thought shows on the face before it is put into words
PAUSE_LEADS_S = 0.1


def lay_speech(line: Line, speech: SpeechAudio, start_s: float, now_s: float, dice: random.Random) -> None:
    line.start_s = min(line.start_s, start_s)
    line.end_s = start_s + speech.seconds
    line.talk.lips.append(Lips(start_s - LIP_MARGIN_S, line.end_s + LIP_MARGIN_S, LIP_RATE, speech.lips))
    known = len(line.talk.phrases)
    for phoneme in speech.phonemes:
        line.talk.add_sound(start_s + phoneme.start_s, start_s + phoneme.end_s, now_s, dice)
    if line.talk.phrases and speech.words:
        line.talk.phrases[-1].asks = not {"?", "？", "؟"}.isdisjoint(speech.words[-1].text)  # noqa: RUF001
    shape_phrases(line, known, speech, start_s, dice)
    # The last phrase may have grown, so its pause is marked afresh.
    line.marks = [mark for mark in line.marks if not isinstance(mark, PhraseEnd)]
    for phrase in line.talk.phrases:
        if phrase.end_s - PAUSE_LEADS_S > now_s:
            line.mark(PhraseEnd(phrase.end_s - PAUSE_LEADS_S))
    for accent in speech.accents:
        line.talk.add_accent(start_s + accent.at_s, accent.strength, dice)


def lay_words(line: Line, words: list[Token], speech: SpeechAudio, start_s: float, library: Library) -> None:
    for token, word in zip(words, speech.words, strict=False):
        line.mark(WordStart(start_s + word.start_s, len(line.middles_s)))
        line.middles_s.append(start_s + (word.start_s + word.end_s) / 2)
        if token.tags:
            directions = interpret(token.tags, library)
            if directions.feeling:
                lead_s = max(FEELING_LEADS_S, directions.pause_s)
                line.mark(FeelingChange(start_s + word.start_s - lead_s, *directions.feeling))
