"""States of the body that are not moods, such as tiredness or age, and the fits that a strong feeling brings.

Each is a held pose, with bouts on top of it. A bout begins with a gathering, and then pulses as it fades.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Annotated

import msgspec

from common.arrays import Floats
from common.tables import look_up, read_table
from motion.core.chance import Dice, around, either_way, noise, uniform
from motion.core.compiled import NumpyRecord, kernel
from motion.core.formulas import DATA, Formula, evaluate, write_formula
from motion.core.scalars import clamp, mix, ramp
from motion.core.springs import Spring, follow
from motion.humanoid.context import CONDITION_COUNT, CONDITIONS, FIRST_CONDITION, MANNERS, Manner, TickContext
from motion.humanoid.gestures.keys import pull_targets
from motion.humanoid.gestures.pulls import PULL_COUNT, Pulls
from motion.rig import arkit

HELD, GATHERING, BOUT, PULSE = range(4)
ONSET_HALF_LIFE_S, FAINTEST = 0.5, 0.002
TIME_SPREAD, BOUT_SIZES, FIRST_PAUSE_SHARE = 0.3, (0.65, 1.15), 0.15
RISE_SHARE, FADED = 0.14, 0.45  # of a bout
UNEVENNESS, PULSE_NOISE = 0.22, 700
WHILE_WALKING = 0.5
WHILE_SPEAKING, SPEAKING_HALF_LIFE_S = 0.55, 0.3  # a speaker masters a fit enough to get the words out


class ConditionRow(NumpyRecord):
    by_emotions: Formula
    felt_from: float
    felt_by: float
    manner: Manner
    stirs: float
    gather_s: float
    bout_s: float
    pause_s: float
    pulse_hz: float
    pulls: Annotated[Floats, 2, 4, PULL_COUNT]  # by the leading side, then by HELD, GATHERING, BOUT or PULSE
    quiver: Formula  # into the face's channels


class ConditionTable(NumpyRecord):
    each: Annotated[list[ConditionRow], CONDITION_COUNT]


class Bout(NumpyRecord):
    time_s: float  # from the end of its gathering
    seconds: float
    until_s: float  # the next gathering
    strength: float
    side: int
    phase: float
    pulse: float


class Conditions(NumpyRecord):
    dice: Dice
    active: bool
    speaking: Spring
    wanted: Annotated[Floats, CONDITION_COUNT]
    amounts: Annotated[list[Spring], CONDITION_COUNT]
    bouts: Annotated[list[Bout], CONDITION_COUNT]


@kernel
def feel_conditions(
    conditions: Conditions, table: ConditionTable, shown: Floats, manner: Floats, ctx: TickContext, dt: float
) -> None:
    """Set how much of each there is, and add what it does to the `manner`."""
    conditions.active, ctx.stirred_by_conditions = False, 0.0
    for i in range(CONDITION_COUNT):
        condition, wanted = table.each[i], conditions.wanted[i]
        if condition.by_emotions.terms:
            felt = ramp(evaluate(condition.by_emotions, shown), condition.felt_from, condition.felt_by)
            wanted = max(wanted, felt)
        if wanted > 0.0 and conditions.amounts[i].value < FAINTEST:
            _pause(conditions.bouts[i], condition, FIRST_PAUSE_SHARE * condition.pause_s)
        amount = follow(conditions.amounts[i], wanted, ONSET_HALF_LIFE_S, dt)
        ctx.qualities.values[FIRST_CONDITION + i] = amount
        if amount > 0.0:
            conditions.active = True
            ctx.stirred_by_conditions = max(ctx.stirred_by_conditions, amount * condition.stirs)
            for m in range(MANNERS):
                manner[m] = clamp(manner[m] + amount * condition.manner.values[m], -1.0, 1.0)


@kernel
def _pause(bout: Bout, condition: ConditionRow, seconds: float) -> None:
    bout.time_s = bout.seconds = condition.bout_s
    bout.until_s = bout.seconds + seconds


@kernel
def act_conditions(conditions: Conditions, table: ConditionTable, pulls: Pulls, ctx: TickContext) -> None:
    """Add to the pulls of the gestures."""
    ctx.qualities.in_a_bout = 0.0
    if not conditions.active:
        return
    pulls.active = True
    speaking = follow(conditions.speaking, ctx.qualities.speaking, SPEAKING_HALF_LIFE_S, ctx.dt)
    for i in range(CONDITION_COUNT):
        condition, bout, amount = table.each[i], conditions.bouts[i], conditions.amounts[i].value
        bout.pulse = 0.0
        if amount <= 0.0:
            continue
        gathering = swell = 0.0
        if condition.bout_s > 0.0:
            gathering, swell = _time_bout(bout, condition, conditions.dice, ctx.dt)
            uneven = noise(ctx.key, PULSE_NOISE + i, ctx.time * condition.pulse_hz / 2)
            bout.phase = (bout.phase + ctx.dt * condition.pulse_hz * (1.0 + UNEVENNESS * uneven)) % 1.0
            size = amount * bout.strength * mix(1.0, WHILE_SPEAKING, speaking) * min(ctx.gains.breath, 1.0)
            size *= mix(1.0, WHILE_WALKING, ctx.qualities.walking)
            gathering, swell = gathering * size, swell * size
            ctx.qualities.in_a_bout = max(ctx.qualities.in_a_bout, min(gathering + swell, 1.0))
            bout.pulse = swell * math.sin(math.tau * bout.phase) * (1.0 + 2.0 * UNEVENNESS * uneven)
        held, fit = condition.pulls[int(ctx.lead < 0.0), HELD], condition.pulls[bout.side]
        for j in range(PULL_COUNT):
            in_bout = gathering * fit[GATHERING, j] + swell * fit[BOUT, j] + bout.pulse * fit[PULSE, j]
            pulls.total[j] += amount * held[j] + in_bout


@kernel
def _time_bout(bout: Bout, condition: ConditionRow, dice: Dice, dt: float) -> tuple[float, float]:
    """How far it has gathered, and how far it has broken out, each from 0 to 1."""
    bout.time_s += dt
    if bout.time_s >= bout.until_s:
        bout.time_s, bout.seconds = -condition.gather_s, around(dice, condition.bout_s, TIME_SPREAD)
        bout.until_s = bout.seconds + around(dice, condition.pause_s, 2.0 * TIME_SPREAD)
        bout.strength, bout.side = uniform(dice, *BOUT_SIZES), int(either_way(dice) < 0.0)
    rise_s = max(RISE_SHARE * bout.seconds, 0.8 * condition.gather_s)
    risen = ramp(bout.time_s, 0.0, rise_s)
    ending = ramp(bout.time_s, bout.seconds, 0.6 * bout.seconds)
    gathering = ramp(bout.time_s, -condition.gather_s, 0.0) * (1.0 - risen) * ending
    return gathering, risen * mix(1.0, FADED, bout.time_s / bout.seconds) * ending


@kernel
def quiver_face(channels: Floats, conditions: Conditions, table: ConditionTable, free: float) -> None:
    """Too quick for the muscles' springs. `free` is the share of the mouth that speech leaves to it."""
    for i in range(CONDITION_COUNT if conditions.active else 0):
        quiver = table.each[i].quiver
        for term in range(quiver.terms):
            moved = channels[quiver.source[term]] + free * quiver.gain[term] * conditions.bouts[i].pulse
            channels[quiver.source[term]] = clamp(moved, 0.0, 1.0)


