"""One actor touches another. The giver's action conducts both, once they are in their places."""

import math

from motion.api import eyes, manner, placement, seats, supports, touch, walking
from motion.core.vectors import Vec3, heading_to
from motion.rig.skeleton import RIGHT_SIDE, UPPER_ARM, sign_of
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.state.action import HANDS, LEGS, ActionError
from server.stage.verbs import joint, touch_beats, touch_places
from server.stage.verbs.routing import Destination, go
from server.stage.verbs.touch_table import TouchKind, touch_file
from server.stage.verbs.walk import get_up

NOTICE_M, LOOK_AGAIN_S, HAILS_AFTER_S, PATIENCE_S = 2.5, 0.05, 4.0, 8.0
PUSH_OFF_THE_FLOOR = ("sit", "sit_against", "lie")
# Shares of their two arms: between two who need not get up, and two whose hands are pulled apart.
AT_HAND, PULLED_APART = 0.62, 0.9
STEPS_BACK_M_S, SLAPS_UP_TO_ARMS = 0.7, 1.2
LOVE_FROM, ADULT_SHOULDERS_M = 0.7, 1.2
KIND, STAYS = "kind", "stays down"  # in an action's numbers


def touch_someone(ctx: ActionContext, cue: cues.Touch) -> bool:
    name = places.require(ctx.world, cue.to)
    ctx.once("check", lambda: _check(ctx, cue, name))
    ctx.look_again_in(LOOK_AGAIN_S)
    if not ctx.action.partner and _is_noticed(ctx, name):
        _invite(ctx, cue, name)
    taker, kind = joint.other_part(ctx), _kind_of(ctx, cue)
    ready = bool(taker and (ctx.action.steps.get("ready") or _make_ready(taker, ctx, kind)))
    if not (_is_in_place(ctx, taker, kind, name) and taker):
        return False
    if not taker.action.started and ctx.pause("patience", PATIENCE_S):
        raise ActionError("refused", f'"{name}" is busy with something that ranks higher.')
    ctx.action.steps["ready"] = ready
    if not ready:
        return False
    if ctx.action.numbers["willingness"] < kind.refused_below:
        return touch_beats.be_refused(ctx, taker, kind)
    beats = (touch_beats.play(ctx, taker, kind, number) for number in range(len(kind.beat)))
    if not (touch_places.close_up(ctx) and all(beats)):
        return False
    for each, other in ((ctx, taker), (taker, ctx)) if kind.walks_together else ():
        each.action.parts.remove(LEGS)
        touch.keep_abreast(each.body, other.body, each.action.side, defers=each is taker)
        ctx.scheduler.rouse(each.who)
    ctx.action.lingering = kind.holds
    if not (kind.holds or (supports.is_settled(ctx.body) and supports.is_settled(taker.body))):
        return False
    if kind.beside and not kind.holds:
        touch.shove(ctx.body, touch.shoulders(taker.body), STEPS_BACK_M_S)
    return True


def _kind_of(ctx: ActionContext, cue: cues.Touch) -> TouchKind:
    kinds = touch_file().touch
    return (
        list(kinds.values())[int(ctx.action.numbers[KIND])] if KIND in ctx.action.numbers else kinds[cue.how]
    )


def _check(ctx: ActionContext, cue: cues.Touch, name: str) -> None:
    body, kind = ctx.world[name].body, _kind_of(ctx, cue)
    if kind.raises and seats.is_on_its_feet(body):
        raise ActionError("unsuitable", f'"{name}" is already standing.')
    if ctx.world.actors[name].seat and ctx.world.set.things[ctx.world.actors[name].seat].shape == "seesaw":
        raise ActionError("unsuitable", f'"{name}" is riding a seesaw.')
    rig, above_m = placement.rig(ctx.body), eyes.position(body).y - placement.position(ctx.body).y
    if kind.strikes_the_face and above_m > rig.rest[UPPER_ARM, 1] + SLAPS_UP_TO_ARMS * rig.arm_length:
        raise ActionError("out_of_reach", f'"{ctx.who}" is too short to reach the face of "{name}".')
    is_settled = seats.is_down(ctx.body) and seats.is_settled(ctx.body) and supports.is_settled(ctx.body)
    by_hand = not (kind.standing or kind.raises or supports.way_of(ctx.body).startswith("lie"))
    near = touch.can_reach_each_other(ctx.body, body, AT_HAND / (1 if kind.hands("taker") else 1.4))
    ctx.action.numbers[STAYS] = is_settled and by_hand and near and not walking.progress(body).walking


def _is_in_place(ctx: ActionContext, taker: ActionContext | None, kind: TouchKind, name: str) -> bool:
    steps = ctx.action.steps
    if ctx.action.numbers[STAYS]:
        return True
    if (
        taker
        and touch_places.has_settled(taker)
        and "place" not in ctx.action.points
        and steps.get("to them")
    ):
        del steps["to them"]  # it got there while they were still rising
    return get_up(ctx) and go(ctx, "to them", lambda: touch_places.destination(ctx, kind, name))


def _is_noticed(ctx: ActionContext, name: str) -> bool:
    """A walker is hailed in the end, or two who made for each other could circle a third for ever."""
    if math.dist(places.spot(ctx.world, name), places.spot(ctx.world, ctx.who)) >= NOTICE_M:
        return ctx.action.steps.get("to them", False)
    is_walking = walking.progress(ctx.world[name].body).walking
    return ctx.action.steps.get("to them", False) or not is_walking or ctx.pause("hail", HAILS_AFTER_S)


