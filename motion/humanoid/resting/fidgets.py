"""What an actor does for a moment in the middle of a resting posture, such as scratch an arm."""

from motion.core.chance import Dice, around, happens
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import ease, mix
from motion.humanoid.context import TickContext
from motion.humanoid.posture.idle import liveliness
from motion.humanoid.resting.table import RestingPostures

EVERY_S, EVERY_SPREAD, LENGTH_SPREAD = 34.0, 0.6, 0.3
IN_TALK, SEATED_IN_TALK, BY_RESTLESSNESS, BY_IMPATIENCE = 0.6, 2.0, 0.6, 16.0
LEADS_TO_ANOTHER, SOON_S = 0.08, 0.5
ONSET_S, RELEASE_S = 1.0, 0.8


class Fidget(NumpyRecord):
    posture: int
    side: int  # that leads in it
    time_s: float
    seconds: float  # until the hands leave it. The trunk takes RELEASE_S more.
    due_s: float


@kernel
def is_fidgeting(fidget: Fidget) -> bool:
    return fidget.time_s < fidget.seconds


@kernel
def takes_hand(fidget: Fidget, table: RestingPostures, side: int) -> bool:
    return is_fidgeting(fidget) and table.each[fidget.posture].uses[side ^ fidget.side] != 0


@kernel
def share_of_trunk(fidget: Fidget) -> float:
    return ease(min(fidget.time_s, fidget.seconds) / ONSET_S) * ease(
        1.0 - (fidget.time_s - fidget.seconds) / RELEASE_S
    )


@kernel
def is_due(fidget: Fidget, at_leisure: bool, ctx: TickContext) -> bool:
    """Moves it on a tick. One that is under way is cut short when the actor is no longer `at_leisure`."""
    qualities = ctx.qualities
    fidget.time_s += ctx.dt
    if not at_leisure:
        fidget.seconds = min(fidget.seconds, fidget.time_s)
    if not at_leisure or fidget.time_s < fidget.seconds + RELEASE_S:
        return False
    urge = 1.0 + BY_RESTLESSNESS * ctx.manner.restlessness + BY_IMPATIENCE * qualities.impatient
    urge *= mix(1.0, mix(IN_TALK, SEATED_IN_TALK, qualities.seated), qualities.talking)
    urge *= (1.0 - qualities.speaking) * (1.0 - max(qualities.stirred, qualities.under_fire))
    fidget.due_s -= ctx.dt * urge * mix(liveliness(ctx) ** 2, 1.0, qualities.impatient) * ctx.gains.resting
    return fidget.due_s <= 0.0


@kernel
def begin_fidget(fidget: Fidget, table: RestingPostures, posture: int, side: int, dice: Dice) -> None:
    fidget.due_s = SOON_S if happens(dice, LEADS_TO_ANOTHER) else around(dice, EVERY_S, EVERY_SPREAD)
    if table.each[posture].fidget:
        fidget.posture, fidget.side, fidget.time_s = posture, side, 0.0
        fidget.seconds = around(dice, table.each[posture].hold_s, LENGTH_SPREAD)
