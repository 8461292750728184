"""Taking and putting props. Each starts from what the hands already hold."""

from functools import partial

from common.names import actor_id
from motion.api import envelope, eyes, hand_goals, hands
from motion.core.rotations import inverse, quat, unrotate, yawed
from motion.core.vectors import UP, Vec3
from motion.world.pieces import NOBODY
from motion.world.props import LONG, SMALL, WIDE
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import HANDS, ActionError
from server.stage.verbs.reach import choose_hand, come_within_reach, move_hand

REGRIP_S, SETTLE_S, SETTLED_M = 0.8, 0.15, 0.01

WithProp = cues.Take | cues.Put | cues.Give | cues.Throw | cues.Drop | cues.Pour


def send_to_grasp(
    ctx: ActionContext, prop: str, base: Vec3, closed: bool, height_share: float | None = None
) -> hands.HandGoal:
    """Returns the goal of the hand that leads."""
    held = ctx.world.held(prop)
    share = hands.grip_share(ctx.body, held) if height_share is None else height_share
    goals = {
        side: hand_goals.to_grasp(ctx.body, side, held, base, closed, share) for side in sides_for(ctx, prop)
    }
    for side, goal in goals.items():
        hands.reach(ctx.body, side, goal._replace(move_s=goals[ctx.action.side].move_s))
    return goals[ctx.action.side]


def sides_for(ctx: ActionContext, prop: str) -> tuple[int, ...]:
    return (0, 1) if ctx.world.held(prop).load == WIDE else (ctx.action.side,)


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
    for each in sides_for(ctx, prop):
        ctx.state.holding[each] = prop


def hand_for_prop(ctx: ActionContext, cue: WithProp) -> list[str]:
    """The hand that holds the prop, or else one to fetch it. None if there is nothing for a hand to do."""
    action = ctx.action
    action.prop = places.require(ctx.world, _meant_prop(ctx, cue.prop))
    if held := action.prop in ctx.state.holding:
        action.side = ctx.state.holding.index(action.prop)
    elif ctx.world.held(action.prop).load != WIDE:
        asked = cue.hand if isinstance(cue, cues.Take) else None
        action.side = choose_hand(ctx, asked, places.spot(ctx.world, action.prop))
    idle = isinstance(cue, cues.Take if held else cues.Put | cues.Drop)
    return [] if idle else [HANDS[side] for side in sides_for(ctx, action.prop)]


def require_held(ctx: ActionContext, prop: str) -> None:
    if prop not in ctx.state.holding:
        raise ActionError("empty_handed", f'"{ctx.who}" does not hold "{prop}". Have them take it first.')


def require_small(ctx: ActionContext, prop: str) -> None:
    if ctx.world.held(places.require(ctx.world, prop)).load != SMALL:
        raise ActionError("unsuitable", f'"{prop}" is too large for "{ctx.action.kind}".')


def _come_to(ctx: ActionContext, name: str, prop: str, base: Vec3, share: float) -> bool:
    """Within reach of where it is gripped, and square to the long side of a wide one that is to be lifted."""
    held = ctx.world.held(prop)
    if (cupboard := ctx.world.set.cupboard_round(base + UP * SETTLED_M)) and not ctx.world.set.is_open(
        cupboard
    ):
        raise ActionError("out_of_reach", f'"{cupboard}" is shut. Have someone open it first.')
    lifted = held.load == WIDE and prop not in ctx.state.holding
    grip = base + UP * max(envelope.LOWEST_M, share * held.size[1] * (held.load == LONG))
    return come_within_reach(ctx, name, grip, ctx.world.set.yaw(prop) if lifted else None)


def take(ctx: ActionContext, cue: cues.Take) -> bool:
    return pick_up(ctx, actor_id(cue.prop))


def pick_up(ctx: ActionContext, prop: str) -> bool:
    world, action = ctx.world, ctx.action
    places.require(world, prop)
    if "hold" in action.steps or prop in ctx.state.holding:
        return True
    if holder := world.holder_of(prop):
        raise ActionError("prop_taken", f'"{prop}" is held by "{holder}". Have them give it or put it down.')
    for side in sides_for(ctx, prop):
        if ctx.state.holding[side]:
            full = f'The {HANDS[side]} of "{ctx.who}" holds "{ctx.state.holding[side]}"'
            raise ActionError("hands_full", f"{full}. Put it down first.")
    if (
        falling_s := world.set[prop].slip_s - world.set[prop].slipping_s
    ) > 0.0 and "reach" not in action.steps:
        ctx.look_again_in(falling_s)
        return False

    base, share = (
        world.set.footing(prop),
        hands.grip_share(ctx.body, world.held(prop)) * world.set.is_upright(prop),
    )
    if ctx.has_moved("prop", base):
        ctx.scheduler.start_again(ctx)
        return pick_up(ctx, prop)

    def reach() -> None:
        send_to_grasp(ctx, prop, base, closed=False, height_share=share)
        eyes.glance_at(ctx.body, base, envelope.reach_time_s(ctx.body, action.side, base) + hands.CLOSE_S)

    return (
        _come_to(ctx, "to the prop", prop, base, share)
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
    if "let go" not in action.steps:
        require_held(ctx, prop)
    if isinstance(cue.on, str) and "let go" not in action.steps:
        if world.set.things[places.require(world, cue.on)].shape in ("seesaw", "door"):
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
        for side in action.sides:
            hands.change_grip(ctx.body, side, None)

    return (
        _come_to(ctx, "to the place", prop, base, hands.grip_share(ctx.body, world.held(prop)))
        and move_hand(ctx, "lower", lower)
        and ctx.pause("steady", 0.1)
        and move_hand(ctx, "let go", let_go)
    )
