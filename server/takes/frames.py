"""A take as frames again, to be replayed or edited."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from motion.api import Landmarks
from motion.rig.proportions import Rig
from server.avatars.registry import Avatar
from server.stage.frame import PLACE, POSE, Cast, CastMember, Clip, Event, Frame
from server.takes.blending import Records
from server.takes.clips import StoredClip, rest_of
from server.takes.format import TakeError
from server.takes.reader import ActorTrack, TakeReader, ThingTrack

WINDOW_TICKS = 60  # about how much is read at once


class _Strip:
    """One track's frames, read a window at a time."""

    def __init__(self, track: ActorTrack | ThingTrack, read: Callable[[int, int], Records]) -> None:
        self._track, self._read = track, read
        self._ticks = range(0)
        self._rows = list[bytes]()

    def row(self, tick: int) -> bytes:
        if tick not in self._ticks:
            # Each track's windows end on different ticks, so that a crowd is not decoded all in one frame.
            end = tick + WINDOW_TICKS - (tick + self._track.number) % WINDOW_TICKS
            # Slow motion looks one tick back.
            start, end = max(tick - 1, self._track.first_tick), min(end, self._track.end_tick)
            self._rows = [row.tobytes() for row in self._read(start, end)]
            self._ticks = range(start, end)
        return self._rows[tick - self._ticks.start]


class _Lineup(NamedTuple):
    cast: Cast
    actors: list[_Strip]
    things: list[_Strip]


class TakeFrames:
    def __init__(self, take: TakeReader) -> None:
        if not take.ticks:
            raise TakeError(f"{take.path} holds no frames. Its recording ended as soon as it began.")
        self.take = take
        wearers = {track.avatar: track for track in take.tracks}
        self._avatars = {sha256: _avatar(take, track) for sha256, track in wearers.items()}
        stays = [(track.first_tick, track.end_tick) for track in take.tracks]
        stays += [(track.first_tick, track.end_tick) for track in take.thing_tracks]
        self._cast_changes = sorted({0}.union(*stays))
        self._cuts = set(take.cuts())
        self._silenced = defaultdict(list)
        for tick, utterance in take.silences():
            self._silenced[tick].append(utterance)
        self._scene = lru_cache(maxsize=2)(self._make_scene)
        self._happenings = lru_cache(maxsize=1)(self._read_happenings)

    def picture(self, tick: int) -> Frame:
        """A frame in which nothing happens."""
        cast, actors, things = self._scene(bisect_right(self._cast_changes, tick) - 1)
        poses = np.frombuffer(b"".join(strip.row(tick) for strip in actors), POSE)
        places = np.frombuffer(b"".join(strip.row(tick) for strip in things), PLACE)
        return Frame(tick, tick / self.take.rate, tick in self._cuts, cast, poses, places, [], [])

    def frame(self, tick: int) -> Frame:
        """As the stage gave it, but for its cues."""
        events, clips = self._happenings(tick - tick % WINDOW_TICKS)
        return self.picture(tick)._replace(
            events=events.get(tick, []),
            clips=[self.take.clip(clip) for clip in clips if clip.tick == tick],
            silenced=self._silenced.get(tick, ()),
        )

    def sounding(self, tick: int, announced_before: int) -> list[Clip]:
        """What is left at `tick` of the clips announced before some tick, and not silenced by then."""
        now_s, known_s = tick / self.take.rate, announced_before / self.take.rate
        stored = self.take.clips(now_s, announced_before)
        return [rest_of(self.take.clip(c), now_s) for c in stored if c.cut_s is None or c.cut_s >= known_s]

    def _make_scene(self, revision: int) -> _Lineup:
        take, start = self.take, self._cast_changes[revision]
        actors = [track for track in take.tracks if track.first_tick <= start < track.end_tick]
        things = [track for track in take.thing_tracks if track.first_tick <= start < track.end_tick]
        members = tuple(
            CastMember(track.id, track.name, self._avatars[track.avatar], track.number) for track in actors
        )
        return _Lineup(
            Cast(revision, members, tuple(track.thing._replace(entrance=track.number) for track in things)),
            [_Strip(track, partial(take.poses, track)) for track in actors],
            [_Strip(track, partial(take.places, track)) for track in things],
        )

    def _read_happenings(self, start: int) -> tuple[dict[int, list[Event]], list[StoredClip]]:
        """A window's events by tick, and its clips among some earlier ones."""
        events = defaultdict(list)
        end = start + WINDOW_TICKS
        for tick, event in self.take.timed_events(start, end):
            events[tick].append(event)
        return events, self.take.clips((start - 1) / self.take.rate, end)


def _avatar(take: TakeReader, track: ActorTrack) -> Avatar:
    """Enough to be shown and streamed. The measurements that only acting needs are left out."""
    rig = Rig.new()
    rig.offset[:] = take.offsets(track)
    return Avatar(take.body_name(track), track.avatar, take.avatar_file(track), rig, Landmarks.new())
