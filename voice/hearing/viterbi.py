"""The likeliest run of sounds in what the ear heard, by Viterbi's method: freely, or by a transcript."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from voice.hearing.ear import Grid
from voice.sounds import INDEX, SILENCE, SOUNDS, VOWELS, sounds_of
from voice.speech import LIP_RATE, Phoneme

Path = NDArray[np.intp]
Spelling = Sequence[Phoneme]  # one word's phonemes, whose times mean nothing yet

# Costs are in natural logs of probability.
CHANGE_COST = 3.0  # of a new sound, when there is no transcript
PAUSE_COST = 4.0  # of a pause between two words
UNWRITTEN_COST = 3.0  # for each row of sound in a pause, such as a laugh or an "um"
FLOOR = 1e-3  # so that no one row can rule a path out
# Accents differ and the ear errs, so a sound takes this share of the likelihood of its whole family.
FAMILY_SHARE = 0.1
FAMILIES = ("iɪɛæaʌəɜɔouʊ", "pβtk", "mnl", "fθsʃh", "ɹrwjl")
VOWEL_ROWS, CONSONANT_ROWS = 3, 2  # at the least
BEAM_STATES = 600  # about 20 s of a transcript is in question at once, which bounds time and memory
SHUT = [INDEX["p"], INDEX["m"]]
SHUT_BONUS = 1.2  # a missed closure shows more than a spare one
SCHWA = INDEX["ə"]

_KIN = np.eye(SILENCE + 1, dtype=np.float32)
for _family in FAMILIES:
    _members = [INDEX[symbol] for symbol in _family]
    _KIN[np.ix_(_members, _members)] = np.maximum(_KIN[np.ix_(_members, _members)], FAMILY_SHARE)


def free_phonemes(likely: Grid) -> list[Phoneme]:
    """The sounds heard, when nothing is known of the words."""
    likely = likely.copy()
    likely[:, SHUT] = SHUT_BONUS * (likely[:, SHUT] + likely[:, SHUT[::-1]] / 2)
    scores = np.log(likely + FLOOR, dtype=np.float64)
    for row in range(1, len(scores)):
        scores[row] += np.maximum(scores[row - 1], scores[row - 1].max() - CHANGE_COST)
    path = scores.argmax(axis=1)
    for row in range(len(scores) - 2, -1, -1):
        if scores[row, path[row + 1]] >= scores[row, path[row]] - CHANGE_COST:
            path[row] = path[row + 1]
    return [
        Phoneme(SOUNDS[sound].symbols[0], start_s, end_s, sound < VOWELS and sound != SCHWA)
        for sound, start_s, end_s in _runs(path)
        if sound != SILENCE
    ]


def aligned(likely: Grid, spellings: Sequence[Spelling]) -> tuple[list[list[Phoneme]], float] | None:
    """Each word's phonemes, timed, and their misfit; or None if they are too many to fit.

    The misfit is the mean cost of a spoken row over that of the ear's best guess.
    """
    written = [(word, phoneme) for word, spelling in enumerate(spellings) for phoneme in spelling]
    states = [(SILENCE, -1)]  # a sound, and its index in `written`
    for index, (word, phoneme) in enumerate(written):
        for sound in sounds_of(phoneme.symbol):
            states += [(sound, index)] * (VOWEL_ROWS if sound < VOWELS else CONSONANT_ROWS)
        if index + 1 == len(written) or written[index + 1][0] != word:
            states.append((SILENCE, -1))
    sounds, owners = np.array(states).T
    if not written or np.count_nonzero(sounds != SILENCE) > len(likely):
        return None

    scores = np.log(likely @ _KIN + FLOOR)
    best = scores.max(axis=1)
    spoken = scores.argmax(axis=1) != SILENCE
    scores[:, SILENCE] = np.maximum(scores[:, SILENCE], best - UNWRITTEN_COST)
    path = _forced_path(scores, sounds)
    timed: list[list[Phoneme]] = [[] for _ in spellings]
    for index, start_s, end_s in _runs(owners[path]):
        if index >= 0:
            word, phoneme = written[index]
            timed[word].append(Phoneme(phoneme.symbol, start_s, end_s, phoneme.stressed))
    costs = (best - scores[np.arange(len(path)), sounds[path]])[spoken | (sounds[path] != SILENCE)]
    return timed, float(costs.mean())


def _forced_path(scores: Grid, sounds: Path) -> Path:
    """Each row stays in its state, moves to the next, or skips a pause. Both end states are pauses."""
    rows, count = len(scores), len(sounds)
    width = min(BEAM_STATES, count)
    pause = sounds == SILENCE
    step_cost = np.where(pause, PAUSE_COST, 0.0)
    step_cost[-1] = 0.0
    skip_cost = np.where(np.roll(pause, 1), 0.0, np.inf)
    rows_needed = np.cumsum(~pause[::-1])[::-1] - ~pause  # after each state, to finish
    earliest = np.searchsorted(-rows_needed, np.arange(1 - rows, 1))  # that can still finish, for each row

    total = np.full(count + 2, -np.inf)  # two spare at the front, so state n is at n + 2
    total[2] = 0.0
    moves = np.zeros((rows, width), np.int8)
    lows = np.zeros(rows, np.intp)
    low = 0
    for row in range(rows):
        beam, held = slice(low, low + width), slice(low + 2, low + width + 2)
        stay = total[held]
        step = total[low + 1 : low + width + 1] - step_cost[beam]
        skip = total[beam] - skip_cost[beam]
        best = np.maximum(np.maximum(stay, step), skip)
        moves[row] = np.where(best == stay, 0, np.where(best == step, 1, 2))
        lows[row] = low
        total[held] = best + scores[row, sounds[beam]]
        total[low : max(low, earliest[row]) + 2] = -np.inf
        low = min(max(low, low + int(total[held].argmax()) - width // 2), count - width)

    path = np.zeros(rows, np.intp)
    state = int(lows[-1] + total[lows[-1] + 2 :].argmax())
    for row in range(rows - 1, -1, -1):
        path[row] = state
        state -= int(moves[row, state - lows[row]])
    return path


def _runs(path: Path) -> list[tuple[int, float, float]]:
    edges = [0, *(np.flatnonzero(np.diff(path)) + 1).tolist(), len(path)]
    return [(int(path[first]), first / LIP_RATE, after / LIP_RATE) for first, after in pairwise(edges)]
