"""From the user's file or bare samples to mono sound."""

import io
import re
from collections.abc import Iterator

import numpy as np
import soundfile  # type: ignore[import-untyped]
from numpy.typing import NDArray
from scipy.signal import resample_poly

from voice.orders import VoiceError
from voice.speech import FULL_SCALE, Samples

MAX_SECONDS = 600
MIN_RATE, MAX_RATE = 8_000, 192_000
MAX_KEPT_RATE = 48_000
BLOCK_SAMPLES = 1 << 26  # any MP3 fits in one, since reading one in parts makes clicks
SILENT_CHANNEL = 0.01  # of the loudest one's power
OPPOSED = -0.3  # correlation
WHOLE_SHARE = 0.95  # of the length in the header
UNKNOWN_FRAMES = 2**63 - 1
UNKNOWN_BYTES = 0x7FFF_0000  # a WAV that was written to a pipe claims about this many, or more
CHUNK_SIZES = re.compile(r"(?:data|SSND) : (\d+) \(should be (\d+)\)")
MP3_LENGTH_TAG, MP3_HEAD_BYTES, MP3_TAIL_BYTES = re.compile(b"\0(Xing|Info)\0"), 1 << 16, 1024
NO_LENGTH = "The audio file does not state its length, as when written to a pipe. Save it again, or send WAV."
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
    """Two passes in blocks, since ten minutes of many channels would not fit in memory."""
    try:
        with soundfile.SoundFile(source := io.BytesIO(audio)) as file:
            if file.frames == UNKNOWN_FRAMES:
                raise VoiceError(NO_LENGTH)
            _check_size(file.frames, file.samplerate)
            products, frames = np.zeros((file.channels, file.channels)), 0
            for block in _blocks(file):
                products += block.T @ block
                frames += len(block)
            _check_whole(file, frames, audio, source.tell())
        with soundfile.SoundFile(io.BytesIO(audio)) as file:
            return np.concatenate([block @ _mix(products) for block in _blocks(file)]), file.samplerate
    except soundfile.LibsndfileError as error:
        raise VoiceError(f"The audio is damaged, or is not audio ({error.error_string}) {FORMATS}") from None


def _check_whole(file: soundfile.SoundFile, frames_read: int, audio: bytes, bytes_read: int) -> None:
    """libsndfile reads what there is of a file that is cut short, and says so only in its log."""
    if file.format == "MP3" and not MP3_LENGTH_TAG.search(audio[:MP3_HEAD_BYTES]):
        if bytes_read < WHOLE_SHARE * len(audio) - MP3_TAIL_BYTES:  # it guessed the length, and stopped there
            raise VoiceError(NO_LENGTH)
    elif (
        frames_read < WHOLE_SHARE * file.frames
        or "Junk after the last page" in file.extra_info
        or any(
            int(found) < WHOLE_SHARE * int(promised) and int(promised) < UNKNOWN_BYTES
            for promised, found in CHUNK_SIZES.findall(file.extra_info)
        )
    ):
        raise VoiceError(f"The audio file is cut short. {FORMATS}")
    if not frames_read:
        raise VoiceError(f"The audio file holds no sound. {FORMATS}")


def _blocks(file: soundfile.SoundFile) -> Iterator[Samples]:
    while len(block := file.read(BLOCK_SAMPLES // file.channels, dtype="float32", always_2d=True)):
        if not np.isfinite(block).all():
            raise VoiceError("The audio holds samples that are not numbers. Export it again.")
        yield block.clip(-1, 1, out=block)


def _mix(products: NDArray[np.float64]) -> Samples:
    """The mean of the channels that have sound, with any that is wired backwards turned over."""
    powers = products.diagonal()
    live = powers >= SILENT_CHANNEL * powers.max()
    backwards = products[powers.argmax()] < OPPOSED * np.sqrt(powers * powers.max())
    return np.asarray(np.where(backwards, -1, 1) * live / live.sum(), np.float32)
