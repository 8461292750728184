"""Locked actors. The take shows their old frames, while the others play to an understudy."""

import math
from collections.abc import Collection

import numpy as np

from motion.core.rotations import quat, rotate
from motion.core.vectors import Vec3, vec
from motion.rig.skeleton import EYE, HIPS, PARENTS
from server.screenplay.directing.floor import StageFloor
from server.stage import cues
from server.stage.actions.action import LEGS
from server.stage.frame import PLACE, POSE, Cast, Frame, Member

EYES_APART_M, PLACES_APART_M = 0.03, 0.3  # how far an understudy may be out
CHECK_PLACE_S = 0.5


class Locks:
    def __init__(self, actors: Collection[str], floor: StageFloor) -> None:
        self._actors, self._floor = actors, floor
        self._props: set[str] = set()  # that a locked actor has, or had last

    def shown(self, new: Frame, old: Frame) -> Frame:
        """The new frame, with the locked actors and their props as they are in the old."""
        for who, part in self._floor.company.parts.items():
            held = set(filter(None, part.holding))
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
        company, stage = self._floor.company, self._floor.stage
        for member, pose in zip(old.cast.members, old.poses, strict=True):
            if member.id in self._actors and member.id in company.parts:
                gaze, eyes = company[member.id].body.gaze, _eyes(member, pose)
                if math.dist(gaze.eyes, eyes) > EYES_APART_M:
                    gaze.eyes[:] = eyes
                if stage.tick % math.ceil(CHECK_PLACE_S * stage.rate) == 0:
                    self._walk_to(member.id, float(pose["hips"][0]), float(pose["hips"][2]))

    def _walk_to(self, who: str, x: float, z: float) -> None:
        floor, part = self._floor, self._floor.company.parts[who]
        is_busy = any(LEGS in action.parts for action in part.actions)
        is_busy |= bool(part.seat) or any(errand.who == who for errand in floor.performance.errands)
        if not is_busy and math.dist(floor.spot(who), (x, z)) > PLACES_APART_M:
            floor.give(cues.Walk(who, [x, z]))


def joint_at(member: Member, pose: np.void, bone: int, offset: Vec3 | None = None) -> Vec3:
    """Where a bone begins, in stage space. `offset` stands in for its own, from its parent."""
    offsets = member.avatar.rig.offset
    point, bone = offset or vec(offsets[bone]), int(PARENTS[bone])
    while bone != HIPS:
        point, bone = vec(offsets[bone]) + rotate(quat(pose["rotations"][bone]), point), int(PARENTS[bone])
    return vec(pose["hips"]) + rotate(quat(pose["rotations"][HIPS]), point)


def _eyes(member: Member, pose: np.void) -> Vec3:
    """The point between them."""
    return joint_at(member, pose, EYE, vec(member.avatar.rig.offset[EYE])._replace(x=0.0))
