"""An actor's present state, as plain data."""

import math
from typing import Any

from affect import direction
from affect.emotions import EMOTIONS, MOOD_AXES
from affect.temperament import TRAITS
from motion.api import Manner, manner, placement, resting, supports
from motion.rig.skeleton import SIDE_NAMES
from server import cues
from server.stage.mind import why
from server.stage.mind.minds import Minds
from server.stage.state.world import World


def describe_actor(world: World, minds: Minds, who: str) -> dict[str, Any]:
    actor, state = world[who], world.actors[who]
    affect, body = actor.affect, actor.body
    return {
        "id": who,
        "name": state.name,
        "body": state.body,
        "style": state.style,
        "voice": state.voice,
        "speaking": next((line.utterance for line in state.lines if line.started), None),
        "listening_to": next((a.partner or None for a in state.actions if a.kind == "listen"), None),
        "actions": [action.kind for action in state.actions if action.reports or action.priority],
        "holding": {side: prop for side, prop in zip(SIDE_NAMES, state.holding, strict=True) if prop},
        "seat": state.seat or None,
        "liking": dict(state.liking),
        "tracking": cues.region_weights(state.tracking),
        "position": list(placement.position(body)),
        "facing": math.remainder(math.degrees(placement.heading(body)), 360),
        "mood": dict(zip(MOOD_AXES, affect.mood.tolist(), strict=True)),
        "mood_held": [axis for axis, held in zip(MOOD_AXES, affect.mood_held, strict=True) if held],
        "emotions": {name: felt for name, felt in zip(EMOTIONS, affect.felt.tolist(), strict=True) if felt},
        "feelings": [
            {"emotion": f.emotion, "intensity": f.intensity, "held": f.held, **f.about._asdict()}
            for f in direction.feelings(affect, state.abouts)
        ],
        "temperament": dict(zip(TRAITS, affect.traits.tolist(), strict=True)),
        "manner": dict(zip(Manner.index, actor.manner.values.tolist(), strict=True)),
        "gains": manner.gains(body),
        "conditions": resting.conditions(body),
        "posture": supports.pose_name(body) or resting.posture(body),
        "resting_on": (state.support or cues.FLOOR) if state.posture else None,
        "controllers": manner.controller_shares(body),
        **why.inner_life(minds, who),
    }
