"""The postures that a body rests in, and the conditions that it can be in."""

import math

from motion.core.scalars import ramp
from motion.humanoid.context import CONDITIONS, FIRST_CONDITION, FIRST_OF_PHYSIQUE
from motion.humanoid.limbs.stances import HANGING
from motion.humanoid.posture.wander import centre_trunk, stir
from motion.humanoid.resting.fidgets import is_fidgeting
from motion.humanoid.resting.table import STOWED_ON, posture_rows, postures_file
from motion.humanoid.state import Body

STEP_SOON_S, WITHIN_REACH_LEGS, ASIDE_WEIGHT, ASIDE_HALF_LIFE_S = 0.1, 0.3, 0.85, 0.36
# Among the qualities, "cold" is the opposite of warm-hearted.
_SPOKEN_OF_AS = {"chilled": "cold", "winded": "out_of_breath"}
CUED_CONDITIONS = {
    _SPOKEN_OF_AS.get(name, name): row
    for row, name in enumerate(CONDITIONS[: FIRST_OF_PHYSIQUE - FIRST_CONDITION])
}


def posture_names() -> list[str]:
    return list(posture_rows())


def posture(body: Body) -> str:
    """Or the fidget that it is in the middle of."""
    rest = body.rest
    return posture_names()[rest.fidget.posture if is_fidgeting(rest.fidget) else rest.posture]


def settle_unseen(body: Body, seconds: float) -> None:
    """Nobody sees the ticks of the next `seconds`, so it may take up a posture with no step."""
    body.rest.sudden_s = seconds


def is_unseen(body: Body) -> bool:
    """No frame has shown it since it settled."""
    return body.rest.unseen


def take_after(body: Body, companion: Body) -> None:
    """It will most likely take the companion's posture, if that suits its mood at all."""
    body.rest.example, body.rest.unsettled = companion.rest.posture, True


def held_s(body: Body) -> float:
    """For how long it has been in its posture."""
    return float(body.rest.held_s)


def change_posture(body: Body) -> None:
    body.rest.left_s = 0.0


def take_a_blow(body: Body, hardness: float) -> None:
    """Hard words add up, and put it on the defensive for a while."""
    body.rest.blows = min(body.rest.blows + hardness * min(body.context.gains.talk, 1.0), 1.0)


def startle(body: Body, hardness: float) -> None:
    """A blow that it has no time to take in. It is on the defensive at once."""
    take_a_blow(body, hardness)
    rest = body.rest
    rest.under_fire.value, rest.unsettled = rest.blows, True


def stir_trunk(body: Body) -> None:
    """Move to a new set of the trunk now."""
    stir(body.wander)


def move_with_the_arms(body: Body) -> None:
    """The trunk takes a new set, and the weight may shift."""
    body.rest.arms_moved = True


def straighten_up(body: Body) -> None:
    centre_trunk(body.wander)


def turn_aside(body: Body, degrees: float, seconds: float) -> None:
    """The trunk turns to the left for a while, and the weight goes with it."""
    wander = body.wander
    wander.aside_deg, wander.aside_s, wander.half_life_s = degrees, seconds, ASIDE_HALF_LIFE_S
    if degrees and not list(postures_file().footings.values())[body.rest.footing].fixed:
        body.sway.goal = math.copysign(ASIDE_WEIGHT, degrees)


def pace_with_stroke(body: Body, aside_deg: float) -> None:
    """If it is worked up enough to pace, now is the time."""
    body.pacing.prompted, body.pacing.prompted_deg = True, aside_deg


def let_pace(body: Body, may: bool) -> None:
    body.pacing.allowed = may


def step_soon(body: Body) -> None:
    """Take a new footing, if standing."""
    if not body.sitting.wanted and body.footwork.at_rest:
        body.rest.step_in_s = STEP_SOON_S


def room(body: Body) -> float:
    """0 when it is up against someone or something, and 1 when nothing is within reach."""
    return ramp(body.rest.room_legs, 0.0, WITHIN_REACH_LEGS)


def has_arms_entwined(body: Body) -> bool:
    return postures_file().posture[posture_names()[body.rest.posture]].entwined


def is_stowed(body: Body, side: int) -> bool:
    """Whether that hand rests on a hip, in a pocket or the like, while the other is free."""
    entry = postures_file().posture[posture_names()[body.rest.posture]]
    own, other = (entry.lead, entry.other)[:: -1 if side != body.rest.side else 1]
    return bool(own and own.on in STOWED_ON and not other and body.arms[side].owner < HANGING)


def is_underneath(body: Body, side: int) -> bool:
    """Whether the other hand lies on that one."""
    return bool(body.crossing.on_top == 1 - side)


def under_fire(body: Body) -> float:
    """How much it has yet to get over."""
    return float(body.rest.blows)


def conditions(body: Body) -> dict[str, float]:
    """Those that it has been put in."""
    amounts = {name: float(body.conditions.wanted[row]) for name, row in CUED_CONDITIONS.items()}
    return {name: amount for name, amount in amounts.items() if amount}


def set_conditions(body: Body, amounts: dict[str, float]) -> None:
    for name, amount in amounts.items():
        body.conditions.wanted[CUED_CONDITIONS[name]] = amount
