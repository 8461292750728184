"""Where the voice pulses: a pitch track, then one mark in each period."""

import numpy as np
from msgspec import Struct
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from voice.loudness import Curve
from voice.speech import Samples

LOWEST_HZ, HIGHEST_HZ = 55, 520
HOP_S = 0.005
WINDOW_S = 0.045
TRACKING_HZ = 7000  # the sound is thinned to about this rate first
CANDIDATES = 5
VOICED_ABOVE = 0.42
SILENT_BELOW = 0.02  # of the loudest frame
OCTAVE_BIAS, JUMP_COST, SWITCH_COST = 0.02, 0.7, 0.28


class Pulses(Struct, frozen=True):
    """One entry for each period of voicing, in samples."""

    at: NDArray[np.int64]
    period: Curve


def find_pulses(samples: Samples, rate: int) -> Pulses:
    hz, hop = _track(samples, rate)
    margin = 3 * rate // LOWEST_HZ
    padded = np.pad(samples.astype(np.float64), margin)
    places, periods = [np.zeros(0)], [np.zeros(0)]
    for first, end in np.flatnonzero(np.diff(hz > 0, prepend=False, append=False)).reshape(-1, 2):
        run = _follow(padded, margin + first * hop, rate / hz[first:end], hop)
        if len(run) >= 3:
            centred = _centred(padded, run) - margin
            kept = (centred >= (first - 1) * hop) & (centred <= end * hop)
            places.append(centred[kept])
            periods.append(np.gradient(run)[kept])
    at, order = np.unique(np.concatenate(places).round().astype(np.int64), return_index=True)
    return Pulses(at, np.concatenate(periods)[order])


def _track(samples: Samples, rate: int) -> tuple[Curve, int]:
    """Pitch in Hz, or 0, and the samples between its values. After Boersma, "Accurate short-term analysis
    of the fundamental frequency and the harmonics-to-noise ratio of a sampled sound"."""
    thinning = max(1, round(rate / TRACKING_HZ))
    low_rate = rate / thinning
    low = np.convolve(samples, np.hanning(4 * thinning + 1), "same")[::thinning]
    hop, size = round(HOP_S * low_rate), round(WINDOW_S * low_rate)
    frames = sliding_window_view(np.pad(low, size // 2 + 1), size)[::hop]
    window = np.hanning(size)
    lags = int(low_rate / LOWEST_HZ) + 2

    def correlation(signal: Curve) -> Curve:
        return np.fft.irfft(np.abs(np.fft.rfft(signal, 1 << (size + lags).bit_length())) ** 2)[..., :lags]

    raw = correlation((frames - frames.mean(axis=1, keepdims=True)) * window)
    taper = correlation(window)
    likeness = raw / (raw[:, :1] + 1e-12) / (taper / taper[0])
    left, middle, right = likeness[:, :-2], likeness[:, 1:-1], likeness[:, 2:]
    offset = ((left - right) / np.minimum(2 * (left - 2 * middle + right), -1e-9)).clip(-0.5, 0.5)
    hz = low_rate / (np.arange(1, lags - 1) + offset)
    strength = np.minimum(middle - (left - right) * offset / 4, 1) + OCTAVE_BIAS * np.log2(hz / LOWEST_HZ)
    strength[(middle <= left) | (middle < right) | (hz > HIGHEST_HZ)] = -9
    strength[raw[:, 0] < SILENT_BELOW**2 * raw[:, 0].max()] = -9
    best = np.argsort(-strength, axis=1)[:, :CANDIDATES]
    hz, strength = np.take_along_axis(hz, best, 1), np.take_along_axis(strength, best, 1)

    # A first pass finds the speaker's own pitch, so that the second can doubt what is far from it.
    clear = hz[strength[:, 0] > 0.7, 0]
    if len(clear):
        strength -= 0.6 * np.maximum(np.abs(np.log2(hz / np.median(clear))) - 0.7, 0)
    return _best_path(hz, strength), hop * thinning


def _best_path(hz: Curve, strength: Curve) -> Curve:
    """Viterbi, over each frame's candidates and a last one that means no voice."""
    octaves = np.log2(hz)
    costs = np.full((len(hz) - 1, CANDIDATES + 1, CANDIDATES + 1), SWITCH_COST)
    costs[:, :-1, :-1] = JUMP_COST * np.abs(octaves[1:, :, None] - octaves[:-1, None, :])
    costs[:, -1, -1] = 0
    gains = np.pad(strength, ((0, 0), (0, 1)), constant_values=VOICED_ABOVE)
    score = gains[0]
    origins = []
    for cost, gain in zip(costs, gains[1:], strict=True):
        options = score - cost
        origins.append(options.argmax(axis=1))
        score = options.max(axis=1) + gain
    path = [int(score.argmax())]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.pad(hz, ((0, 0), (0, 1)))[np.arange(len(hz)), path[::-1]]


def _follow(signal: Curve, start: int, periods: Curve, hop: int) -> Curve:
    """Step through a voiced run, each time to where the wave is most like it was a period ago."""
    marks = [float(start)]
    while (frame := round((marks[-1] - start) / hop)) < len(periods):
        at = round(marks[-1])
        period = periods[frame]
        half = round(period / 2)
        least = int(period * 0.9)
        most = int(period * 1.1) + 1
        ahead = signal[at + least - half : at + most + half]
        power = np.convolve(ahead**2, np.ones(2 * half), "valid")
        likeness = np.correlate(ahead, signal[at - half : at + half]) / np.sqrt(power + 1e-12)
        best = int(likeness.argmax())
        marks.append(marks[-1] + (least + best if 0 < best < most - least else period))
    return np.array(marks)


def _centred(signal: Curve, marks: Curve) -> Curve:
    """Slide the marks onto the energy of each period. A grain with two pulses keeps the old pitch."""
    span = np.arange(round(marks[0]), round(marks[-1]))
    turns = np.interp(span, marks, np.arange(len(marks)))
    moments = np.add.reduceat(
        signal[span] ** 2 * np.exp(2j * np.pi * turns), marks[:-1].round().astype(int) - span[0]
    )
    smooth = np.convolve(moments / np.sqrt(np.abs(moments) + 1e-12), np.hanning(11))[5 : 5 + len(marks)]
    slid: Curve = marks + np.unwrap(np.angle(smooth)) / (2 * np.pi) * np.gradient(marks)
    return slid
