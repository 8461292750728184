"""An actor who enters already seated, or with props in hand."""

from server.stage import cues
from server.stage.actions.action import Action, ActionError, Doing
from server.stage.actions.agenda import Agenda
from server.stage.actions.handling import hold
from server.stage.actions.moving import sit_at_once
from server.stage.company import Company
from server.stage.names import actor_id


def props_of(cue: cues.Enter) -> list[str]:
    """By side, and empty for a free hand."""
    return [actor_id(prop) if prop else "" for prop in (cue.left_hand, cue.right_hand)]


def check_belongings(cue: cues.Enter, company: Company) -> None:
    left, right = props_of(cue)
    if left and left == right:
        raise ActionError("prop_taken", f'"{left}" cannot be in both hands. Choose one.')
    for prop in filter(None, (left, right)):
        if holder := company.holder_of(prop):
            raise ActionError("prop_taken", f'"{prop}" is held by "{holder}".')
    for other, part in company.parts.items() if cue.seat else ():
        if actor_id(cue.seat or "") in (part.seat, part.heading_for):
            raise ActionError("seat_taken", f'The seat "{cue.seat}" is taken by "{other}".')


def take_up_belongings(cue: cues.Enter, agenda: Agenda) -> None:
    company, who, props = agenda.company, actor_id(cue.actor), props_of(cue)
    if cue.seat:
        sit_at_once(company, who, actor_id(cue.seat))
    for side, prop in enumerate(props):
        if prop:
            hold(Doing(agenda, who, Action(cue, "enter", 0, 0, side=side)), prop)
            company.set[prop].slipping_s = company.set[prop].slip_s
    if cue.seat or any(props):
        company.settle(who)
