"""The small movements of someone standing: shifts of weight, a bounce of delight, a tremble."""

import math

from motion.core.chance import Dice, around, happens, noise, uniform
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import mix, ramp
from motion.core.springs import Glide, Spring, follow, glide
from motion.humanoid.context import TickContext

# People who are really waiting shift about 2.5 times a minute, in bursts with 3 s between shifts
# (measured on ReActIdle, Atxa Landa and colleagues).
BURST_INTERVAL_S = 2.6
BURST_GOES_ON = 0.4
STILL_SPELL_S, SOONER_IN_TALK, SOONER_SEATED = 62.0, 3.6, 1.5
IMPATIENCE = 4.0  # how many times sooner a wholly restless actor ends a still spell
SHIFT_HALF_LIFE_S, QUICKER_FOR_A_STEP = 0.55, 0.7
SQUARED_UP_BY_TENSION = 0.7  # a tense body stands on both feet

SPELL_S, SPELL_SPREAD, SPELL_NOISE = 40.0, 0.55, 790

ROCK_HZ, ROCK_NOISE, ROCK_SPELLS_HZ, ROCKS_FROM, ALWAYS_ROCKS_IN_TALK = 0.27, 202, 0.07, (0.25, 0.75), 0.3
ROCK_HALF_LIFE_S = 0.6
BOUNCE_HZ = 1.7
TREMBLE_HZ = 9.0
BOUNCE_NOISE, TREMBLE_NOISE = 200, 201


class Sway(NumpyRecord):
    dice: Dice
    wait_s: float
    resting: bool  # in a still spell, not a burst
    shifted: bool  # on the tick that it changes its mind
    goal: float
    shown: Glide
    rocking: Spring


@kernel
def liveliness(ctx: TickContext) -> float:
    """About 1. People go through quiet spells and fidgety ones."""
    return math.exp(SPELL_SPREAD * noise(ctx.key, SPELL_NOISE, (ctx.time + SPELL_S / 2) / SPELL_S))


@kernel
def shift_weight(sway: Sway, must_bear: float, share: float, ctx: TickContext) -> float:
    """Where the weight is: 1 on the left foot, -1 on the right. `must_bear` is the same, for a step."""
    manner = ctx.manner
    impatience = math.pow(IMPATIENCE, manner.restlessness) * mix(1.0, SOONER_IN_TALK, ctx.qualities.talking)
    impatience *= mix(1.0, SOONER_SEATED, ctx.qualities.seated)
    sway.wait_s -= ctx.dt * (impatience * liveliness(ctx) if sway.resting else 1.0)
    sway.shifted = sway.wait_s <= 0.0 and must_bear == 0.0
    if sway.shifted:
        sway.goal = -math.copysign(uniform(sway.dice, 0.45, 1.0), sway.goal)
        sway.resting = not happens(sway.dice, BURST_GOES_ON)
        sway.wait_s = around(sway.dice, STILL_SPELL_S if sway.resting else BURST_INTERVAL_S, 0.45)
    goal = share * sway.goal * (1.0 - SQUARED_UP_BY_TENSION * ctx.qualities.tense)
    half_life_s = SHIFT_HALF_LIFE_S * (1.0 - 0.3 * manner.energy)
    if must_bear != 0.0:
        goal, half_life_s = must_bear, half_life_s * QUICKER_FOR_A_STEP
    return glide(sway.shown, goal, half_life_s, ctx.dt) * ctx.gains.sway


@kernel
def rock(sway: Sway, share: float, ctx: TickContext) -> float:
    """A slow swing from side to side, which comes in spells, and never quite stops in a conversation."""
    urge = noise(ctx.key, ROCK_NOISE, ctx.time * ROCK_SPELLS_HZ) + 0.5 * ctx.manner.restlessness
    wanted = max(ramp(urge, *ROCKS_FROM), ALWAYS_ROCKS_IN_TALK * ctx.qualities.talking)
    wanted *= share * (1.0 - ctx.qualities.stirred) * ctx.gains.sway * min(ctx.gains.resting, 1.0)
    size = follow(sway.rocking, wanted, ROCK_HALF_LIFE_S, ctx.dt)
    uneven = noise(ctx.key, ROCK_NOISE + 1, ctx.time * ROCK_HZ / 2) if size > 0.0 else 0.0
    return size * math.sin(math.tau * ROCK_HZ * ctx.time + 2.0 * uneven)


@kernel
def bounce(ctx: TickContext) -> float:
    """A spring in the knees that comes and goes while the actor is both buoyant and lively."""
    delight = ctx.qualities.buoyant * ctx.qualities.lively
    spell = ramp(noise(ctx.key, BOUNCE_NOISE, ctx.time * 0.3), -0.1, 0.4)
    return math.sin(math.tau * BOUNCE_HZ * ctx.time) * delight * spell * ctx.gains.sway


@kernel
def tremble(ctx: TickContext) -> float:
    strain = ramp(ctx.manner.tension, 0.5, 1.0)
    return noise(ctx.key, TREMBLE_NOISE, ctx.time * TREMBLE_HZ) * strain * ctx.gains.noise
