"""Blend the last frames of one take into the first of another."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from server.avatars.registry import BODIES
from server.stage.frame import Cast, CastMember, Frame, Thing
from server.takes.blending import Records, aligned, blended


def subjects_of(cast: Cast) -> tuple[CastMember | Thing, ...]:
    return *cast.members, *cast.things


def identity(subject: CastMember | Thing) -> object:
    """What makes an actor or a thing the same one in two takes."""
    if not isinstance(subject, CastMember):
        return subject._replace(entrance=0)
    # An older take has an older file of a built-in body, on the same skeleton.
    return subject.id, subject.avatar.name if subject.avatar.name in BODIES else subject.avatar.sha256


def continuing(before: Cast, cast: Cast) -> Callable[[Frame], Frame]:
    """Recasts the frames that follow a join, so that whatever is in both casts stays one track."""
    earlier = {identity(subject): subject for subject in subjects_of(before)}
    same: dict[object, Any] = {it: earlier.get(identity(it), it) for it in subjects_of(cast)}

    def recast(frame: Frame) -> Frame:
        members, things = (
            tuple(same.get(it, it) for it in part) for part in (frame.cast.members, frame.cast.things)
        )
        return frame._replace(cast=Cast(0, members, things))

    return recast


class Crossfade:
    """Give `mix` each pair of frames in turn. The first half have the old cast, and the rest the new."""

    def __init__(self, ticks: int) -> None:
        self.gaps_m: dict[str, float] = {}  # how far apart the takes have each actor, half way
        self._ticks, self._step = ticks, 0
        self._pairs: dict[object, tuple[Records, Records]] = {}  # of the frames before

    def mix(self, old: Frame, new: Frame) -> Frame:
        olds, news = _records(old), _records(new)
        pairs = {
            subject: self._pair(subject, olds[subject], news[subject]) for subject in olds if subject in news
        }
        # One who enters or leaves within the blend, in one take only, has to jump.
        jumps = self._step > 0 and pairs.keys() != self._pairs.keys()
        if self._step == self._ticks // 2:
            shared = ((member.id, pairs.get(identity(member))) for member in new.cast.members)
            self.gaps_m = {who: math.dist(*(p["hips"][0, ::2] for p in pair)) for who, pair in shared if pair}

        shown = old if self._step < self._ticks // 2 else new
        self._step += 1
        self._pairs = pairs
        share = _eased(self._step / (self._ticks + 1))
        mixed = shown._replace(poses=shown.poses.copy(), places=shown.places.copy())
        for subject, record in _records(mixed).items():
            if subject in pairs:
                record[:] = blended(*pairs[subject], share)
        return mixed._replace(
            cut=old.cut or new.cut or jumps,
            events=old.events + new.events,
            clips=[*old.clips, *new.clips],
            silenced=[*old.silenced, *new.silenced],
        )

    def _pair(self, subject: object, old: Records, new: Records) -> tuple[Records, Records]:
        """The way round is chosen once. For actors who face opposite ways, the shorter one keeps changing."""
        if subject not in self._pairs:
            return old, aligned(new, old)
        return aligned(old, self._pairs[subject][0]), aligned(new, self._pairs[subject][1])


def _records(frame: Frame) -> dict[object, Records]:
    """A view of each pose and place."""
    views = (*frame.poses[:, np.newaxis], *frame.places[:, np.newaxis])
    return dict(zip(map(identity, subjects_of(frame.cast)), views, strict=True))


def _eased(share: float) -> float:
    """It starts and ends with no speed and no acceleration."""
    return share**3 * (10 - 15 * share + 6 * share**2)
