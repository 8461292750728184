"""Bring an actor on: at its place or a free one, and perhaps seated or with props in hand."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from affect import direction
from affect.temperament import TRAITS
from common.names import actor_id, display_name
from motion.api import placement, seats
from motion.world.props import WIDE
from server import cues
from server.cues import given
from server.stage.instant.cut import place_body
from server.stage.scheduler import ActionContext, Scheduler
from server.stage.set.furniture import SITTING_PLACES
from server.stage.state import places
from server.stage.state.action import Action, ActionError
from server.stage.state.occupancy import claims_on
from server.stage.state.world import World
from server.stage.verbs.chairs import draw_up_at_once
from server.stage.verbs.seat_places import before_seat, find_table, give_seat
from server.stage.verbs.take_put import hold
from server.stage.verbs.using import claim_place

# Actors who enter with no position fill rows from the origin, this far apart.
SPACING_M, ROW_LENGTH = 1.2, 41


def enter(cue: cues.Enter, scheduler: Scheduler) -> None:
    who = actor_id(cue.actor)
    _check_belongings(cue, scheduler.world)
    _add(cue, who, scheduler.world)
    take_up_belongings(who, actor_id(cue.seat) if cue.seat else "", props_of(cue), scheduler)
    scheduler.rouse(who)


def props_of(cue: cues.Enter) -> list[str]:
    """By side, and empty for a free hand."""
    return [actor_id(prop) if prop else "" for prop in (cue.left_hand, cue.right_hand)]


def _check_belongings(cue: cues.Enter, world: World) -> None:
    left, right = props_of(cue)
    wide = [prop for prop in (left, right) if prop and world.held(prop).load == WIDE]
    if left and left == right and not wide:
        raise ActionError("prop_taken", f'"{left}" cannot be in both hands. Choose one.')
    if wide and left and right and left != right:
        raise ActionError("hands_full", f'"{wide[0]}" takes both hands. Leave the other prop out.')
    for prop in filter(None, (left, right)):
        if holder := world.holder_of(prop):
            raise ActionError("prop_taken", f'"{prop}" is held by "{holder}".')
    if cue.seat:
        shape = world.set.things[seat := actor_id(cue.seat)].shape
        if shape == "seesaw":
            raise ActionError("unsuitable", f'"{seat}" is a seesaw. Enter beside it, and use "ride".')
        if len(claims_on(world, seat, but="")) >= len(SITTING_PLACES[shape]):
            raise ActionError("seat_taken", f'The seat "{seat}" is taken.')


def _add(cue: cues.Enter, who: str, world: World) -> None:
    position = cue.position or _free_spot(world)
    body = cue.body or world.own_body(who)
    style = actor_id(cue.style) if cue.style else world.own_style(who)
    actor = world.add(who, cue.name or display_name(cue.actor), body, style)
    voice = world.own_voice(who, body)
    world.actors[who].voice, world.actors[who].language = cue.voice or voice, cue.language or ""
    direction.set_temperament(actor.affect, given(cue.temperament, TRAITS))
    direction.calm(actor.affect)
    place_body(actor.body, position, cue.facing, world)
    world.settle(who)


def _free_spot(world: World) -> list[float]:
    taken = set(map(tuple, np.round(places.others_spots(world, "") / SPACING_M).astype(int).tolist()))
    boxes = world.set.boxes()
    free = (np.multiply(spot, SPACING_M) for spot in _spots() if spot not in taken)
    return list(map(float, next(spot for spot in free if (boxes.gaps(spot) > SPACING_M / 4).all())))


def _spots() -> Iterator[tuple[int, int]]:
    for row in count():
        for place in range(ROW_LENGTH):
            yield (place + 1) // 2 * (1 if place % 2 else -1), -row


def take_up_belongings(who: str, seat: str, props: list[str], scheduler: Scheduler) -> None:
    """Have a new body be already on its seat, if any, with a prop or none in each hand."""
    world = scheduler.world
    if seat:
        sit_at_once(scheduler, who, seat)
    for side, prop in enumerate(props):
        if prop:
            hold_at_once(scheduler, who, side, prop)
    if seat or any(props):
        world.settle(who)


def hold_at_once(scheduler: Scheduler, who: str, side: int, prop: str) -> None:
    world = scheduler.world
    sides = (0, 1) if world.held(prop).load == WIDE else (side,)
    for held in (prop, *(world.actors[who].holding[each] for each in sides)):
        world.drop(held or prop, fall=True)
    hold(ActionContext(scheduler, who, Action(cues.Enter(who), "enter", 0, 0, side=sides[0])), prop)
    world.set[prop].slipping_s = world.set[prop].slip_s


def sit_at_once(scheduler: Scheduler, who: str, seat: str) -> None:
    ctx = ActionContext(scheduler, who, Action(cues.Enter(who), "enter", 0, 0))
    claim_place(ctx, seat)
    draw_up_at_once(ctx, seat)
    feet = before_seat(ctx.world, who, seat)
    placement.put_at_once(ctx.body, feet.position, feet.facing or 0.0)
    ctx.state.seat, ctx.state.heading_for = seat, ""
    give_seat(ctx.world, who, seat)
    find_table(ctx.world, who, seat)
    seats.sit_at_once(ctx.body)
