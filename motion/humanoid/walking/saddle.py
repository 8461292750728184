"""Sitting astride something that moves: stepping on and off it, and how the legs and trunk answer it."""

import math
from typing import Annotated

from common.arrays import Floats, Ints
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.scalars import DEGREE, clamp, ramp, soft_max
from motion.core.springs import Spring, follow
from motion.core.vectors import UP, across, length, put_vec, unit, vec
from motion.humanoid.limbs.foot import Feet, Foot, find_home, roll_foot
from motion.humanoid.limbs.ik import span_at
from motion.humanoid.limbs.legs import leg_limb
from motion.humanoid.posture.angles import Signals
from motion.humanoid.root import Guide
from motion.rig.figure import Figure, offset_of, to_stage
from motion.rig.skeleton import HIPS, UPPER_LEG, on_side, sign_of

OFF, MOUNTING, MOUNTED, LEAVING = range(4)

STRADDLE_M = 0.42  # between the ankles
STEP_M_S, STEP_M_S2, STEP_BRAKING_S, STEPPED_M = 0.5, 1.5, 0.12, 0.004
DANGLING_KNEE, DANGLING_PITCH, TIPTOE_M, UNLOADING_M = 70.0 * DEGREE, 38.0 * DEGREE, 0.13, 0.08
# The trunk leans in to push off, and back on the way down. The head answers later.
LEAN_DEG_PER_M, LEAN_DEG_PER_M_S, NOD_PER_M_S2 = -26.0, 12.0, 2.6
TRUNK_HALF_LIFE_S, HEAD_HALF_LIFE_S = 0.12, 0.14


class Saddle(NumpyRecord):
    phase: int
    piece: int  # of the set, or -1 once it has gone
    end: float  # 1 at the piece's +Z end, -1 at the other
    on: Vector  # where the root stands astride it
    off: Vector  # and where it stands clear
    widened_m: Annotated[Floats, 2]  # what each foot has added to its stance
    keen: bool  # ready to ride
    # In the piece's own frame.
    hips: Vector
    wrists: Annotated[Floats, 2, 3]
    hands: Annotated[Floats, 2, 4]
    gripping: Annotated[Ints, 2]
    # Of the seat, from where it rests.
    rise_m: float
    rise_m_s: float
    rise_m_s2: float
    lean: Spring
    nod: Spring


@kernel
def straddle(saddle: Saddle, feet: Feet, astride: bool) -> None:
    """Widen the stance, or put it back. The feet then step there by themselves."""
    for side in range(2):
        saddle.widened_m[side] = sign_of(side) * STRADDLE_M / 2 - feet[side].natural[0] if astride else 0.0
        find_home(feet[side], saddle.widened_m[side])
    saddle.phase = MOUNTING if astride else OFF
    saddle.keen = False


@kernel
def step_along(saddle: Saddle, guide: Guide, dt: float) -> bool:
    """Move the guide forward on to the saddle or backward off it, and say whether it is there."""
    to_go = across(vec(saddle.off if saddle.phase == LEAVING else saddle.on) - vec(guide.position), UP)
    wish = unit(to_go) * min(STEP_M_S, length(to_go) / STEP_BRAKING_S, math.sqrt(length(to_go)))
    change = wish - vec(guide.velocity)
    velocity = vec(guide.velocity) + unit(change) * min(length(change), STEP_M_S2 * dt)
    guide.remaining = length(to_go)
    put_vec(guide.wish, wish)
    put_vec(guide.velocity, velocity)
    put_vec(guide.position, vec(guide.position) + velocity * dt)
    return guide.remaining < STEPPED_M


@kernel
def answer_saddle(saddle: Saddle, seated: float, signals: Signals, dt: float) -> None:
    lean_deg = LEAN_DEG_PER_M * saddle.rise_m + LEAN_DEG_PER_M_S * saddle.rise_m_s
    signals.lean_forward += seated * follow(saddle.lean, lean_deg, TRUNK_HALF_LIFE_S, dt)
    nod = clamp(NOD_PER_M_S2 * saddle.rise_m_s2, -6.0, 6.0)
    signals.step_nod += seated * follow(saddle.nod, nod, HEAD_HALF_LIFE_S, dt)


@kernel
def dangle(figure: Figure, side: int, foot: Foot, seated: float) -> None:
    """As the seat rises, a foot rolls on to its toes, pushes off, and hangs."""
    down = vec(foot.ankle) - to_stage(figure, HIPS, offset_of(figure, on_side(UPPER_LEG, side)))
    span_m = span_at(leg_limb(figure, side), DANGLING_KNEE * seated)
    flat_m = foot.ankle[1]
    hanging_m = math.sqrt(max(span_m**2 - down.x**2 - down.z**2, 0.25 * span_m**2))
    lift_m = soft_max(-down.y - hanging_m, 0.0, UNLOADING_M) * ramp(seated, 0.0, 0.5)
    roll_foot(foot, figure.rig.sole, foot.pitch + DANGLING_PITCH * ramp(lift_m, 0.0, TIPTOE_M))
    foot.ankle[1] = soft_max(foot.ankle[1], flat_m + lift_m, 0.3 * min(lift_m, TIPTOE_M) + 1e-9)