def _invite(ctx: ActionContext, cue: cues.Touch, name: str) -> None:
    numbers = ctx.action.numbers
    numbers[KIND] = list(touch_file().touch).index(_variant(ctx, cue, name))
    kind = _kind_of(ctx, cue)
    ctx.action.side, their_side = _choose_sides(ctx, kind, name)
    ctx.scheduler.claim(ctx, _hands(ctx, kind.hands("giver")))
    taker = joint.invite(ctx, name, "be_touched", cues.Touch(name, ctx.who, cue.how))
    touch.keep_posture(taker.body)
    taker.action.side, taker.action.numbers[KIND] = their_side, numbers[KIND]
    qualities = manner.qualities(taker.body) | {"liking": taker.state.liking.get(ctx.who, 0.0)}
    numbers["willingness"] = sum(gain * qualities[it] for it, gain in touch_file().willingness.items())


def _variant(ctx: ActionContext, cue: cues.Touch, name: str) -> str:
    kind, body = touch_file().touch[cue.how], ctx.world[name].body
    upright = not supports.way_of(body).startswith("lie") and not ctx.world.actors[name].support
    stays_down = seats.is_down(body) and (upright or supports.way_of(body) == "sit_against")
    if kind.if_down and stays_down and touch_places.free_sides(ctx, name):
        return kind.if_down
    pairs = (ctx.who, name), (name, ctx.who)
    in_love = all(ctx.world.actors[who].liking.get(other, 0.0) >= LOVE_FROM for who, other in pairs)
    return kind.between_lovers if kind.between_lovers and in_love and _are_adults(ctx, name) else cue.how


def _are_adults(ctx: ActionContext, name: str) -> bool:
    """By the size of each body, and by any age that its style gives."""
    return all(
        placement.rig(ctx.world[who].body).rest[UPPER_ARM, 1] >= ADULT_SHOULDERS_M
        and ctx.world.library.style[ctx.world.actors[who].style].is_adult
        for who in (ctx.who, name)
    )


def _choose_sides(ctx: ActionContext, kind: TouchKind, name: str) -> tuple[int, int]:
    """The giver's and the taker's. People meet right hand to right hand, if they can."""
    first = _nearer_side(ctx, name) if kind.raises or kind.beside else RIGHT_SIDE
    if ctx.action.numbers[STAYS] and not kind.hands("taker"):
        first = _side_towards(ctx.who, name, ctx)
    elif seats.is_down(ctx.world[name].body) and not (kind.hands("taker") or kind.beside):
        first = 1 - _side_towards(name, ctx.who, ctx)  # so that it does not meet their knees and hands
    sides = [first] if ctx.action.numbers[STAYS] and kind.beside else [first, 1 - first]
    if kind.beside and not ctx.action.numbers[STAYS] and not (sides := touch_places.free_sides(ctx, name)):
        raise touch_places.no_room(ctx, name)
    shared, theirs = kind.hands("taker") == 1, ctx.world.actors[name].holding
    for side in sides:
        if not (ctx.state.holding[side ^ kind.beside] or (shared and theirs[side])):
            return side ^ kind.beside, side
    raise ActionError("hands_full", f'"{ctx.who}" and "{name}" have no hand free for that.')


def _nearer_side(ctx: ActionContext, name: str) -> int:
    """Of the taker's, unless that hand must push off the floor."""
    body = ctx.world[name].body
    pushes_off = supports.way_of(body) in PUSH_OFF_THE_FLOOR and not ctx.action.numbers[STAYS]
    return supports.leading_side(body) if pushes_off else _side_towards(name, ctx.who, ctx)


def _side_towards(who: str, other: str, ctx: ActionContext) -> int:
    body = ctx.world[who].body
    bearing = heading_to(placement.position(body), places.spot(ctx.world, other)) - placement.heading(body)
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
    touch.meet(taker.body, giver.body, kind.frees_arms or touch_beats.holds_an_arm(giver, taker, kind))
    taker.once("see them", lambda: eyes.glance_at(taker.body, eyes.position(giver.body), NOTICE_M))
    if kind.standing and willing and not get_up(taker):
        return False
    if "face" not in taker.action.steps and seats.is_down(taker.body):
        return _sits_up(taker, kind)
    if kind.beside:
        return not walking.is_stepping(taker.body)
    place = touch.shoulders(giver.body) if giver.action.numbers[STAYS] else giver.action.points.get("place")
    if not place:
        return False
    here = taker.first("here", lambda: walking.stopping_place(taker.body))
    return go(
        taker, "face", lambda: Destination(here, heading_to(here, taker.first("them", lambda: Vec3(*place))))
    )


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


def parts_to_be_touched(ctx: ActionContext, cue: cues.Touch) -> list[str]:
    """An arm that is in the other's hands or way is not left to gesture."""
    kind = _kind_of(ctx, cue)
    if kind.holds and not kind.hands("taker"):
        return [LEGS, HANDS[1 - ctx.action.side]]
    return [LEGS, *_hands(ctx, 2 if kind.is_mutual else kind.hands("taker"))]


def be_touched(ctx: ActionContext, cue: cues.Touch) -> bool:
    """The second part only holds the taker's limbs for the giver to use, until hands are pulled apart."""
    giver = joint.other_part(ctx)
    if giver and LEGS not in ctx.action.parts:
        ctx.look_again_in(LOOK_AGAIN_S)
        return not touch.can_reach_each_other(ctx.body, giver.body, PULLED_APART)
    return giver is None


def end_touch(ctx: ActionContext, error: ActionError | None) -> None:
    touch.part(ctx.body)
    if supports.way_of(ctx.body) and not ctx.state.posture:  # an embrace, or footwork
        supports.leave(ctx.body)
    touch_beats.stop_gestures(ctx)
    if other := joint.other_part(ctx):
        broken_off = ActionError("interrupted", f'"{ctx.who}" broke it off.')
        ctx.scheduler.end(other, broken_off if other.action.kind == "touch" else None)
        ctx.scheduler.rouse(other.who)
