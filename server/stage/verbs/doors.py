"""Opening and closing a door or a cupboard, by its handle."""

import math
from typing import NamedTuple

import numpy as np

from common.names import actor_id
from motion.api import contacts, eyes, grip_shape, hands, manner, placement, walking, weigh
from motion.core.rotations import rotate, unrotate, yawed
from motion.core.scalars import clamp, mix
from motion.core.vectors import Vec3, between, heading_to
from motion.rig.skeleton import RIGHT_SIDE, sign_of
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.set.furniture import LEAVES, OPEN_ANGLE
from server.stage.set.layout import leaf_of
from server.stage.state import places
from server.stage.state.action import HANDS, LEGS, ActionError
from server.stage.verbs.crowding import others_of
from server.stage.verbs.reach import require_height
from server.stage.verbs.routing import Destination, go
from server.stage.verbs.using import accompany, be_noticed, require_shape
from server.stage.verbs.walk import get_up


class Standpoint(NamedTuple):
    """Where the actor is, from the handle of a leaf that is this share of the way open."""

    opened: float
    beyond_arms: float  # away from the hinge
    ahead_arms: float  # out of its front
    facing_deg: float  # to the left of straight at the closed front


class DoorSteps(NamedTuple):
    start: Standpoint
    corner: Standpoint  # that the steps curve towards
    end: Standpoint
    holds_for: float  # a share of the swing. The leaf goes on by itself.


# By whether it opens, and whether the actor is in front.
_OUTSIDE, _DOORWAY, _INSIDE = (
    Standpoint(0, -0.38, -1.15, 170),
    Standpoint(0, -0.45, -0.55, 0),
    Standpoint(0, -0.72, 1.0, 205),
)
SWINGS = {
    (True, True): DoorSteps(
        Standpoint(0, 0.25, 1.06, -12), Standpoint(0, 0.42, 1.5, 0), Standpoint(0, 0.1, 1.95, -22), 0.32
    ),
    (True, False): DoorSteps(_OUTSIDE, _DOORWAY, _INSIDE, 1),
    (False, True): DoorSteps(
        Standpoint(1, 1.05, -0.1, -2), Standpoint(0.5, 0.7, 0.72, 0), Standpoint(0, -0.05, 1.15, 12), 1
    ),
    (False, False): DoorSteps(_INSIDE, _DOORWAY, _OUTSIDE, 1),
}
FORCE = {"always": 0.25, "forceful": 0.9, "lively": 0.2, "guarded": -0.4, "heavy": -0.25, "gentle": -0.2}
SWING_S, REACH_S, SLAMS_FROM = (2.0, 1.2), (0.85, 0.5), 0.7  # at the least force and the most
SLAM_S, SLAM_HELD_FOR, SLAM_FOLLOWED_FOR, CUPBOARD_QUICKER = 0.62, 0.55, 0.35, 0.85
SHORTEST_ARM_M, SLIPS_OFF_M, SLIPS_OFF_S, BODY_CLEAR_M = 0.4, 0.17, 0.24, 0.16
ROUND_THE_BAR, GRIP_CURL = (
    hands.Contact(Vec3(-0.25, 0.0, 1.0), Vec3(1.0, 0.15, 0.25), Vec3(0.9, -0.3, 0.0)),
    0.62,
)


def parts_to_swing(ctx: ActionContext, cue: cues.Open | cues.Close) -> list[str]:
    ctx.action.thing = actor_id(cue.thing)
    require_shape(ctx, ctx.action.thing, *LEAVES)
    return [] if ctx.world.set.is_open(ctx.action.thing) == isinstance(cue, cues.Open) else [LEGS]


