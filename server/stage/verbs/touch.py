"""One actor touches another. The giver's action conducts both, once they are in their places."""

import math

import numpy as np

from motion.api import eyes, manner, placement, seats, supports, touch, walking
from motion.core.vectors import Vec3, heading_to
from motion.rig.skeleton import RIGHT_SIDE, sign_of
from motion.world.crowd import distances, rings
from motion.world.neighbours import BODY_RADIUS_M, TOUCHING_M
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import HANDS, LEGS, ActionError
from server.stage.verbs import joint, touch_beats
from server.stage.verbs.crowding import others_of
from server.stage.verbs.routing import Destination, go
from server.stage.verbs.touch_table import TouchKind, touch_file
from server.stage.verbs.walk import get_up

NOTICE_M, LOOK_AGAIN_S, HAILS_AFTER_S, PATIENCE_S = 2.5, 0.05, 4.0, 8.0
NEAREST_M, CLEAR_M, FURTHER_ARMS, BEARINGS = TOUCHING_M + 0.03, 0.02, 0.7, 36
STAYS_NEAR = 6.0  # metres of walking that are worth a metre less of reach
ACROSS_THE_BODY_M = 3.0  # of walking, to be on the side of the hand that the taker gives
RISES_CLEAR_ARMS = 1.6  # of where the taker will stand
PUSH_OFF_THE_FLOOR = ("sit", "sit_against", "lie")


def touch_someone(ctx: ActionContext, cue: cues.Touch) -> bool:
    kind, name = touch_file().touch[cue.how], places.require(ctx.world, cue.to)
    ctx.once("check", lambda: _check(ctx, cue, name))
    ctx.look_again_in(LOOK_AGAIN_S)
    if not ctx.action.partner and _is_noticed(ctx, name):
        _invite(ctx, cue, kind, name)
    taker = joint.other_part(ctx)
    ready = bool(taker and (ctx.action.steps.get("ready") or _make_ready(taker, ctx, kind)))
    if _has_settled(taker) and "place" not in ctx.action.points and ctx.action.steps.get("to them"):
        del ctx.action.steps["to them"]  # it got there while they were still rising
    if not (get_up(ctx) and go(ctx, "to them", lambda: _destination(ctx, kind, name)) and taker):
        return False
    if not taker.action.started and ctx.pause("patience", PATIENCE_S):
        raise ActionError("refused", f'"{name}" is busy with something that ranks higher.')
    ctx.action.steps["ready"] = ready
    if not ready:
        return False
    if ctx.action.numbers["willingness"] < kind.refused_below:
        return touch_beats.be_refused(ctx, taker, kind)
    if not all(touch_beats.play(ctx, taker, kind, number) for number in range(len(kind.beat))):
        return False
    ctx.action.lingering = kind.holds
    return kind.holds or (supports.is_settled(ctx.body) and supports.is_settled(taker.body))


def _check(ctx: ActionContext, cue: cues.Touch, name: str) -> None:
    body = ctx.world[name].body
    if touch_file().touch[cue.how].raises and seats.is_on_its_feet(body):
        raise ActionError("unsuitable", f'"{name}" is already standing.')
    if ctx.world.actors[name].seat and ctx.world.set.things[ctx.world.actors[name].seat].shape == "seesaw":
        raise ActionError("unsuitable", f'"{name}" is riding a seesaw.')


def _is_noticed(ctx: ActionContext, name: str) -> bool:
    """A walker is hailed in the end, or two who made for each other could circle a third for ever."""
    if math.dist(places.spot(ctx.world, name), places.spot(ctx.world, ctx.who)) >= NOTICE_M:
        return ctx.action.steps.get("to them", False)
    is_walking = walking.progress(ctx.world[name].body).walking
    return ctx.action.steps.get("to them", False) or not is_walking or ctx.pause("hail", HAILS_AFTER_S)


def _has_settled(taker: ActionContext | None) -> bool:
    return bool(
        taker and taker.action.started and seats.is_settled(taker.body) and supports.is_settled(taker.body)
    )


def _invite(ctx: ActionContext, cue: cues.Touch, kind: TouchKind, name: str) -> None:
    """People meet right hand to right hand, if they can."""
    state, holding = ctx.world.actors[name], ctx.state.holding
    shared = kind.hands("taker") == 1
    first = _hand_to_rise_by(ctx, name) if kind.raises else RIGHT_SIDE
    free = [s for s in (first, 1 - first) if not (holding[s] or (shared and state.holding[s]))]
    if not free:
        raise ActionError("hands_full", f'"{ctx.who}" and "{name}" have no hand free for that.')
    ctx.action.side = free[0]
    ctx.scheduler.claim(ctx, _hands(ctx, kind.hands("giver")))
    taker = joint.invite(ctx, name, "be_touched", cues.Touch(name, ctx.who, cue.how))
    taker.action.side = free[0]
    qualities = manner.qualities(taker.body) | {"liking": state.liking.get(ctx.who, 0.0)}
    ctx.action.numbers["willingness"] = sum(
        gain * qualities[it] for it, gain in touch_file().willingness.items()
    )


def _hand_to_rise_by(ctx: ActionContext, name: str) -> int:
    """The nearer one, unless that must push off the floor."""
    body = ctx.world[name].body
    if supports.way_of(body) in PUSH_OFF_THE_FLOOR:
        return supports.leading_side(body)
    bearing = heading_to(placement.position(body), placement.position(ctx.body)) - placement.heading(body)
    return RIGHT_SIDE if sign_of(RIGHT_SIDE) * math.sin(bearing) >= 0.0 else 1 - RIGHT_SIDE


