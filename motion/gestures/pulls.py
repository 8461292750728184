"""What gestures add to the wants of the controllers, the face muscles and the gaze."""

from typing import Annotated

from motion.core.compiled import Floats, Ints, Record, kernel
from motion.core.springs import Spring, follow
from motion.gestures.timing import MAX_KEYS, Beat, share_done

# One array holds every pull: the controllers, then the muscles, then the glance in degrees.
MAX_CONTROLLERS, MAX_MUSCLES = 64, 32
FIRST_MUSCLE = MAX_CONTROLLERS
GLANCE_LEFT = FIRST_MUSCLE + MAX_MUSCLES
GLANCE_DOWN = GLANCE_LEFT + 1
PULL_COUNT = GLANCE_DOWN + 1

MAX_PULLS = 20  # in one gesture
TRACKS = 3  # a gesture for each hand, and one for the head
LET_GO_HALF_LIFE_S = 0.25


class PullTrack(Record):
    playing: bool
    time_s: float
    keys: int
    pulls: int
    target: Annotated[Ints, MAX_PULLS]
    now: Annotated[list[Spring], MAX_PULLS]
    beats: Annotated[list[Beat], MAX_KEYS]
    change: Annotated[Floats, MAX_KEYS, MAX_PULLS]  # from the key before


class Pulls(Record):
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
            pulls.total[i], pulls.active = follow(spring, 0.0, LET_GO_HALF_LIFE_S, dt), True
    for track in pulls.tracks:
        if track.playing:
            pulls.active = True
            _play_track(track, pulls.total, dt)


@kernel
def _play_track(track: PullTrack, total: Floats, dt: float) -> None:
    track.time_s += dt
    for pull in range(track.pulls):
        track.now[pull].velocity, track.now[pull].value = -track.now[pull].value / dt, 0.0
    for key in range(track.keys):
        share = share_done(track.beats[key], track.time_s)
        for pull in range(track.pulls):
            track.now[pull].value += share * track.change[key, pull]
    for pull in range(track.pulls):
        track.now[pull].velocity += track.now[pull].value / dt
        total[track.target[pull]] += track.now[pull].value
    track.playing = track.time_s < track.beats[track.keys - 1].end_s


def let_go(pulls: Pulls, track: PullTrack) -> None:
    """End a track early. Its pulls die away from their present size and speed."""
    if track.playing:
        for target, now in zip(track.target[: track.pulls], track.now, strict=False):
            pulls.left_over[target].value += now.value
            pulls.left_over[target].velocity += now.velocity
    track.playing = False
