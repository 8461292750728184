"""Drinking and eating."""

from typing import NamedTuple

from motion.api import eyes, hands, manner, placement
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import HANDS, LEGS, ActionError
from server.stage.verbs.gesture import perform
from server.stage.verbs.reach import choose_hand
from server.stage.verbs.take_put import pick_up, require_small
from server.stage.verbs.using import is_due, require_shape, seconds_left
from server.stage.verbs.vending import buy, discard, is_bought, step_aside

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


def parts_to_consume(ctx: ActionContext, cue: cues.Drink | cues.Eat) -> list[str]:
    action, world = ctx.action, ctx.world
    if world.set.things[places.require(world, action.thing)].kind == "prop":
        action.prop = action.thing
        require_small(ctx, action.prop)
    else:
        require_shape(ctx, action.thing, "vending", advice="Name a prop or a vending machine.")
    if action.prop and action.prop in ctx.state.holding:
        action.side = ctx.state.holding.index(action.prop)
        return [HANDS[action.side]]
    # A second helping takes the place of the first, and so its hand.
    earlier = [a.side for a in ctx.state.actions if a.started and a.kind in MEALS and is_bought(a)]
    action.side = earlier[0] if earlier else choose_hand(ctx, None, None)
    if ctx.state.holding[action.side] and not earlier:
        raise ActionError("hands_full", f'The hands of "{ctx.who}" are full. Put something down first.')
    return [HANDS[action.side]] if action.prop else [HANDS[action.side], LEGS]


def consume(ctx: ActionContext, cue: cues.Drink | cues.Eat) -> bool:
    action, meal = ctx.action, MEALS[ctx.action.kind]
    if not ((action.prop or buy(ctx, meal.vended)) and is_due(ctx, "ready_s") and pick_up(ctx, action.prop)):
        return False
    if action.prop not in ctx.state.holding:
        raise ActionError("empty_handed", f'"{ctx.who}" no longer holds "{action.prop}".')
    ctx.once("carry", lambda: hands.free(ctx.body, ctx.action.side))
    if is_bought(action) and not step_aside(ctx):
        return False
    if LEGS in action.parts:
        action.parts.remove(LEGS)  # it may sit down or stroll meanwhile
    if "hold" in action.steps and not ctx.pause("lift", LIFTING_S):
        return False
    if not _take_mouthfuls(ctx, meal, cue.seconds):
        return False
    if is_bought(action):
        ctx.once("put away", lambda: _play(ctx, PUT_AWAY))
    return is_due(ctx, "played_s")


def end_consuming(ctx: ActionContext, error: ActionError | None) -> None:
    if ctx.action.started and error:
        eyes.end_glance(ctx.body)
    if is_bought(ctx.action):
        discard(ctx)


def _take_mouthfuls(ctx: ActionContext, meal: Meal, asked_s: float | None) -> bool:
    numbers = ctx.action.numbers
    left_s = seconds_left(ctx, asked_s, meal.natural_s)
    if not is_due(ctx, "played_s"):
        return False
    played = int(numbers.get("played", 0))
    if (stage := played % len(meal.mouthful)) == 0:
        if played and left_s < LAST_MOUTHFUL_S + max(numbers["rested_s"] - ctx.acted_s, 0.0):
            return is_due(ctx, "until_s")
        if not is_due(ctx, "rested_s"):
            return False
        if any(line.started for line in ctx.state.lines):
            ctx.look_again_in(SPEAKING_S)
            return left_s <= 0.0
    numbers["played"] = played + 1
    seconds = _play(ctx, meal.mouthful[stage])
    if stage == 0:
        # The head comes to the front to meet it.
        ahead = placement.steered_ahead(ctx.body) * FAR_AHEAD_M
        eyes.glance_at(ctx.body, eyes.position(ctx.body) + ahead, seconds - 0.3)
    slowness = 1.0 + RESTS_BY_ENERGY * manner.energy(ctx.body)
    numbers["rested_s"] = numbers["played_s"] + slowness * ctx.dice("rest", played).uniform(*meal.rest_s)
    return is_due(ctx, "played_s")


def _play(ctx: ActionContext, name: str) -> float:
    seconds = perform(ctx, cues.Gesture(ctx.who, name), ctx.dice(ctx.stage.tick))
    ctx.action.numbers["played_s"] = ctx.acted_s + seconds
    return seconds
