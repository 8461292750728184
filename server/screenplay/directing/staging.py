"""Stage one actor for one speech: its place, its facing, its eyes and its hands."""

import math

from motion.api import external, eyes, hand_goals, placement
from server import cues
from server.screenplay.adjustments import Adjustment
from server.screenplay.directing import blocking
from server.screenplay.directing.context import SCRIPT, DirectorContext
from server.screenplay.directing.performance import SpeechTurn
from server.screenplay.directing.proposals import REHEARSAL, URGENT, Proposal, propose, settle_distance_m
from server.stage.state.action import HANDS, LEGS
from server.stage.state.taste import liking_for, situation_of

SPACE = REHEARSAL.space
POSE = "a listener's pose"  # what such a gesture belongs to
STEP_M_S, STROLL_FROM_M = 0.55, 1.5  # a short move is not hurried
GAZE_M, GAZE_HEIGHT_M = 3.0, 1.0  # of the point on which averted eyes rest
TOUCH_CHECK_TICKS = 10
LOOK_AWAY_DEG = 50.0
SCALED_LAYERS = ("face", "talk", "posture", "hands")
LAYERS_BY_SIZE = 0.6  # an exponent


def stage_actor(ctx: DirectorContext, turn: SpeechTurn, who: str, partner: str) -> None:
    """The speaker may move, and a listener only gives way or turns."""
    role = ctx.performance.role(who)
    note = turn.adjustment(who)
    number = turn.speech.number
    speaks = who == turn.speech.speaker
    if partner and not _is_occupied(ctx, who):
        wish = propose(ctx, who, partner, speaks)
        if number > role.placed_until and not note.still:
            _take_place(ctx, who, partner, wish, note, speaks)
        if number > role.eyes_until:
            if role.averted:
                look_away(ctx, who, partner)
            else:
                look_at(ctx, who, partner, steady=wish.stare >= URGENT and not speaks)
        if not note.still:
            _use_hands(ctx, who, wish, speaks, turn.act)
    if note.look_at:
        look_at(ctx, who, note.look_at, steady=True)
    elif note.look_away or (speaks and turn.speech.aside):
        look_away(ctx, who, partner)
    if note.size != 1.0:
        role.scaled_for = number
        scale_layers(ctx, who, note.size)


def scale_layers(ctx: DirectorContext, who: str, size: float) -> None:
    usual = ctx.world.library.style[ctx.world.actors[who].style].layers
    for layer in SCALED_LAYERS:
        ctx.give(cues.Gain(who, layer, min(usual.get(layer, 1.0) * size**LAYERS_BY_SIZE, cues.MAX_GAIN)))


def look_at(ctx: DirectorContext, who: str, target: cues.Place, steady: bool = False) -> None:
    """The feet stay as the director has put them."""
    if ctx.give(cues.Look(who, target, steady)):
        eyes.let_feet_follow(ctx.world[who].body, False)


def look_away(ctx: DirectorContext, who: str, partner: str) -> None:
    here = ctx.spot(who)
    facing_deg = blocking.averted_facing_deg(here, ctx.spot(partner)) if partner else 0.0
    if partner and not ctx.performance.role(who).averted:  # as far as the neck goes
        facing_deg = _heading_deg(ctx, who) + math.copysign(LOOK_AWAY_DEG, facing_deg)
    x, z = blocking.ahead(here, facing_deg, GAZE_M)
    look_at(ctx, who, [x, GAZE_HEIGHT_M, z], steady=True)


def touch_point(ctx: DirectorContext, who: str, other: str) -> tuple[list[float], cues.Hand]:
    """On the other's nearer upper arm, with the upstage hand, which hides neither of them."""
    here, there = ctx.spot(who), ctx.spot(other)
    wrist = hand_goals.wrist_on_shoulder(ctx.world[who].body, ctx.world[other].body, here)
    point = [round(float(it), 3) for it in wrist]
    return point, "left" if there[0] > here[0] else "right"


def let_go(ctx: DirectorContext, who: str) -> None:
    if (role := ctx.performance.role(who)).touching:
        role.touching, role.touched_s = False, ctx.now_s
        ctx.stage.scheduler.stop(who, SCRIPT, "the director", lambda action: action.kind == "reach")


def before_a_move(ctx: DirectorContext, who: str) -> None:
    """A hand cannot stay on someone who moves off."""
    ctx.performance.role(who).moved_s = ctx.now_s
    for other in ctx.players():
        if other == who or ctx.nearest(other) == who:
            let_go(ctx, other)


def _is_occupied(ctx: DirectorContext, who: str) -> bool:
    is_directed = ctx.performance.is_moving(who) or ctx.is_claimed(who, LEGS)
    return is_directed or external.owns_root(ctx.world[who].body)


def _heading_deg(ctx: DirectorContext, who: str) -> float:
    return math.degrees(placement.steered_heading(ctx.world[who].body))


