"""A take as frames again, to be replayed or edited."""

from bisect import bisect_right
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from motion.limbs.landmarks import Landmarks
from motion.rig.proportions import Rig
from server.stage.avatars import Avatar
from server.stage.frame import PLACE, POSE, Cast, Clip, Event, Frame, Member, Places, Poses
from server.takes.clips import StoredClip, rest_of
from server.takes.format import BLOCK_S, TakeError
from server.takes.reader import Take, Track

WINDOW_S = 2 * BLOCK_S  # how much is decoded at once


class _Window(NamedTuple):
    """Some ticks of one cast."""

    cast: Cast
    poses: Poses  # by tick, then by member
    places: Places
    events: dict[int, list[Event]]
    clips: list[StoredClip]  # with some from before


class Reel:
    def __init__(self, take: Take) -> None:
        if not take.ticks:
            raise TakeError(f"{take.path} holds no frames. Its recording ended as soon as it began.")
        self.take = take
        self._avatars = {
            sha256: _avatar(take, track) for sha256, track in {t.avatar: t for t in take.tracks}.items()
        }
        stays = [(track.first_tick, track.end_tick) for track in take.tracks]
        stays += [(track.first_tick, track.end_tick) for track in take.thing_tracks]
        self._cast_changes = sorted({0, take.ticks}.union(*stays))
        self._cuts = set(take.cuts())
        self._silenced = defaultdict(list)
        for tick, utterance in take.silences():
            self._silenced[tick].append(utterance)
        self._window_ticks = max(1, round(WINDOW_S * take.rate))
        self._window = lru_cache(maxsize=2)(self._read_window)

    def picture(self, tick: int) -> Frame:
        """A frame in which nothing happens."""
        start, window = self._window_at(tick)
        poses, places = window.poses[tick - start], window.places[tick - start]
        return Frame(tick, tick / self.take.rate, tick in self._cuts, window.cast, poses, places, [], [])

    def frame(self, tick: int) -> Frame:
        """As the stage gave it, but for its cues."""
        window = self._window_at(tick)[1]
        return self.picture(tick)._replace(
            events=window.events.get(tick, []),
            clips=[self.take.clip(clip) for clip in window.clips if clip.tick == tick],
            silenced=self._silenced.get(tick, ()),
        )

    def sounding(self, tick: int, announced_before: int) -> list[Clip]:
        """What is left at `tick` of the clips announced before some tick, and not silenced by then."""
        now_s, known_s = tick / self.take.rate, announced_before / self.take.rate
        stored = self.take.clips(now_s, announced_before)
        return [rest_of(self.take.clip(c), now_s) for c in stored if c.cut_s is None or c.cut_s >= known_s]

    def _window_at(self, tick: int) -> tuple[int, _Window]:
        revision, aligned = bisect_right(self._cast_changes, tick), tick - tick % self._window_ticks
        start = max(aligned, self._cast_changes[revision - 1])
        return start, self._window(
            start, min(aligned + self._window_ticks, self._cast_changes[revision]), revision
        )

    def _read_window(self, start: int, end: int, revision: int) -> _Window:
        take = self.take
        actors = [track for track in take.tracks if track.first_tick <= start < track.end_tick]
        things = [track for track in take.thing_tracks if track.first_tick <= start < track.end_tick]
        poses, places = (
            np.empty((end - start, len(actors)), POSE),
            np.empty((end - start, len(things)), PLACE),
        )
        for column, actor in enumerate(actors):
            poses[:, column] = take.poses(actor, start, end)
        for column, thing in enumerate(things):
            places[:, column] = take.places(thing, start, end)
        events = defaultdict(list)
        for tick, event in take.timed_events(start, end):
            events[tick].append(event)
        cast = Cast(
            revision,
            tuple(
                Member(track.id, track.name, self._avatars[track.avatar], track.number) for track in actors
            ),
            tuple(track.thing._replace(entrance=track.number) for track in things),
        )
        return _Window(cast, poses, places, events, take.clips((start - 1) / take.rate, end))


def _avatar(take: Take, track: Track) -> Avatar:
    """Enough to be shown and streamed. The measurements that only acting needs are left out."""
    rig = Rig.new()
    rig.offset[:] = take.offsets(track)
    return Avatar(take.body_name(track), track.avatar, take.avatar_file(track), rig, Landmarks.new())
