"""Curves that wait on disk. A take is read frame by frame, but files list it curve by curve."""

import hashlib
import os
import tempfile
from array import array
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats
from server.exports.animation.reduction import Keys
from server.exports.plan import Plan
from server.exports.sampling import Stretch

# A cut is a step this far before its frame. On the frame itself, a reader's rounding could miss it. Here it
# is also clear of a centred 180-degree shutter, and of the frames of a player at twice the rate.
STEP_LEAD_FRAMES = 0.45
STEP_FRAMES = 0.001
# Blender merges keys that are within 0.01 frames, so the old pose has another key this far before the step.
GUARD_FRAMES = 0.02


def step_keys(stretch: Stretch, step_frames: float = STEP_FRAMES) -> list[float]:
    """If a cut comes before it: the frames of two last keys of the old pose, and the first of the new."""
    first = stretch.frames.start
    is_cut = first == stretch.shot.start and first > 0
    step = first - STEP_LEAD_FRAMES
    return [step - 2 * step_frames - GUARD_FRAMES, step - step_frames, step] if is_cut else []


def spool(plan: Plan) -> IO[bytes]:
    """Beside the export, since the system's temporary folder may be small, or held in memory."""
    return tempfile.TemporaryFile(dir=plan.folder)


class Curve:
    """Keys of one value or several, with straight lines between them."""

    def __init__(self, spool: IO[bytes], width: int, step_frames: float = STEP_FRAMES) -> None:
        self.width = width
        self.count = 0
        self.span = (0.0, 0.0)  # the frames of the first and last keys
        self.timing = hashlib.sha256()  # alike for curves whose keys are on the same frames
        self.last: NDArray[np.float32] | None = None
        self._spool, self._step_frames = spool, step_frames
        self._starts, self._counts = array("q"), array("q")

    def add(self, stretch: Stretch, values: Floats, keys: Keys | None = None) -> None:
        frames = np.arange(stretch.frames.start, stretch.frames.stop, dtype=np.float64)
        if keys is not None:
            frames, values = frames[keys], values[keys]
        if self.last is not None and (step := step_keys(stretch, self._step_frames)):
            frames = np.append(step, frames)
            values = np.vstack([self.last, self.last, values[0], values])
        self.append(frames, values)

    def append(self, frames: Floats, values: Floats) -> None:
        stored = values.astype("<f4")
        self._starts.append(self._spool.seek(0, os.SEEK_END))
        self._counts.append(len(frames))
        self._spool.write(frames.tobytes() + stored.tobytes())
        self.span = (self.span[0] if self.count else frames[0], frames[-1])
        self.count += len(frames)
        self.timing.update(frames.tobytes())
        self.last = stored[-1].copy()

    def frames(self) -> Iterator[Floats]:
        for start, count in zip(self._starts, self._counts, strict=True):
            self._spool.seek(start)
            yield np.frombuffer(self._spool.read(8 * count), np.float64)

    def values(self) -> Iterator[NDArray[np.float32]]:
        for start, count in zip(self._starts, self._counts, strict=True):
            self._spool.seek(start + 8 * count)
            yield np.frombuffer(self._spool.read(4 * count * self.width), "<f4").reshape(count, self.width)
