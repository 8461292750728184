"""An actor who enters already seated, or with props in hand."""

from motion.placing import put_body
from server.stage import cues
from server.stage.actions.action import Action, ActionError, Doing
from server.stage.actions.agenda import Agenda
from server.stage.actions.handling import hold
from server.stage.actions.sitting import before_seat, seated_hips
from server.stage.actions.using import claim_place
from server.stage.company import Company
from server.stage.names import actor_id
from server.stage.set.furniture import SITTING_PLACES
from server.stage.set.users import claims_on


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
    if cue.seat:
        shape = company.set.things[seat := actor_id(cue.seat)].shape
        if shape == "seesaw":
            raise ActionError("unsuitable", f'"{seat}" is a seesaw. Enter beside it, and use "ride".')
        if len(claims_on(company, seat, but="")) >= len(SITTING_PLACES[shape]):
            raise ActionError("seat_taken", f'The seat "{seat}" is taken.')


def take_up_belongings(cue: cues.Enter, agenda: Agenda) -> None:
    company, who, props = agenda.company, actor_id(cue.actor), props_of(cue)
    if cue.seat:
        _sit_at_once(Doing(agenda, who, Action(cue, "enter", 0, 0)), actor_id(cue.seat))
    for side, prop in enumerate(props):
        if prop:
            hold(Doing(agenda, who, Action(cue, "enter", 0, 0, side=side)), prop)
            company.set[prop].slipping_s = company.set[prop].slip_s
    if cue.seat or any(props):
        company.settle(who)


def _sit_at_once(doing: Doing, seat: str) -> None:
    claim_place(doing, seat)
    feet, sitting = before_seat(doing.company, doing.who, seat), doing.body.sitting
    put_body(doing.body, feet.position, feet.facing or 0.0)
    doing.part.seat, doing.part.heading_for = seat, ""
    sitting.wanted, sitting.hips[:] = True, seated_hips(doing.company, doing.who, seat)
    sitting.down.value = sitting.urge.lead.value = sitting.urge.trail.value = 1.0
