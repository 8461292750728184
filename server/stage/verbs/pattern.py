"""The test pattern: a pose that shows at a glance whether an engine has its sides and its forward right."""

from motion.api import eyes, placement
from server import cues
from server.stage.scheduler import ActionContext

GESTURE, STEP_LEGS, SHOWN_AFTER_S = "raise_hand", 0.7, 2.0


def show_pattern(ctx: ActionContext, cue: cues.TestPattern) -> bool:
    ctx.once("begin", lambda: _begin(ctx, cue))
    ctx.action.lingering = ctx.pause("arrive", SHOWN_AFTER_S)
    return ctx.action.lingering


def end_pattern(ctx: ActionContext, error: object) -> None:
    if ctx.action.started:
        eyes.wink(ctx.world[ctx.who].face, False)
        ctx.scheduler.stop(ctx.who, ctx.action.priority, "its end", lambda a: a.parent == ctx.action.serial)


def _begin(ctx: ActionContext, cue: cues.TestPattern) -> None:
    body, who = ctx.body, ctx.who
    ctx.scheduler.stop(
        who, ctx.action.priority, "another", lambda a: a.kind == "test_pattern" and a is not ctx.action
    )
    eyes.wink(ctx.world[who].face, True)
    ahead = placement.steered_ahead(body) * (STEP_LEGS * placement.rig(ctx.body).leg_length)
    x, _, z = map(float, placement.steered_position(body) + ahead)
    ctx.scheduler.take_step(ctx, cues.Gesture(who, GESTURE, hand="left", hold=True, priority=cue.priority))
    # Not a step of the pattern, which should stand even if the way is blocked.
    ctx.scheduler.add(cues.Walk(who, cues.on_the_floor((x, z)), priority=cue.priority), reports=False)
