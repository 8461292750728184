"""Performing a gesture."""

import math
import random

from common.names import actor_id
from motion.api import (
    GestureRequest,
    GestureSpace,
    SpeechTiming,
    clips,
    gestures,
    resting,
    seats,
    supports,
    walking,
)
from motion.core.scalars import DEGREE
from motion.core.vectors import Vec3
from motion.rig.skeleton import SIDE_NAMES
from motion.world.props import HeldProp
from server import cues
from server.library.catalogue import built_in_library
from server.stage.scheduler import ActionContext
from server.stage.set.furniture import SIZES_M
from server.stage.state.action import CLIP, HANDS, HEAD, LEGS, ActionError
from server.stage.state.playback import playback_of
from server.stage.verbs import clip
from server.stage.verbs.reach import choose_hand
from server.stage.verbs.walk import get_up

HALT_S, SHORTEST_CLIP_LEAD_S, SEATED_LEAN_DEG = 1.0, 0.5, 18.0
POISE = "poise"  # the gesture whose first key is where the hands wait between strokes


def gesture_parts(ctx: ActionContext, cue: cues.Gesture) -> list[str]:
    """Choose the leading hand. A hand that is full or at work sits the gesture out."""
    written, action = ctx.world.library.gesture[actor_id(cue.name)], ctx.action
    if written.clip:
        return _clip_parts(ctx, cue)
    action.side = choose_hand(ctx, cue.hand, None)
    for side, prop in enumerate(ctx.state.holding):
        if (
            prop
            and ctx.world.set.things[prop].shape in written.props
            and cue.hand in (None, SIDE_NAMES[side])
        ):
            action.side, action.prop = side, prop
    roles = [0, 1] if action.timed and action.timed.echo else written.roles()
    wanted = [action.side ^ role for role in roles]
    asked = action.side if cue.hand or action.prop else None
    free = [
        s
        for s in wanted
        if ctx.state.holding[s] in ("", action.prop) and (s == asked or not ctx.scheduler.is_at_work(ctx, s))
    ]
    if len(free) < len(wanted) and (written.needs_both_hands or (len(wanted) == 1 and not free)):
        raise ActionError("hands_full", f'"{ctx.who}" has no hand free for "{cue.name}".')
    return ([HANDS[side] for side in free] or [HEAD]) + ([LEGS] if written.needs_legs else [])


def _clip_parts(ctx: ActionContext, cue: cues.Gesture) -> list[str]:
    """A clip is mirrored for the hand that is asked for, or if its own is full and the other is not."""
    action, playback = ctx.action, playback_of(ctx.world.library.clip[actor_id(cue.name)])
    action.side = own = playback.clip.facts.lead_side ^ playback.mirrored
    taken = [bool(ctx.state.holding[side]) or ctx.scheduler.is_at_work(ctx, side) for side in range(2)]
    if cue.hand and not action.timed:
        action.side = SIDE_NAMES.index(cue.hand)
    elif clip.busy_sides(playback) == [own] and taken[own] and not taken[1 - own]:
        action.side = 1 - own
    parts = clip.parts_for(ctx, _playback(ctx, cue))
    # What the actor does of its own accord neither halts a walk nor gets it out of a chair.
    engaged = seats.is_down(ctx.body) or any(LEGS in other.parts for other in ctx.state.actions)
    left_out = [HANDS[side] for side in range(2) if ctx.scheduler.is_at_work(ctx, side)]
    left_out += [LEGS] if engaged and not action.priority else []
    return [part for part in parts if part not in left_out] or [HEAD]


def _playback(ctx: ActionContext, cue: cues.Gesture) -> clips.Playback:
    playback = playback_of(ctx.world.library.clip[actor_id(cue.name)], cue.hold)
    return playback._replace(loop=False, mirrored=ctx.action.side != playback.clip.facts.lead_side)


def _perform_clip(ctx: ActionContext, cue: cues.Gesture) -> float:
    playback, outline = _playback(ctx, cue), ctx.world.library.gesture[actor_id(cue.name)].clip
    assert outline
    if playback.clip.facts.needs_legs and LEGS not in ctx.action.parts:
        playback = playback._replace(parts=set(playback.parts) - {"legs"})
    # One that is late for its word begins part of the way in.
    late_s = max(outline.apex_s - (timed.apex_s - ctx.now_s), 0.0) if (timed := ctx.action.timed) else 0.0
    late_s = min(late_s, max(outline.apex_s - SHORTEST_CLIP_LEAD_S, 0.0))
    clip.begin(ctx, playback._replace(start_s=late_s * playback.pace))
    return outline.seconds - late_s


def gesture(ctx: ActionContext, cue: cues.Gesture) -> bool:
    numbers = ctx.action.numbers
    if "seconds" not in numbers:
        halts = walking.is_stepping(ctx.body) and not ctx.world.library.gesture[actor_id(cue.name)].clip
        if LEGS in ctx.action.parts and not (get_up(ctx) and ctx.pause("halt", HALT_S if halts else 0.0)):
            return False
        numbers["seconds"] = perform(ctx, cue, ctx.dice())
    if not (clip.has_ended(ctx) if CLIP in numbers else ctx.pause("perform", numbers["seconds"])):
        return False
    ctx.action.lingering = cue.hold
    return True


def perform(ctx: ActionContext, cue: cues.Gesture, dice: random.Random) -> float:
    """Start a gesture on the parts that the action owns, and say how many seconds it takes."""
    library, action = ctx.world.library, ctx.action
    written, style = library.gesture[actor_id(cue.name)], library.style[ctx.state.style]
    if written.clip:
        return _perform_clip(ctx, cue)
    timing = prop = None
    if timed := action.timed:
        # The first frame already shows one tick of it.
        apex_s = max(timed.apex_s - ctx.now_s, 0.0) + 1 / ctx.stage.rate
        poise = (built_in_library() if library.gesture[POISE].clip else library).gesture[POISE]
        own = Vec3(*style.gesture_place), style.gesture_spread
        space = GestureSpace(
            timed.thought,
            timed.vigour,
            timed.glances,
            timed.aside_deg * DEGREE,
            timed.echo,
            timed.earlier,
            seats.is_sitting(ctx.body) or supports.has_no_room_below(ctx.body),
            resting.room(ctx.body),
            any(ctx.state.holding),
            *own,
        )
        again_s = [apex_s + time_s - timed.apex_s for time_s in timed.again_s]
        breadth = timed.line_size * math.sqrt(style.gesture_size)
        timing = SpeechTiming(apex_s, again_s, timed.poised_until_s - ctx.now_s, poise, breadth, space)
    if written.props:
        mimed = HeldProp(written.props[0], SIZES_M["prop", written.props[0]])
        prop = ctx.world.held(action.prop) if action.prop in ctx.world.set.things else mimed
    size, lean_deg = cue.size * style.gesture_size, max(key.pulls.get("lean", 0.0) for key in written.stroke)
    if seats.is_sitting(ctx.body) and size * lean_deg > SEATED_LEAN_DEG:  # the lap is in the way
        size = SEATED_LEAN_DEG / lean_deg
    request = GestureRequest(
        written, action.side, action.sides, size, style.gesture_time, cue.hold, timing, prop
    )
    return gestures.start(ctx.body, request, library.shape, dice)
