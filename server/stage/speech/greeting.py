"""People look round at whoever comes up to them, and acknowledge them."""

import numpy as np

from common.names import actor_id
from motion.api import crowd, placement
from server import cues
from server.stage.scheduler import ActionContext, ActorContext
from server.stage.speech import listening, reacting

SEEN_COMING_M = 3.0  # someone who is making for them
STOPS_BY_M, STOPS_FACING = 1.5, 0.8  # or who only stops this near, and faces them by this cosine


def be_seen_coming(walker: ActionContext, cue: cues.Walk | cues.Run, arrived: bool) -> None:
    world, met = walker.world, actor_id(cue.to) if isinstance(cue.to, str) else ""
    if cue.follow or not (arrived or met in world.actors) or "seen" in walker.action.numbers:
        return
    ids = list(world.actors)
    ways = crowd.positions(world.bodies, world.slots) - placement.position(walker.body)
    distances_m = np.linalg.norm(ways, axis=1)
    if met in world.actors:
        near = [met] if distances_m[ids.index(met)] < SEEN_COMING_M or arrived else []
    else:
        faced = ways @ placement.steered_ahead(walker.body) > STOPS_FACING * distances_m
        near = [ids[row] for row in np.flatnonzero(faced & (distances_m < STOPS_BY_M))]
    for who in near:
        walker.action.numbers["seen"] = 1
        _notice(ActorContext(walker.scheduler, who), walker.who)


def _notice(ctx: ActorContext, newcomer: str) -> None:
    target = ctx.state.look.target
    looks_elsewhere = target is not None and not (isinstance(target, str) and actor_id(target) == newcomer)
    if listening.is_at_leisure(ctx) and not (ctx.state.conversing or looks_elsewhere):
        listening.attend(ctx, newcomer, listening.NOTICE_S)
        reacting.acknowledge(ctx)
