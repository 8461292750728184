"""An actor's present state, as plain data."""

import math
from typing import Any

from affect import direction
from affect.emotions import EMOTIONS, MOOD_AXES
from affect.temperament import TRAITS
from motion.moment import Gains, Manner
from motion.rig.skeleton import SIDE_NAMES
from server.stage import cues
from server.stage.company import Company
from server.stage.influence import controller_shares
from server.stage.mind import why
from server.stage.mind.minds import Minds


def describe_actor(company: Company, minds: Minds, who: str) -> dict[str, Any]:
    actor, part = company[who], company.parts[who]
    affect, root = actor.affect, actor.body.root
    return {
        "id": who,
        "name": part.name,
        "body": part.body,
        "style": part.style,
        "voice": part.voice,
        "speaking": next((line.utterance for line in part.lines if line.started), None),
        "listening_to": next((a.partner or None for a in part.actions if a.kind == "listen"), None),
        "actions": [action.kind for action in part.actions if action.reports or action.priority],
        "holding": {side: prop for side, prop in zip(SIDE_NAMES, part.holding, strict=True) if prop},
        "seat": part.seat or None,
        "liking": dict(part.liking),
        "tracking": cues.region_weights(part.tracking),
        "position": root.position.tolist(),
        "facing": math.remainder(math.degrees(root.heading), 360),
        "mood": dict(zip(MOOD_AXES, affect.mood.tolist(), strict=True)),
        "mood_held": [axis for axis, held in zip(MOOD_AXES, affect.mood_held, strict=True) if held],
        "emotions": {name: felt for name, felt in zip(EMOTIONS, affect.felt.tolist(), strict=True) if felt},
        "feelings": [
            {"emotion": f.emotion, "intensity": f.intensity, "held": f.held, **f.about._asdict()}
            for f in direction.feelings(affect, part.abouts)
        ],
        "temperament": dict(zip(TRAITS, affect.traits.tolist(), strict=True)),
        "manner": dict(zip(Manner.index, actor.manner.values.tolist(), strict=True)),
        "gains": dict(zip(Gains.index, actor.body.moment.wanted_gains.values.tolist(), strict=True)),
        "controllers": controller_shares(actor.body),
        **why.inner_life(minds, who),
    }
