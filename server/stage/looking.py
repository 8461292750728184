"""Where an actor's attention is directed."""

from motion.eyes.attention import NOTHING, PERSON, POINT, THING, refocus
from motion.rig.skeleton import EYE
from server.stage import cues, places
from server.stage.company import Company, Heed
from server.stage.names import actor_id


def look(company: Company, cue: cues.Look, tick: int) -> None:
    who = actor_id(cue.actor)
    name = actor_id(cue.target) if isinstance(cue.target, str) else ""
    part, attention = company.parts[who], company[who].body.attention
    part.look, part.look_tick, part.heeding = cue, tick, Heed(name, part.heeding.role)
    attention.steady, attention.may_turn, attention.errand_s = cue.steady, True, 0.0
    attend_to(company, who, cue.target)


def attend_to(company: Company, who: str, target: cues.Place | None) -> None:
    actor, name = company[who], actor_id(target) if isinstance(target, str) else ""
    attention = actor.body.attention
    if name in company.parts:
        attention.kind, actor.watching = PERSON, company.parts[name].slot
    elif name in company.set.slots:
        attention.kind, actor.watching = THING, company.set.slots[name]
    elif isinstance(target, list):
        eye_level = actor.body.root.position[1] + actor.body.figure.rig.rest[EYE, 1]
        attention.kind, attention.focus[:] = POINT, places.point(target, eye_level)
    else:
        attention.kind = NOTHING
    refocus(attention)
