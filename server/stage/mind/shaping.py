"""What the cues of the mind do."""

from affect import direction
from affect.mind.rules import STORY
from affect.mind.state import Nature
from server.stage import cues
from server.stage.cues import Cue, given
from server.stage.mind.minds import Minds
from server.stage.mind.news import announce
from server.stage.mind.senses import nature_of
from server.stage.names import actor_id

ACTORS_CUES = (cues.Autonomy, cues.Mask, cues.Motive, cues.Need, cues.Standard, cues.Senses)
MIND_CUES = (*ACTORS_CUES, cues.Event, cues.Story, cues.Nature)
SENSES = {"sight": "sight_m", "field_of_view": "field_of_view_deg", "hearing": "hearing_m"}


def apply(cue: Cue, minds: Minds) -> None:
    company = minds.company
    match cue:
        case cues.Event():
            announce(minds, cue)
        case cues.Story():
            company.story |= {aspect: actor_id(value) for aspect, value in given(cue, STORY).items()}
        case cues.Nature():
            name, features = actor_id(cue.name), tuple(map(actor_id, cue.features or ()))
            kind = actor_id(cue.kind) if cue.kind else "" if features else nature_of(company, name).kind
            company.natures[name] = Nature(kind, features, cue.smell, cue.taste, cue.touch)
            company.natures_told += 1
        case cues.ActorCue():
            _shape(cue, actor_id(cue.actor), minds)


def set_autonomy(minds: Minds, who: str, level: float) -> None:
    mind = minds.company.parts[who].mind
    if not mind.autonomy:
        x, _, z = minds.company[who].body.root.position.tolist()
        mind.thought_s, mind.home = minds.now_s, (x, z)
    mind.autonomy = level
    if not level:
        minds.drop_plan(who)
    minds.rouse(who)


def _shape(cue: cues.ActorCue, who: str, minds: Minds) -> None:
    part = minds.company.parts[who]
    match cue:
        case cues.Autonomy():
            set_autonomy(minds, who, cue.level)
        case cues.Mask():
            direction.mask(minds.company[who].affect, cue.emotion, cue.behind, cue.effort)
            part.mask = cue if cue.effort else None
        case cues.Motive():
            part.mind.motives[cue.name] = cue.value
        case cues.Need():
            part.mind.needs[cue.name] = cue.value
        case cues.Standard():
            part.mind.standards[actor_id(cue.name)] = cue.value
        case cues.Senses():
            for field, value in given(cue, tuple(SENSES)).items():
                setattr(part.mind, SENSES[field], value)
