"""Each actor's voice, as one mono WAV that runs the length of the export."""

import io
import math
import os
import struct
import wave
from fractions import Fraction
from pathlib import Path

import numpy as np

from server.exports.errors import ExportError
from server.exports.plan import Plan
from server.takes.clips import FADE_S, StoredClip
from server.takes.reader import TakeReader
from voice.speech import Samples

SILENT_RATE = 48_000  # for a take with no sound
STRETCH_S = 20
MARGIN_S = 1  # round a stretch, for the resampler. Whole seconds fall on a sample at any rate.
LARGEST_BYTES = 2**32 - 1024
# Ticks often fall half way between samples. This keeps the clips of a line from rounding different ways.
TIE_BREAK = 1e-3


def write_wav(plan: Plan) -> None:
    clips = [clip for clip in plan.take.clips() if clip.heard_until_s > clip.start_s]
    rate = max((clip.sample_rate for clip in clips), default=SILENT_RATE)
    length = math.ceil((plan.end_s - plan.start_s) * rate)
    if 2 * length > LARGEST_BYTES:
        hours = LARGEST_BYTES / 2 / rate / 3600
        raise ExportError(
            f"A WAV at {rate:,} Hz holds {hours:.1f} hours. Export parts, with --start and --end."
        )
    for part, actor in plan.each(list(plan.voices)):
        path = plan.folder / f"{plan.stems[actor]}.wav"
        own = [clip for clip in clips if clip.actor == actor]
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, rate, length, "NONE", ""))
            for from_s in range(0, math.ceil(length / rate), STRETCH_S):
                stretch = _stretch(plan.take, own, plan.start_s + from_s, rate)[: length - from_s * rate]
                file.writeframesraw(_pcm(stretch))
                part.report(from_s * rate / length)
        if plan.clock.first_frame:
            _stamp(path, round(plan.clock.first_frame / plan.fps * rate))


def mixed_wav(take: TakeReader, start_s: float, seconds: float) -> bytes:
    """All the voices together, for at most `STRETCH_S`."""
    clips = take.clips(start_s, take.tick_at(start_s + seconds) + 1)
    rate = max((clip.sample_rate for clip in clips), default=SILENT_RATE)
    with wave.open(sound := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(_pcm(_stretch(take, clips, start_s, rate)[: math.ceil(seconds * rate)]))
    return sound.getvalue()


def _pcm(samples: Samples) -> bytes:
    return np.rint(samples).clip(-32768, 32767).astype(np.int16).tobytes()


def _stretch(take: TakeReader, clips: list[StoredClip], start_s: float | Fraction, rate: int) -> Samples:
    """Clips of one rate are laid together before they are resampled, so that their joins stay clean."""
    first_s = float(start_s - MARGIN_S)
    span_s = STRETCH_S + 2 * MARGIN_S
    near = [clip for clip in clips if clip.start_s < first_s + span_s and clip.heard_until_s > first_s]
    mixed = np.zeros(span_s * rate, np.float32)
    for own_rate in {clip.sample_rate for clip in near}:
        layer = np.zeros(span_s * own_rate, np.float32)
        for clip in near:
            if clip.sample_rate == own_rate:
                _lay(take, clip, layer, first_s)
        mixed += layer if own_rate == rate else _resampled(layer, Fraction(rate, own_rate))
    return mixed[MARGIN_S * rate : -MARGIN_S * rate]


def _lay(take: TakeReader, clip: StoredClip, layer: Samples, first_s: float) -> None:
    def sample_at(seconds: float) -> int:
        return math.floor((seconds - first_s) * clip.sample_rate + 0.5 + TIE_BREAK)

    pcm = np.frombuffer(take.clip(clip).speech.pcm, "<i2")
    start = sample_at(clip.start_s)
    places = np.arange(max(start, 0), min(start + len(pcm), len(layer)))
    gain = np.ones(len(places))
    if clip.cut_s is not None:
        gain = ((sample_at(clip.cut_s) - places) / (FADE_S * clip.sample_rate)).clip(0, 1)
    layer[places] += pcm[places - start] * gain


def _resampled(layer: Samples, ratio: Fraction) -> Samples:
    from scipy.signal import resample_poly  # which is slow to load, and seldom needed

    return np.asarray(resample_poly(layer, ratio.numerator, ratio.denominator), np.float32)


def _stamp(path: Path, samples_since_midnight: int) -> None:
    """Add the Broadcast Wave chunk (EBU Tech 3285), from which editors read a file's start timecode."""
    chunk = struct.pack("<256x32s50xQH254x", b"Offbook", samples_since_midnight, 1)
    with path.open("r+b") as file:
        size = file.seek(0, os.SEEK_END) + file.write(b"bext" + struct.pack("<I", len(chunk)) + chunk)
        file.seek(4)
        file.write(struct.pack("<I", size - 8))
