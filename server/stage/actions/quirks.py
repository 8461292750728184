"""The small habits that an actor falls into when it has nothing to do."""

import random

from motion.core.chance import channel_key
from server.stage import cues
from server.stage.actions.action import NEVER
from server.stage.company import Company
from server.stage.names import actor_id
from server.stage.taste import choose, situation_of

NEEDS_CALM = 0.35  # no emotion is stronger than this


def due_quirk(company: Company, who: str, tick: int, rate: float) -> cues.Gesture | None:
    """The quirk to indulge now, if there is one. Also sets when the actor will next feel the urge."""
    part = company.parts[who]
    quirks = company.library.style[part.style].quirks
    if not quirks:
        part.quirk_tick = NEVER
    if tick < part.quirk_tick:
        return None
    actor, dice = company[who], random.Random(channel_key(company.seed, who, "quirk", tick))
    just_entered, rates = part.quirk_tick == 0, [1 / quirk.every_s for quirk in quirks]
    part.quirk_tick = tick + max(1, round(rate * dice.uniform(0.5, 1.5) / sum(rates)))
    at_leisure = not (just_entered or part.actions) and actor.affect.shown.max() < NEEDS_CALM
    if at_leisure and dice.random() < actor.body.moment.wanted_gains.hands:
        appeals = [(actor_id(quirk.gesture), rate) for quirk, rate in zip(quirks, rates, strict=True)]
        if name := choose(appeals, part.taste, situation_of(actor.affect, None), dice):
            return cues.Gesture(actor=who, name=name, priority="will")
    return None
