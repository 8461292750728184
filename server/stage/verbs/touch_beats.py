"""The beats of a touch, played on both actors from the giver's action."""

import math

from motion.api import HandEntry, eyes, hands, manner, placement, seats, supports, touch
from motion.core.scalars import clamp
from motion.rig.skeleton import UPPER_ARM
from server.stage.scheduler import ActionContext
from server.stage.state.action import HANDS, ActionError
from server.stage.verbs import touch_footwork
from server.stage.verbs.touch_table import TouchBeat, TouchKind, TouchPart, touch_file
from server.stage.verbs.using import accompany, be_noticed
from server.stage.verbs.walk import get_up

LEFT_HANGING_S, QUICKER_BY_ENERGY = 1.3, 0.2
USUAL_ARM_M = 0.5  # a longer one takes longer
FULL_FORCE_FROM, LEAST_FORCE = 0.75, 0.3
HELPED_UP = "be helped up"
REFUSED = "refused"  # in the giver's steps, for the minds that hear of it


def play(giver: ActionContext, taker: ActionContext, kind: TouchKind, number: int) -> bool:
    beat, numbers, qualities = kind.beat[number], giver.action.numbers, manner.qualities(giver.body)
    pace = 1.0 + QUICKER_BY_ENERGY * (qualities["lively"] - qualities["listless"])
    pace /= math.sqrt(max(placement.rig(giver.body).arm_length / USUAL_ARM_M, 1.0))
    seconds = numbers.setdefault(f"seconds {number}", beat.seconds / pace)

    def begin() -> None:
        if not any(it.felt for it in kind.beat[:number]):  # the two are still closing
            giver.action.points.pop("meeting", None)
        givers, takers = _parts(giver, taker, kind, beat)
        is_held = kind.holds and not kind.walks_together and beat is kind.beat[-1]
        for ctx, other, parts, theirs in ((giver, taker, givers, takers), (taker, giver, takers, givers)):
            for part in parts:
                _move_hands(ctx, other, kind, part, seconds)
                _move_body(ctx, other, kind, part, theirs[0].way)
                size = _force(giver, taker) if kind.by_force and ctx is taker else 1.0
                _gesture(ctx, part.gesture, is_held, size)
            if (kind.walks_together and beat.felt) or not (
                kind.standing or kind.beside or any(it.gesture for it in parts)
            ):
                eyes.glance_at(ctx.body, eyes.position(other.body), seconds + LEFT_HANGING_S)
        if beat.felt:
            be_noticed(giver)

    def is_over() -> bool:
        lasted = giver.pause(
            f"beat {number}", seconds + beat.by_warmth_s * clamp(numbers["willingness"], 0, 1)
        )
        if beat.taker.rises_to:
            share = touch.shoulders(taker.body).y / placement.rig(taker.body).rest[UPPER_ARM, 1]
            # Someone tall stays bent for as long as they hold a child's hand.
            is_up = get_up(taker, HELPED_UP) or seats.is_on_its_feet(taker.body)
            if supports.way_of(taker.body):  # it is hauled
                return supports.is_settled(taker.body) or beat.stepped_in < supports.progress(taker.body)
            return (lasted and is_up) or beat.taker.rises_to < min(share, 1.0)
        stepping = zip((giver, taker), _parts(giver, taker, kind, beat), strict=True)
        return lasted and all(
            supports.progress(it.body) >= beat.stepped_in
            for it, parts in stepping
            if any(part.way or part.footwork for part in parts)
            if supports.way_of(it.body) and not touch_footwork.is_down(it)
        )

    return giver.step(f"beat {number}", begin, is_over)


def be_refused(giver: ActionContext, taker: ActionContext, kind: TouchKind) -> bool:
    """The giver makes its first move, and is left there for a moment."""
    first = next(beat for beat in kind.beat if not (beat.both.footwork or beat.giver.footwork))

    def offer() -> None:
        for part in (first.both, first.giver):
            _move_hands(giver, taker, kind, part, first.seconds)
        if footwork := kind.beat[0].both.footwork or kind.beat[0].giver.footwork:
            touch_footwork.take(giver, taker, footwork)
        _gesture(giver, kind.offer)

    def decline() -> None:
        taker.action.parts = [part for part in taker.action.parts if part not in HANDS]
        _gesture(taker, kind.refusal)

    if (
        giver.once("offer", offer)
        and giver.pause("offered", first.seconds / 2)
        and giver.once(REFUSED, decline)
    ):
        be_noticed(giver)
        if giver.pause("left hanging", LEFT_HANGING_S):
            why = "That depends on their mood, and on how much they like the other."
            raise ActionError("refused", f'"{taker.who}" would not be touched by "{giver.who}". {why}')
    return False


def stand_offs_m(giver: ActionContext, taker: ActionContext, kind: TouchKind) -> tuple[float, float] | None:
    """If the giver takes a posture against the taker: how far each one's middle is from where they meet."""
    own, theirs = (parts[0].way for parts in _parts(giver, taker, kind, kind.beat[0]))
    if not own:
        return None
    if kind.beside:
        their_m = float(placement.rig(taker.body).rest[UPPER_ARM, 0])
    else:
        their_m = supports.stand_off_m(taker.body, theirs, _shoulders_m(giver, kind, own))
    return supports.stand_off_m(giver.body, own, _shoulders_m(taker, kind, theirs)), their_m


