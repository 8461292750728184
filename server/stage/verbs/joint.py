"""A joint action: one actor leads it, and another is given the second part. The two end together."""

from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state.action import Action

LED_BY = "led by"  # the key in `numbers` of the serial of the first part


def invite(leader: ActionContext, partner: str, kind: str, cue: cues.ActorCue) -> ActionContext:
    """`kind` is the verb of the second part, which ranks as the first does and reports nothing."""
    second = ActionContext(leader.scheduler, partner, leader.scheduler.add(cue, reports=False))
    second.action.kind, second.action.priority = kind, leader.action.priority
    second.action.prop, second.action.partner, leader.action.partner = leader.action.prop, leader.who, partner
    second.action.numbers[LED_BY] = leader.action.serial
    leader.scheduler.rouse(partner)
    return second


def other_part(ctx: ActionContext) -> ActionContext | None:
    """While it lasts."""
    state = ctx.world.actors.get(ctx.action.partner)
    halves = (
        it for it in (state.actions if state else ()) if it.partner == ctx.who and _are_one(it, ctx.action)
    )
    action = next(halves, None)
    return ActionContext(ctx.scheduler, ctx.action.partner, action) if action else None


def _are_one(one: Action, other: Action) -> bool:
    return one.numbers.get(LED_BY) == other.serial or other.numbers.get(LED_BY) == one.serial
