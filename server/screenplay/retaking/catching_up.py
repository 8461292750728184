"""Bring the private replay to where the old take really is, so that nobody slides or jumps at the join.

A take that was recorded live, trimmed or directed by hand does not repeat. Nobody sees these corrections.
"""

import math

import numpy as np

from common.arrays import Floats
from motion.api import placement, seats, walking
from motion.core.rotations import rotate, yawed
from motion.core.scalars import DEGREE, wrap
from motion.core.vectors import Vec3, length
from motion.rig.kinematics import posed
from motion.rig.quaternions import heading
from motion.rig.skeleton import FOOT, HAND, HIPS, on_side
from server import cues
from server.avatars.registry import BODIES, readmit
from server.screenplay.directing import entrances
from server.screenplay.directing.context import SCRIPT, DirectorContext
from server.stage.frame import PART, CastMember, Frame
from server.stage.instant.enter import hold_at_once, sit_at_once
from server.stage.rebuilding import placing_at
from server.stage.set.furniture import SITTING_PLACES
from server.stage.state.action import LEGS
from server.takes.crossfade import identity, subjects_of
from server.takes.frames import TakeFrames
from server.takes.reader import TakeReader

# How far the replay may be out, in metres and radians.
STANDING_OUT, WALKING_OUT, THING_OUT = (0.02, 8 * DEGREE), (0.08, 20 * DEGREE), (0.01, 2 * DEGREE)
IN_HAND_M, ON_SEAT_M = 0.2, 0.25  # from the wrist to a prop's base, and from the hips to a seat's top
STRIDE_S, WALKING_M, LONGEST_WALK_S = 0.5, 0.15, 15.0


def catch_up(ctx: DirectorContext, played: Frame, old: Frame, take_frames: TakeFrames) -> None:
    """`played` is the stage's last frame, and `old` is the take's at that moment."""
    _drop_what_has_gone(ctx, old, take_frames.take)
    _match_cast(ctx, old)
    _match_things(ctx, played, old)
    for member, pose in zip(old.cast.members, old.poses, strict=True):
        if member.id in ctx.world.actors and _match_seat(ctx, member.id, pose):
            _match_walk(ctx, member.id, _way_ahead(member.id, old.tick, take_frames))
            _match_place(ctx, member, pose)


def _drop_what_has_gone(ctx: DirectorContext, old: Frame, take: TakeReader) -> None:
    """What the take has never had was written since, and stays."""
    had = {track.id for track in take.tracks} | {track.thing.id for track in take.thing_tracks}
    moving = {running.who for running in ctx.performance.running_moves}
    gone = had - {it.id for it in subjects_of(old.cast)} - moving
    ctx.give(*[cues.Exit(actor=who) for who in ctx.world.actors if who in gone])
    ctx.give(*[cues.Remove(name=name) for name in ctx.world.set.things if name in gone])


def _match_cast(ctx: DirectorContext, old: Frame) -> None:
    world = ctx.world
    for member, pose in zip(old.cast.members, old.poses, strict=True):
        who = member.id
        avatar = member.avatar
        x, _, z = pose["hips"].tolist()
        if who not in world.actors:
            if ctx.character(who):
                entrances.bring_on(ctx, who, [x, z], (), math.degrees(heading(pose["rotations"][HIPS])))
            else:
                ctx.give(cues.Enter(actor=who, name=member.name, position=[x, z]))
        if who in world.actors and identity(member) not in map(identity, world.cast.members):
            body = avatar.name if avatar.name in BODIES else readmit(avatar.name, avatar.vrm).name
            ctx.give(cues.Wear(who, body))


def _match_things(ctx: DirectorContext, played: Frame, old: Frame) -> None:
    world = ctx.world
    replayed = {thing.id: place for thing, place in zip(played.cast.things, played.places, strict=True)}
    for thing, place in zip(old.cast.things, old.places, strict=True):
        position = place["position"].tolist()
        yaw = heading(place["rotation"])
        now = replayed.get(thing.id)
        if (
            now is not None
            and math.dist(now["position"], position) < THING_OUT[0]
            and abs(wrap(heading(now["rotation"]) - yaw)) < THING_OUT[1]
        ):
            continue
        if thing.kind == PART:
            continue  # it goes with its door or its pouring
        if any(action.prop == thing.id for state in world.actors.values() for action in state.actions):
            continue  # the replay is handling it too, a little sooner or later
        holder = _holder(old, position, world.holder_of(thing.id)) if thing.kind == "prop" else None
        if now is None or not holder:
            ctx.give(placing_at(thing, position, yaw))
        if holder and holder[0] in world.actors and world.holder_of(thing.id) != holder[0]:
            hold_at_once(ctx.stage.scheduler, *holder, thing.id)


