"""Changes that happen between two frames: an actor is put somewhere else, or in another body."""

from motion.core.vectors import vec
from motion.placing import put_body
from motion.state import Body
from motion.walking.saddle import straddle
from server.stage import cues, places
from server.stage.actions.agenda import Agenda
from server.stage.company import Company
from server.stage.cues import PRIORITIES
from server.stage.looking import look
from server.stage.names import actor_id

BODILESS = ("wait", "pursue", "say", "listen", "think")


def place_body(
    body: Body, to: cues.Place | None, facing: float | cues.Place | None, company: Company
) -> None:
    position, heading = places.spot(company, to) if to else vec(body.root.position), body.root.heading
    if facing is not None:
        heading = places.heading(company, facing, position)
    elif isinstance(to, str):
        heading = company.set.yaw(actor_id(to))
    put_body(body, position, heading)


def cut(cue: cues.Cut, who: str, agenda: Agenda) -> None:
    body, part = agenda.company[who].body, agenda.company.parts[who]
    agenda.stop(
        who,
        len(PRIORITIES),
        '"cut"',
        lambda action: action.started and action.kind not in ("gesture", *BODILESS),
    )
    sitting, part.seat = body.sitting, ""
    sitting.wanted = False
    straddle(sitting.saddle, body.feet, False)
    for spring in (sitting.down, sitting.urge.lead, sitting.urge.trail):
        spring.value = spring.velocity = 0.0
    place_body(body, cue.position, cue.facing, agenda.company)
    agenda.stage.cut = True


def wear(cue: cues.Wear, who: str, agenda: Agenda) -> tuple[str, list[str]]:
    """Gives the seat and the props that the old body has left."""
    company = agenda.company
    agenda.stop(who, len(PRIORITIES), '"wear"', lambda action: action.started and action.kind not in BODILESS)
    belongings = company.parts[who].seat, list(company.parts[who].holding)
    position, heading = vec(company[who].body.root.position), float(company[who].body.root.heading)
    company.change_body(who, cue.body)
    put_body(company[who].body, position, heading)
    look(company, company.parts[who].look, company.parts[who].look_tick)
    company.settle(who)
    company.parts[who].redraw_tick, agenda.stage.cut = 0, True
    return belongings