def _hands(ctx: ActionContext, count: int) -> list[str]:
    return [
        HANDS[side] for side in (ctx.action.side, 1 - ctx.action.side)[:count] if not ctx.state.holding[side]
    ]


def _make_ready(taker: ActionContext, giver: ActionContext, kind: TouchKind) -> bool:
    """The taker rises if it must, and turns to the giver if it can."""
    if not taker.action.started:
        return False
    willing = giver.action.numbers["willingness"] >= kind.refused_below
    touch.meet(giver.body, taker.body, frees_arms=True)
    touch.meet(taker.body, giver.body, kind.frees_arms)
    taker.once("see them", lambda: eyes.glance_at(taker.body, eyes.position(giver.body), NOTICE_M))
    if kind.standing and willing and not get_up(taker):
        return False
    if "face" not in taker.action.steps and seats.is_down(taker.body):
        return _sits_up(taker, kind)
    if "place" not in giver.action.points:
        return False
    here = taker.first("here", lambda: walking.stopping_place(taker.body))
    return go(taker, "face", lambda: Destination(here, heading_to(here, Vec3(*giver.action.points["place"]))))


def _sits_up(taker: ActionContext, kind: TouchKind) -> bool:
    """Someone who lies is out of reach until they do."""
    if kind.hands("taker") and supports.way_of(taker.body) == "lie":
        taker.state.posture = cues.Sit(taker.who, cues.FLOOR)
        supports.take(taker.body, "sit", 0)
    elif kind.hands("taker") and supports.way_of(taker.body) == "lie_on_top":
        taker.world.leave_posture(taker.who)
    return taker.step(
        "sit up", lambda: None, lambda: seats.is_settled(taker.body) and supports.is_settled(taker.body)
    )


def _destination(ctx: ActionContext, kind: TouchKind, name: str) -> Destination:
    body, there = ctx.world[name].body, places.spot(ctx.world, name)
    arm_m = _arm_m(ctx, name)
    apart_m = max(kind.apart_arms * arm_m, NEAREST_M)
    taker = joint.other_part(ctx)
    if kind.standing and taker:
        ways = zip((ctx, taker), touch_beats.ways_taken(ctx, taker, kind), strict=True)
        apart_m = max(sum(supports.stand_off_m(it.body, way, 0.0) for it, way in ways), NEAREST_M)
    if "place" not in ctx.action.points and not _has_settled(taker):
        return Destination(
            there, meeting=name, stop_short=apart_m + (0.0 if seats.is_on_its_feet(body) else arm_m)
        )
    middle = ctx.first("them", lambda: there if seats.is_on_its_feet(body) else touch.shoulders(body))
    place = ctx.first(
        "place", lambda: _place_by(ctx, kind, name, middle, (apart_m, apart_m + FURTHER_ARMS * arm_m))
    )
    return Destination(place, heading_to(place, middle))


def _arm_m(ctx: ActionContext, name: str) -> float:
    return (placement.rig(ctx.body).arm_length + placement.rig(ctx.world[name].body).arm_length) / 2


def _place_by(
    ctx: ActionContext, kind: TouchKind, name: str, middle: Vec3, apart_m: tuple[float, float]
) -> Vec3:
    """Anywhere round someone who can turn, and otherwise within `round_deg` of their front."""
    body, here = ctx.world[name].body, placement.steered_position(ctx.body)
    radii = np.linspace(*apart_m, 1 if kind.standing else 8)
    spots = rings(np.array(middle[::2]), radii, heading_to(middle, here), BEARINGS).reshape(-1, 2)
    clear = ctx.world.set.boxes().gaps(spots).min(axis=-1, initial=math.inf) > BODY_RADIUS_M + CLEAR_M
    clear &= others_of(ctx).nearest_m(spots) > NEAREST_M - CLEAR_M / 2
    clear &= ~ctx.world.set.walls_around(middle).crossed(spots, np.array(middle[::2])).any(axis=-1)
    cost = distances(spots, here) + STAYS_NEAR * distances(spots, middle)
    if not seats.is_on_its_feet(body):
        bearings = np.arctan2(*(spots - middle[::2]).T) - placement.heading(body)
        clear &= np.cos(bearings) >= math.cos(math.radians(kind.round_deg))
        cost += ACROSS_THE_BODY_M * kind.hands("taker") * (sign_of(ctx.action.side) * np.sin(bearings) < 0.0)
    if kind.raises:
        from_their_feet_m = distances(spots, placement.position(body))
        clear &= from_their_feet_m > RISES_CLEAR_ARMS * _arm_m(ctx, name)
        cost += STAYS_NEAR * from_their_feet_m
    if not clear.any():
        raise ActionError("no_room", f'There is no room for "{ctx.who}" to stand near enough to "{name}".')
    x, z = spots[np.where(clear, cost, math.inf).argmin()]
    return Vec3(float(x), here.y, float(z))


def parts_to_be_touched(ctx: ActionContext, cue: cues.Touch) -> list[str]:
    return [LEGS, *_hands(ctx, touch_file().touch[cue.how].hands("taker"))]


def be_touched(ctx: ActionContext, cue: cues.Touch) -> bool:
    """The second part only holds the taker's limbs for the giver to use."""
    return joint.other_part(ctx) is None


def end_touch(ctx: ActionContext, error: ActionError | None) -> None:
    touch.part(ctx.body)
    if supports.way_of(ctx.body) and not ctx.state.posture:  # an embrace
        supports.leave(ctx.body)
    touch_beats.stop_gestures(ctx)
    if other := joint.other_part(ctx):
        broken_off = ActionError("interrupted", f'"{ctx.who}" broke it off.')
        ctx.scheduler.end(other, broken_off if other.action.kind == "touch" else None)
        ctx.scheduler.rouse(other.who)
