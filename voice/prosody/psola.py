"""New pitch and timing for a voice, by overlapping and adding its own periods.

After Moulines and Charpentier, "Pitch-synchronous waveform processing techniques for text-to-speech
synthesis using diphones".
"""

import random
from bisect import bisect_left
from functools import lru_cache

import numpy as np

from voice.loudness import Curve
from voice.prosody.pitch import LOWEST_HZ, Pulses
from voice.speech import Samples

NOISE_HOP_S = 0.003, 0.006  # uneven, or stretched hiss would buzz


def resynthesise(samples: Samples, rate: int, pulses: Pulses, periods: Curve, source: Curve) -> Curve:
    """`periods` is the new length of each pulse. `source` is where each new sample is in the old sound."""
    margin = 2 * rate // LOWEST_HZ
    old = np.pad(samples, margin)
    new = np.zeros(len(source) + 2 * margin)
    marks, old_periods, new_periods = pulses.at.tolist(), pulses.period.tolist(), periods.tolist()
    chance = random.Random(0)
    at = 0.0
    last_hop = NOISE_HOP_S[0] * rate
    while at < len(source):
        centre = min(max(round(source[int(at)]), 0), len(samples))
        pulse = _nearest(marks, centre)
        if marks and abs(marks[pulse] - centre) < 0.75 * old_periods[pulse]:
            centre = min(marks[pulse], len(samples))
            hop = new_periods[pulse]
            widest = old_periods[pulse]
        else:
            hop = chance.uniform(*NOISE_HOP_S) * rate
            widest = margin
        rise, fall = round(min(last_hop, widest)), round(min(hop, widest))
        grain = old[margin + centre - rise : margin + centre + fall]
        loudness = max(1.0, hop / widest) ** 0.5  # fewer pulses must each be stronger
        to = margin + round(at)
        new[to - rise : to] += loudness * grain[:rise] * _fade_in(rise)
        new[to : to + fall] += loudness * grain[rise:] * (1 - _fade_in(fall))
        at = at + hop
        last_hop = hop
    return new[margin : margin + len(source)]


def _nearest(marks: list[int], at: int) -> int:
    after = bisect_left(marks, at)
    return (
        after - 1 if after == len(marks) or (after and at - marks[after - 1] < marks[after] - at) else after
    )


@lru_cache(maxsize=2048)
def _fade_in(size: int) -> Curve:
    return np.sin(np.linspace(0, np.pi / 2, size, endpoint=False)) ** 2
