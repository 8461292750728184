"""An actor's poses at any frame rate, a stretch at a time, over the whole length of a take."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from motion.core.compiled import Floats
from server.stage.frame import POSE, Poses, pose_values
from server.takes.reader import Take, Track

STRETCH_S = 10.0


def frame_count(take: Take, fps: float) -> int:
    return math.ceil(take.ticks * fps / take.rate - 1e-9)


def sample(take: Take, actor: str, fps: float) -> Iterator[Poses]:
    """While an actor is off stage it holds a pose, so that every actor's file starts at time zero."""
    tracks, total, cuts = take.tracks_of(actor), frame_count(take, fps), take.cuts()
    entrances = [math.ceil(track.first_tick * fps / take.rate - 1e-9) for track in tracks[1:]]
    for track, (start, end) in zip(tracks, pairwise([0, *entrances, total]), strict=True):
        stretch = max(1, round(STRETCH_S * fps))
        for first in range(start, end, stretch):
            ticks = np.arange(first, min(first + stretch, end), dtype=np.float64) * take.rate / fps
            yield _between_ticks(take, track, ticks.clip(track.first_tick, track.end_tick - 1), cuts)


def _between_ticks(take: Take, track: Track, ticks: Floats, cuts: list[int]) -> Poses:
    before = np.floor(ticks + 1e-9).astype(int)
    after = np.minimum(before + 1, track.end_tick - 1)
    share = np.where(np.isin(after, cuts), 0.0, ticks - before)
    stored = take.poses(track, int(before[0]), int(after[-1]) + 1)
    start, end = stored[before - before[0]], stored[after - before[0]]
    end["rotations"] *= np.copysign(1, np.sum(start["rotations"] * end["rotations"], axis=2, keepdims=True))
    values = pose_values(start) + share[:, None] * (pose_values(end) - pose_values(start))
    poses: Poses = values.astype(np.float32).view(POSE).reshape(-1)
    poses["rotations"] /= np.linalg.norm(poses["rotations"], axis=2, keepdims=True)
    return poses
