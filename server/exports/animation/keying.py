"""Key a role's motion into curves."""

from collections.abc import Sequence
from functools import partial
from typing import IO

import numpy as np

from common.arrays import Floats
from motion.rig.quaternions import slerp
from server.exports.animation.curves import STEP_FRAMES, Curve
from server.exports.animation.eulers import Eulers
from server.exports.animation.face import face_weights
from server.exports.animation.motion import Motion, motions
from server.exports.animation.reduction import Keys, Spans, reduce_motion, thin
from server.exports.animation.skeleton import Skeleton
from server.exports.plan import ExportedActor, Plan

FACE_TOLERANCE = 0.005


class Keying:
    """A curve for each of a skeleton's shifts and turns, and one for each group of face shapes."""

    def __init__(
        self,
        plan: Plan,
        skeleton: Skeleton,
        face_groups: Sequence[Sequence[str]],
        spool: IO[bytes],
        eulers: Eulers | None = None,
        step_frames: float = STEP_FRAMES,
    ) -> None:
        """Turns are quaternions, unless `eulers` is given."""
        curve = partial(Curve, spool, step_frames=step_frames)
        self.plan, self.skeleton, self.face_groups, self._eulers = plan, skeleton, face_groups, eulers
        self.shifts = [curve(3) for _ in range(skeleton.hips + 1)]
        self.turns = [curve(3 if eulers else 4) for _ in skeleton.bones]
        self.faces = [curve(len(group)) for group in face_groups]

    def add_all(self, role: ExportedActor) -> None:
        for motion in motions(self.plan, role):
            self.add(motion)

    def add(self, motion: Motion) -> None:
        turns = self._eulers.follow(motion.turns) if self._eulers else motion.turns
        shift_keys, turn_keys = self._body_keys(motion, turns)
        for curves, values, keys in (
            (self.shifts, motion.shifts, shift_keys),
            (self.turns, turns, turn_keys),
        ):
            for index, curve in enumerate(curves):
                curve.add(motion.stretch, values[:, index], None if keys is None else keys[:, index])
        weights = face_weights(motion.face)
        for curve, group in zip(self.faces, self.face_groups, strict=True):
            values = np.stack([weights[name] for name in group], axis=1)
            reduced = self.plan.options.reduce_mm
            curve.add(
                motion.stretch, values, thin(values[:, None], FACE_TOLERANCE)[:, 0] if reduced else None
            )

    def _body_keys(self, motion: Motion, turns: Floats) -> tuple[Keys, Keys] | tuple[None, None]:
        def reading(spans: Spans) -> Floats:
            if self._eulers:
                return self._eulers.turns(spans.blend(turns))
            return slerp(*spans.ends(turns), spans.share)

        if not self.plan.options.reduce_mm:
            return None, None
        return reduce_motion(self.skeleton, motion, self.plan.options.reduce_mm / 1000, reading)
