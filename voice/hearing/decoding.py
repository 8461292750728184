"""From the user's file or bare samples to mono sound."""

import io

import numpy as np
import soundfile  # type: ignore[import-untyped]
from scipy.signal import resample_poly

from voice.orders import VoiceError
from voice.speech import FULL_SCALE, Samples

MAX_SECONDS = 600
MIN_RATE, MAX_RATE = 8_000, 192_000
MAX_KEPT_RATE = 48_000
MAX_CHANNELS = 8
BLOCK_FRAMES = 1 << 18
FORMATS = "Send a whole WAV, FLAC, OGG or MP3 file."


def decode(audio: bytes, pcm_rate: int = 0) -> tuple[Samples, int]:
    """The sound and its rate, which is the user's own up to 48 kHz."""
    if not audio:
        raise VoiceError(f"The audio is empty. {FORMATS}")
    samples, rate = _from_pcm(audio, pcm_rate) if pcm_rate else _from_file(audio)
    if rate > MAX_KEPT_RATE:
        kept = 44_100 if rate % 44_100 == 0 else MAX_KEPT_RATE
        samples, rate = resampled(samples, rate, kept), kept
    return samples, rate


def resampled(samples: Samples, rate: int, new_rate: int) -> Samples:
    return np.asarray(resample_poly(samples, new_rate, rate), np.float32)


def _check_size(frames: int, rate: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise VoiceError(
            f"The audio's rate is {rate} Hz. Resample it to between {MIN_RATE} and {MAX_RATE} Hz."
        )
    if frames > MAX_SECONDS * rate:
        raise VoiceError(f"The audio is longer than {MAX_SECONDS // 60} minutes. Cut it into shorter lines.")


def _from_pcm(audio: bytes, rate: int) -> tuple[Samples, int]:
    if len(audio) % 2:
        raise VoiceError("The audio has an odd number of bytes. Send whole 16-bit little-endian samples.")
    _check_size(len(audio) // 2, rate)
    return np.frombuffer(audio, "<i2").astype(np.float32) / np.float32(FULL_SCALE), rate


def _from_file(audio: bytes) -> tuple[Samples, int]:
    try:
        with soundfile.SoundFile(io.BytesIO(audio)) as file:
            _check_size(file.frames, file.samplerate)
            channels, rate = file.read(dtype="float32", always_2d=True), file.samplerate
    except soundfile.LibsndfileError as error:
        raise VoiceError(f"The audio cannot be read: {error.error_string} {FORMATS}") from None
    if not len(channels):
        raise VoiceError(f"The audio file holds no sound. {FORMATS}")
    if not np.isfinite(channels).all():
        raise VoiceError("The audio holds samples that are not numbers. Export it again.")
    return channels.mean(axis=1), rate
