"""Bring the private replay to where the old take really is, so that nobody slides or jumps at the join.

A take that was recorded live, trimmed or directed by hand does not repeat. Nobody sees these corrections.
"""

import math

import numpy as np

from motion.core.compiled import Floats
from motion.core.rotations import quat, rotate, yawed
from motion.core.scalars import DEGREE, wrap
from motion.core.vectors import FORWARD, Vec3, length, vec
from motion.placing import put_body
from motion.rig.skeleton import FOOT, HAND, HIPS, on_side
from server.screenplay.directing import wings
from server.screenplay.directing.floor import SCRIPT, StageFloor
from server.screenplay.retaking.locking import joint_at
from server.stage import cues
from server.stage.actions.action import LEGS
from server.stage.avatars import BODIES, readmit
from server.stage.entering import hold_at_once, sit_at_once
from server.stage.frame import Frame, Member
from server.stage.rebuilding import placing_at
from server.stage.set.furniture import SITTING_PLACES
from server.takes.crossfade import identity, subjects_of
from server.takes.reader import Take
from server.takes.reel import Reel

# How far the replay may be out, in metres and radians.
STANDING_OUT, WALKING_OUT, THING_OUT = (0.02, 8 * DEGREE), (0.08, 20 * DEGREE), (0.01, 2 * DEGREE)
IN_HAND_M, ON_SEAT_M = 0.2, 0.25  # from the wrist to a prop's base, and from the hips to a seat's top
STRIDE_S, WALKING_M, LONGEST_WALK_S = 0.5, 0.15, 15.0


def catch_up(floor: StageFloor, played: Frame, old: Frame, reel: Reel) -> None:
    """`played` is the stage's last frame, and `old` is the take's at that moment."""
    _drop_what_has_gone(floor, old, reel.take)
    _match_cast(floor, old)
    _match_things(floor, played, old)
    for member, pose in zip(old.cast.members, old.poses, strict=True):
        if member.id in floor.company.parts and _match_seat(floor, member.id, pose):
            _match_walk(floor, member.id, _way_ahead(member.id, old.tick, reel))
            _match_place(floor, member, pose)


def _drop_what_has_gone(floor: StageFloor, old: Frame, take: Take) -> None:
    """What the take has never had was written since, and stays."""
    had = {track.id for track in take.tracks} | {track.thing.id for track in take.thing_tracks}
    gone = (
        had - {it.id for it in subjects_of(old.cast)} - {errand.who for errand in floor.performance.errands}
    )
    floor.give(*[cues.Exit(actor=who) for who in floor.company.parts if who in gone])
    floor.give(*[cues.Remove(name=name) for name in floor.company.set.things if name in gone])


def _match_cast(floor: StageFloor, old: Frame) -> None:
    company = floor.company
    for member, pose in zip(old.cast.members, old.poses, strict=True):
        who, avatar, (x, _, z) = member.id, member.avatar, pose["hips"].tolist()
        if who not in company.parts:
            if floor.character(who):
                wings.bring_on(floor, who, [x, z], (), math.degrees(_heading(pose["rotations"][HIPS])))
            else:
                floor.give(cues.Enter(actor=who, name=member.name, position=[x, z]))
        if who in company.parts and identity(member) not in map(identity, company.cast.members):
            body = avatar.name if avatar.name in BODIES else readmit(avatar.name, avatar.vrm).name
            floor.give(cues.Wear(who, body))


def _match_things(floor: StageFloor, played: Frame, old: Frame) -> None:
    company = floor.company
    replayed = {thing.id: place for thing, place in zip(played.cast.things, played.places, strict=True)}
    for thing, place in zip(old.cast.things, old.places, strict=True):
        position, yaw, now = place["position"].tolist(), _heading(place["rotation"]), replayed.get(thing.id)
        if (
            now is not None
            and math.dist(now["position"], position) < THING_OUT[0]
            and abs(wrap(_heading(now["rotation"]) - yaw)) < THING_OUT[1]
        ):
            continue
        if any(action.prop == thing.id for part in company.parts.values() for action in part.actions):
            continue  # the replay is handling it too, a little sooner or later
        holder = _holder(old, position, company.holder_of(thing.id)) if thing.kind == "prop" else None
        if now is None or not holder:
            floor.give(placing_at(thing, position, yaw))
        if holder and holder[0] in company.parts and company.holder_of(thing.id) != holder[0]:
            hold_at_once(floor.stage.agenda, *holder, thing.id)


