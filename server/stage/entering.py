"""Bring an actor on: at its place or a free one, and perhaps seated or with props in hand."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from affect import direction
from affect.temperament import TRAITS
from motion.placing import put_body
from server.stage import cues, places
from server.stage.actions.action import Action, ActionError, Doing
from server.stage.actions.agenda import Agenda
from server.stage.actions.handling import hold
from server.stage.actions.sitting import before_seat, seated_hips
from server.stage.actions.using import claim_place
from server.stage.company import Company
from server.stage.cues import given
from server.stage.cutting import place_body
from server.stage.names import actor_id, display_name
from server.stage.set.furniture import SITTING_PLACES
from server.stage.set.users import claims_on

# Actors who enter with no position fill rows from the origin, this far apart.
SPACING_M, ROW_LENGTH = 1.2, 41


def enter(cue: cues.Enter, agenda: Agenda) -> None:
    who = actor_id(cue.actor)
    _check_belongings(cue, agenda.company)
    _add(cue, who, agenda.company)
    take_up_belongings(who, actor_id(cue.seat) if cue.seat else "", props_of(cue), agenda)
    agenda.rouse(who)


def props_of(cue: cues.Enter) -> list[str]:
    """By side, and empty for a free hand."""
    return [actor_id(prop) if prop else "" for prop in (cue.left_hand, cue.right_hand)]


def _check_belongings(cue: cues.Enter, company: Company) -> None:
    left, right = props_of(cue)
    if left and left == right:
        raise ActionError("prop_taken", f'"{left}" cannot be in both hands. Choose one.')
    for prop in filter(None, (left, right)):
        if holder := company.holder_of(prop):
            raise ActionError("prop_taken", f'"{prop}" is held by "{holder}".')
    if cue.seat:
        shape = company.set.things[seat := actor_id(cue.seat)].shape
        if shape == "seesaw":
            raise ActionError("unsuitable", f'"{seat}" is a seesaw. Enter beside it, and use "ride".')
        if len(claims_on(company, seat, but="")) >= len(SITTING_PLACES[shape]):
            raise ActionError("seat_taken", f'The seat "{seat}" is taken.')


def _add(cue: cues.Enter, who: str, company: Company) -> None:
    position = cue.position or _free_spot(company)
    body = cue.body or company.own_body(who)
    style = actor_id(cue.style) if cue.style else company.own_style(who)
    actor = company.add(who, cue.name or display_name(cue.actor), body, style)
    voice = company.own_voice(who, body)
    company.parts[who].voice, company.parts[who].language = cue.voice or voice, cue.language or ""
    direction.set_temperament(actor.affect, given(cue.temperament, TRAITS))
    direction.calm(actor.affect)
    place_body(actor.body, position, cue.facing, company)
    company.settle(who)


def _free_spot(company: Company) -> list[float]:
    taken = set(map(tuple, np.round(places.others_spots(company, "") / SPACING_M).astype(int).tolist()))
    boxes = company.set.boxes()
    free = (np.multiply(spot, SPACING_M) for spot in _spots() if spot not in taken)
    return list(map(float, next(spot for spot in free if (boxes.gaps(spot) > SPACING_M / 4).all())))


def _spots() -> Iterator[tuple[int, int]]:
    for row in count():
        for place in range(ROW_LENGTH):
            yield (place + 1) // 2 * (1 if place % 2 else -1), -row


def take_up_belongings(who: str, seat: str, props: list[str], agenda: Agenda) -> None:
    """Have a new body be already on its seat, if any, with a prop or none in each hand."""
    company = agenda.company
    if seat:
        sit_at_once(agenda, who, seat)
    for side, prop in enumerate(props):
        if prop:
            hold_at_once(agenda, who, side, prop)
    if seat or any(props):
        company.settle(who)


def hold_at_once(agenda: Agenda, who: str, side: int, prop: str) -> None:
    company = agenda.company
    company.drop(company.parts[who].holding[side] or prop, fall=True)
    hold(Doing(agenda, who, Action(cues.Enter(who), "enter", 0, 0, side=side)), prop)
    company.set[prop].slipping_s = company.set[prop].slip_s


def sit_at_once(agenda: Agenda, who: str, seat: str) -> None:
    doing = Doing(agenda, who, Action(cues.Enter(who), "enter", 0, 0))
    claim_place(doing, seat)
    feet, sitting = before_seat(doing.company, doing.who, seat), doing.body.sitting
    put_body(doing.body, feet.position, feet.facing or 0.0)
    doing.part.seat, doing.part.heading_for = seat, ""
    sitting.wanted, sitting.hips[:] = True, seated_hips(doing.company, doing.who, seat)
    sitting.down.value = sitting.urge.lead.value = sitting.urge.trail.value = 1.0
