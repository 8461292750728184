"""Drinking and eating."""

from typing import NamedTuple

from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD, vec
from server.stage import cues, places
from server.stage.actions.action import HANDS, LEGS, ActionError, Doing
from server.stage.actions.gesturing import perform
from server.stage.actions.handling import carry, pick_up
from server.stage.actions.reaching import choose_hand, glance_at
from server.stage.actions.using import is_due, require_shape, seconds_left
from server.stage.actions.vending import buy, discard, is_bought, step_aside

LIFTING_S, SPEAKING_S, LAST_MOUTHFUL_S, FAR_AHEAD_M = 0.7, 0.5, 2.0, 30.0
RESTS_BY_ENERGY = -0.5


class Meal(NamedTuple):
    vended: str  # the shape
    mouthful: tuple[str, ...]  # gestures, of which the first goes to the lips
    rest_s: tuple[float, float]
    natural_s: float


MEALS = {
    "drink": Meal("can", ("sip", "swallow"), (0.6, 2.2), 12.0),
    "eat": Meal("snack", ("bite", "chew"), (0.2, 1.0), 16.0),
}
PUT_AWAY = "put_away"


def parts_to_consume(doing: Doing, cue: cues.Drink | cues.Eat) -> list[str]:
    action, company = doing.action, doing.company
    if company.set.things[places.require(company, action.thing)].kind == "prop":
        action.prop = action.thing
    else:
        require_shape(doing, action.thing, "vending", advice="Name a prop or a vending machine.")
    if action.prop and action.prop in doing.part.holding:
        action.side = doing.part.holding.index(action.prop)
        return [HANDS[action.side]]
    # A second helping takes the place of the first, and so its hand.
    earlier = [a.side for a in doing.part.actions if a.started and a.kind in MEALS and is_bought(a)]
    action.side = earlier[0] if earlier else choose_hand(doing, None, None)
    if doing.part.holding[action.side] and not earlier:
        raise ActionError("hands_full", f'The hands of "{doing.who}" are full. Put something down first.')
    return [HANDS[action.side]] if action.prop else [HANDS[action.side], LEGS]


def consume(doing: Doing, cue: cues.Drink | cues.Eat) -> bool:
    action, meal = doing.action, MEALS[doing.action.kind]
    if not (
        (action.prop or buy(doing, meal.vended)) and is_due(doing, "ready_s") and pick_up(doing, action.prop)
    ):
        return False
    if action.prop not in doing.part.holding:
        raise ActionError("empty_handed", f'"{doing.who}" no longer holds "{action.prop}".')
    doing.once("carry", lambda: carry(doing))
    if is_bought(action) and not step_aside(doing):
        return False
    if LEGS in action.parts:
        action.parts.remove(LEGS)  # it may sit down or stroll meanwhile
    if "hold" in action.steps and not doing.pause("lift", LIFTING_S):
        return False
    if not _take_mouthfuls(doing, meal, cue.seconds):
        return False
    if is_bought(action):
        doing.once("put away", lambda: _play(doing, PUT_AWAY))
    return is_due(doing, "played_s")


def end_consuming(doing: Doing, error: ActionError | None) -> None:
    if doing.action.started and error:
        doing.body.attention.errand_s = 0.0
    if is_bought(doing.action):
        discard(doing)


def _take_mouthfuls(doing: Doing, meal: Meal, asked_s: float | None) -> bool:
    numbers, left_s = doing.action.numbers, seconds_left(doing, asked_s, meal.natural_s)
    if not is_due(doing, "played_s"):
        return False
    played = int(numbers.get("played", 0))
    if (stage := played % len(meal.mouthful)) == 0:
        if played and left_s < LAST_MOUTHFUL_S + max(numbers["rested_s"] - doing.acted_s, 0.0):
            return is_due(doing, "until_s")
        if not is_due(doing, "rested_s"):
            return False
        if any(line.started for line in doing.part.lines):
            doing.look_again_in(SPEAKING_S)
            return left_s <= 0.0
    numbers["played"] = played + 1
    seconds = _play(doing, meal.mouthful[stage])
    if stage == 0:
        # The head comes to the front to meet it.
        ahead = rotate(yawed(doing.body.root.guide.heading), FORWARD) * FAR_AHEAD_M
        glance_at(doing, vec(doing.body.gaze.eyes) + ahead, seconds - 0.3)
    slowness = 1.0 + RESTS_BY_ENERGY * doing.body.moment.manner.energy
    numbers["rested_s"] = numbers["played_s"] + slowness * doing.dice("rest", played).uniform(*meal.rest_s)
    return is_due(doing, "played_s")


def _play(doing: Doing, name: str) -> float:
    seconds = perform(doing, cues.Gesture(doing.who, name), doing.dice(doing.agenda.stage.tick))
    doing.action.numbers["played_s"] = doing.acted_s + seconds
    return seconds