def _take_place(
    ctx: DirectorContext, who: str, partner: str, wish: Proposal, note: Adjustment, speaks: bool
) -> None:
    role = ctx.performance.role(who)
    here = ctx.spot(who)
    there = ctx.spot(partner)
    if ctx.world.actors[who].seat:
        role.averted = False
        return
    spot = here
    apart_m = max(math.dist(here, there), SPACE.nearest_m)
    # A note is about the distance that the director sees.
    wanted_m = settle_distance_m(ctx, who, partner) if note.distance == 1.0 else apart_m * note.distance
    wanted_m = max(wanted_m, SPACE.nearest_m)
    first_s, more_s, most_s = SPACE.between_moves_s
    is_rested = ctx.now_s >= role.moved_s + min(first_s + more_s * role.steps_taken, most_s)
    is_content = -SPACE.tolerance < math.log(wanted_m / apart_m) < SPACE.retreat_tolerance
    is_amiss = speaks and is_rested and not (is_content or _is_occupied(ctx, partner))
    if is_amiss or note.distance != 1.0:
        spot = blocking.spot_by(ctx, who, partner, wanted_m, ctx.players())
    elif is_rested and blocking.is_masking(ctx, who):
        spot = blocking.spot_by(ctx, who, partner, apart_m, ctx.players())
    steps = math.dist(spot, here) >= SPACE.least_step_m
    was_averted = role.averted
    role.averted = wish.aversion >= URGENT and not note.look_at
    face = blocking.averted_facing_deg if role.averted else blocking.open_facing_deg
    facing_deg = face(spot if steps else here, there)
    is_walking = any(action.kind in ("walk", "turn") for action in ctx.world.actors[who].actions)
    is_off = abs(math.remainder(facing_deg - _heading_deg(ctx, who), 360)) > SPACE.turn_from_deg
    if steps or (is_walking and was_averted != role.averted):
        before_a_move(ctx, who)
        role.steps_taken += steps
        speed = STEP_M_S if math.dist(spot, here) < STROLL_FROM_M else None
        ctx.give(cues.Walk(who, cues.on_the_floor(spot if steps else here), speed, facing_deg))
    elif is_off and not is_walking:
        before_a_move(ctx, who)
        ctx.give(cues.Turn(who, facing_deg))


def _use_hands(ctx: DirectorContext, who: str, wish: Proposal, speaks: bool, act: str) -> None:
    role = ctx.performance.role(who)
    state = ctx.world.actors[who]
    is_busy = any(not set(HANDS).isdisjoint(a.parts) and a.priority for a in state.actions)
    if wish.touch < URGENT or (role.touching and ctx.now_s > role.touched_s + SPACE.between_touches_s):
        let_go(ctx, who)
    if speaks or is_busy or any(state.holding):
        _drop_pose(ctx, who)
        return
    situation = situation_of(ctx.world[who].affect, act)
    tasted = ((name, urge * liking_for(name, state.taste, situation)) for name, urge in wish.poses.items())
    urges = {name: urge for name, urge in tasted if urge >= URGENT}
    held = [a.cue.name for a in state.actions if isinstance(a.cue, cues.Gesture) and a.line == POSE]
    if not urges.keys() & held:
        _drop_pose(ctx, who)
        if name := max(urges, key=urges.__getitem__, default=""):
            pose = cues.Gesture(who, name, hold=True, priority="will")
            ctx.stage.scheduler.add(pose, reports=False).line = POSE
            ctx.stage.scheduler.rouse(who)


def _drop_pose(ctx: DirectorContext, who: str) -> None:
    ctx.stage.scheduler.stop(who, 0, "the director", lambda action: action.line == POSE)


def offer_touch(ctx: DirectorContext, turn: SpeechTurn, who: str, other: str) -> None:
    """One who wants to lays a hand on the other, in speaking or on a turned back. Nobody touches a foe."""
    states = ctx.world.actors
    role = ctx.performance.role(who)
    if role.touching:  # the eyes stay on the face, and do not follow the hand
        eyes.end_glance(ctx.world[who].body)
    if role.touching or role.averted or ctx.stage.tick % TOUCH_CHECK_TICKS or turn.adjustment(who).still:
        return
    is_called_for = who == turn.speech.speaker or ctx.performance.role(other).averted
    is_due = ctx.now_s >= role.touched_s + SPACE.between_touches_s
    is_free = not (any(states[who].holding) or states[who].seat or _is_occupied(ctx, who))
    are_still = all(LEGS not in action.parts for it in (who, other) for action in states[it].actions)
    is_near = math.dist(ctx.spot(who), ctx.spot(other)) <= SPACE.touch_within_m
    is_welcome = states[other].liking.get(who, 0.0) > 0
    may = is_called_for and is_due and is_free and are_still and is_near and is_welcome
    if may and propose(ctx, who, other).touch >= URGENT:
        role.touching, role.touched_s = True, ctx.now_s
        ctx.give(cues.Reach(who, *touch_point(ctx, who, other)))
