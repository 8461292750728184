"""Playing a user's clip, by its own cue or as a gesture."""

import numpy as np

from motion.api import clips, external, placement, seats, walking
from motion.world.neighbours import BODY_RADIUS_M
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state.action import CLIP, HANDS, HEAD, LEGS, ActionError
from server.stage.state.playback import definition_for, playback_of
from server.stage.verbs.walk import get_up

ARMS = ("left_arm", "right_arm")
LOOK_AHEAD_S, STOPS_SHORT_M = 0.15, 0.1


def clip_parts(ctx: ActionContext, cue: cues.PlayClip) -> list[str]:
    return parts_for(ctx, playback_of(definition_for(cue, ctx.world.library), cue.hold))


def parts_for(ctx: ActionContext, playback: clips.Playback) -> list[str]:
    """A clip owns only what it makes use of. A loop on the legs is a background, and lends its hands."""
    facts = playback.clip.facts
    on_its_seat = facts.stays_seated and seats.is_sitting(ctx.body)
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
    ctx.action.numbers["travels"] = owns_legs and playback.root_motion and playback.clip.facts.is_gait


def has_ended(ctx: ActionContext) -> bool:
    """Raises ActionError for a walk that is about to meet something, since a clip cannot steer."""
    if clips.has_ended(ctx.body, int(ctx.action.numbers[CLIP])):
        return True
    if ctx.action.numbers["travels"] and not external.owns_root(ctx.body):
        here = np.array(placement.position(ctx.body)[::2])
        ahead = (
            np.array(walking.stopping_place(ctx.body)[::2])
            + np.array(placement.velocity(ctx.body)[::2]) * LOOK_AHEAD_S
        )
        boxes = ctx.world.set.boxes()
        gap_now, *gaps = boxes.gaps(np.linspace(here, ahead, 5)).min(axis=-1, initial=np.inf)
        if (
            min(gaps) < min(gap_now - 1e-3, BODY_RADIUS_M + STOPS_SHORT_M)
            or np.abs(ahead).max() > cues.FLOOR_M
        ):
            raise ActionError("blocked", "The clip was walking into something, and cannot steer round it.")
        ctx.look_again_in(LOOK_AHEAD_S)
    return False
