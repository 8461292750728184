"""How likely each group of sounds is, every 10 ms, by a small convolutional network (tools/train_ear.py)."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import rfft
from scipy.ndimage import maximum_filter1d
from scipy.special import softmax

from voice.hearing.decoding import resampled
from voice.loudness import loudness_db, rows_in
from voice.sounds import DATA, SILENCE
from voice.speech import LIP_RATE, Samples

Grid = NDArray[np.float32]  # a row for each 10 ms

RATE = 16_000
HOP = RATE // LIP_RATE
WINDOW = 2 * HOP
BINS = WINDOW // 2 + 1
BANDS = 32
LOWEST_HZ, HIGHEST_HZ = 70.0, 7600.0
DEPTH = 1e-6  # of a band's power against the loud rows'. Anything fainter is silence.
TRUSTED_ROWS = 40  # of speech, before its mean spectrum counts for half as the microphone's and the speaker's
DILATIONS = (1, 1, 2, 3, 4)  # of each layer's three taps, so a row is judged by 110 ms on either side
INAUDIBLE_DB, AUDIBLE_ROWS = -60.0, 25  # so faint for so long is silence, whatever it sounds like
WEIGHTS = DATA / "ear.npz"


def likelihoods(samples: Samples, sample_rate: int) -> Grid:
    """Each row has a probability for each of SOUNDS, and lastly for silence."""
    weights = _weights()
    rows = features(power_spectra(samples, sample_rate) @ mel_bands())
    for layer, dilation in enumerate(DILATIONS):
        padded = np.pad(rows, ((dilation, dilation), (0, 0)))
        taps = weights[f"taps{layer}"]
        mixed = sum(padded[tap * dilation :][: len(rows)] @ taps[tap] for tap in range(3))
        fired = np.maximum(mixed + weights[f"bias{layer}"], 0)
        rows = rows + fired if layer else fired
    likely = np.asarray(softmax(rows @ weights["out"] + weights["out_bias"], axis=1), np.float32)
    inaudible = maximum_filter1d(loudness_db(samples, sample_rate), AUDIBLE_ROWS) < INAUDIBLE_DB
    likely[inaudible] = np.arange(SILENCE + 1) == SILENCE
    return likely


def power_spectra(samples: Samples, sample_rate: int) -> Grid:
    rows = rows_in(len(samples) / sample_rate)
    padded = np.pad(resampled(samples - samples.mean(), sample_rate, RATE), (HOP // 2, WINDOW))
    frames = sliding_window_view(padded, WINDOW)[::HOP][:rows] * np.hanning(WINDOW).astype(np.float32)
    return np.asarray(np.abs(rfft(frames)) ** 2, np.float32)


@cache
def mel_bands(warp: float = 1.0) -> Grid:
    """From spectra to bands. Training warps them, to stand for longer and shorter throats."""
    mels = np.log1p(np.linspace(0, RATE / 2, BINS) * warp / 700)
    centres, step = np.linspace(np.log1p(LOWEST_HZ / 700), np.log1p(HIGHEST_HZ / 700), BANDS, retstep=True)
    return np.asarray(np.maximum(1 - np.abs(mels[:, None] - centres) / step, 0), np.float32)


def features(bands: Grid) -> Grid:
    """Log bands with the recording's own gain and colour taken out."""
    power = bands.sum(axis=1)
    loud = max(np.percentile(power, 97), 1e-6)
    levels = np.log10(bands / loud + DEPTH)
    spoken = levels[power > loud / 300]
    typical = np.linspace(-1.5, -4.0, BANDS)
    colour = (spoken - typical).sum(axis=0) / (len(spoken) + TRUSTED_ROWS)
    return np.asarray(levels - typical - colour, np.float32)


@cache
def _weights() -> dict[str, Grid]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}
