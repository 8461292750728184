"""mink, taking one step of its quadratic program each tick. Only the limbs and the head have joints."""

import mink
import mujoco
import numpy as np

from benchmarks.contest.task import ENDS, RADIANS_A_TICK, RIG, ROOTS, seconds_each, targets
from motion.rig.skeleton import BONES, HEAD, HIPS, PARENTS

TICKS, DT, DAMPING = 300, 1 / 60, 1e-5
JOINTED = {HEAD, *ROOTS, *(root + 1 for root in ROOTS)}


class Mink:
    def __init__(self) -> None:
        model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{_body(HIPS)}</worldbody></mujoco>")
        self._figure, self._phase = mink.Configuration(model), 0.0
        self._limbs = [mink.FrameTask(BONES[end], "body", 1.0, 0.0) for end in ENDS]
        self._head = mink.FrameTask(BONES[HEAD], "body", 0.0, 1.0)

    def round(self) -> float:
        return seconds_each(self._step, TICKS)

    def error_m(self) -> float:
        ends = self._figure.data.xpos[[self._figure.model.body(BONES[end]).id for end in ENDS]]
        return float(np.linalg.norm(ends - targets(self._phase), axis=1).mean())

    def _step(self) -> None:
        self._phase += RADIANS_A_TICK
        for limb, target in zip(self._limbs, targets(self._phase), strict=True):
            limb.set_target(mink.SE3.from_translation(target))
        self._head.set_target(mink.SE3.from_rotation(mink.SO3.from_y_radians(0.3 * np.sin(self._phase))))
        velocity = mink.solve_ik(self._figure, [*self._limbs, self._head], DT, "daqp", DAMPING)
        self._figure.integrate_inplace(velocity, DT)


def _body(bone: int) -> str:
    inside = '<joint type="ball"/>' * (bone in JOINTED) + '<geom size="0.01"/>'
    inside += "".join(_body(child) for child in np.flatnonzero(bone == PARENTS).tolist())
    return f'<body name="{BONES[bone]}" pos="{" ".join(map(str, RIG.offset[bone]))}">{inside}</body>'