def swing(ctx: ActionContext, cue: cues.Open | cues.Close) -> bool:
    layout, name, numbers, opens = (
        ctx.world.set,
        ctx.action.thing,
        ctx.action.numbers,
        isinstance(cue, cues.Open),
    )
    require_shape(ctx, name, *LEAVES)
    if "swing" not in ctx.action.steps and layout.is_open(name) == opens:
        return True
    if ctx.has_moved("frame", layout.position(name)):
        ctx.scheduler.start_again(ctx)
    if not (get_up(ctx) and ctx.once("plan", lambda: _plan(ctx, opens))):
        return False
    in_front, force = bool(numbers["in front"]), numbers["force"]
    way, slams = SWINGS[opens, in_front], not opens and force > SLAMS_FROM
    flung = slams and in_front  # from behind, the actor must be out of the way first
    seconds = (
        SLAM_S
        if flung
        else mix(*SWING_S, force) * (1.0 if layout.things[name].shape == "door" else CUPBOARD_QUICKER)
    )
    holds_for, reach_s = SLAM_HELD_FOR if flung else way.holds_for, mix(*REACH_S, force)
    start, corner, end = (_stand(ctx, it) for it in way[:3])

    if flung:
        end = corner = start._replace(position=between(start.position, corner.position, SLAM_FOLLOWED_FOR))

    def take_hold() -> None:
        _claim_a_hand(ctx, RIGHT_SIDE if in_front else 1 - RIGHT_SIDE)
        _hold_handle(ctx, start, not opens, reach_s, curl=0.35)
        eyes.glance_at(ctx.body, _handle(ctx), reach_s / 2)

    def grip() -> None:
        _hold_handle(ctx, start, not opens, walking.SETS_OFF_S)
        walking.shuffle(ctx.body, end.position, end.facing or 0.0, seconds, corner.position)

    def set_going() -> None:
        _hold_handle(ctx, end, mix(not opens, opens, holds_for), seconds * holds_for)
        layout.swing_leaf(name, opens, seconds, slams)
        accompany(ctx, "put_force_in" if force > SLAMS_FROM else "")
        for who, state in ctx.world.actors.items():
            if any(LEGS in action.parts for action in state.actions):
                ctx.scheduler.rouse(who)  # its way may be closed

    def let_go() -> None:
        if opens and holds_for < 1.0:  # round the edge, or the leaf would go through it
            _hold_handle(ctx, end, holds_for, SLIPS_OFF_S, curl=0.2, off_m=SLIPS_OFF_M)

    return (
        go(ctx, "to the handle", lambda: start)
        and ctx.once("take hold", take_hold)
        and ctx.pause("reach", reach_s)
        and ctx.once("grip", grip)
        and ctx.pause("latch", walking.SETS_OFF_S)
        and ctx.once("swing", set_going)
        and ctx.pause("held", seconds * holds_for)
        and ctx.once("slip off", let_go)
        and ctx.pause("slipping off", 0.0 if flung else SLIPS_OFF_S)
        and ctx.once("let go", lambda: ctx.scheduler.let_go_of_hands(ctx))
        and ctx.pause("swinging", seconds * (1.0 - holds_for) - SLIPS_OFF_S * (not flung))
        and (not slams or be_noticed(ctx))
        and not walking.is_shuffling(ctx.body)
    )


