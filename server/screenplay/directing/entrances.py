"""Bring characters on and take them off. They keep their minds, and bring their past the first time."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from affect.emotions import HALF_LIVES_S
from affect.state import AFFECT
from common.names import actor_id
from server import cues
from server.screenplay.directing import inner_life
from server.screenplay.directing.context import DirectorContext
from server.screenplay.directing.performance import Offstage
from server.stage.state.action import NEVER


def bring_on(
    ctx: DirectorContext,
    who: str,
    position: cues.Place,
    props: Iterable[str],
    facing_deg: float,
    seat: str = "",
) -> None:
    """With no seat or prop to be had, it comes without."""
    character = ctx.character(who)
    world = ctx.world
    entrance = character.entrance if character else cues.Enter(actor=who)
    bare = replace(entrance, position=position, facing=facing_deg, seat=None, left_hand=None, right_hand=None)
    props = [prop for prop in props if prop in world.set.things and not world.holder_of(prop)]
    right, left, *_ = *props, None, None
    if seat or props:
        ctx.give(replace(bare, seat=seat or None, right_hand=right, left_hand=left))
    if who not in world.actors:
        ctx.give(bare)


def leave(ctx: DirectorContext, who: str) -> None:
    """An actor is about to exit, on whoever's cue."""
    if role := ctx.performance.roles.get(who):
        state = ctx.world.actors[who]
        affects = ctx.world.records["affect"]
        affect = {name: affects[name][state.slot].tolist() for name in AFFECT.names or ()}
        role.offstage = Offstage(state.mind, state.liking, state.abouts, affect, ctx.now_s)
        role.averted, role.touching, role.scaled_for = False, False, 0
        role.placed_until, role.eyes_until, role.steps_taken, role.pressure = 0, 0, 0, {}


def arrive(ctx: DirectorContext, who: str) -> None:
    """An actor has just entered, on whoever's cue."""
    if not ctx.character(who):
        return
    role = ctx.performance.role(who)
    state = ctx.world.actors[who]
    state.taste = ctx.performance.tastes.get(who, {})
    if role.offstage:
        _remember(ctx, who, role.offstage)
        role.offstage = None
        state.mask = role.mask_given
    if not role.has_entered:
        role.has_entered = True
        _tell_the_past(ctx, who)
        inner_life.let_the_past_fade(ctx, who)
    ctx.world.settle(who)


def _remember(ctx: DirectorContext, who: str, kept: Offstage) -> None:
    world = ctx.world
    state, affects = world.actors[who], world.records["affect"]
    state.mind, state.liking, state.abouts = kept.mind, kept.liking, kept.abouts
    state.mind.wake_tick, state.mind.intention = NEVER, None
    for name, values in kept.affect.items():
        affects[name][state.slot] = values
    affect = world[who].affect
    faded = np.exp2((kept.left_s - ctx.now_s) / HALF_LIVES_S[affect.emotion])
    affect.intensity[:] *= np.where(affect.held, 1.0, faded)
    world.tell_likings(of=who)
    ctx.stage.minds.rouse(who)


def _tell_the_past(ctx: DirectorContext, who: str) -> None:
    for cue in ctx.performance.play.backstory:
        if isinstance(cue, cues.ActorCue):
            if actor_id(cue.actor) == who:
                ctx.give(cue)
        elif isinstance(cue, cues.Event) and (cue.witnesses is None or who in map(actor_id, cue.witnesses)):
            tell(ctx, who, cue)


def tell(ctx: DirectorContext, who: str, event: cues.Event) -> None:
    """It takes the news in at once."""
    ctx.give(replace(event, witnesses=[who], position=None, at=None))
    ctx.stage.events += ctx.stage.minds.think_now(who)
