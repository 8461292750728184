"""Clips of speech as a take keeps them."""

import io
from contextlib import suppress
from typing import NamedTuple, TypeVar

import av
import numpy as np

from server.stage.frame import Clip
from server.takes.rows import LONGEST_CLIP_S, decoded
from voice.speech import LIP_CHANNELS, LIP_RATE, Accent, Phoneme, SpeechAudio, Word

FADE_S = 0.01  # enough that a sound which is broken into, or broken off, does not click

Span = TypeVar("Span", Word, Phoneme)


class StoredClip(NamedTuple):
    """All of a clip but its sound, which `Take.clip` adds. The words' times are from its start."""

    number: int
    tick: int  # at which it was announced
    utterance: str
    actor: str
    start_s: float
    end_s: float  # if nothing cuts it
    cut_s: float | None  # when its utterance was silenced, which may be before or after this clip
    sample_rate: int
    words: tuple[Word, ...]

    @property
    def heard_until_s(self) -> float:
        """No later than its start, if it never sounded."""
        return self.end_s if self.cut_s is None else min(self.end_s, self.cut_s)


def encode_audio(speech: SpeechAudio) -> bytes:
    file = io.BytesIO()
    if speech.pcm:
        frame = av.AudioFrame.from_ndarray(np.frombuffer(speech.pcm, "<i2")[None], "s16", "mono")
        frame.rate = speech.sample_rate
        with av.open(file, "w", "flac", {"metadata_header_padding": "0"}) as container:
            stream = container.add_stream("flac", speech.sample_rate, layout="mono", format="s16")
            container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def decode_audio(flac: bytes, sample_rate: int, seconds: float) -> bytes:
    """Silence packs into next to nothing, so reading stops once it is too long."""
    if not flac:
        return b""
    pcm = bytearray()
    size = 2 * round(seconds * sample_rate)
    with suppress(av.FFmpegError), av.open(io.BytesIO(flac), "r", "flac") as container:
        container.streams.audio[0].codec_context.options = {"err_detect": "crccheck+explode"}
        for frame in container.decode(audio=0):
            form = frame.layout.nb_channels, frame.format.name, frame.rate
            if form != (1, "s16", sample_rate) or len(pcm) > size:
                break
            pcm += frame.to_ndarray().tobytes()
    if len(pcm) != size:
        raise ValueError("a clip's sound is not as its row says")
    return bytes(pcm)


def decode_words(text: str) -> tuple[Word, ...]:
    return _spans(decoded(text, tuple[Word, ...]))


def decode_speech(
    seconds: float, sample_rate: int, words: str, phonemes: str, accents: str, lips: bytes, flac: bytes
) -> SpeechAudio:
    if len(lips) % len(LIP_CHANNELS):
        raise ValueError("a clip's lip curves are cut short")
    return SpeechAudio(
        decode_audio(flac, sample_rate, seconds),
        sample_rate,
        decode_words(words),
        _spans(decoded(phonemes, tuple[Phoneme, ...])),
        decoded(accents, tuple[Accent, ...]),
        lips,
    )


def _spans(spans: tuple[Span, ...]) -> tuple[Span, ...]:
    if any(max(abs(span.start_s), abs(span.end_s)) > LONGEST_CLIP_S for span in spans):
        raise ValueError("a clip's timings lie far outside it")
    return spans


def end_of(clip: Clip) -> float:
    return clip.start_s + clip.speech.seconds


def middle_of(word: Word) -> float:
    """A word counts as spoken if its middle was heard."""
    return (word.start_s + word.end_s) / 2


def rest_of(clip: Clip, from_s: float) -> Clip:
    """What is left of a clip at a time before its end. Each sample keeps its place on the clock."""
    speech = clip.speech
    skipped = int(np.ceil((from_s - clip.start_s) * speech.sample_rate - 1e-6))
    if skipped <= 0:
        return clip
    past_s = skipped / speech.sample_rate
    samples = np.frombuffer(speech.pcm, "<i2")[skipped:].copy()
    fading = samples[: round(FADE_S * speech.sample_rate)]
    fading[:] = fading * np.linspace(0, 1, len(fading))

    def span(part: Word | Phoneme) -> tuple[float, float]:
        return max(0.0, part.start_s - past_s), part.end_s - past_s

    words = tuple(Word(word.text, *span(word)) for word in speech.words if middle_of(word) >= past_s)
    phonemes = tuple(Phoneme(p.symbol, *span(p), p.stressed) for p in speech.phonemes if p.end_s > past_s)
    accents = tuple(
        Accent(accent.at_s - past_s, accent.strength, max(-1, accent.word - len(speech.words) + len(words)))
        for accent in speech.accents
        if accent.at_s >= past_s
    )
    lips = speech.lips[round(past_s * LIP_RATE) * len(LIP_CHANNELS) :]
    rest = SpeechAudio(samples.tobytes(), speech.sample_rate, words, phonemes, accents, lips)
    return clip._replace(start_s=clip.start_s + past_s, speech=rest)
