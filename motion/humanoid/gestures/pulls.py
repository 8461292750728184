"""What gestures add to the wants of the controllers, the face muscles and the gaze."""

from typing import Annotated

from common.arrays import Floats, Ints
from motion.core.compiled import NumpyRecord, kernel
from motion.core.scalars import clamp
from motion.core.springs import Spring, follow
from motion.humanoid.face.expression import Face
from motion.humanoid.face.muscles import MAX_MUSCLES
from motion.humanoid.gestures.timing import MAX_KEYS, Key, KeyTiming, share_done, write_timing
from motion.humanoid.posture.controllers import MAX_CONTROLLERS

# One array holds every pull: the controllers, then the muscles, then the glance in degrees.
FIRST_MUSCLE = MAX_CONTROLLERS
GLANCE_LEFT = FIRST_MUSCLE + MAX_MUSCLES
GLANCE_DOWN = GLANCE_LEFT + 1
PULL_COUNT = GLANCE_DOWN + 1

MAX_PULLS = 20  # in one gesture, as it is written
TRACK_PULLS = MAX_PULLS + 13  # with those that a drawn stroke adds
TRACKS, HEAD_TRACK = 3, 2  # a gesture for each hand, and one for the head
LET_GO_HALF_LIFE_S = 0.25


class PullTrack(NumpyRecord):
    playing: bool
    time_s: float
    keys: int
    pulls: int
    target: Annotated[Ints, TRACK_PULLS]
    now: Annotated[list[Spring], TRACK_PULLS]
    timings: Annotated[list[KeyTiming], MAX_KEYS]
    change: Annotated[Floats, MAX_KEYS, TRACK_PULLS]  # from the key before


class Pulls(NumpyRecord):
    active: bool
    total: Annotated[Floats, PULL_COUNT]
    left_over: Annotated[list[Spring], PULL_COUNT]  # from gestures that were cut short
    tracks: Annotated[list[PullTrack], TRACKS]


@kernel
def play_pulls(pulls: Pulls, dt: float) -> None:
    if not pulls.active:
        return
    pulls.active = False
    for i in range(PULL_COUNT):
        spring = pulls.left_over[i]
        pulls.total[i] = 0.0
        if spring.value != 0.0 or spring.velocity != 0.0:
            pulls.total[i] = follow(spring, 0.0, LET_GO_HALF_LIFE_S, dt)
            pulls.active = True
    for track in pulls.tracks:
        if track.playing:
            pulls.active = True
            _play_track(track, pulls.total, dt)


@kernel
def _play_track(track: PullTrack, total: Floats, dt: float) -> None:
    track.time_s += dt
    for pull in range(track.pulls):
        track.now[pull].velocity = -track.now[pull].value / dt
        track.now[pull].value = 0.0
    for key in range(track.keys):
        share = share_done(track.timings[key], track.time_s)
        for pull in range(track.pulls):
            track.now[pull].value += share * track.change[key, pull]
    for pull in range(track.pulls):
        track.now[pull].velocity += track.now[pull].value / dt
        total[track.target[pull]] += track.now[pull].value
    track.playing = track.time_s < track.timings[track.keys - 1].end_s


def let_go(pulls: Pulls, track: PullTrack) -> None:
    """End a track early. Its pulls die away from their present size and speed."""
    if track.playing:
        for target, now in zip(track.target[: track.pulls], track.now, strict=False):
            pulls.left_over[target].value += now.value
            pulls.left_over[target].velocity += now.velocity
    track.playing = False


@kernel
def pull_face(face: Face, pulls: Pulls) -> None:
    if pulls.active:
        for role in range(2):
            for muscle in range(MAX_MUSCLES):
                pull = clamp(pulls.total[FIRST_MUSCLE + muscle], 0.0, 1.0)
                face.wanted[role, muscle] += pull * (1.0 - face.wanted[role, muscle])


def write_track(pulls: Pulls, track: PullTrack, keys: list[Key]) -> None:
    let_go(pulls, track)
    pulls.active = True
    targets = list(dict.fromkeys(target for key in keys for target in key.pulls))
    before = dict[int, float]()
    track.playing = True
    track.time_s = 0.0
    track.keys, track.pulls = len(keys), len(targets)
    track.target[: len(targets)] = targets
    for now in track.now[: len(targets)]:
        now.value = now.velocity = 0.0
    for index, key in enumerate(keys):
        write_timing(track.timings[index], key)
        track.change[index, : len(targets)] = [key.pulls.get(t, 0.0) - before.get(t, 0.0) for t in targets]
        before = key.pulls
