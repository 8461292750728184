"""The cast and the frames as one choice of actors sees them, each encoded once, when it is first wanted."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from server.live.stream import wire
from server.live.stream.subscriptions import Others
from server.stage.frame import Cast, Frame


class CastIndex:
    """The whole cast."""

    def __init__(self, cast: Cast) -> None:
        self.cast = cast

    @cached_property
    def rows(self) -> dict[str, int]:
        return {member.id: row for row, member in enumerate(self.cast.members)}

    @cached_property
    def ids(self) -> set[str]:
        return set(self.rows)


class CachedFrame(NamedTuple):
    frame: Frame
    wall_clock_s: float
    cast_index: CastIndex
    number: int = 0  # it counts on through a pause or a seek, as ticks do not


class Selection:
    """It is shared by all the clients that ask for the same actors."""

    def __init__(self, actors: frozenset[str] | None, others: Others, cached: CachedFrame) -> None:
        self._actors, self._others = actors, others
        self._cached = cached
        self._rows: list[int] | None = None
        self._other_rows: list[int] = []
        self._casts: dict[bool, str] = {}
        self._frames: dict[tuple[bytes, bool], bytes] = {}
        self.listing = self._list(cached.cast_index)

    def follow(self, cached: CachedFrame) -> None:
        if cached is self._cached:
            return
        if cached.cast_index is not self._cached.cast_index:
            listing = self._list(cached.cast_index)
            # It keeps its revision, and its clients hear nothing, while only those outside it come and go.
            if self._actors is None or listing._replace(revision=self.listing.revision) != self.listing:
                self.listing, self._casts = listing, {}
        self._cached, self._frames = cached, {}

    @property
    def moves_others(self) -> bool:
        return self._others in ("places", "poses") and bool(self._other_rows)

    def cast(self, compact: bool) -> str:
        if compact not in self._casts:
            self._casts[compact] = wire.encode_cast(self.listing, compact)
        return self._casts[compact]

    def frame(self, cut: bool) -> bytes:
        return self._once(wire.FRAME_MARK, cut, lambda moment: wire.encode_frame(moment, self._rows))

    def others(self, cut: bool) -> bytes:
        rows = self._other_rows
        whole = self._others == "poses"
        return self._once(wire.OTHERS_MARK, cut, lambda moment: wire.encode_others(moment, rows, whole))

    def _once(self, mark: bytes, cut: bool, encode: Callable[[wire.StampedFrame], bytes]) -> bytes:
        if (mark, cut) not in self._frames:
            moment = wire.StampedFrame(
                self._cached.frame, self._cached.wall_clock_s, self.listing.revision, cut
            )
            self._frames[mark, cut] = encode(moment)
        return self._frames[mark, cut]

    def _list(self, cast_index: CastIndex) -> wire.Listing:
        revision, members, things = cast_index.cast
        if self._actors is None:
            return wire.Listing(revision, members, things, None if self._others == "none" else ())
        self._rows = sorted(cast_index.rows[actor] for actor in self._actors if actor in cast_index.rows)
        if self._others == "none":
            return wire.Listing(revision, tuple(members[row] for row in self._rows), things)
        self._other_rows = [row for actor, row in cast_index.rows.items() if actor not in self._actors]
        chosen, rest = (tuple(members[row] for row in rows) for rows in (self._rows, self._other_rows))
        return wire.Listing(revision, chosen, things, rest)