def _holder(old: Frame, position: list[float], likeliest: str) -> tuple[str, int] | None:
    """Whose hand, and which, a prop is at."""
    hands = [
        (member.id != likeliest, gap_m, member.id, side)
        for member, pose in zip(old.cast.members, old.poses, strict=True)
        for side, wrist in enumerate(_on_both_sides(member, pose, HAND))
        if (gap_m := math.dist(wrist, position)) < IN_HAND_M
    ]
    return min(hands)[2:] if hands else None


def _match_seat(ctx: DirectorContext, who: str, pose: np.void) -> bool:
    """Returns whether the actor is on its feet in both."""
    layout, state = ctx.world.set, ctx.world.actors[who]
    settled = seats.is_settled(ctx.world[who].body)
    under = (
        (name, place)
        for name, thing in layout.things.items()
        if thing.kind == "seat" and thing.shape != "seesaw"
        for place, spot in enumerate(SITTING_PLACES[thing.shape])
        if math.dist(layout.point_of(name, spot), pose["hips"]) < ON_SEAT_M
    )
    seat, place = next(under, ("", 0))
    if seat != state.seat and (seat or settled) and not _is_ordered(ctx, who, "stand"):
        ctx.give(cues.Cut(actor=who))
        if seat and not any(
            (other.seat, other.place) == (seat, place) for other in ctx.world.actors.values()
        ):
            state.heading_for, state.place = seat, place
            sit_at_once(ctx.stage.scheduler, who, seat)
        return False
    return not (seat or state.seat) and settled


def _is_ordered(ctx: DirectorContext, who: str, kind: str) -> bool:
    return any(action.kind == kind for action in ctx.world.actors[who].actions)


def _match_place(ctx: DirectorContext, member: CastMember, pose: np.void) -> None:
    """By the feet, since the hips sway."""
    body = ctx.world[member.id].body
    here = placement.between_feet(body)
    there = _between_feet(member, pose)
    turn = wrap(heading(pose["rotations"][HIPS]) - heading(np.array(placement.joint_rotation(body, HIPS))))
    most_m, most_turn = WALKING_OUT if walking.progress(body).walking else STANDING_OUT
    if math.dist(there, here) > most_m or abs(turn) > most_turn:
        from_feet = rotate(yawed(turn), placement.position(body) - here)
        placement.shift_at_once(body, there + from_feet, turn)


def _match_walk(ctx: DirectorContext, who: str, way: list[Vec3]) -> None:
    """The replay's actors choose their own small moves, which give way to the old take's."""
    world = ctx.world
    is_walking = len(way) > 2
    moves = [action for action in world.actors[who].actions if LEGS in action.parts]
    if any(action.cue.id or action.kind not in ("walk", "turn") for action in moves):
        return  # the script's, which both make
    if is_walking and math.dist(ctx.spot(who), way[-1][::2]) > WALKING_OUT[0]:
        ctx.give(cues.Walk(who, cues.on_the_floor((way[-1].x, way[-1].z))))
    elif len(way) == 1 and length(placement.velocity(world[who].body)) * STRIDE_S > WALKING_M:
        ctx.stage.scheduler.stop(who, SCRIPT, "a retake", lambda action: action in moves)
        world.settle(who)


def _way_ahead(who: str, tick: int, take_frames: TakeFrames) -> list[Vec3]:
    """Where the actor is in the old take, and then at each stride until it stands still."""
    stride = round(STRIDE_S * take_frames.take.rate)
    way = list[Vec3]()
    for later in range(
        tick, min(tick + round(LONGEST_WALK_S * take_frames.take.rate), take_frames.take.ticks), stride
    ):
        frame = take_frames.picture(later)
        rows = [row for row in zip(frame.cast.members, frame.poses, strict=True) if row[0].id == who]
        if not rows or (way and (frame.cut or math.dist(way[-1], _between_feet(*rows[0])) < WALKING_M)):
            break
        way.append(_between_feet(*rows[0]))
    return way


def _between_feet(member: CastMember, pose: np.void) -> Vec3:
    x, _, z = _on_both_sides(member, pose, FOOT).mean(axis=0).tolist()
    return Vec3(x, 0.0, z)


def _on_both_sides(member: CastMember, pose: np.void, left_bone: int) -> Floats:
    return posed(member.avatar.rig.offset, pose)[0][[left_bone, on_side(left_bone, 1)]]
