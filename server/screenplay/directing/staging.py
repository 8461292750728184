"""Stage one actor for one speech: its place, its facing, its eyes and its hands."""

import math

from motion.core.vectors import Vec3, unit, vec
from motion.rig.skeleton import UPPER_ARM, on_side
from server.screenplay.adjustments import Adjustment
from server.screenplay.directing import blocking
from server.screenplay.directing.floor import SCRIPT, StageFloor
from server.screenplay.directing.performance import Turn
from server.screenplay.directing.proposals import REHEARSAL, URGENT, Proposal, propose, settle_distance_m
from server.stage import cues
from server.stage.actions.action import HANDS, LEGS
from server.stage.taste import liking_for, situation_of

SPACE = REHEARSAL.space
POSE = "a listener's pose"  # what such a gesture belongs to
STEP_M_S, STROLL_FROM_M = 0.55, 1.5  # a short move is not hurried
GAZE_M, GAZE_HEIGHT_M = 3.0, 1.0  # of the point on which averted eyes rest
TOUCH_CHECK_TICKS = 10
LOOK_AWAY_DEG = 50.0
SCALED_LAYERS = ("face", "talk", "posture", "hands")
LAYERS_BY_SIZE = 0.6  # an exponent
WRIST_FROM_SHOULDER_M, WRIST_BELOW_SHOULDER_M, ARM_RADIUS_M = 0.11, 0.17, 0.07


def stage_actor(floor: StageFloor, turn: Turn, who: str, partner: str) -> None:
    """The speaker may move, and a listener only gives way or turns."""
    role, note, number = floor.performance.role(who), turn.adjustment(who), turn.speech.number
    speaks = who == turn.speech.speaker
    if partner and not _is_occupied(floor, who):
        wish = propose(floor, who, partner, speaks)
        if number > role.placed_until and not note.still:
            _take_place(floor, who, partner, wish, note, speaks)
        if number > role.eyes_until:
            if role.averted:
                look_away(floor, who, partner)
            else:
                look_at(floor, who, partner, steady=wish.stare >= URGENT and not speaks)
        if not note.still:
            _use_hands(floor, who, wish, speaks, turn.act)
    if note.look_at:
        look_at(floor, who, note.look_at, steady=True)
    elif note.look_away or (speaks and turn.speech.aside):
        look_away(floor, who, partner)
    if note.size != 1.0:
        role.scaled_for = number
        scale_layers(floor, who, note.size)


def scale_layers(floor: StageFloor, who: str, size: float) -> None:
    usual = floor.company.library.style[floor.company.parts[who].style].layers
    for layer in SCALED_LAYERS:
        floor.give(cues.Gain(who, layer, min(usual.get(layer, 1.0) * size**LAYERS_BY_SIZE, cues.MAX_GAIN)))


def look_at(floor: StageFloor, who: str, target: cues.Place, steady: bool = False) -> None:
    """The feet stay as the director has put them."""
    if floor.give(cues.Look(who, target, steady)):
        floor.company[who].body.attention.may_turn = False


def look_away(floor: StageFloor, who: str, partner: str) -> None:
    here = floor.spot(who)
    facing_deg = blocking.averted_facing_deg(here, floor.spot(partner)) if partner else 0.0
    if partner and not floor.performance.role(who).averted:  # as far as the neck goes
        facing_deg = _heading_deg(floor, who) + math.copysign(LOOK_AWAY_DEG, facing_deg)
    x, z = blocking.ahead(here, facing_deg, GAZE_M)
    look_at(floor, who, [x, GAZE_HEIGHT_M, z], steady=True)


def touch_point(floor: StageFloor, who: str, other: str) -> tuple[list[float], cues.Hand]:
    """On the other's nearer upper arm, with the upstage hand, which hides neither of them."""
    here, there = floor.spot(who), floor.spot(other)
    body, own = floor.company[other].body, vec(floor.company[who].body.figure.position[UPPER_ARM])
    shoulders = [vec(body.figure.position[on_side(UPPER_ARM, side)]) for side in (0, 1)]
    shoulder = min(shoulders, key=lambda it: math.dist((it.x, it.z), here))
    towards = unit(Vec3(here[0] - shoulder.x, 0.0, here[1] - shoulder.z))
    outward = unit(shoulder - (shoulders[0] + shoulders[1]) * 0.5)
    x, y, z = shoulder + towards * WRIST_FROM_SHOULDER_M + outward * ARM_RADIUS_M
    point = [round(float(it), 3) for it in (x, min(y - WRIST_BELOW_SHOULDER_M, own.y), z)]
    return point, "left" if there[0] > here[0] else "right"


def let_go(floor: StageFloor, who: str) -> None:
    if (role := floor.performance.role(who)).touching:
        role.touching, role.touched_s = False, floor.now_s
        floor.stage.agenda.stop(who, SCRIPT, "the director", lambda action: action.kind == "reach")


def before_a_move(floor: StageFloor, who: str) -> None:
    """A hand cannot stay on someone who moves off."""
    floor.performance.role(who).moved_s = floor.now_s
    for other in floor.players():
        if other == who or floor.nearest(other) == who:
            let_go(floor, other)


