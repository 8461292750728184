"""What every part of a body is told each tick: how to move, and how much of each layer to show."""

import math
from typing import Annotated

import numpy as np

from common.arrays import Floats
from motion.core.chance import Dice
from motion.core.compiled import Channels, NumpyRecord, kernel
from motion.core.scalars import ramp
from motion.core.springs import Spring, follow

MANNER_HALF_LIFE_S = 0.12
GAIN_HALF_LIFE_S = 0.2
LEAK_HALF_LIFE_S = 0.3
STIRRED_BETWEEN = (0.6, 1.5)  # the length of the manner, as a vector


class Manner(Channels):
    """The adverbs of a performance. Each runs from -1 to 1, and 0 is an ordinary person at ease."""

    energy: float
    tension: float
    openness: float
    approach: float
    weight: float
    status: float
    warmth: float
    restlessness: float
    force: float
    guard: float
    hiding: float
    aversion: float


class Qualities(Channels):
    """Each manner split into its two directions, from 0 to 1, because a body does not mirror them.

    The tables are written in these words. They follow the order of `Manner`, positive first.
    """

    lively: float
    listless: float
    tense: float
    slack: float
    open: float
    closed: float
    advancing: float
    retreating: float
    heavy: float
    buoyant: float
    dominant: float
    meek: float
    warm: float
    cold: float
    restless: float
    still: float
    forceful: float
    gentle: float
    guarded: float
    trusting: float
    hiding: float
    displaying: float
    repelled: float
    drawn: float
    # What the body is doing.
    walking: float
    running: float
    seated: float
    backed: float  # 1 on a seat that has a back
    at_table: float
    crouched: float
    talking: float  # 1 in a conversation, on either side of it
    speaking: float  # 1 while it is this actor's turn
    swell: float  # of its feeling in a speech, from -1 where it is held back to 1 at the height
    playing: float  # 1 while a clip has the trunk or an arm
    under_fire: float  # how hard the last things that were said to it have been
    in_a_bout: float  # of a condition, such as a fit of laughter: 1 at its height
    stirred: float  # 0 in an everyday manner, and 1 in the grip of a feeling or a condition
    # The conditions of conditions.toml: states, fits, and then age and build.
    impatient: float
    tired: float
    drunk: float
    chilled: float
    winded: float
    excited: float
    suspicious: float
    tearful: float
    sobbing: float
    laughing: float
    raging: float
    elated: float
    young: float
    aged: float
    stout: float
    always: float  # 1, for the constant term of a formula


class Gains(Channels):
    """How strongly each layer shows. 1 is as tuned."""

    posture: float
    hands: float
    noise: float
    breath: float
    sway: float
    gaze: float
    blink: float
    face: float
    talk: float
    resting: float
    movement: float  # multiplies those of MOVEMENTS


MOVEMENTS = ("hands", "noise", "sway", "gaze", "talk", "resting")
IS_MOVEMENT = np.isin(list(Gains.index), MOVEMENTS)
MANNERS = Manner.length
LAYERS = Gains.length
FIRST_ACTIVITY, STIRRED = Qualities.index["walking"], Qualities.index["stirred"]
FIRST_CONDITION, FIRST_OF_PHYSIQUE = Qualities.index["impatient"], Qualities.index["young"]
CONDITIONS = tuple(Qualities.index)[FIRST_CONDITION:-1]
CONDITION_COUNT = len(CONDITIONS)


class Leaks(NumpyRecord):
    """Of feelings that are hidden."""

    dice: Dice
    manner: Manner  # that they would give
    strain: float
    wait_s: float
    flash_s: float  # what is left of the present flash
    recovering: bool  # on the tick that a flash ends


class TickContext(NumpyRecord):
    key: int  # of this actor's noise
    dt: float
    time: float  # seconds since the actor entered
    lead: float  # 1 if the left side leads, -1 if the right does
    manner: Manner
    qualities: Qualities
    stirred_by_conditions: float
    leaks: Leaks
    gains: Gains
    wanted_gains: Gains
    manner_springs: Annotated[list[Spring], MANNERS]
    leak_springs: Annotated[list[Spring], MANNERS]
    gain_springs: Annotated[list[Spring], LAYERS]


@kernel
def begin_tick(ctx: TickContext, manner: Floats, hidden: Floats, dt: float) -> None:
    ctx.dt = dt
    ctx.time += dt
    squares = 0.0
    for i in range(MANNERS):
        value = follow(ctx.manner_springs[i], manner[i], MANNER_HALF_LIFE_S, dt)
        squares += value * value
        ctx.manner.values[i] = value
        ctx.qualities.values[2 * i] = max(value, 0.0)
        ctx.qualities.values[2 * i + 1] = max(-value, 0.0)
        if hidden[i] != 0.0 or ctx.leak_springs[i].value != 0.0:
            ctx.leaks.manner.values[i] = follow(ctx.leak_springs[i], hidden[i], LEAK_HALF_LIFE_S, dt)
    ctx.qualities.always = 1.0
    ctx.qualities.stirred = max(ramp(math.sqrt(squares), *STIRRED_BETWEEN), ctx.stirred_by_conditions)
    for i in range(LAYERS):
        ctx.gains.values[i] = follow(ctx.gain_springs[i], wanted_gain(ctx, i), GAIN_HALF_LIFE_S, dt)


@kernel
def wanted_gain(ctx: TickContext, layer: int) -> float:
    return float(ctx.wanted_gains.values[layer] * (ctx.wanted_gains.movement if IS_MOVEMENT[layer] else 1.0))