Terms = dict[str, float]


class ConditionEntry(msgspec.Struct, forbid_unknown_fields=True):
    emotions: Terms = {}
    felt_between: tuple[float, float] = (0.0, 1.0)
    manner: Terms = {}
    stirs: bool = True
    held: Terms = {}
    gather_s: float = 0.3
    bout_s: float = 0.0
    pause_s: float = 0.0
    pulse_hz: float = 0.0
    gathering: Terms = {}
    bout: Terms = {}
    pulse: Terms = {}
    quiver: Terms = {}


@cache
def _conditions_file() -> dict[str, ConditionEntry]:
    return read_table(DATA / "conditions.toml", dict[str, ConditionEntry])


def load_conditions(table: ConditionTable, emotions: Sequence[str]) -> None:
    emotion_rows = {name: row for row, name in enumerate(emotions)}
    for condition, name in zip(table.each, CONDITIONS, strict=True):
        entry = look_up(name, _conditions_file(), "table for")
        write_formula(condition.by_emotions, entry.emotions, emotion_rows, "emotion")
        write_formula(condition.quiver, entry.quiver, arkit.CHANNEL_INDEX, "channel")
        condition.felt_from, condition.felt_by = entry.felt_between
        condition.stirs = entry.stirs
        condition.gather_s, condition.bout_s = entry.gather_s, entry.bout_s
        condition.pause_s, condition.pulse_hz = entry.pause_s, entry.pulse_hz
        for manner, gain in entry.manner.items():
            condition.manner.values[look_up(manner, Manner.index, "manner")] = gain
        for side in range(2):
            for part, terms in enumerate((entry.held, entry.gathering, entry.bout, entry.pulse)):
                for target, pull in terms.items():
                    for row, sign in look_up(target, pull_targets(side), "pull"):
                        condition.pulls[side, part, row] += pull * sign
