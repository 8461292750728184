"""What the cues of the mind do."""

from affect import direction
from affect.mind.rules import STORY
from affect.mind.state import ThingNature
from common.names import actor_id
from motion.api import placement
from server import cues
from server.cues import Cue, given
from server.stage.mind.events import announce
from server.stage.mind.minds import Minds
from server.stage.mind.senses import nature_of

ACTORS_CUES = (cues.Autonomy, cues.Mask, cues.Motive, cues.Need, cues.Standard, cues.Senses)
MIND_CUES = (*ACTORS_CUES, cues.Event, cues.Story, cues.Nature)
SENSES = {"sight": "sight_m", "field_of_view": "field_of_view_deg", "hearing": "hearing_m"}


def apply(cue: Cue, minds: Minds) -> None:
    world = minds.world
    match cue:
        case cues.Event():
            announce(minds, cue)
        case cues.Story():
            world.story |= {aspect: actor_id(value) for aspect, value in given(cue, STORY).items()}
        case cues.Nature():
            name = actor_id(cue.name)
            features = tuple(map(actor_id, cue.features or ()))
            kind = actor_id(cue.kind) if cue.kind else "" if features else nature_of(world, name).kind
            world.natures[name] = ThingNature(kind, features, cue.smell, cue.taste, cue.touch)
            world.natures_told += 1
        case cues.ActorCue():
            _shape(cue, actor_id(cue.actor), minds)


def set_autonomy(minds: Minds, who: str, level: float) -> None:
    mind = minds.world.actors[who].mind
    if not mind.autonomy:
        x, _, z = placement.position(minds.world[who].body)
        mind.thought_s = minds.now_s
        mind.home = (x, z)
    mind.autonomy = level
    if not level:
        minds.drop_plan(who)
    minds.rouse(who)


def _shape(cue: cues.ActorCue, who: str, minds: Minds) -> None:
    state = minds.world.actors[who]
    match cue:
        case cues.Autonomy():
            set_autonomy(minds, who, cue.level)
        case cues.Mask():
            direction.mask(minds.world[who].affect, cue.emotion, cue.behind, cue.effort)
            state.mask = cue if cue.effort else None
        case cues.Motive():
            state.mind.motives[cue.name] = cue.value
        case cues.Need():
            state.mind.needs[cue.name] = cue.value
        case cues.Standard():
            state.mind.standards[actor_id(cue.name)] = cue.value
        case cues.Senses():
            for field, value in given(cue, tuple(SENSES)).items():
                setattr(state.mind, SENSES[field], value)
