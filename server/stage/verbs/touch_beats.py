"""The beats of a touch, played on both actors from the giver's action."""

from motion.api import eyes, hands, manner, placement, seats, supports, touch
from motion.core.scalars import clamp
from motion.core.vectors import UP, across, unit
from motion.rig.skeleton import UPPER_ARM
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.state.action import HANDS, ActionError
from server.stage.verbs.touch_table import TouchBeat, TouchKind, TouchPart
from server.stage.verbs.walk import get_up

STEPPED_IN, LEFT_HANGING_S, QUICKER_BY_ENERGY = 0.5, 1.3, 0.2
OF_A_HEIGHT, TOWERED_OVER = 0.965, 0.74  # of the taller one's shoulders
FELT, REFUSED = "felt", "refused"  # in the giver's steps, for the minds that hear of it
OPEN_ARMS = "open_arms"


def play(giver: ActionContext, taker: ActionContext, kind: TouchKind, number: int) -> bool:
    beat, numbers, qualities = kind.beat[number], giver.action.numbers, manner.qualities(giver.body)
    pace = 1.0 + QUICKER_BY_ENERGY * (qualities["lively"] - qualities["listless"])
    seconds = numbers.setdefault(f"seconds {number}", beat.seconds / pace)

    def begin() -> None:
        if beat.meets_standing_arms is not None:
            lowest_m = giver.action.points.pop("meeting")[1]
            place = touch.meeting_place_standing(giver.body, taker.body, beat.meets_standing_arms)
            giver.first("meeting", lambda: place._replace(y=max(place.y, lowest_m)))
        givers, takers = _parts(giver, taker, kind, beat)
        for ctx, other, parts, theirs in ((giver, taker, givers, takers), (taker, giver, takers, givers)):
            for part in parts:
                _move_hands(ctx, other, kind, part, seconds)
                _move_body(ctx, other, part, theirs[0].way)
                _gesture(ctx, part.gesture, kind.holds and number == len(kind.beat) - 1)
            if not (kind.standing or any(part.gesture for part in parts)):
                eyes.glance_at(ctx.body, eyes.position(other.body), seconds + LEFT_HANGING_S)
        if beat.felt:
            giver.once(FELT, lambda: giver.stage.witness(giver.who, giver.action))

    def is_over() -> bool:
        lasted = giver.pause(
            f"beat {number}", seconds + beat.by_warmth_s * clamp(numbers["willingness"], 0, 1)
        )
        if beat.taker.rises_to:
            share = touch.shoulders(taker.body).y / placement.rig(taker.body).rest[UPPER_ARM, 1]
            is_up = get_up(taker, "be helped up")
            return (lasted and is_up) or beat.taker.rises_to < min(share, 1.0)
        stepping_in = beat.both.way not in ("", "none")
        return lasted and not (
            stepping_in and min(supports.progress(it.body) for it in (giver, taker)) < STEPPED_IN
        )

    return giver.step(f"beat {number}", begin, is_over)


def be_refused(giver: ActionContext, taker: ActionContext, kind: TouchKind) -> bool:
    """The giver makes its first move, and is left there for a moment."""
    first = kind.beat[0]

    def offer() -> None:
        for part in (first.both, first.giver):
            _move_hands(giver, taker, kind, part, first.seconds)
        _gesture(giver, OPEN_ARMS if kind.standing else "")

    def decline() -> None:
        taker.action.parts = [part for part in taker.action.parts if part not in HANDS]
        _gesture(taker, kind.refusal)

    if (
        giver.once("offer", offer)
        and giver.pause("offered", first.seconds / 2)
        and giver.once(REFUSED, decline)
    ):
        giver.once(FELT, lambda: giver.stage.witness(giver.who, giver.action))
        if giver.pause("left hanging", LEFT_HANGING_S):
            why = "That depends on their mood, and on how much they like the other."
            raise ActionError("refused", f'"{taker.who}" would not be touched by "{giver.who}". {why}')
    return False


def ways_taken(giver: ActionContext, taker: ActionContext, kind: TouchKind) -> list[str]:
    """By each of them, on the first beat."""
    return [parts[0].way for parts in _parts(giver, taker, kind, kind.beat[0])]


def stop_gestures(ctx: ActionContext) -> None:
    """Those that it was holding."""
    ctx.scheduler.stop(ctx.who, 0, "the end of a touch", lambda action: action.line == _label(ctx))


def _parts(
    giver: ActionContext, taker: ActionContext, kind: TouchKind, beat: TouchBeat
) -> tuple[list[TouchPart], list[TouchPart]]:
    is_stiff = giver.action.numbers["willingness"] < kind.stiff_below
    takers = [beat.stiff] if beat.stiff and is_stiff else [_by_height(taker, giver, beat), beat.taker]
    return [_by_height(giver, taker, beat), beat.giver], takers


def _by_height(ctx: ActionContext, other: ActionContext, beat: TouchBeat) -> TouchPart:
    own_m, their_m = (placement.rig(it.body).rest[UPPER_ARM, 1] for it in (ctx, other))
    if own_m < OF_A_HEIGHT * their_m:
        return beat.shorter or beat.both
    if beat.towering and their_m < TOWERED_OVER * own_m:
        return beat.towering
    return beat.taller if beat.taller and their_m < OF_A_HEIGHT * own_m else beat.both


def _move_hands(
    ctx: ActionContext, other: ActionContext, kind: TouchKind, part: TouchPart, seconds: float
) -> None:
    giver = ctx if ctx.action.kind == "touch" else other
    meeting = giver.first("meeting", lambda: touch.meeting_place(ctx.body, other.body, kind.meets_arms))
    for side, hand in ((ctx.action.side, part.hand), (1 - ctx.action.side, part.other_hand)):
        if hand and side in ctx.action.sides:
            touch.send(
                ctx.body, side, other.body, hand, ctx.world.library.shape[hand.shape], meeting, seconds
            )
    for side in ctx.action.sides if part.lets_go else ():
        hands.free(ctx.body, side)


def _move_body(ctx: ActionContext, other: ActionContext, part: TouchPart, their_way: str) -> None:
    if part.way == "none":
        supports.leave(ctx.body)
    elif part.way:
        supports.take_against(ctx.body, part.way, ctx.action.side, other.body, their_way)
    if part.shoved_m_s and seats.is_on_its_feet(ctx.body):
        away = unit(across(placement.position(ctx.body) - placement.position(other.body), UP))
        touch.shove(ctx.body, away * part.shoved_m_s)


def _gesture(ctx: ActionContext, name: str, hold: bool = False) -> None:
    """The taker's side that leads is the one that faces the giver's hand."""
    if name:
        hand = cues.HAND_NAMES[ctx.action.side ^ (ctx.action.kind != "touch")]
        action = ctx.scheduler.add(
            cues.Gesture(ctx.who, name, hand=hand, hold=hold, priority="will"), reports=False
        )
        action.line = _label(ctx) if hold else "touch"
        ctx.scheduler.rouse(ctx.who)


def _label(ctx: ActionContext) -> str:
    return f"touch {ctx.action.serial}"
