"""From the user's file or bare samples to mono sound."""

import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray
from scipy.signal import resample_poly

from voice.hearing.sound_files import SEND_WHOLE, WHOLE_SHARE, SoundFile, joined_files
from voice.orders import VoiceError
from voice.speech import FULL_SCALE, Samples

MAX_SECONDS = 600
MIN_RATE, MAX_RATE = 8_000, 192_000
MAX_KEPT_RATE = 48_000
SILENT_CHANNEL = 0.01  # of the loudest one's power
OPPOSED = -0.3  # correlation
PADDING_S = 0.1  # by which a stated length may exceed the sound
STATE_THEIR_SECONDS = ("flac", "matroska", "mov", "ogg")  # for the rest, FFmpeg may be guessing
HAVE_SCRAPS = ("aac", "mp3", "wav")  # a stray tag or half a frame does not spoil the rest
# Nothing but the bytes given may be opened, and no picture in them is worth unpacking.
SEALED = {"protocol_whitelist": "none", "max_pixels": "1"}
# Python 3.11 gets PyAV 18, which refuses tags that are not UTF-8 unless it is told otherwise.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
CHECKSUMS = {"err_detect": "crccheck+explode"}
CUT_SHORT = f"The audio file is cut short, or damaged. {SEND_WHOLE}"


def decode(audio: bytes, pcm_rate: int = 0) -> tuple[Samples, int]:
    """The sound and its rate, which is the user's own up to 48 kHz."""
    if not audio:
        raise VoiceError(f"The audio is empty. {SEND_WHOLE}")
    samples, rate = _from_pcm(audio, pcm_rate) if pcm_rate else _from_file(audio)
    if rate > MAX_KEPT_RATE:
        kept = 44_100 if rate % 44_100 == 0 else MAX_KEPT_RATE
        samples = resampled(samples, rate, kept)
        rate = kept
    return samples, rate


def resampled(samples: Samples, rate: int, new_rate: int) -> Samples:
    return np.asarray(resample_poly(samples, new_rate, rate), np.float32)


def _check_size(seconds: float, rate: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise VoiceError(
            f"The audio's rate is {rate} Hz. Resample it to between {MIN_RATE} and {MAX_RATE} Hz."
        )
    if seconds > MAX_SECONDS:
        raise VoiceError(f"The audio is longer than {MAX_SECONDS // 60} minutes. Cut it into shorter lines.")


def _from_pcm(audio: bytes, rate: int) -> tuple[Samples, int]:
    if len(audio) % 2:
        raise VoiceError("The audio has an odd number of bytes. Send whole 16-bit little-endian samples.")
    _check_size(len(audio) / 2 / rate, rate)
    return np.frombuffer(audio, "<i2").astype(np.float32) / np.float32(FULL_SCALE), rate


def _from_file(audio: bytes) -> tuple[Samples, int]:
    """Two passes in blocks, since ten minutes of many channels would not fit in memory."""
    files = joined_files(audio)
    seconds = 0.0
    top_rate = 0
    products: dict[int, NDArray[np.float64]] = defaultdict(lambda: np.zeros(()))  # by the count of channels
    for rate, block in _blocks(files):
        seconds = seconds + len(block) / rate
        top_rate = max(top_rate, rate)
        _check_size(round(seconds, 6), rate)
        products[block.shape[1]] = products[block.shape[1]] + block.T @ block
    if not seconds:
        raise VoiceError(f"The audio file holds no sound. {SEND_WHOLE}")
    mixes = {channels: _mix(sums) for channels, sums in products.items()}
    stretches = []
    for rate, blocks in groupby(_blocks(files), itemgetter(0)):
        mono = np.concatenate([block @ mixes[block.shape[1]] for _, block in blocks])
        stretches.append(resampled(mono, rate, top_rate))
    return np.concatenate(stretches), top_rate


def _blocks(files: list[SoundFile]) -> Iterator[tuple[int, Samples]]:
    """Each is a rate, and rows with a sample for each channel. Joined files may differ in both."""
    try:
        for file in files:
            for _, alike in groupby(_frames(file), lambda f: (f.rate, f.layout.name, f.format.name)):
                to_floats = av.AudioResampler("flt")
                for frame in chain.from_iterable(map(to_floats.resample, alike)):
                    block = np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1)
                    if not np.isfinite(block).all():
                        raise VoiceError("The audio holds samples that are not numbers. Export it again.")
                    yield frame.rate, block.clip(-1, 1)
    except av.FFmpegError as error:
        raise VoiceError(f"The audio is damaged, or is not audio ({error.strerror}). {SEND_WHOLE}") from None


def _frames(file: SoundFile) -> Iterator[av.AudioFrame]:
    if file.is_cut_short():
        raise VoiceError(CUT_SHORT)
    options = SEALED | {"ignore_length": str(int(file.outgrew_its_header()))}
    with av.open(io.BytesIO(file.data), "r", file.kind, options, **ANY_TAGS) as container:
        if not container.streams.audio or not (stream := container.streams.audio[0]).codec_context:
            raise VoiceError(f"The audio file holds no sound that can be read. {SEND_WHOLE}")
        stated_s = _stated_seconds(container) if file.kind in STATE_THEIR_SECONDS else 0.0
        _check_size(stated_s - PADDING_S, stream.codec_context.sample_rate or MIN_RATE)
        stream.codec_context.options = CHECKSUMS if file.kind == "flac" else {}
        seconds, scrap_bytes = 0.0, 0
        for packet in container.demux(stream):
            try:
                for frame in packet.decode():
                    seconds += frame.samples / frame.rate
                    yield frame
            except av.InvalidDataError:
                scrap_bytes += packet.size
                if file.kind not in HAVE_SCRAPS or scrap_bytes > (1 - WHOLE_SHARE) * len(file.data):
                    raise
    # FFmpeg passes over a damaged frame of FLAC, but that format's length is exact.
    if seconds < (stated_s - 1e-6 if file.kind == "flac" else WHOLE_SHARE * stated_s - PADDING_S):
        raise VoiceError(CUT_SHORT)


def _stated_seconds(container: InputContainer) -> float:
    """0 if the file does not say. A movie's own length may be that of its pictures."""
    stream = container.streams.audio[0]
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if len(container.streams) > 1 or not container.duration:
        return 0.0
    return (container.duration - (container.start_time or 0)) / av.time_base


def _mix(products: NDArray[np.float64]) -> Samples:
    """The mean of the channels that have sound, with any that is wired backwards turned over."""
    powers = products.diagonal()
    live = powers >= SILENT_CHANNEL * powers.max()
    backwards = products[powers.argmax()] < OPPOSED * np.sqrt(powers * powers.max())
    return np.asarray(np.where(backwards, -1, 1) * live / live.sum(), np.float32)
