"""Where an actor's attention is directed."""

from common.names import actor_id
from motion.api import PERSON, THING, eyes, placement
from motion.rig.skeleton import EYE
from server import cues
from server.stage.state import places
from server.stage.state.actor import Focus
from server.stage.state.world import World


def look(world: World, cue: cues.Look, tick: int) -> None:
    who = actor_id(cue.actor)
    name = actor_id(cue.target) if isinstance(cue.target, str) else ""
    state, body = world.actors[who], world[who].body
    state.look = cue
    state.look_tick = tick
    state.focus = Focus(name, state.focus.role)
    eyes.set_steady(body, cue.steady)
    eyes.let_feet_follow(body, True)
    eyes.end_glance(body)
    attend_to(world, who, cue.target)


def attend_to(world: World, who: str, target: cues.Place | None) -> None:
    body = world[who].body
    name = actor_id(target) if isinstance(target, str) else ""
    if name in world.actors:
        eyes.watch(body, PERSON, world.actors[name].slot)
    elif name in world.set.slots:
        eyes.watch(body, THING, world.set.slots[name])
    elif isinstance(target, list):
        eye_level = placement.position(body).y + placement.rig(body).rest[EYE, 1]
        eyes.watch_point(body, places.point(target, eye_level))
    else:
        eyes.watch_point(body, None)