def _is_occupied(floor: StageFloor, who: str) -> bool:
    on_errand = any(errand.who == who for errand in floor.performance.errands)
    return on_errand or floor.is_claimed(who, LEGS) or bool(floor.company[who].body.outside.owns_root)


def _heading_deg(floor: StageFloor, who: str) -> float:
    return math.degrees(floor.company[who].body.root.guide.heading)


def _take_place(
    floor: StageFloor, who: str, partner: str, wish: Proposal, note: Adjustment, speaks: bool
) -> None:
    role, here, there = floor.performance.role(who), floor.spot(who), floor.spot(partner)
    if floor.company.parts[who].seat:
        role.averted = False
        return
    spot, apart_m = here, max(math.dist(here, there), SPACE.nearest_m)
    # A note is about the distance that the director sees.
    wanted_m = settle_distance_m(floor, who, partner) if note.distance == 1.0 else apart_m * note.distance
    wanted_m = max(wanted_m, SPACE.nearest_m)
    first_s, more_s, most_s = SPACE.between_moves_s
    is_rested = floor.now_s >= role.moved_s + min(first_s + more_s * role.steps_taken, most_s)
    is_content = -SPACE.tolerance < math.log(wanted_m / apart_m) < SPACE.retreat_tolerance
    is_amiss = speaks and is_rested and not (is_content or _is_occupied(floor, partner))
    if is_amiss or note.distance != 1.0:
        spot = blocking.spot_by(floor, who, partner, wanted_m, floor.players())
    elif is_rested and blocking.is_masking(floor, who):
        spot = blocking.spot_by(floor, who, partner, apart_m, floor.players())
    steps = math.dist(spot, here) >= SPACE.least_step_m
    was_averted, role.averted = role.averted, wish.aversion >= URGENT and not note.look_at
    face = blocking.averted_facing_deg if role.averted else blocking.open_facing_deg
    facing_deg = face(spot if steps else here, there)
    is_walking = any(action.kind in ("walk", "turn") for action in floor.company.parts[who].actions)
    is_off = abs(math.remainder(facing_deg - _heading_deg(floor, who), 360)) > SPACE.turn_from_deg
    if steps or (is_walking and was_averted != role.averted):
        before_a_move(floor, who)
        role.steps_taken += steps
        speed = STEP_M_S if math.dist(spot, here) < STROLL_FROM_M else None
        floor.give(cues.Walk(who, list(spot if steps else here), speed, facing_deg))
    elif is_off and not is_walking:
        before_a_move(floor, who)
        floor.give(cues.Turn(who, facing_deg))


def _use_hands(floor: StageFloor, who: str, wish: Proposal, speaks: bool, act: str) -> None:
    role, part = floor.performance.role(who), floor.company.parts[who]
    is_busy = any(not set(HANDS).isdisjoint(a.parts) and a.priority for a in part.actions)
    if wish.touch < URGENT or (role.touching and floor.now_s > role.touched_s + SPACE.between_touches_s):
        let_go(floor, who)
    if speaks or is_busy or any(part.holding):
        _drop_pose(floor, who)
        return
    situation = situation_of(floor.company[who].affect, act)
    tasted = ((name, urge * liking_for(name, part.taste, situation)) for name, urge in wish.poses.items())
    urges = {name: urge for name, urge in tasted if urge >= URGENT}
    held = [a.cue.name for a in part.actions if isinstance(a.cue, cues.Gesture) and a.line == POSE]
    if not urges.keys() & held:
        _drop_pose(floor, who)
        if name := max(urges, key=urges.__getitem__, default=""):
            pose = cues.Gesture(who, name, hold=True, priority="will")
            floor.stage.agenda.add(pose, reports=False).line = POSE
            floor.stage.agenda.rouse(who)


def _drop_pose(floor: StageFloor, who: str) -> None:
    floor.stage.agenda.stop(who, 0, "the director", lambda action: action.line == POSE)


def offer_touch(floor: StageFloor, turn: Turn, who: str, other: str) -> None:
    """One who wants to lays a hand on the other, in speaking or on a turned back. Nobody touches a foe."""
    parts, role = floor.company.parts, floor.performance.role(who)
    if role.touching:  # the eyes stay on the face, and do not follow the hand
        floor.company[who].body.attention.errand_s = 0.0
    if role.touching or role.averted or floor.stage.tick % TOUCH_CHECK_TICKS or turn.adjustment(who).still:
        return
    is_called_for = who == turn.speech.speaker or floor.performance.role(other).averted
    is_due = floor.now_s >= role.touched_s + SPACE.between_touches_s
    is_free = not (any(parts[who].holding) or parts[who].seat or _is_occupied(floor, who))
    are_still = all(LEGS not in action.parts for it in (who, other) for action in parts[it].actions)
    is_near = math.dist(floor.spot(who), floor.spot(other)) <= SPACE.touch_within_m
    is_welcome = parts[other].liking.get(who, 0.0) > 0
    may = is_called_for and is_due and is_free and are_still and is_near and is_welcome
    if may and propose(floor, who, other).touch >= URGENT:
        role.touching, role.touched_s = True, floor.now_s
        floor.give(cues.Reach(who, *touch_point(floor, who, other)))
