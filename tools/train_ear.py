"""Train the network in voice/hearing/ear.py on the FOLDER that tools/ear_corpus.py made.

    uv run --with torch python -m tools.train_ear FOLDER

The voices are few and clean, so each example is given another throat, pace, microphone, room and noise.
"""

import sys
from pathlib import Path

import msgspec
import numpy as np
import torch
from rich.progress import track
from scipy.signal import lfilter

from voice.hearing import ear
from voice.hearing.ear import Grid
from voice.hearing.viterbi import Path as Labels
from voice.sounds import SILENCE, parts_of
from voice.speech import LIP_RATE, SpeechAudio

WIDTH = 96
STEPS, BATCH, ROWS = 2500, 32, 100
DROPOUT = 0.1
HZ = np.linspace(0, ear.RATE / 2, ear.BINS)
chance = np.random.default_rng(0)


def labelled(path: Path) -> tuple[Grid, Labels]:
    speech = msgspec.msgpack.decode(path.read_bytes(), type=SpeechAudio)
    spectra = ear.power_spectra(speech.samples(), speech.sample_rate)
    labels = np.full(len(spectra), SILENCE)
    for phoneme in speech.phonemes:
        for sound, start_s, end_s in parts_of(phoneme):
            labels[round(start_s * LIP_RATE) : round(end_s * LIP_RATE)] = sound
    spectra /= np.percentile(spectra.sum(axis=1), 97)
    quiet = ROWS // 2
    return np.pad(spectra, ((quiet, quiet), (0, 0))), np.pad(labels, quiet, constant_values=SILENCE)


def colour(decades: float) -> Grid:
    """A random smooth gain for each band."""
    knots = chance.normal(0, decades, chance.integers(3, 12))
    return np.asarray(10 ** np.interp(np.linspace(0, len(knots) - 1, ear.BANDS), range(len(knots)), knots))


def example(spectra: Grid, labels: Labels) -> tuple[Grid, Labels]:
    picked = np.arange(0, len(labels), chance.uniform(0.7, 1.3)).astype(int).clip(max=len(labels) - 1)
    length = int(chance.integers(ROWS, 3 * ROWS))
    picked = picked[chance.integers(max(1, len(picked) - length)) :][:length]
    mel = ear.mel_bands(round(np.exp(chance.uniform(-0.2, 0.2)), 2))
    bands, labels = spectra[picked] @ mel, labels[picked]
    if chance.random() < 0.04:  # an empty room
        bands, labels = 0 * bands, np.full_like(labels, SILENCE)
    syllables = np.interp(np.arange(len(bands)), np.arange(0, 400, 20), chance.normal(0, 0.3, 20))
    bands = bands * 10 ** syllables[:, None] * np.exp(chance.normal(0, chance.uniform(0, 0.5), bands.shape))
    if chance.random() < 0.5:  # echo
        fade = chance.uniform(0.5, 0.85)
        bands += 10 ** chance.uniform(-2.5, -0.6) * lfilter([0, 1 - fade], [1, -fade], bands, axis=0)
    steadiness = np.minimum(mel.sum(axis=0) / 2 + 0.5, 6)  # a wide band's noise flickers less
    noise = chance.gamma(steadiness, 1 / steadiness, bands.shape) * colour(0.5)
    bands += noise * np.logspace(0, chance.uniform(-3, 0.5), ear.BANDS) * 10 ** chance.uniform(-7, -2.3)
    bands *= colour(0.45)
    if chance.random() < 0.3:  # a telephone, or a codec
        passed = (chance.choice([0, 250]) <= HZ) & (chance.choice([3500, 3900, 5500, 7000]) > HZ)
        bands *= (passed @ ear.mel_bands() / ear.mel_bands().sum(axis=0)) ** 2
    first = chance.integers(len(bands) - ROWS + 1)
    return ear.features(bands)[first : first + ROWS], labels[first : first + ROWS]


def main(folder: Path) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    voices = [[labelled(path) for path in sorted(voice.iterdir())] for voice in sorted(folder.iterdir())]
    layers = [
        torch.nn.Conv1d(WIDTH if layer else ear.BANDS, WIDTH, 3, padding=dilation, dilation=dilation)
        for layer, dilation in enumerate(ear.DILATIONS)
    ]
    out = torch.nn.Conv1d(WIDTH, SILENCE + 1, 1)
    optimiser = torch.optim.AdamW(torch.nn.ModuleList([*layers, out]).parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS, pct_start=0.1)
    for _ in track(range(STEPS), "Training"):
        chosen = [voices[n] for n in chance.integers(len(voices), size=BATCH)]
        heard, labels = zip(*(example(*lines[chance.integers(len(lines))]) for lines in chosen), strict=True)
        rows = torch.from_numpy(np.stack(heard)).transpose(1, 2)
        for layer, convolve in enumerate(layers):
            fired = convolve(rows).relu() * (torch.rand(BATCH, WIDTH, 1) > DROPOUT) / (1 - DROPOUT)
            rows = rows + fired if layer else fired
        loss = torch.nn.functional.cross_entropy(
            out(rows), torch.from_numpy(np.stack(labels)), label_smoothing=0.03
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

    weights = {"out": out.weight[:, :, 0].T, "out_bias": out.bias}
    for layer, convolve in enumerate(layers):
        weights |= {f"taps{layer}": convolve.weight.permute(2, 1, 0), f"bias{layer}": convolve.bias}
    np.savez(
        ear.WEIGHTS, **{name: weight.detach().half().contiguous().numpy() for name, weight in weights.items()}
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
