"""Playing a user's clip, by its own cue or as a gesture."""

import math

import numpy as np

from motion.api import clips, external, placement, seats, walking
from motion.core.vectors import length
from motion.world.neighbours import BODY_RADIUS_M
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state.action import CLIP, HANDS, HEAD, LEGS, ActionError
from server.stage.state.playback import definition_for, playback_of
from server.stage.verbs.walk import get_up

ARMS = ("left_arm", "right_arm")
SOONEST_LOOK_S, MAY_SPEED_UP_M_S, NEARING_M = 0.2, 4.0, 0.001


def clip_parts(ctx: ActionContext, cue: cues.PlayClip) -> list[str]:
    return parts_for(ctx, playback_of(definition_for(cue, ctx.world.library), cue.hold))


def parts_for(ctx: ActionContext, playback: clips.Playback) -> list[str]:
    """A clip owns only what it makes use of. A loop on the legs is a background, and lends its hands."""
    facts = playback.clip.facts
    on_its_seat = facts.stays_seated and seats.is_sitting(ctx.body) and not ctx.state.posture
    legs = [LEGS] if facts.needs_legs and "legs" in playback.parts and not on_its_seat else []
    if legs and playback.loop:
        return legs
    return [HANDS[side] for side in busy_sides(playback)] + legs or [HEAD]


def busy_sides(playback: clips.Playback) -> list[int]:
    uses_arm = playback.clip.facts.uses_arm
    return [side for side in range(2) if ARMS[side] in playback.parts and uses_arm[side ^ playback.mirrored]]


def clip(ctx: ActionContext, cue: cues.PlayClip) -> bool:
    numbers = ctx.action.numbers
    if CLIP not in numbers:
        if LEGS in ctx.action.parts and not (seats.is_on_its_feet(ctx.body) or get_up(ctx)):
            return False
        begin(ctx, playback_of(definition_for(cue, ctx.world.library), cue.hold))
    if cue.seconds is not None and ctx.pause("play", cue.seconds):
        return True
    if has_ended(ctx):
        ctx.action.lingering = cue.hold and cue.seconds is None
        return ctx.action.lingering or not cue.hold
    return False


def begin(ctx: ActionContext, playback: clips.Playback) -> None:
    owns_legs = LEGS in ctx.action.parts
    if owns_legs:
        ctx.scheduler.let_go_of_reaches(ctx)
    if owns_legs and playback.loop and playback.mood > 0:
        playback = playback._replace(start_s=clips.matching_start_s(ctx.body, playback))
    ctx.action.numbers[CLIP] = clips.start(ctx.body, playback._replace(owns_legs=owns_legs))
    ctx.action.numbers["travels"] = float(owns_legs and playback.root_motion and playback.clip.facts.is_gait)


def has_ended(ctx: ActionContext) -> bool:
    """Raises ActionError for a walk that is about to meet something, since a clip cannot steer."""
    if clips.has_ended(ctx.body, int(ctx.action.numbers[CLIP])):
        return True
    if ctx.action.numbers["travels"] and not external.owns_root(ctx.body):
        ctx.look_again_in(_clear_s(ctx))
    return False


def _clear_s(ctx: ActionContext) -> float:
    """How long it is sure to meet nothing. A change in the set wakes it sooner."""
    x, _, z = placement.position(ctx.body)
    room_m, boxes = cues.FLOOR_M - max(abs(x), abs(z)), ctx.world.set.boxes()
    if len(boxes.centres):
        room_m = min(room_m, float(boxes.gaps(np.array([x, z])).min()))
    velocity = placement.velocity(ctx.body)
    ahead = walking.stopping_place(ctx.body) + velocity * SOONEST_LOOK_S
    spare_m = room_m - BODY_RADIUS_M - math.dist((x, z), ahead[::2])
    if spare_m < 0:
        now_m, *later_m = boxes.gaps(np.linspace((x, z), ahead[::2], 5)).min(axis=-1, initial=np.inf)
        if min(later_m) < min(now_m - NEARING_M, BODY_RADIUS_M) or max(map(abs, ahead)) > cues.FLOOR_M:
            raise ActionError("blocked", "The clip was walking into something, and cannot steer round it.")
    return max(spare_m / (length(velocity) + MAY_SPEED_UP_M_S), SOONEST_LOOK_S)
