"""The trunk holds still, and then moves as a whole to a new set, as recorded people's do."""

import math
from typing import Annotated

import numpy as np

from common.arrays import Floats, Ints
from motion.core.chance import Dice, around, bell, uniform
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import mix
from motion.core.springs import Glide, glide
from motion.fitting.figures import COMPONENTS, TRUNK, people
from motion.humanoid.context import TickContext
from motion.humanoid.posture.idle import liveliness
from motion.humanoid.posture.table import load_controllers

WAITING, LISTENING, TALKING = range(3)
CHANNELS = len(TRUNK)
# For each controller: a multiple of people's figures, how slow it is, and how much is left to someone seated
# and to a walker.
# The multiples make the whole body measure as people's do: other controllers hold some joints back, and
# shifts of weight and glances add to others. The head leads and the hips trail.
PARTS = {
    "balance": (0.6, 1.3, 0.0, 0.0),
    "knees": (0.9, 1.0, 0.0, 0.0),
    "pelvis_under": (1.2, 1.2, 0.6, 0.0),
    "lean": (1.7, 1.1, 1.3, 0.3),
    "chest_lift": (1.7, 1.0, 1.0, 0.5),
    "head_to_focus_pitch": (0.9, 0.7, 1.0, 0.8),
    "weight_between_feet": (0.45, 1.4, 0.0, 0.0),
    "hip_tilt": (0.6, 1.3, 0.2, 0.0),
    "hips_square": (0.9, 1.25, 0.15, 0.0),
    "shoulder_line": (1.15, 1.0, 1.0, 0.6),
    "chest_to_focus": (1.15, 1.0, 0.7, 0.45),
    "head_tilt": (1.1, 0.8, 1.0, 0.7),
    "head_to_focus_yaw": (0.55, 0.65, 1.0, 0.7),
}
SHARE, SLOWNESS, SEATED_SHARE, WALKING_SHARE = np.array([PARTS[name] for name in TRUNK]).T.copy()
TALKING_WALKER_SHARE = np.minimum(1.8 * WALKING_SHARE, 0.85)
IS_OF_THE_HEAD = np.array([name.startswith("head") for name in TRUNK])
IS_OF_THE_LEGS = WALKING_SHARE == 0.0
IS_OF_THE_WEIGHT = np.isin(TRUNK, ("weight_between_feet", "hip_tilt"))
# Most of what was fitted to waiting people is their glances and shifts of weight, which are made
# elsewhere. So are a listener's shifts and tilts of the head.
WAITERS_SHARES = {"weight_between_feet": 0.25, "hips_square": 0.5, "chest_to_focus": 0.6}
WHILE_WAITING = np.array([WAITERS_SHARES.get(name, 0.75) for name in TRUNK])
LISTENERS_SHARES = {
    "weight_between_feet": 0.45,
    "head_tilt": 0.55,
    "shoulder_line": 0.8,
    "head_to_focus_yaw": 0.3,
    "head_to_focus_pitch": 0.3,
}
WHILE_LISTENING = np.array([LISTENERS_SHARES.get(name, 1.2) for name in TRUNK])
ASIDE = {"hips_square": 0.35, "chest_to_focus": 0.42, "head_to_focus_yaw": 0.1, "weight_between_feet": 0.06}
TURNS_ASIDE = np.array([ASIDE.get(name, 0.0) for name in TRUNK])
WAIT_SPREAD, HALF_LIFE_IN_MOVES = 0.6, 0.42
# Of the last set. A move that goes with another change is a large one, and the rest are slight.
KEPT, KEPT_IF_STIRRED = (0.72, 0.99), (0.0, 0.6)
OVERSHOOT, SETTLES_HALF_LIFE_S, STIRRED_QUICKER = 0.45, 0.6, 0.8
SIZE_BY_IMPATIENCE = 0.6
SIZE_BY_ENERGY, SIZE_BY_RESTLESSNESS, PACE_BY_ENERGY, PACE_BY_RESTLESSNESS = 0.3, 0.35, 0.35, 0.4
TRUE_FOR_S = 1.0
STEADY_HEAD, WATCHING_HEAD = 0.25, 0.5  # what is left to the head of someone who looks at something


class WanderTable(NumpyRecord):
    rows: Annotated[Ints, CHANNELS]  # of the controllers
    # By WAITING, LISTENING or TALKING.
    every_s: Annotated[Floats, 3]
    move_s: Annotated[Floats, 3]
    components: Annotated[Floats, 3, COMPONENTS, CHANNELS]


