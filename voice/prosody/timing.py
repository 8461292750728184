"""The map from times in the plain reading to times in the acted one."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from voice.engines.reading import PLOSIVES, SONORANTS, DraftPhoneme
from voice.loudness import Curve
from voice.orders import Directed, VoiceError
from voice.prosody.pauses import final_mark, pause_stretch
from voice.prosody.phrasing import JOINING, bare
from voice.prosody.rules import EMPHASIS, RULES

LEAD_S, TAIL_S = 0.03, 0.06
MOST_PAUSE_S = 120.0
LONGEST_GAP_S = 0.4  # some models dawdle at a comma
PLOSIVE_GIVE = 0.6  # they stretch less than other sounds, or their bursts would double or vanish
BREAK_S = 0.13  # the catch of breath before "and", "but" and the like, in a strong feeling
BREAK_ABOVE, BREAK_WORDS = 0.5, 3  # of activation either way, and on either side


class Timeline(Struct, frozen=True):
    old_s: Curve  # the knots of the map
    new_s: Curve
    spans_s: list[tuple[float, float]]  # the new start and end of each sound
    silences_s: list[tuple[float, float]]  # which the old sound has nothing for

    def source_s(self, new_s: Curve) -> Curve:
        return np.interp(new_s, self.new_s, self.old_s)


def timeline(words: Sequence[Directed], sounds: list[DraftPhoneme]) -> Timeline:
    if not 0 <= sum(abs(word.pause_s) for word in words) <= MOST_PAUSE_S:
        raise VoiceError(f"The pauses within a sentence may add up to {MOST_PAUSE_S:.0f} s. Shorten them.")
    lead_s = 0.0 if sounds[0].symbol[0] in PLOSIVES else LEAD_S  # a closure is silent itself
    knots = [(sounds[0].start_s - lead_s, 0.0)]
    spans: list[tuple[float, float]] = []
    silences: list[tuple[float, float]] = []

    def reach(old_s: float, stretch: float) -> float:
        knots.append((old_s, knots[-1][1] + (old_s - knots[-1][0]) * stretch))
        return knots[-1][1]

    def rest(seconds: float) -> None:
        if seconds > 0:
            silences.append((knots[-1][1], knots[-1][1] + seconds))
            knots.append((knots[-1][0], knots[-1][1] + seconds))

    said = -1
    for sound in sounds:
        stretch = pause_stretch(words[said].tone) if spans else 1.0
        stretch *= LONGEST_GAP_S / max(sound.start_s - knots[-1][0], LONGEST_GAP_S)
        if sound.word > said:
            reach((knots[-1][0] + sound.start_s) / 2, stretch)
            rest(sum(_pause_before_s(words, word) for word in range(said + 1, sound.word + 1)))
            said = sound.word
        spans.append((reach(sound.start_s, stretch), reach(sound.end_s, _stretch(sound, words[sound.word]))))
    reach(sounds[-1].end_s + TAIL_S, 1.0)
    rest(sum(word.pause_s for word in words[said + 1 :]))
    old_s, new_s = np.array(knots).T
    return Timeline(old_s, new_s, spans, silences)


def _stretch(sound: DraftPhoneme, word: Directed) -> float:
    sonorous = sound.is_vowel or sound.symbol[0] in SONORANTS
    length = (RULES.sonorant_length if sonorous else RULES.obstruent_length)(word.tone)
    stretch = (
        (1 + length) / (1 + RULES.pace(word.tone)) / word.pace * (EMPHASIS.length if word.emphasis else 1)
    )
    return float(stretch**PLOSIVE_GIVE) if sound.symbol[0] in PLOSIVES else stretch


def _pause_before_s(words: Sequence[Directed], index: int) -> float:
    word = words[index]
    if word.pause_s or abs(word.tone.activation) < BREAK_ABOVE or bare(word.text) not in JOINING:
        return max(word.pause_s, 0.0)
    around = words[max(index - BREAK_WORDS, 0) : index + BREAK_WORDS - 1]
    is_inner = BREAK_WORDS <= index <= len(words) - BREAK_WORDS
    unbroken = is_inner and not any(final_mark(near.text) for near in around)
    return BREAK_S * pause_stretch(word.tone) if unbroken else 0.0
