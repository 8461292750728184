"""Writes pictures to a movie or an animation as they come, so that memory does not grow with length."""

import io
import math
import struct
from collections.abc import Iterable, Iterator
from fractions import Fraction
from heapq import merge
from itertools import pairwise
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.audio.stream import AudioStream
from av.subtitles.stream import SubtitleStream
from av.video.reformatter import ColorRange, Colorspace
from av.video.stream import VideoStream
from PIL.Image import Dither, Image
from scipy.io import wavfile
from scipy.signal import resample_poly

from server.exports.plan import Plan
from server.exports.wav import mixed_wav
from server.pictures.shooting import Size
from server.pictures.subtitles import Subtitles

H264 = {
    "crf": "19",
    "preset": "faster",
    "colorspace": "bt709",
    "color_primaries": "bt709",
    "color_trc": "bt709",
}
SAMPLE_RATE, SOUND_BITS_PER_S = 48_000, 128_000
SOUND_STRETCH_S, SOUND_MARGIN_S = 5, 1  # the margin keeps the resampler's edges out of what is heard
WEBP_QUALITY = 70
MILLISECOND = Fraction(1, 1000)
# The encoder takes the track's look from this: white on nothing, centred at the bottom.
SUBTITLE_STYLE = (
    b"[Script Info]\nScriptType: v4.00+\n[V4+ Styles]\n"
    b"Format: Name, Fontname, Fontsize, PrimaryColour, BackColour, Alignment\n"
    b"Style: Default,Arial,16,&Hffffff,&Hff000000,2\n"
)

Packets = Iterator["av.Packet[Any]"]


def write_mp4(pictures: Iterable[Image], size: Size, plan: Plan, track: Subtitles | None, path: Path) -> None:
    """H.264 in 4:2:0 and AAC, with the index first, which is what every player and browser takes."""
    seconds = plan.frames / plan.fps
    with av.open(path, "w", options={"movflags": "+faststart"}) as file:
        video = file.add_stream("h264", plan.fps, H264, width=size[0], height=size[1], pix_fmt="yuv420p")
        sound = file.add_stream("aac", SAMPLE_RATE, layout="mono", bit_rate=SOUND_BITS_PER_S)
        sources = [_encoded(video, map(_as_video, pictures)), _sound(sound, plan, seconds)]
        if track and any(text for _, text in track.changes):
            stream = file.add_stream("mov_text", time_base=MILLISECOND)
            stream.codec_context.subtitle_header = SUBTITLE_STYLE
            sources.append(_subtitles(stream, track, seconds))
        for packet in merge(*sources, key=lambda packet: (packet.dts or 0) * packet.time_base):
            file.mux(packet)


def write_webp(
    pictures: Iterable[Image], size: Size, fps: Fraction, path: Path, quality: int = WEBP_QUALITY
) -> None:
    """Each frame is whole. Coding only what changed saves little, and leaves blocks behind a moving body."""
    with av.open(path, "w", options={"loop": "0"}) as file:
        video = file.add_stream(
            "libwebp", fps, {"quality": str(quality)}, width=size[0], height=size[1], pix_fmt="bgra"
        )
        for packet in _encoded(video, map(_as_frame, pictures)):
            file.mux(packet)


def write_gif(pictures: Iterable[Image], size: Size, fps: Fraction, path: Path) -> None:
    with av.open(path, "w") as file:
        video = file.add_stream("gif", fps, width=size[0], height=size[1], pix_fmt="pal8")
        for packet in _encoded(video, map(_with_palette, pictures)):
            file.mux(packet)


def _as_frame(picture: Image) -> av.VideoFrame:
    return av.VideoFrame.from_ndarray(np.asarray(picture), format="rgb24")


def _as_video(picture: Image) -> av.VideoFrame:
    return _as_frame(picture).reformat(
        format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
    )


def _with_palette(picture: Image) -> av.VideoFrame:
    indexed = picture.quantize(dither=Dither.NONE)
    colours = np.reshape(indexed.getpalette() or [], (-1, 3))
    argb = np.full((256, 4), 255, np.uint8)
    argb[: len(colours), 1:] = colours
    planes: Any = np.asarray(indexed), argb  # older releases of av do not declare this form
    return av.VideoFrame.from_ndarray(planes, format="pal8")


def _encoded(stream: VideoStream, frames: Iterable[av.VideoFrame]) -> Packets:
    for number, frame in enumerate(frames):
        frame.pts = number
        yield from stream.encode(frame)
    yield from stream.encode()


def _sound(stream: AudioStream, plan: Plan, seconds: Fraction) -> Packets:
    for from_s in range(0, math.ceil(seconds), SOUND_STRETCH_S):
        first_s = float(plan.start_s + from_s - SOUND_MARGIN_S)
        wav = mixed_wav(plan.take, first_s, SOUND_STRETCH_S + 2 * SOUND_MARGIN_S)
        rate, pcm = wavfile.read(io.BytesIO(wav))
        length = math.ceil(min(seconds - from_s, Fraction(SOUND_STRETCH_S)) * SAMPLE_RATE)
        resampled = resample_poly(pcm.astype(np.float32) / 2**15, SAMPLE_RATE, rate)
        heard = resampled[SOUND_MARGIN_S * SAMPLE_RATE :][:length]
        frame = av.AudioFrame.from_ndarray(heard[None].astype(np.float32), format="fltp", layout="mono")
        frame.sample_rate = SAMPLE_RATE
        frame.pts = from_s * SAMPLE_RATE
        yield from stream.encode(frame)
    yield from stream.encode()


def _subtitles(stream: SubtitleStream, subtitles: Subtitles, seconds: Fraction) -> Packets:
    """A sample of 3GPP timed text is its length and its UTF-8. An empty one clears the picture."""
    for (start_ms, text), (end_ms, _) in pairwise([*subtitles.changes, (round(1000 * seconds), "")]):
        if end_ms > start_ms:
            packet = av.Packet(struct.pack(">H", len(text.encode())) + text.encode())
            packet.stream, packet.time_base = stream, MILLISECOND
            packet.pts = start_ms
            packet.dts = start_ms
            packet.duration = end_ms - start_ms
            yield packet