class Wander(NumpyRecord):
    dice: Dice
    wait_s: float
    stirred: bool  # the next move goes with another change
    half_life_s: float
    aside_deg: float  # to the left, where a speaker has put what is spoken of
    aside_s: float
    drawn: Annotated[Floats, COMPONENTS]  # in standard deviations
    goal: Annotated[Floats, CHANNELS]
    past_goal: Annotated[Floats, CHANNELS]  # how far it overshoots, before it settles
    shown: Annotated[list[Glide], CHANNELS]


@kernel
def wander_trunk(
    wander: Wander, table: WanderTable, steady: bool, watching: bool, ctx: TickContext, trunk: Floats
) -> None:
    """Writes into `trunk`, by the channels of TRUNK."""
    manner = ctx.manner
    wander.wait_s -= ctx.dt * (1.0 + PACE_BY_RESTLESSNESS * manner.restlessness)
    if wander.wait_s <= 0.0:
        _move_on(wander, table, ctx)
    wander.aside_s -= ctx.dt
    wander.aside_deg *= wander.aside_s > 0.0
    gain = ctx.gains.noise * mix(1.0, min(ctx.gains.talk, 1.0), ctx.qualities.talking)
    free = WATCHING_HEAD if watching and ctx.qualities.talking == 0.0 else 1.0
    head = STEADY_HEAD if steady else mix(STEADY_HEAD, free, min(ctx.gains.gaze, 1.0))
    legs = min(ctx.gains.resting, 1.0)
    settling = 0.5 ** (ctx.dt / SETTLES_HALF_LIFE_S)
    for i in range(CHANNELS):
        wander.past_goal[i] *= settling
        goal = wander.goal[i] + wander.past_goal[i] + TURNS_ASIDE[i] * wander.aside_deg
        goal *= gain * (head if IS_OF_THE_HEAD[i] else legs if IS_OF_THE_LEGS[i] else 1.0)
        goal *= min(ctx.gains.sway, 1.0) if IS_OF_THE_WEIGHT[i] else 1.0
        trunk[i] = glide(wander.shown[i], goal, wander.half_life_s * SLOWNESS[i], ctx.dt)


@kernel
def stir(wander: Wander) -> None:
    """Move to a new set now."""
    wander.wait_s, wander.stirred = 0.0, True


@kernel
def centre_trunk(wander: Wander) -> None:
    """Someone who has just been given a place and a facing is true to them for a moment."""
    wander.drawn.fill(0.0)
    wander.goal.fill(0.0)
    wander.past_goal.fill(0.0)
    wander.wait_s = max(wander.wait_s, TRUE_FOR_S)


@kernel
def _move_on(wander: Wander, table: WanderTable, ctx: TickContext) -> None:
    manner, qualities = ctx.manner, ctx.qualities
    doing = TALKING if qualities.speaking > 0.0 else LISTENING if qualities.talking > 0.0 else WAITING
    wander.wait_s = around(wander.dice, table.every_s[doing], WAIT_SPREAD)
    wander.half_life_s = HALF_LIFE_IN_MOVES * table.move_s[doing] * (1.0 - PACE_BY_ENERGY * manner.energy)
    size = 1.0 + SIZE_BY_ENERGY * manner.energy + SIZE_BY_RESTLESSNESS * manner.restlessness
    size *= mix(liveliness(ctx), 1.0 + SIZE_BY_IMPATIENCE, qualities.impatient) if doing != TALKING else 1.0
    least, most = KEPT_IF_STIRRED if wander.stirred else KEPT
    kept = uniform(wander.dice, least, most)
    for k in range(COMPONENTS):
        wander.drawn[k] = kept * wander.drawn[k] + math.sqrt(1.0 - kept * kept) * bell(wander.dice)
    for i in range(CHANNELS):
        goal = 0.0
        for k in range(COMPONENTS):
            goal += size * SHARE[i] * wander.drawn[k] * table.components[doing, k, i]
        wander.past_goal[i] = OVERSHOOT * (goal - wander.goal[i]) * wander.stirred
        wander.goal[i] = goal
    wander.half_life_s *= STIRRED_QUICKER if wander.stirred else 1.0
    wander.stirred = False


def load_wander(table: WanderTable) -> None:
    table.rows[:] = [load_controllers()[1].index(name) for name in TRUNK]
    for doing, fitted in enumerate((people().waiting, people().listening, people().talking)):
        table.every_s[doing], table.move_s[doing] = fitted.every_s, fitted.move_s
        table.components[doing] = fitted.components
    table.components[WAITING] *= WHILE_WAITING
    table.components[LISTENING] *= WHILE_LISTENING
