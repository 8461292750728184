"""What each actor asks for, from its liking, mood and feelings, and what the director settles on."""

import math
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from affect import direction
from affect.emotions import MOOD_AXES
from common.tables import read_table
from server.screenplay.directing.context import DirectorContext

Sum = dict[str, float]
URGENT = 0.5  # a wish that is acted on


class _Undercurrent(Struct, forbid_unknown_fields=True):
    regard: float
    regard_from: float
    memory: float
    sore_spot: float
    pressure_kept: float
    left_of_the_past: float
    mask_when_unseen: float
    under_a_note: float


class _Space(Struct, forbid_unknown_fields=True):
    nearest_m: float
    furthest_m: float
    speakers_say: float
    at_an_entrance: float
    furthest_entrance_m: float
    tolerance: float
    least_step_m: float
    retreat_tolerance: float
    between_moves_s: tuple[float, float, float]
    cheat_deg: float
    averted_deg: float
    turn_from_deg: float
    touch_within_m: float
    between_touches_s: float


class _Pacing(Struct, forbid_unknown_fields=True):
    opening_s: float
    closing_s: float
    understood_before_the_end_s: float
    understood_after_share: float
    reaction_s: tuple[float, float]
    least_lead_s: float
    lead_s: float
    gap_spread_s: float
    gap_range_s: tuple[float, float]
    cutting_in_s: float
    own_gap_s: float
    move_before_the_end_s: float
    after_an_interruption_s: float
    longest_move_s: float


class _Rehearsal(Struct, forbid_unknown_fields=True):
    wishes: dict[str, Sum]
    poses: dict[str, Sum]
    undercurrent: _Undercurrent
    space: _Space
    timing: _Pacing


REHEARSAL = read_table(Path(__file__).with_name("rehearsal.toml"), _Rehearsal)


class Proposal(NamedTuple):
    """The table's `wishes`, and the urge to take each of its `poses`."""

    log_distance: float
    aversion: float
    stare: float
    touch: float
    gap_s: float
    weight: float
    poses: dict[str, float]


def propose(ctx: DirectorContext, who: str, other: str, speaking: bool = False) -> Proposal:
    """Feelings about a third person do not count."""
    state, affect = ctx.world.actors[who], ctx.world[who].affect
    terms = dict(zip(MOOD_AXES, affect.mood.tolist(), strict=True))
    terms |= {"always": 1.0, "liking": state.liking.get(other, 0.0), "masked": float(bool(state.mask))}
    terms |= {"speaking": float(speaking), "averted": float(ctx.performance.role(who).averted)}
    for feeling in direction.feelings(affect, state.abouts):
        if feeling.about.target == other or feeling.about.target not in ctx.performance.roles:
            before = terms.get(feeling.emotion, 0.0)
            terms[feeling.emotion] = before + feeling.intensity * (1.0 - before)

    def weigh(sums: dict[str, Sum]) -> dict[str, float]:
        return {name: sum(g * terms.get(t, 0.0) for t, g in gains.items()) for name, gains in sums.items()}

    return Proposal(**weigh(REHEARSAL.wishes), poses=weigh(REHEARSAL.poses))


def settle_distance_m(ctx: DirectorContext, mover: str, other: str) -> float:
    """Whoever is to move has the greater say. So one who wants to be near pursues one who does not."""
    space = REHEARSAL.space
    own = propose(ctx, mover, other)
    theirs = propose(ctx, other, mover)
    own_say = max(own.weight, 0.1) * space.speakers_say
    their_say = max(theirs.weight, 0.1)
    logarithm = (own.log_distance * own_say + theirs.log_distance * their_say) / (own_say + their_say)
    return min(max(math.exp(logarithm), space.nearest_m), space.furthest_m)
