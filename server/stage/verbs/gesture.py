"""Performing a gesture."""

import random

from common.names import actor_id
from motion.api import GestureRequest, SpeechTiming, gestures, walking
from motion.rig.skeleton import SIDE_NAMES
from motion.world.props import HeldProp
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.set.furniture import SIZES_M
from server.stage.state.action import HANDS, HEAD, LEGS, ActionError
from server.stage.verbs.reach import choose_hand
from server.stage.verbs.walk import get_up

HALT_S = 1.0
POISE = "poise"  # the gesture whose first key is where the hands wait between strokes


def gesture_parts(ctx: ActionContext, cue: cues.Gesture) -> list[str]:
    """Choose the leading hand. A hand that is full or at work sits the gesture out."""
    written, action = ctx.world.library.gesture[actor_id(cue.name)], ctx.action
    action.side = choose_hand(ctx, cue.hand, None)
    for side, prop in enumerate(ctx.state.holding):
        if (
            prop
            and ctx.world.set.things[prop].shape in written.props
            and cue.hand in (None, SIDE_NAMES[side])
        ):
            action.side, action.prop = side, prop
    wanted = [action.side ^ role for role in written.roles()]
    asked = action.side if cue.hand or action.prop else None
    free = [
        s
        for s in wanted
        if ctx.state.holding[s] in ("", action.prop) and (s == asked or not ctx.scheduler.is_at_work(ctx, s))
    ]
    if len(free) < len(wanted) and (written.needs_both_hands or (len(wanted) == 1 and not free)):
        raise ActionError("hands_full", f'"{ctx.who}" has no hand free for "{cue.name}".')
    return ([HANDS[side] for side in free] or [HEAD]) + ([LEGS] if written.needs_legs else [])


def gesture(ctx: ActionContext, cue: cues.Gesture) -> bool:
    if LEGS in ctx.action.parts and not (
        get_up(ctx) and ctx.pause("halt", HALT_S if walking.is_stepping(ctx.body) else 0.0)
    ):
        return False
    if "seconds" not in ctx.action.numbers:
        ctx.action.numbers["seconds"] = perform(ctx, cue, ctx.dice())
    if not ctx.pause("perform", ctx.action.numbers["seconds"]):
        return False
    ctx.action.lingering = cue.hold
    return True


def perform(ctx: ActionContext, cue: cues.Gesture, dice: random.Random) -> float:
    """Start a gesture on the parts that the action owns, and say how many seconds it takes."""
    library, action = ctx.world.library, ctx.action
    written, style = library.gesture[actor_id(cue.name)], library.style[ctx.state.style]
    timing = prop = None
    if timed := action.timed:
        # The first frame already shows one tick of it.
        apex_s = max(timed.apex_s - ctx.now_s, 0.0) + 1 / ctx.stage.rate
        timing = SpeechTiming(
            apex_s, timed.poised_until_s - ctx.now_s, library.gesture[POISE], timed.line_size
        )
    if written.props:
        mimed = HeldProp(written.props[0], SIZES_M["prop", written.props[0]])
        prop = ctx.world.held(action.prop) if action.prop in ctx.world.set.things else mimed
    size = cue.size * style.gesture_size
    request = GestureRequest(
        written, action.side, action.sides, size, style.gesture_time, cue.hold, timing, prop
    )
    return gestures.start(ctx.body, request, library.shape, dice)