def holds_an_arm(giver: ActionContext, taker: ActionContext, kind: TouchKind) -> bool:
    parts = [part for beat in kind.beat for part in _parts(giver, taker, kind, beat)[0]]
    return any(
        _entry(hand).on in touch.ON_AN_ARM for part in parts for hand in (part.hand, part.other_hand) if hand
    )


def _entry(hand: HandEntry | str) -> HandEntry:
    return touch_file().hands[hand] if isinstance(hand, str) else hand


def stop_gestures(ctx: ActionContext) -> None:
    """Those that it was holding."""
    ctx.scheduler.stop(ctx.who, 0, "the end of a touch", lambda action: action.line == _label(ctx))


def _parts(
    giver: ActionContext, taker: ActionContext, kind: TouchKind, beat: TouchBeat
) -> tuple[list[TouchPart], list[TouchPart]]:
    share = _shoulders_m(taker, kind) / _shoulders_m(giver, kind)
    givers = [_by_height(beat, share), beat.giver]
    if beat.stiff and giver.action.numbers["willingness"] < kind.stiff_below:
        return [it for it in beat.to_the_stiff if it.above < share < it.below] or givers, [beat.stiff]
    own = _by_height(beat, 1.0 / share, is_giver=False) if kind.is_mutual else beat.both
    answer = getattr(givers[0], "answer", None) or beat.taker
    return givers, [answer] if kind.beside else [own, answer]


def _by_height(beat: TouchBeat, share: float, is_giver: bool = True) -> TouchPart:
    parts = (part for part in beat.by_height if is_giver or not part.giver_only)
    return next((part for part in parts if part.above < share < part.below), beat.both)


def _shoulders_m(ctx: ActionContext, kind: TouchKind, way: str = "") -> float:
    """Their height. A taker who need not suit itself to the giver counts as it was found."""
    if not kind.is_mutual and ctx.action.kind != "touch":
        return touch_footwork.shoulders_as_found_m(ctx)
    return supports.shoulder_height_m(ctx.body, way) if way else placement.rig(ctx.body).rest[UPPER_ARM, 1]


def _move_hands(
    ctx: ActionContext, other: ActionContext, kind: TouchKind, part: TouchPart, seconds: float
) -> None:
    giver = ctx if ctx.action.kind == "touch" else other
    meeting = giver.first("meeting", lambda: touch.meeting_place(ctx.body, other.body, kind.meets_arms))
    for side, hand in ((ctx.action.side, part.hand), (1 - ctx.action.side, part.other_hand)):
        if hand and side in ctx.action.sides:
            entry = _entry(hand)
            shape = ctx.world.library.shape[entry.shape]
            touch.send(ctx.body, side, other.body, entry, shape, meeting, seconds, part.hits)
            if part.aims and not giver.action.numbers.get(touch_footwork.STEPS_IN):
                touch.make_for(ctx.body, side, other.body)
    for side in ctx.action.sides if part.lets_go else ():
        hands.free(ctx.body, side)


def _move_body(
    ctx: ActionContext, other: ActionContext, kind: TouchKind, part: TouchPart, their_way: str
) -> None:
    was = supports.way_of(ctx.body)
    if part.rises_to:
        get_up(ctx, HELPED_UP)
    if part.footwork:
        touch_footwork.take(ctx, other, part.footwork, was)
        if part.rises_to and supports.way_of(ctx.body):  # or someone tall would squat again to a child's hand
            touch.leave_to_the_arm(ctx.body, ctx.action.side)
    elif part.way == "none":
        if not touch_footwork.is_down(ctx):
            supports.leave(ctx.body)
    elif part.way and (kind.abreast or not (kind.standing or kind.beside)):
        supports.take(ctx.body, part.way, ctx.action.side)
    elif part.way:
        is_giver = ctx.action.kind == "touch"
        shares_m = stand_offs_m(*((ctx, other) if is_giver else (other, ctx)), kind)
        assert shares_m
        middle = touch.shoulders(other.body) if kind.beside else placement.steered_position(other.body)
        apart_m = math.dist(placement.steered_position(ctx.body)[::2], middle[::2])
        face_m = apart_m - shares_m[1] if kind.beside else apart_m * shares_m[not is_giver] / sum(shares_m)
        supports.take_against(
            ctx.body, part.way, ctx.action.side, face_m, _shoulders_m(other, kind, their_way)
        )
    if part.kisses == "none":
        touch.end_kiss(ctx.body)
    elif part.kisses == "back":
        touch.meet_a_kiss(ctx.body, other.body)
    elif part.kisses:
        touch.kiss(ctx.body, other.body, part.kisses)
    if part.knocked_deg_s:
        touch.knock_the_head(ctx.body, ctx.action.side, part.knocked_deg_s)
    if part.shoved_m_s and seats.is_on_its_feet(ctx.body):
        touch.shove(ctx.body, placement.position(other.body), part.shoved_m_s * _force(other, ctx))


def _force(giver: ActionContext, taker: ActionContext) -> float:
    """A child hardly moves a tall man."""
    return clamp(
        (placement.rig(giver.body).arm_length / placement.rig(taker.body).arm_length) ** 2 / FULL_FORCE_FROM,
        LEAST_FORCE,
        1.0,
    )


def _gesture(ctx: ActionContext, name: str, hold: bool = False, size: float = 1.0) -> None:
    """The taker's side that leads is the one that faces the giver's hand."""
    side = ctx.action.side ^ (ctx.action.kind != "touch")
    accompany(ctx, name, side, _label(ctx) if hold else "touch", hold, size)


def _label(ctx: ActionContext) -> str:
    return f"touch {ctx.action.serial}"
