"""Stances: what the hands do of their own accord in a strong mood, such as go to the hips."""

import math
from functools import cache
from typing import Annotated

import msgspec

from common.arrays import Floats, Ints
from common.tables import read_table
from motion.core.chance import noise
from motion.core.compiled import NumpyRecord, kernel
from motion.core.formulas import DATA, Formula, evaluate, write_formula
from motion.humanoid.context import Qualities, TickContext
from motion.humanoid.limbs.hand_pose import HandEntry, HandPose, HandShape, write_hand_pose
from motion.world.props import LOADS

MAX_STANCES = 28
HANGING = 0  # the first stance leaves both arms to the resting posture

HANGING_APPEAL = 0.5  # what another stance must beat
CROUCH_FREES_ARMS = 6.0  # there is no room for a stance between the belly and the thighs
LOYALTY = 0.1  # the present stance's head start, which prevents dithering
WHIM, WHIM_HZ, WHIM_NOISE = 0.12, 0.05, 300
SHORTEST_HOLD_S = 1.2
TIRED = 0.3  # the appeal that a stance has lost once it has been held for its time
SOONER_OVER_A_CLIP = 1.0  # a held pose looks frozen on a body that moves as a person did
RECOVERY_S = 14.0
DECIDING_S = 0.15  # a sudden mood passes through milder ones, whose stances should not be started


class Stance(NumpyRecord):
    appeal: Formula  # of Qualities
    hold_s: float
    # The leading hand, then the other.
    uses: Annotated[Ints, 2]
    hands: Annotated[list[HandPose], 2]


class Stances(NumpyRecord):
    count: int
    each: Annotated[list[Stance], MAX_STANCES]
    carrying: Annotated[list[HandPose], len(LOADS)]


class StanceChoice(NumpyRecord):
    current: int
    held_s: float
    favourite: int
    favoured_s: float
    fatigue: Annotated[Floats, MAX_STANCES]


@kernel
def choose_stance(choice: StanceChoice, stances: Stances, arms_aside: bool, ctx: TickContext) -> None:
    favourite = HANGING
    best = HANGING_APPEAL + (LOYALTY if choice.current == HANGING else 0.0)
    best += CROUCH_FREES_ARMS * max(ctx.qualities.crouched, ctx.qualities.at_table, 1.0 * arms_aside)
    tiring_s = ctx.dt * (1.0 + SOONER_OVER_A_CLIP * ctx.qualities.playing)
    for i in range(1, stances.count):
        appeal = evaluate(stances.each[i].appeal, ctx.qualities.values) * ctx.gains.hands
        appeal -= TIRED * _tire(choice, i, stances.each[i], tiring_s)
        if appeal + WHIM + LOYALTY > best:
            appeal += WHIM * noise(ctx.key, WHIM_NOISE + i, ctx.time * WHIM_HZ)
            appeal += LOYALTY if choice.current == i else 0.0
            if appeal > best:
                favourite, best = i, appeal

    choice.held_s += ctx.dt * (1.0 + CROUCH_FREES_ARMS * ctx.qualities.crouched)
    choice.favoured_s = choice.favoured_s + ctx.dt if favourite == choice.favourite else 0.0
    choice.favourite = favourite
    if favourite != choice.current and choice.held_s > SHORTEST_HOLD_S and choice.favoured_s > DECIDING_S:
        choice.current, choice.held_s = favourite, 0.0


@kernel
def _tire(choice: StanceChoice, i: int, stance: Stance, dt: float) -> float:
    """Nobody holds a pose for ever. Fatigue is felt late, so that a stance is kept for about its time."""
    change = 1.0 / stance.hold_s if i == choice.current else -1.0 / RECOVERY_S
    fatigue = choice.fatigue[i] = max(choice.fatigue[i] + change * dt, 0.0)
    return float(fatigue**3 if i == choice.current else 1.5 * math.sqrt(fatigue))


class StanceEntry(msgspec.Struct, forbid_unknown_fields=True):
    appeal: dict[str, float]
    hold_s: float
    both: HandEntry | None = None
    lead: HandEntry | None = None
    other: HandEntry | None = None


class HandsFile(msgspec.Struct, forbid_unknown_fields=True):
    shapes: dict[str, HandShape]
    carrying: dict[str, HandEntry]
    stance: dict[str, StanceEntry]


@cache
def hands_file() -> HandsFile:
    return read_table(DATA / "hands.toml", HandsFile)


def load_stances(stances: Stances) -> list[str]:
    """Fill the table, and return the names of its rows."""
    file = hands_file()
    for pose, load in zip(stances.carrying, LOADS, strict=True):
        write_hand_pose(pose, file.carrying[load], file.shapes)
    stances.count = 1 + len(file.stance)
    for stance, entry in zip(stances.each[1:], file.stance.values(), strict=False):
        write_formula(stance.appeal, entry.appeal, Qualities.index, "quality")
        stance.hold_s = entry.hold_s
        for role, hand in enumerate((entry.lead or entry.both, entry.other or entry.both)):
            if hand:
                stance.uses[role] = True
                write_hand_pose(stance.hands[role], hand, file.shapes)
    return ["hanging", *file.stance]
