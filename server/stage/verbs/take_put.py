"""Taking and putting props. Each starts from what the hands already hold."""

from functools import partial

from common.names import actor_id
from motion.api import envelope, eyes, hand_goals, hands
from motion.core.rotations import inverse, quat, unrotate, yawed
from motion.core.vectors import UP, Vec3
from motion.world.pieces import NOBODY
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import HANDS, ActionError
from server.stage.verbs.reach import choose_hand, come_within_reach, move_hand

REGRIP_S, SETTLE_S = 0.8, 0.15


def send_to_grasp(
    ctx: ActionContext, prop: str, base: Vec3, closed: bool, height_share: float = 0.5
) -> hands.HandGoal:
    goal = hand_goals.to_grasp(ctx.body, ctx.action.side, ctx.world.held(prop), base, closed, height_share)
    hands.reach(ctx.body, ctx.action.side, goal)
    return goal


def close_hand(ctx: ActionContext, prop: str) -> bool:
    """A step that makes the prop this hand's."""
    close = partial(hands.change_grip, ctx.body, ctx.action.side, ctx.world.held(prop))
    return move_hand(ctx, "close", close) and ctx.once("hold", lambda: hold(ctx, prop))


def hold(ctx: ActionContext, prop: str) -> None:
    """The prop is now this hand's, and slips upright in it, keeping the way that it faced."""
    world, side = ctx.world, ctx.action.side
    world.drop(prop, fall=False)
    grip = hands.hold(ctx.body, side, world.held(prop), quat(world.set[prop].on_stage.rotation))
    world.regrip(prop, (ctx.state.slot, side), grip, REGRIP_S)
    ctx.state.holding[side] = prop


def hand_for_prop(ctx: ActionContext, cue: cues.Take | cues.Put | cues.Give) -> list[str]:
    """The hand that holds the prop, or else one to fetch it. None if there is nothing for a hand to do."""
    action = ctx.action
    action.prop = _meant_prop(ctx, cue.prop)
    if held := action.prop in ctx.state.holding:
        action.side = ctx.state.holding.index(action.prop)
    else:
        asked = cue.hand if isinstance(cue, cues.Take) else None
        action.side = choose_hand(ctx, asked, places.spot(ctx.world, action.prop))
    return [] if isinstance(cue, cues.Take if held else cues.Put) else [HANDS[action.side]]


def take(ctx: ActionContext, cue: cues.Take) -> bool:
    return pick_up(ctx, actor_id(cue.prop))


def pick_up(ctx: ActionContext, prop: str) -> bool:
    world, action = ctx.world, ctx.action
    places.require(world, prop)
    if "hold" in action.steps or prop in ctx.state.holding:
        return True
    if holder := world.holder_of(prop):
        raise ActionError("prop_taken", f'"{prop}" is held by "{holder}". Have them give it or put it down.')
    if ctx.state.holding[action.side]:
        full = f'The {HANDS[action.side]} of "{ctx.who}" holds "{ctx.state.holding[action.side]}"'
        raise ActionError("hands_full", f"{full}. Put it down first.")

    base = world.set.position(prop)
    if ctx.has_moved("prop", base):
        ctx.scheduler.start_again(ctx)
        return pick_up(ctx, prop)

    def reach() -> None:
        send_to_grasp(ctx, prop, base, closed=False)
        eyes.glance_at(ctx.body, base, envelope.reach_time_s(ctx.body, action.side, base) + hands.CLOSE_S)

    return (
        come_within_reach(ctx, "to the prop", base + UP * envelope.LOWEST_M)
        and move_hand(ctx, "reach", reach)
        and close_hand(ctx, prop)
    )


def _meant_prop(ctx: ActionContext, named: str | None) -> str:
    """The prop that a cue means: the one named, else what the leading hand or the other holds."""
    lead = ctx.lead_side
    prop = actor_id(named) if named else ctx.state.holding[lead] or ctx.state.holding[1 - lead]
    if not prop:
        raise ActionError("empty_handed", f'"{ctx.who}" holds nothing. Have them take something first.')
    return prop


def put(ctx: ActionContext, cue: cues.Put) -> bool:
    world, action = ctx.world, ctx.action
    prop = places.require(world, action.prop)
    if "let go" not in action.steps and prop not in ctx.state.holding:
        raise ActionError("empty_handed", f'"{ctx.who}" does not hold "{prop}". Have them take it first.')
    if isinstance(cue.on, str) and "let go" not in action.steps:
        if world.set.things[places.require(world, cue.on)].shape == "seesaw":
            raise ActionError("unsuitable", f'"{prop}" would slide off "{cue.on}". Put it somewhere else.')
        if sitter := next((who for who, state in world.actors.items() if state.seat == actor_id(cue.on)), ""):
            raise ActionError("seat_taken", f'"{sitter}" is sitting on "{cue.on}".')
        if ctx.has_moved("support", places.spot(world, cue.on)):
            ctx.scheduler.start_again(ctx)
    base = ctx.first("place", lambda: places.resting_place(world, cue.on, ctx.who))

    def lower() -> None:
        wrist, _, hand, *_ = send_to_grasp(ctx, prop, base, closed=True)
        assert hand
        upright = unrotate(hand, base - wrist), inverse(hand) * yawed(world.set.yaw(prop))
        world.regrip(prop, (ctx.state.slot, action.side), upright, REGRIP_S)
        eyes.glance_at(ctx.body, base, envelope.reach_time_s(ctx.body, action.side, base))

    def let_go() -> None:
        world.drop(prop, fall=False)
        world.regrip(prop, (NOBODY, 0), (base, yawed(world.set.yaw(prop))), SETTLE_S)
        hands.change_grip(ctx.body, action.side, None)

    return (
        come_within_reach(ctx, "to the place", base + UP * envelope.LOWEST_M)
        and move_hand(ctx, "lower", lower)
        and ctx.pause("steady", 0.1)
        and move_hand(ctx, "let go", let_go)
    )
