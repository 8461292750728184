"""Find the moments in a piece of speech at which a gesture could land."""

import bisect
import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from server.library.catalogue import Library
from server.stage.speech.directions import interpret
from server.stage.state.line import Line, Stroke
from voice.markup import Token
from voice.speech import SpeechAudio

APEX_LEADS_S = 0.03  # before the vowel, since late looks worse than early
BEAT_LEAD_S = 0.85
# The least time in which a stroke can be made: from rest, with the hand up, and with the head alone.
FROM_REST_S, FROM_THE_AIR_S, HEAD_ALONE_S = 0.42, 0.3, 0.2
BEAT_HOLD_S, WORD_HOLD_S = 0.14, 0.4  # before the next gesture may begin
BETWEEN_BLOWS_S, MOST_BLOWS = (0.3, 0.75), 3  # of one beat that is struck again and again
PLAIN_WORD, MEANING_COUNTS = 0.35, 0.3


class _Chance(NamedTuple):
    apex_s: float
    strength: float
    name: str = ""
    asked: bool = False


def plan_strokes(
    line: Line, words: list[Token], speech: SpeechAudio, start_s: float, now_s: float, library: Library
) -> None:
    """Keep the chances that matter most, as far apart as a hand needs."""
    chances = [_Chance(start_s + accent.at_s - APEX_LEADS_S, accent.strength) for accent in speech.accents]
    if line.cue.open and line.cue.pcm_rate:  # a live stream gives no warning, so its beats come a little late
        chances = [chance._replace(apex_s=max(chance.apex_s, now_s + FROM_REST_S)) for chance in chances]
    vowels_s = [phoneme.start_s for phoneme in speech.phonemes if phoneme.stressed]
    chances += _for_words(words, speech, vowels_s, start_s, library)
    kept: list[_Chance] = []
    for chance in sorted(chances, key=lambda chance: (not chance.asked, -chance.strength, not chance.name)):
        place = bisect.bisect(kept, chance)
        before_s = _held_until_s(kept[place - 1], library) if place else line.hands_free_s
        after_s = kept[place].apex_s if place < len(kept) else math.inf
        by_head = chance.name and not library.gesture[chance.name].roles()
        least_s = HEAD_ALONE_S if by_head else FROM_REST_S
        fits = min(chance.apex_s - before_s, after_s - _held_until_s(chance, library)) >= FROM_THE_AIR_S
        if chance.asked or (fits and chance.apex_s >= now_s + least_s):
            kept.insert(place, chance)

    stresses_s = [start_s + vowel_s - APEX_LEADS_S for vowel_s in vowels_s]
    for chance in kept:
        stroke = _stroke(line, chance, library)
        stroke.stresses_s = _stresses_after(stroke.apex_s, stresses_s, line.phrase_at(stroke.apex_s).end_s)
        line.mark(stroke)
    strokes = [mark for mark in line.marks if isinstance(mark, Stroke)]
    by_hand = [stroke for stroke in strokes if not stroke.name or library.gesture[stroke.name].roles()]
    for stroke, following in pairwise(by_hand):
        stroke.next_apex_s = following.apex_s


def plan_closing_gestures(line: Line, names: list[str], at_s: float, library: Library) -> None:
    for name in names:
        line.mark(_stroke(line, _Chance(at_s + library.gesture[name].lead_s, 1.0, name, True), library))


def _for_words(
    words: list[Token], speech: SpeechAudio, stresses_s: list[float], start_s: float, library: Library
) -> Iterator[_Chance]:
    meanings = {text: name for name, gesture in library.gesture.items() for text in gesture.words}
    accents = {accent.word: accent for accent in speech.accents}
    bare = [re.sub(r"^\W+|\W+$", "", word.text.lower().replace("’", "'")) for word in words]  # noqa: RUF001
    for index, (token, word) in enumerate(zip(words, speech.words, strict=False)):
        accent = accents.get(index)
        first = bisect.bisect_left(stresses_s, word.start_s)
        stress_s = next((s for s in stresses_s[first : first + 1] if s < word.end_s), word.start_s)
        apex_s = start_s + (accent.at_s if accent else stress_s) - APEX_LEADS_S
        directions = interpret(token.tags, library)
        for name in directions.gestures:
            # A sigh or a laugh has the silence before its word to itself.
            gesture = library.gesture[name]
            in_silence_s = start_s + word.start_s - gesture.silence_s + gesture.lead_s
            yield _Chance(in_silence_s if gesture.silence_s else apex_s, 1.0, name, asked=True)
        endings = (" ".join(bare[max(index - count, 0) : index + 1]) for count in (2, 1, 0))
        if meant := next((meanings[text] for text in endings if text in meanings), ""):
            strength = accent.strength + MEANING_COUNTS if accent else PLAIN_WORD
            yield _Chance(apex_s, strength if token.text[-1].isalnum() else strength + MEANING_COUNTS, meant)


def _stresses_after(apex_s: float, stresses_s: list[float], until_s: float) -> list[float]:
    times_s = [apex_s]
    for stress_s in stresses_s[bisect.bisect(stresses_s, apex_s) :]:
        if stress_s > min(until_s, times_s[-1] + BETWEEN_BLOWS_S[1]) or len(times_s) > MOST_BLOWS:
            break
        if stress_s - times_s[-1] >= BETWEEN_BLOWS_S[0]:
            times_s.append(stress_s)
    return times_s[1:]


def _held_until_s(chance: _Chance, library: Library) -> float:
    if chance.asked:
        return chance.apex_s + library.gesture[chance.name].follow_through_s
    return chance.apex_s + (WORD_HOLD_S if chance.name else BEAT_HOLD_S)


def _stroke(line: Line, chance: _Chance, library: Library) -> Stroke:
    gesture = library.gesture[chance.name] if chance.name else None
    # The hands may take a word from the head, and need longer.
    lead_s = gesture.lead_s if gesture and (chance.asked or gesture.roles()) else BEAT_LEAD_S
    begin_s = min(max(chance.apex_s - lead_s, line.hands_free_s), chance.apex_s - FROM_THE_AIR_S)
    line.hands_free_s = _held_until_s(chance, library)
    habit = line.phrase_at(chance.apex_s).turn
    return Stroke(begin_s, chance.apex_s, chance.name, chance.strength, chance.asked, habit)
