"""Live preview: rigs that follow a server's actors, and in words why one does not."""

from __future__ import annotations

import math
import time
from abc import ABC, abstractmethod
from functools import partial
from typing import Callable, Generic, Mapping, TypeVar

from .address import parse_address
from .errors import Trouble
from .retarget import Anatomy, Retarget, RigPose
from .stream import RETRY_S, Stream

TICK_S = 1 / 60
ACTORS_NAMED = 8

Key = TypeVar("Key")


class Rig(ABC):
    """A character in the user's scene. Any method but `restore` may raise Trouble."""

    anatomy: Anatomy

    @abstractmethod
    def show(self, pose: RigPose) -> None: ...

    @abstractmethod
    def restore(self) -> None:
        """Puts back whatever `show` has changed."""

    @abstractmethod
    def hindrance(self, driven: list[int]) -> str:
        """What in the scene may keep these joints from following, if anything."""


class _Role:
    def __init__(self, actor: str, open_rig: Callable[[], Rig]) -> None:
        self.actor, self.status, self._open_rig = actor, "", open_rig
        self._rig: Rig | None = None
        self._retarget: Retarget | None = None
        self._shown: bytes | None = None
        self._retry_s = self._describe_s = -math.inf

    def follow(self, stream: Stream, now_s: float) -> None:
        if not stream.cast:
            self.status, self._describe_s = "", -math.inf
        elif now_s >= self._retry_s:
            try:
                self._follow(stream, now_s)
            except Trouble as trouble:  # the user may mend the rig, so it is read afresh
                self.restore()
                self._rig = self._retarget = None
                self.status, self._retry_s, self._describe_s = str(trouble), now_s + RETRY_S, -math.inf

    def restore(self) -> None:
        self._shown = None
        if self._rig:
            self._rig.restore()

    def _follow(self, stream: Stream, now_s: float) -> None:
        assert stream.cast
        actor = stream.cast.actors.get(self.actor)
        if not actor and self.actor in stream.cast.avatars:  # it has been asked for
            self.status, self._describe_s = "", -math.inf
            return
        if not actor:
            others = ", ".join(sorted(stream.cast.avatars)[:ACTORS_NAMED]) or "nobody"
            self.status, self._describe_s = f'"{self.actor}" is not on stage. There: {others}.', -math.inf
            return
        self._rig = self._rig or self._open_rig()
        if not self._retarget or self._retarget.build != actor.build:
            self._retarget = Retarget(self._rig.anatomy, actor.build)
        if stream.frame and stream.frame is not self._shown:
            self._rig.show(self._retarget.apply(stream.cast.pose(stream.frame, actor)))
            self._shown = stream.frame
        if now_s >= self._describe_s:
            driven, shapes = self._retarget.driven, len(self._retarget.face.mixes)
            face = f"{shapes} shapes" if shapes else "no face: it has no ARKit, viseme or VRM shapes"
            self.status = self._rig.hindrance(driven) or f"Following with {len(driven)} bones and {face}."
            self._describe_s = now_s + RETRY_S


class Preview(Generic[Key]):
    """A key is whatever tells the program's rigs apart."""

    def __init__(self, address: str, open_rig: Callable[[Key], Rig]) -> None:
        self.stream = Stream(parse_address(address))
        self._open_rig = open_rig
        self._roles: dict[Key, _Role] = {}

    def tick(self, casting: Mapping[Key, str]) -> None:
        """`casting` gives the actor that each rig is to follow now."""
        now_s = time.monotonic()
        self.stream.want(casting.values())
        self.stream.poll(now_s)
        for key in [key for key, role in self._roles.items() if casting.get(key) != role.actor]:
            self._roles.pop(key).restore()
        for key, actor in casting.items():
            if key not in self._roles:
                self._roles[key] = _Role(actor, partial(self._open_rig, key))
            self._roles[key].follow(self.stream, now_s)

    def status(self, key: Key) -> str:
        return self._roles[key].status if key in self._roles else ""

    def restore(self) -> None:
        """Every rig is as the user left it, until the next tick."""
        for role in self._roles.values():
            role.restore()

    def close(self) -> None:
        self.stream.close()
        self.restore()
