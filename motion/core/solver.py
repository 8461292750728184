"""Weighted least squares inside joint limits."""

from typing import Annotated

from common.arrays import Floats, Ints
from motion.core.compiled import Codes, NumpyRecord, kernel
from motion.core.formulas import Formula
from motion.core.scalars import clamp

MAX_JOINTS = 39  # a constant, since that makes the tick faster. A body with fewer leaves the rest at zero.
EASE_WEIGHT = 0.001  # a faint wish for zero, so that a joint which nobody wants has an answer
LIMIT_WEIGHT = 1e7
MAX_ROUNDS = 12


class Joints(NumpyRecord):
    low: Annotated[Floats, MAX_JOINTS]
    high: Annotated[Floats, MAX_JOINTS]
    first_partner: Annotated[Codes, MAX_JOINTS]  # the first joint that shares a controller with each


class Equations(NumpyRecord):
    """Scratch space for the normal equations. Each row is used from its first partner to the diagonal."""

    matrix: Annotated[Floats, MAX_JOINTS, MAX_JOINTS]
    factor: Annotated[Floats, MAX_JOINTS, MAX_JOINTS]
    # The joints' limits, which a pose may tighten.
    low: Annotated[Floats, MAX_JOINTS]
    high: Annotated[Floats, MAX_JOINTS]
    pull: Annotated[Floats, MAX_JOINTS]
    compliance: Annotated[Floats, MAX_JOINTS]  # one over each pivot
    pinned: Annotated[Ints, MAX_JOINTS]  # -1 at the low limit, 1 at the high one


@kernel
def clear_wishes(equations: Equations, joints: Joints) -> None:
    for row in range(MAX_JOINTS):
        for column in range(joints.first_partner[row], row):
            equations.matrix[row, column] = 0.0
        equations.matrix[row, row] = EASE_WEIGHT
        equations.low[row], equations.high[row] = joints.low[row], joints.high[row]
        equations.pull[row] = 0.0
        equations.pinned[row] = 0


@kernel
def add_wish(equations: Equations, measure: Formula, wanted: float, weight: float) -> None:
    """Add the cost weight * (measure - wanted)². The measure's terms are in joint order."""
    for a in range(measure.terms):
        row = measure.source[a]
        strength = weight * measure.gain[a]
        equations.pull[row] += strength * wanted
        for b in range(a + 1):
            equations.matrix[row, measure.source[b]] += strength * measure.gain[b]


@kernel
def settle(equations: Equations, joints: Joints, angles: Floats) -> None:
    """Find the angles of least total cost.

    A joint that passes its limit is tied to it by a very stiff spring and the rest are solved again, so they
    make up for it. If it then comes to rest inside the limit, it is let go.
    """
    for _ in range(MAX_ROUNDS):
        _solve(equations, joints, angles)
        changed = False
        for joint in range(MAX_JOINTS):
            side = int(angles[joint] > equations.high[joint]) - int(angles[joint] < equations.low[joint])
            if side != equations.pinned[joint]:
                # A joint is freed before it may be tied to its other limit, or the rounds could cycle.
                equations.pinned[joint] = side if equations.pinned[joint] == 0 else 0
                changed = True
        if not changed:
            break
    for joint in range(MAX_JOINTS):
        angles[joint] = clamp(angles[joint], equations.low[joint], equations.high[joint])


@kernel
def _solve(equations: Equations, joints: Joints, angles: Floats) -> None:
    """An L·D·Lᵀ solve that skips the zeros before each row's first partner."""
    factor, compliance = equations.factor, equations.compliance
    for row in range(MAX_JOINTS):
        first = joints.first_partner[row]
        pivot, pull = equations.matrix[row, row], equations.pull[row]
        if equations.pinned[row] != 0:
            pivot += LIMIT_WEIGHT
            pull += LIMIT_WEIGHT * (equations.high[row] if equations.pinned[row] > 0 else equations.low[row])
        for column in range(first, row):
            entry = equations.matrix[row, column]
            for k in range(max(first, joints.first_partner[column]), column):
                entry -= factor[row, k] * factor[column, k]
            factor[row, column] = entry
        for column in range(first, row):
            entry = factor[row, column]
            factor[row, column] = entry * compliance[column]
            pivot -= entry * factor[row, column]
            pull -= factor[row, column] * angles[column]
        compliance[row] = 1.0 / pivot
        angles[row] = pull
    for row in range(MAX_JOINTS):
        angles[row] *= compliance[row]
    for row in range(MAX_JOINTS - 1, 0, -1):
        for column in range(joints.first_partner[row], row):
            angles[column] -= factor[row, column] * angles[row]
