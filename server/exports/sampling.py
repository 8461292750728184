"""Poses and places at an export's frames, a stretch at a time, so that memory does not grow with length."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from common.arrays import Ints
from server.exports.plan import Plan
from server.stage.frame import Places, Poses
from server.takes.blending import Records, aligned, turns_of
from server.takes.reader import ActorTrack, ThingTrack

STRETCH_S = 20
MOST_STRETCH_FRAMES = 1200
TICK_ROUNDING = 1e-6


class Stretch(NamedTuple):
    """Frames of one shot. A shot ends at a cut, or when its actor comes back on stage."""

    frames: range
    shot: range
    cuts: Ints  # the take's


def stretches(plan: Plan, frames: range, entrances: Sequence[int] = ()) -> Iterator[Stretch]:
    """Reports progress as they are used."""
    cuts = np.array(plan.take.cuts(), np.int64)
    jumps = {frame for frame in (*map(plan.frame_at, cuts.tolist()), *entrances) if frame in frames}
    length = min(round(STRETCH_S * plan.fps), MOST_STRETCH_FRAMES)
    for start, end in pairwise(sorted({frames.start, *jumps, frames.stop})):
        for first in range(start, end, length):
            stretch = Stretch(range(first, min(first + length, end)), range(start, end), cuts)
            yield stretch
            plan.report((stretch.frames.stop - frames.start) / len(frames))


def actor_stretches(plan: Plan, tracks: Sequence[ActorTrack]) -> Iterator[tuple[ActorTrack, Stretch]]:
    """Every frame of the export. Off stage an actor holds a pose, so that all files start together."""
    entrances = [plan.frame_at(track.first_tick) for track in tracks[1:]]
    for stretch in stretches(plan, range(plan.frames), entrances):
        yield tracks[bisect_right(entrances, stretch.shot.start)], stretch


def poses_in(plan: Plan, track: ActorTrack, stretch: Stretch) -> Poses:
    return _between_ticks(plan, track, stretch, partial(plan.take.poses, track))


def places_in(plan: Plan, track: ThingTrack, stretch: Stretch) -> Places:
    return _between_ticks(plan, track, stretch, partial(plan.take.places, track))


def _between_ticks(
    plan: Plan, track: ActorTrack | ThingTrack, stretch: Stretch, read: Callable[[int, int], Records]
) -> Records:
    ticks = plan.ticks_at(np.array(stretch.frames)).clip(track.first_tick, track.end_tick - 1)
    before = np.floor(ticks + TICK_ROUNDING).astype(int)
    after = np.minimum(before + 1, track.end_tick - 1)
    share = np.where(np.isin(after, stretch.cuts), 0.0, ticks - before).clip(0, 1).astype(np.float32)
    stored = read(int(before[0]), int(after[-1]) + 1)
    start: Records = stored[before - before[0]]
    end = aligned(stored[after - before[0]], like=start)
    values, end_values = (records.view(np.float32).reshape(len(ticks), -1) for records in (start, end))
    values += share[:, None] * (end_values - values)
    turns_of(start)[:] /= np.linalg.norm(turns_of(start), axis=-1, keepdims=True)
    return start
