"""Locked actors. The take shows their old frames, while the others play to an understudy."""

import math
from collections.abc import Collection

import numpy as np

from common.arrays import Floats
from motion.api import eyes, placement
from motion.core.vectors import Vec3, vec
from motion.rig.kinematics import posed
from motion.rig.quaternions import unit
from motion.rig.skeleton import EYE, HEAD
from server import cues
from server.screenplay.directing import blocking
from server.screenplay.directing.context import DirectorContext
from server.stage.frame import PLACE, POSE, Cast, CastMember, Frame
from server.stage.state.action import LEGS
from server.takes.frames import TakeFrames

EYES_APART_M, PLACES_APART_M = 0.03, 0.3  # how far an understudy may be out
CHECK_PLACE_S = 0.5
LOOK_AHEAD_S = 4.0
TOO_NEAR_M, ROOM_M = 0.5, 0.85  # between hips
SWAY_M = 0.1  # two who stood close in the old take may be this much closer


class Locks:
    def __init__(self, actors: Collection[str], ctx: DirectorContext, old_frames: TakeFrames) -> None:
        self._actors, self._ctx, self._old_frames = actors, ctx, old_frames
        self._props: set[str] = set()  # that a locked actor has, or had last

    def shown(self, new: Frame, old: Frame) -> Frame:
        """The new frame, with the locked actors and their props as they are in the old."""
        for who, state in self._ctx.world.actors.items():
            held = set(filter(None, state.holding))
            self._props = self._props | held if who in self._actors else self._props - held
        rows = [row for row in zip(new.cast.members, new.poses, strict=True) if row[0].id not in self._actors]
        rows += [row for row in zip(old.cast.members, old.poses, strict=True) if row[0].id in self._actors]
        were = {thing.id: place for thing, place in zip(old.cast.things, old.places, strict=True)}
        places = [
            were.get(thing.id, place) if thing.id in self._props else place
            for thing, place in zip(new.cast.things, new.places, strict=True)
        ]
        return new._replace(
            cast=Cast(0, tuple(member for member, _ in rows), new.cast.things),
            poses=np.array([pose for _, pose in rows], POSE),
            places=np.array(places, PLACE),
            cut=new.cut or old.cut,
        )

    def keep_up(self, old: Frame) -> None:
        """Have the others look at each locked actor's own eyes, and stand by where it really is."""
        world, stage = self._ctx.world, self._ctx.stage
        for member, pose in zip(old.cast.members, old.poses, strict=True):
            if member.id in self._actors and member.id in world.actors:
                body = world[member.id].body
                shown = _eyes(member, pose)
                if math.dist(eyes.position(body), shown) > EYES_APART_M:
                    eyes.show_eyes_at(body, shown)
                if stage.tick % math.ceil(CHECK_PLACE_S * stage.rate) == 0:
                    self._walk_to(member.id, float(pose["hips"][0]), float(pose["hips"][2]))
                    self._make_way(member.id, old.tick)

    def _make_way(self, locked: str, tick: int) -> None:
        """A locked actor cannot steer round anyone, so whoever is now bound for its old path keeps back."""
        ctx, take = self._ctx, self._old_frames.take
        end = min(tick + round(LOOK_AHEAD_S * take.rate), take.ticks)
        frames = map(self._old_frames.picture, range(tick, end, math.ceil(CHECK_PLACE_S * take.rate)))
        ahead = [spots for spots in map(_spots, frames) if locked in spots]
        for who, state in ctx.world.actors.items():
            if who in self._actors or state.seat or ctx.performance.is_moving(who):
                continue
            body = ctx.world[who].body
            spot = ctx.spot(who)
            nearest = min(ahead, key=lambda spots: math.dist(spots[locked], spot))
            old_gap_m = math.dist(nearest[locked], nearest[who]) if who in nearest else math.inf
            if math.dist(nearest[locked], spot) < min(TOO_NEAR_M, old_gap_m - SWAY_M):
                away = unit(placement.position(body)[::2] - ahead[0][locked])
                last = max(ahead, key=lambda spots: spots[locked] @ away)[locked]
                facing_deg = blocking.open_facing_deg(clear := (last + ROOM_M * away).tolist(), last.tolist())
                ctx.give(cues.Walk(who, cues.on_the_floor(clear), facing=facing_deg))

    def _walk_to(self, who: str, x: float, z: float) -> None:
        ctx, state = self._ctx, self._ctx.world.actors[who]
        is_busy = any(LEGS in action.parts for action in state.actions)
        is_busy |= bool(state.seat) or ctx.performance.is_moving(who)
        if not is_busy and math.dist(ctx.spot(who), (x, z)) > PLACES_APART_M:
            ctx.give(cues.Walk(who, cues.on_the_floor((x, z))))


def _spots(frame: Frame) -> dict[str, Floats]:
    return {it.id: pose["hips"][::2] for it, pose in zip(frame.cast.members, frame.poses, strict=True)}


def _eyes(member: CastMember, pose: np.void) -> Vec3:
    """The point between them."""
    places, axes = posed(offsets := member.avatar.rig.offset, pose)
    return vec(places[HEAD] + (offsets[EYE] * (0, 1, 1)) @ axes[HEAD])
