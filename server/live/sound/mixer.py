"""Mixes clips into a device's samples, on the stage clock. It knows no device and reads no clock."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from server.stage.frame import Clip, Frame
from voice.speech import FULL_SCALE, Samples

FADE_S = 0.02
# Both clocks are read through the least delayed of their recent readings, since delays only add.
STAGE_READINGS, DEVICE_READINGS = 12, 50
JUMP_S = 0.1  # between two readings of the stage: a stall or a seek, which is followed at once
# How far the mix may be from the stage clock before it is moved. While a clip sounds, a move can be heard.
QUIET_DRIFT_S, SOUNDING_DRIFT_S = 0.002, 0.035
MAX_LATE_S = 0.12  # a clip that misses its start by less plays late, and keeps its first syllable
SINC_LOBES, SINC_PHASES = 8, 1024


class _MixerUpdate(NamedTuple):
    stage_s: float
    clock_s: float
    clips: Sequence[Clip]
    silenced: Sequence[str]


@dataclass(eq=False)
class _Playing:
    clip: Clip
    late_s: float
    cut_s: float = inf

    @property
    def start_s(self) -> float:
        return self.clip.start_s + self.late_s

    @property
    def end_s(self) -> float:
        return min(self.start_s + self.clip.speech.seconds, self.cut_s) + FADE_S


class Mixer:
    """`hear` is for the tick's thread and `render` for the device's. Neither waits for the other."""

    def __init__(self, rate: int, actor: str | None = None) -> None:
        self._rate, self._actor = rate, actor
        self._news: deque[_MixerUpdate] = deque()
        self._playing: list[_Playing] = []
        self._stage_s = self._read_stage_s = -inf
        self._stage_minus_clock_s: deque[float] = deque(maxlen=STAGE_READINGS)
        self._clock_at_first_sample_s: deque[float] = deque(maxlen=DEVICE_READINGS)
        self._rendered = 0
        self._origin_s = 0.0  # the stage time that the device's first sample stands for

    def hear(self, frame: Frame, clock_s: float) -> None:
        """The frame's time is to be heard at `clock_s`."""
        clips = [clip for clip in frame.clips if self._actor in (None, clip.actor)]
        self._news.append(_MixerUpdate(frame.time, clock_s, clips, frame.silenced))

    def render(self, count: int, clock_s: float) -> Samples:
        """The next samples, of which the first will be heard at `clock_s`."""
        played_s = self._rendered / self._rate
        self._rendered += count
        self._clock_at_first_sample_s.append(clock_s - played_s)
        news = [self._news.popleft() for _ in range(len(self._news))]
        for item in news:
            self._read_clock(item)
        if not self._stage_minus_clock_s:
            return np.zeros(count, np.float32)

        old_s = self._origin_s + played_s
        sounding = any(playing.start_s < old_s for playing in self._playing)
        wanted_s = min(self._clock_at_first_sample_s) + max(self._stage_minus_clock_s)
        moves = abs(wanted_s - self._origin_s) > (SOUNDING_DRIFT_S if sounding else QUIET_DRIFT_S)
        leaving = self._mix(old_s, count) if moves and sounding else None
        if moves:
            self._origin_s = wanted_s
        now_s = self._origin_s + played_s
        for item in news:
            self._take(item, now_s)
        block = self._mix(now_s, count)
        if leaving is not None:
            block = leaving + (block - leaving) * np.linspace(0, 1, count, dtype=np.float32)
        self._playing = [playing for playing in self._playing if playing.end_s > now_s + count / self._rate]
        return block.clip(-1, 1)

    def _read_clock(self, news: _MixerUpdate) -> None:
        readings = self._stage_minus_clock_s
        reading = news.stage_s - news.clock_s
        paused = news.stage_s == self._read_stage_s
        self._read_stage_s = news.stage_s
        if paused or (readings and abs(reading - readings[-1]) > JUMP_S):
            readings.clear()
        readings.append(reading)

    def _take(self, news: _MixerUpdate, now_s: float) -> None:
        if news.stage_s < self._stage_s:  # a replay has gone back, and will announce its clips again
            self._playing = []
        self._stage_s = news.stage_s
        for playing in self._playing:
            if playing.clip.utterance in news.silenced:
                playing.cut_s = min(playing.cut_s, max(news.stage_s, now_s))
        for clip in news.clips:
            if clip.utterance not in news.silenced:
                self._playing.append(_Playing(clip, self._lateness_s(clip, now_s)))

    def _lateness_s(self, clip: Clip, now_s: float) -> float:
        """The pieces of a stream keep together."""
        for playing in reversed(self._playing):
            if playing.clip.utterance == clip.utterance and playing.cut_s == inf:
                return playing.late_s
        return now_s - clip.start_s if 0 < now_s - clip.start_s <= MAX_LATE_S else 0.0

    def _mix(self, from_s: float, count: int) -> Samples:
        block = np.zeros(count, np.float32)
        times_s = from_s + np.arange(count) / self._rate
        for playing in self._playing:
            if playing.start_s - FADE_S < times_s[-1]:
                speech = playing.clip.speech
                positions = (times_s - playing.start_s) * speech.sample_rate
                kernel = _sinc_kernel(min(1.0, self._rate / speech.sample_rate))
                sound = _interpolated(np.frombuffer(speech.pcm, "<i2"), positions, kernel)
                block += sound * (1 - (times_s - playing.cut_s) / FADE_S).clip(0, 1)
        return block


def _interpolated(pcm: NDArray[np.int16], positions: NDArray[np.float64], kernel: Samples) -> Samples:
    """Beyond its ends a clip is silent, so the sum of back-to-back pieces is exactly their whole."""
    whole, phase = np.divmod(np.rint(positions * SINC_PHASES).astype(np.int64), SINC_PHASES)
    taps = kernel.shape[1]
    first, end = int(whole[0]) - taps // 2 + 1, int(whole[-1]) + taps // 2 + 1
    near = np.zeros(end - first, np.float32)
    known = pcm[max(first, 0) : max(end, 0)]
    near[max(-first, 0) :][: len(known)] = known / FULL_SCALE
    windows = np.lib.stride_tricks.sliding_window_view(near, taps)[whole - whole[0]]
    return np.asarray(np.einsum("ij,ij->i", windows, kernel[phase]), np.float32)


@cache
def _sinc_kernel(bandwidth: float) -> Samples:
    """A row of weights for each position between two samples. `bandwidth` is a share of the clip's own."""
    reach = ceil(SINC_LOBES / bandwidth)
    distances = np.arange(1 - reach, reach + 1) - np.arange(SINC_PHASES)[:, np.newaxis] / SINC_PHASES
    hann = np.cos(np.pi / 2 * distances / reach) ** 2
    return np.asarray(bandwidth * np.sinc(bandwidth * distances) * hann, np.float32)
