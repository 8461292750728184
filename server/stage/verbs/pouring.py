"""Pouring into a cup that stands somewhere, or that someone holds out."""

import math
from functools import partial

from msgspec.structs import replace

from common.names import actor_id
from motion.api import contacts, eyes, hand_goals, hands, placement, touch, walking
from motion.core.rotations import about, quat, rotate, yawed
from motion.core.vectors import FORWARD, LEFT, ORIGIN, UP, Vec3, heading_to, sided, vec
from motion.rig.skeleton import sign_of
from server import cues
from server.stage.frame import PART, Thing
from server.stage.scheduler import ActionContext
from server.stage.set.furniture import STREAM
from server.stage.state import places
from server.stage.state.action import HANDS, LEGS, ActionError
from server.stage.verbs import joint
from server.stage.verbs.give import come_to_hand_over
from server.stage.verbs.reach import come_within_reach
from server.stage.verbs.take_put import hand_for_prop, pick_up, require_held
from server.stage.verbs.using import require_shape

# On the way to pouring and back: degrees of tilt, metres from the rim to the spout, and seconds.
TIPPING = ((38, 0.12, 0.85), (76, 0.075, 0.45), (96, 0.06, 0.3))
EMPTYING_DEG, RIGHTING = 106, ((62, 0.09, 0.4), (25, 0.14, 0.4))
SHORTER_TILT = {"bottle": 1.0, "can": 0.85, "cup": 0.72}
ELBOW, STREAM_M, HELD_OUT_ARMS = Vec3(0.9, -0.35, -0.2), 0.009, Vec3(-0.2, -0.62, 0.85)
THUMB_UP, ABOVE_THE_CUP_M, LOWER_M = hands.Contact(FORWARD, LEFT, ORIGIN), 0.16, 0.03
FROM_BEHIND, LOOK_AGAIN_S, PATIENCE_S = math.radians(15), 0.1, 6.0


def parts_to_pour(ctx: ActionContext, cue: cues.Pour) -> list[str]:
    """Of two things in its hands, it pours from the one that is not the cup."""
    ctx.action.thing = actor_id(cue.into)
    require_shape(ctx, ctx.action.thing, "cup")
    other = next((prop for prop in ctx.state.holding if prop not in ("", ctx.action.thing)), None)
    parts = hand_for_prop(ctx, replace(cue, prop=cue.prop or other))
    if ctx.action.prop == ctx.action.thing:
        raise ActionError("empty_handed", f'"{ctx.who}" has nothing to pour from. Name the "prop".')
    require_shape(ctx, ctx.action.prop, *SHORTER_TILT)
    return parts


def pour(ctx: ActionContext, cue: cues.Pour) -> bool:
    layout, cup = ctx.world.set, places.require(ctx.world, ctx.action.thing)
    if not pick_up(ctx, ctx.action.prop):
        return False
    require_held(ctx, ctx.action.prop)
    ctx.once("carry", lambda: hands.free(ctx.body, ctx.action.side))
    if not _is_at_the_cup(ctx, cup):
        return False
    if "flowed" not in ctx.action.steps and ctx.has_moved("cup", layout.position(cup)):
        raise ActionError("gone", f'"{cup}" was moved away.')
    rim = ctx.first("rim", lambda: layout.position(cup) + UP * layout.things[cup].size[1])

    def tip(name: str, degrees: float, above_m: float, seconds: float) -> bool:
        send = partial(_tip, ctx, rim + UP * above_m, degrees, seconds)
        return ctx.once(name, send) and ctx.pause(name, seconds)

    def start_stream() -> None:
        length_m = TIPPING[-1][1] + layout.things[cup].size[1] / 2
        stream = Thing(_stream_of(ctx), PART, STREAM, (STREAM_M, length_m, STREAM_M))
        if len(layout.slots) < len(layout.scenery.pieces):
            layout.place(stream, rim + UP * (TIPPING[-1][1] - length_m), 0.0)

    ctx.once(
        "watch", lambda: eyes.glance_at(ctx.body, rim, cue.seconds + sum(it[2] for it in TIPPING + RIGHTING))
    )
    return (
        all(tip(f"tip {row}", *it) for row, it in enumerate(TIPPING))
        and ctx.once("flow", start_stream)
        and tip("flowing", EMPTYING_DEG, TIPPING[-1][1], cue.seconds)
        and ctx.once("flowed", lambda: end_pouring(ctx, None))
        and all(tip(f"right {row}", *it) for row, it in enumerate(RIGHTING))
    )