def _holder(old: Frame, position: list[float], likeliest: str) -> tuple[str, int] | None:
    """Whose hand, and which, a prop is at."""
    hands = [
        (member.id != likeliest, gap_m, member.id, side)
        for member, pose in zip(old.cast.members, old.poses, strict=True)
        for side in range(2)
        if (gap_m := math.dist(joint_at(member, pose, on_side(HAND, side)), position)) < IN_HAND_M
    ]
    return min(hands)[2:] if hands else None


def _match_seat(floor: StageFloor, who: str, pose: np.void) -> bool:
    """Returns whether the actor is on its feet in both."""
    layout, part, sitting = floor.company.set, floor.company.parts[who], floor.company[who].body.sitting
    under = (
        (name, place)
        for name, thing in layout.things.items()
        if thing.kind == "seat" and thing.shape != "seesaw"
        for place, spot in enumerate(SITTING_PLACES[thing.shape])
        if math.dist(layout.point_of(name, spot), pose["hips"]) < ON_SEAT_M
    )
    seat, place = next(under, ("", 0))
    if seat != part.seat and (seat or sitting.settled) and not _is_ordered(floor, who, "stand"):
        floor.give(cues.Cut(actor=who))
        if seat and not any(
            (other.seat, other.place) == (seat, place) for other in floor.company.parts.values()
        ):
            part.heading_for, part.place = seat, place
            sit_at_once(floor.stage.agenda, who, seat)
        return False
    return not (seat or part.seat) and bool(sitting.settled)


def _is_ordered(floor: StageFloor, who: str, kind: str) -> bool:
    return any(action.kind == kind for action in floor.company.parts[who].actions)


def _match_place(floor: StageFloor, member: Member, pose: np.void) -> None:
    """By the feet, since the hips sway."""
    body = floor.company[member.id].body
    left, right = (vec(foot.ankle) for foot in body.feet)
    here, there = ((left + right) * 0.5)._replace(y=0.0), _between_feet(member, pose)
    turn = wrap(_heading(pose["rotations"][HIPS]) - _heading(body.figure.rotation[HIPS]))
    most_m, most_turn = WALKING_OUT if body.route.active else STANDING_OUT
    if math.dist(there, here) > most_m or abs(turn) > most_turn:
        from_feet = rotate(yawed(turn), vec(body.root.position) - here)
        speed = vec(body.root.guide.velocity)
        put_body(body, there + from_feet, body.root.heading + turn)
        body.root.guide.velocity[:] = body.root.velocity[:] = rotate(yawed(turn), speed)


def _match_walk(floor: StageFloor, who: str, way: list[Vec3]) -> None:
    """The replay's actors choose their own small moves, which give way to the old take's."""
    company, is_walking = floor.company, len(way) > 2
    moves = [action for action in company.parts[who].actions if LEGS in action.parts]
    if any(action.cue.id or action.kind not in ("walk", "turn") for action in moves):
        return  # the script's, which both make
    if is_walking and math.dist(floor.spot(who), way[-1][::2]) > WALKING_OUT[0]:
        floor.give(cues.Walk(who, [way[-1].x, way[-1].z]))
    elif len(way) == 1 and length(vec(company[who].body.root.velocity)) * STRIDE_S > WALKING_M:
        floor.stage.agenda.stop(who, SCRIPT, "a retake", lambda action: action in moves)
        company.settle(who)


def _way_ahead(who: str, tick: int, reel: Reel) -> list[Vec3]:
    """Where the actor is in the old take, and then at each stride until it stands still."""
    stride, way = round(STRIDE_S * reel.take.rate), list[Vec3]()
    for later in range(tick, min(tick + round(LONGEST_WALK_S * reel.take.rate), reel.take.ticks), stride):
        frame = reel.picture(later)
        rows = [row for row in zip(frame.cast.members, frame.poses, strict=True) if row[0].id == who]
        if not rows or (way and (frame.cut or math.dist(way[-1], _between_feet(*rows[0])) < WALKING_M)):
            break
        way.append(_between_feet(*rows[0]))
    return way


def _between_feet(member: Member, pose: np.void) -> Vec3:
    left, right = (joint_at(member, pose, on_side(FOOT, side)) for side in range(2))
    return Vec3(float(left.x + right.x) / 2, 0.0, float(left.z + right.z) / 2)


def _heading(rotation: Floats) -> float:
    ahead = rotate(quat(rotation), FORWARD)
    return math.atan2(ahead.x, ahead.z)
