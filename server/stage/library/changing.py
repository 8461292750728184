"""Give a running stage another library."""

from motion.moment import Gains
from motion.rig.skeleton import sign_of
from server.stage import cues
from server.stage.actions.action import Action
from server.stage.actions.agenda import Agenda
from server.stage.company import Company
from server.stage.library.catalogue import Library
from server.stage.library.styles import Style, apply_style
from server.stage.names import actor_id
from server.stage.speech.line import Stroke


def change_library(agenda: Agenda, library: Library) -> None:
    """A gesture that has begun is already laid out in the body, and plays to its end as it was."""
    company = agenda.company

    def has_lost_its_words(action: Action) -> bool:
        if isinstance(action.cue, cues.Gesture):
            return actor_id(action.cue.name) not in library.gesture and "seconds" not in action.numbers
        return isinstance(action.cue, cues.Routine) and actor_id(action.cue.name) not in library.routine

    old, company.library = company.library, library
    if old == library:
        return
    for who, part in company.parts.items():
        style = part.style if part.style in library.style else company.own_style(who)
        if (style, library.style[style]) != (part.style, old.style[part.style]):
            restyle(company, who, old.style[part.style], style)
        agenda.stop(who, len(cues.PRIORITIES), "a reload", has_lost_its_words)
        for line in part.lines:
            line.marks = [
                mark
                for mark in line.marks
                if not isinstance(mark, Stroke) or not mark.name or mark.name in library.gesture
            ]


def restyle(company: Company, who: str, old: Style, name: str) -> None:
    """A layer's gain that the director has set stays, unless the style's own has changed."""
    part, actor, new = company.parts[who], company[who], company.library.style[name]
    gains = actor.body.moment.wanted_gains.values
    kept = {
        index: float(gains[index])
        for layer, index in Gains.index.items()
        if old.layers.get(layer) == new.layers.get(layer)
    }
    actor.body.posture.habit[:] = 0.0
    apply_style(actor, new)
    gains[list(kept)] = list(kept.values())
    actor.body.moment.lead = sign_of(new.lead_side)
    part.style, part.quirk_tick = name, 0
