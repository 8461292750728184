"""What a soak looks for in each part of a show: broken numbers, rough noise, and lips out of step."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from motion.rig.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES
from server.stage.frame import Poses, pose_values
from server.takes.reader import TakeReader

# These move with the noise and the breath. The eyes and the head also jump, and the feet stay put.
SWAYING = [BONES.index(bone) for bone in ("hips", "spine", "chest", "leftUpperArm", "rightUpperArm")]
JAW = FACE_CHANNELS.index("jawOpen")
MOST_LAG_TICKS = 15
UNIT_TOLERANCE = 1e-3


@dataclass
class Part:
    """Of a show. The lists have an entry for each stretch of the idle actor's motion."""

    poses: int = 0
    broken: int = 0
    speeds: list[float] = field(default_factory=list)
    jerks: list[float] = field(default_factory=list)

    def check(self, poses: Poses) -> None:
        """A take holds whole numbers, so there a NaN shows as a rotation that is not of unit length."""
        lengths = np.linalg.norm(poses["rotations"], axis=-1)
        sound = np.isfinite(pose_values(poses)).all(axis=1) & (abs(lengths - 1) < UNIT_TOLERANCE).all(axis=1)
        self.poses, self.broken = self.poses + len(poses), self.broken + int((~sound).sum())

    def measure_idling(self, poses: Poses, rate: float) -> None:
        """A clock that has run out of digits moves in steps, which the third difference magnifies."""
        degrees = np.degrees(2 * poses["rotations"][:, SWAYING, :3].astype(np.float64))
        for order, found in ((1, self.speeds), (3, self.jerks)):
            found.append(float(np.sqrt(np.mean(np.diff(degrees, order, axis=0) ** 2))) * rate**order)


def jaw_lags_ms(take: TakeReader, actor: str, parts: int) -> list[float]:
    """In each part, how long the jaw in the frames comes after the loudness of the sound, at the best fit."""
    (track,) = take.tracks_of(actor)
    fits = np.zeros((parts, 2 * MOST_LAG_TICKS + 1))
    for stored in take.clips():
        first, end = take.tick_at(stored.start_s), take.tick_at(stored.end_s) - 1
        is_whole = stored.cut_s is None and track.first_tick + MOST_LAG_TICKS <= first < end
        if stored.actor == actor and is_whole and end + MOST_LAG_TICKS <= take.ticks:
            samples = take.clip(stored).speech.samples()
            ticks = np.rint((stored.start_s + np.arange(len(samples)) / stored.sample_rate) * take.rate)
            loudness = np.sqrt(np.bincount(ticks.astype(int) - first + 1, samples**2))[1 : end - first + 1]
            jaw = take.poses(track, first - MOST_LAG_TICKS, end + MOST_LAG_TICKS)["face"][:, JAW]
            fits[first * parts // take.ticks] += np.correlate(jaw, loudness - loudness.mean())
    return [1000 * (_peak(fit) - MOST_LAG_TICKS) / take.rate for fit in fits]


def _peak(fit: NDArray[np.float64]) -> float:
    """Between the samples, by a parabola. NaN if it lies outside them."""
    if not 0 < (best := int(fit.argmax())) < len(fit) - 1:
        return float("nan")
    before, top, after = fit[best - 1 : best + 2]
    return float(best + (before - after) / (2 * (before - 2 * top + after)))
