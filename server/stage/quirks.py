"""The small habits that an actor falls into when it has nothing to do."""

import random

from common.names import actor_id
from motion.api import manner
from motion.core.chance import channel_key
from server import cues
from server.stage.state.action import NEVER
from server.stage.state.taste import choose, situation_of
from server.stage.state.world import World

NEEDS_CALM = 0.35  # no emotion is stronger than this


def due_quirk(world: World, who: str, tick: int, rate: float) -> cues.Gesture | None:
    """The quirk to indulge now, if there is one. Also sets when the actor will next feel the urge."""
    state = world.actors[who]
    quirks = world.library.style[state.style].quirks
    if not quirks:
        state.quirk_tick = NEVER
    if tick < state.quirk_tick:
        return None
    actor = world[who]
    dice = random.Random(channel_key(world.seed, who, "quirk", tick))
    just_entered = state.quirk_tick == 0
    rates = [1 / quirk.every_s for quirk in quirks]
    state.quirk_tick = tick + max(1, round(rate * dice.uniform(0.5, 1.5) / sum(rates)))
    at_leisure = not (just_entered or state.actions) and actor.affect.shown.max() < NEEDS_CALM
    if at_leisure and dice.random() < manner.gain(actor.body, "hands"):
        appeals = [(actor_id(quirk.gesture), rate) for quirk, rate in zip(quirks, rates, strict=True)]
        if name := choose(appeals, state.taste, situation_of(actor.affect, None), dice):
            return cues.Gesture(actor=who, name=name, priority="will")
    return None