def end_pouring(ctx: ActionContext, error: ActionError | None) -> None:
    if "flow" in ctx.action.steps and _stream_of(ctx) in ctx.world.set.parts:
        ctx.world.set.remove(_stream_of(ctx))


def _stream_of(ctx: ActionContext) -> str:
    return f"{ctx.who}__stream"


def _is_at_the_cup(ctx: ActionContext, cup: str) -> bool:
    layout, holder = ctx.world.set, ctx.world.holder_of(cup)
    if "rim" in ctx.action.points:
        return True
    if not holder:
        if not layout.is_upright(cup):
            raise ActionError("unsuitable", f'"{cup}" is lying on its side.')
        return come_within_reach(ctx, "to the cup", layout.position(cup) + UP * ABOVE_THE_CUP_M)
    if holder == ctx.who:
        side = ctx.state.holding.index(cup)
        at = sided(HELD_OUT_ARMS, sign_of(ctx.action.side)) * placement.rig(ctx.body).arm_length
        ctx.once("both hands", lambda: ctx.scheduler.claim(ctx, [HANDS[side], LEGS]))
        if walking.is_stepping(ctx.body):
            ctx.look_again_in(LOOK_AGAIN_S)
            return False
        return _hold_out(
            ctx, side, cup, touch.shoulders(ctx.body) + rotate(yawed(placement.heading(ctx.body)), at)
        )
    ctx.once("legs", lambda: ctx.scheduler.claim(ctx, [LEGS]))
    if not come_to_hand_over(ctx, holder):
        return False
    ctx.once("ask", lambda: joint.invite(ctx, holder, "hold_out", cues.Pour(holder, cup)))
    ctx.look_again_in(LOOK_AGAIN_S)
    if not (other := joint.other_part(ctx)) or ctx.pause("patience", PATIENCE_S):
        raise ActionError("refused", f'"{holder}" did not hold "{cup}" out: they are busy.')
    return other.action.steps.get("held out", False)


def parts_to_hold_out(ctx: ActionContext, cue: cues.Pour) -> list[str]:
    require_held(ctx, cue.into)
    ctx.action.side = ctx.state.holding.index(cue.into)
    return [HANDS[ctx.action.side]]


def hold_out(ctx: ActionContext, cue: cues.Pour) -> bool:
    """The other half of `pour`."""
    ctx.look_again_in(LOOK_AGAIN_S)
    if not (pourer := joint.other_part(ctx)):
        return True
    require_held(ctx, cue.into)
    if "held out" in ctx.action.steps or not walking.is_stepping(ctx.body):
        _hold_out(
            ctx, ctx.action.side, cue.into, hand_goals.handing_place(pourer.body, ctx.body) - UP * LOWER_M
        )
    return False


def _hold_out(ctx: ActionContext, side: int, cup: str, base: Vec3) -> bool:
    def send() -> None:
        hands.reach(ctx.body, side, hand_goals.to_grasp(ctx.body, side, ctx.world.held(cup), base, True, 0.5))
        eyes.glance_at(ctx.body, base, PATIENCE_S / 2)

    return ctx.step("held out", send, lambda: hands.has_arrived(ctx.body, side))


def _tip(ctx: ActionContext, spout: Vec3, degrees: float, seconds: float) -> None:
    """The forearm rolls, and the hand goes wherever keeps the spout there."""
    side, prop, piece = ctx.action.side, ctx.world.held(ctx.action.prop), ctx.world.set[ctx.action.prop]
    shape = hand_goals.to_grasp(ctx.body, side, prop, spout, True, 0.5).shape
    facing = heading_to(touch.shoulders(ctx.body), spout) - sign_of(side) * FROM_BEHIND
    level = hands.wrist_for(ctx.body, side, THUMB_UP, spout, facing)[1]
    turn = (
        about(
            rotate(yawed(facing), FORWARD), sign_of(side) * math.radians(degrees * SHORTER_TILT[prop.shape])
        )
        * level
    )
    mouth = vec(piece.settles.position) + rotate(quat(piece.settles.rotation), UP * prop.size[1])
    goal = hands.HandGoal(spout - rotate(turn, mouth), shape, turn, seconds)
    contacts.hold(ctx.body, side, contacts.STAGE, goal, ELBOW)