def _plan(ctx: ActionContext, opens: bool) -> None:
    layout, name, numbers = ctx.world.set, ctx.action.thing, ctx.action.numbers
    if all(ctx.state.holding):
        raise ActionError("hands_full", f'"{ctx.who}" has no hand free for "{name}".')
    for who, state in ctx.world.actors.items():
        if who != ctx.who and any(it.thing == name and "in front" in it.numbers for it in state.actions):
            raise ActionError("busy", f'"{who}" is already on the way to "{name}".')
    require_height(ctx, _handle(ctx))
    here = unrotate(yawed(layout.yaw(name)), places.spot(ctx.world, ctx.who) - layout.position(name))
    numbers["in front"] = here.z >= 0.0 or layout.things[name].shape != "door"
    numbers["force"] = clamp(weigh(FORCE, manner.qualities(ctx.body)), 0.0, 1.0)
    start, _, end = (_stand(ctx, it).position[::2] for it in SWINGS[opens, bool(numbers["in front"])][:3])
    swept = [_stand(ctx, Standpoint(opened, 0.0, 0.0, 0.0)).position[::2] for opened in (0.3, 0.65, 1.0)]
    boxes = layout.boxes_but(name)
    if (boxes.gaps(np.array([start, end])) < BODY_CLEAR_M).any() or (boxes.gaps(np.array(swept)) < 0.0).any():
        raise ActionError(
            "no_room", f'There is no room to {ctx.action.kind} "{name}": furniture is in the way.'
        )
    if (others_of(ctx).nearest_m(np.array(swept)) < 2.0 * BODY_CLEAR_M).any():
        raise ActionError("blocked", f'Someone is standing where "{name}" swings.')


def _claim_a_hand(ctx: ActionContext, best: int) -> None:
    ctx.action.side = best ^ bool(ctx.state.holding[best])
    ctx.scheduler.claim(ctx, [HANDS[ctx.action.side]])


def _handle(ctx: ActionContext, off_m: float = 0.0) -> Vec3:
    """The one on the actor's side, where it is now."""
    layout, leaf = ctx.world.set, leaf_of(ctx.action.thing)
    shares, size = LEAVES[layout.things[ctx.action.thing].shape].handle, layout.parts[leaf].size
    face = 1.0 if ctx.action.numbers.get("in front", True) else -1.0
    offset = Vec3(shares.x * size[0] - off_m, shares.y * size[1], face * shares.z * size[2])
    return layout.position(leaf) + rotate(yawed(layout.yaw(leaf)), offset)


def _stand(ctx: ActionContext, stand: Standpoint) -> Destination:
    layout, name = ctx.world.set, ctx.action.thing
    leaf, arm_m = LEAVES[layout.things[name].shape], max(placement.rig(ctx.body).arm_length, SHORTEST_ARM_M)
    handle_m = (0.5 - leaf.handle.x) * layout.parts[leaf_of(name)].size[0]
    offset = Vec3(-handle_m - stand.beyond_arms * arm_m, 0.0, stand.ahead_arms * arm_m)
    spot = layout.point_of(name, leaf.hinge) + rotate(
        yawed(layout.yaw(name) + stand.opened * OPEN_ANGLE), offset
    )
    heading = layout.yaw(name) + math.pi + math.radians(stand.facing_deg)
    return Destination(spot._replace(y=placement.position(ctx.body).y), heading, seat=layout.slots[name])


def _hold_handle(
    ctx: ActionContext,
    stand: Destination,
    opened: float,
    seconds: float,
    curl: float = GRIP_CURL,
    off_m: float = 0.0,
) -> None:
    """The hand swivels on the bar, to be in line with the arm once the actor and the leaf are so."""
    layout, name, side = ctx.world.set, ctx.action.thing, ctx.action.side
    leaf = leaf_of(name)
    to_turn = layout.yaw(name) + opened * OPEN_ANGLE - layout.yaw(leaf)
    hinge, handle = layout.point_of(name, LEAVES[layout.things[name].shape].hinge), _handle(ctx, off_m)
    aside = Vec3(sign_of(side) * placement.rig(ctx.body).arm_length / 2, 0.0, 0.0)
    elbow = stand.position + rotate(yawed(stand.facing or 0.0), aside)
    facing = heading_to(elbow, hinge + rotate(yawed(to_turn), handle - hinge)) - to_turn
    wrist, turn = hands.wrist_for(ctx.body, side, ROUND_THE_BAR, handle, facing)
    goal = hands.HandGoal(wrist, grip_shape(curl), turn, seconds)
    contacts.hold(ctx.body, side, contacts.on_piece(layout.slots[leaf], layout[leaf]), goal)
