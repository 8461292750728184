"""The clips that an actor is playing. Each has its own clock, and the newest on a part of the body shows."""

import math
from typing import Annotated, Any

from motion.clips.sampling import ClipSample, Reel, sample_clip
from motion.core.compiled import Codes, NumpyRecord, Vector, kernel
from motion.core.rotations import rotate, unrotate, yawed
from motion.core.vectors import Vec3, put_vec, vec

# The parts of the body. An arm and a hand are the left ones: add the side.
LEGS, TORSO, HEAD, FACE, ARM, HAND = 0, 1, 2, 3, 4, 6
PART_COUNT = 8
TRACK_COUNT, IDLE_TRACK, OWN = 5, 0, -1  # the last stands for no track: the actor's own movement
WARNING_TICKS = 3.5  # its end is told this early, so that a clip which is queued behind it joins on directly


class ClipTrack(NumpyRecord):
    serial: int  # higher for a later one, and 0 if the track is free
    key: int  # of the clip in the store
    reel: Reel
    end_root: Vector
    parts: int  # a bit for each that it plays on
    uses_arm: Annotated[Codes, 2]
    has_fingers: bool
    has_eyes: bool
    is_gait: bool
    stillness: float
    is_seamless: bool
    loop: bool
    hold: bool
    root_motion: bool
    owns_legs: bool  # if not, it gives them up whenever the actor has a use for them
    pace: float
    mood: float  # 0 for the clip exactly, and 1 for all that the mood does to it
    time_s: float
    ticks: int
    seams: int  # passed so far, which each need a join
    ended: bool
    last_root: Vector
    step: Vector  # the root's move in this tick, in its own frame: to the left, turn, and forward


Tracks = Annotated[list[ClipTrack], TRACK_COUNT]
Samples = Annotated[list[ClipSample], TRACK_COUNT]


@kernel
def play_track(track: ClipTrack, sample: ClipSample, store: Any, tempo: float, dt: float) -> bool:
    """Advance and sample it, and say if it has just ended. `tempo` is the mood's doublings of its pace."""
    seconds = (track.reel.frames - 1) / track.reel.rate
    played_s = dt * track.pace * math.exp2(tempo * track.mood)
    was_playing = track.time_s < seconds
    track.time_s += played_s if track.ticks else 0.0
    lapped = track.loop and track.time_s >= seconds
    if lapped:
        track.time_s %= seconds
        track.seams += not track.is_seamless
    elif track.time_s >= seconds and track.hold:
        track.seams += was_playing  # it must not stop dead
    elif not was_playing or track.time_s > seconds + played_s / 2:
        track.serial = 0
    sample_clip(sample, track.reel, store, track.time_s)

    root, last = vec(sample.pose.root), vec(track.last_root)
    put_vec(track.last_root, root)
    if lapped:
        root = vec(track.end_root) + rotate(yawed(track.end_root[1]), root)
    put_vec(track.step, unrotate(yawed(last.y), root - last) if track.ticks else Vec3(0.0, 0.0, 0.0))
    track.ticks += 1

    was_ended = track.ended
    track.ended = not track.loop and track.time_s + WARNING_TICKS * played_s >= seconds
    return track.ended and not was_ended


@kernel
def newest_on(tracks: Tracks, part: int) -> int:
    """The idle is under all others. A track shows from its second tick, once its speed is known."""
    newest, serial = OWN, -1
    for i in range(TRACK_COUNT):
        track = tracks[i]
        if track.serial and track.ticks > 1 and track.parts >> part & 1:
            rank = 0 if i == IDLE_TRACK else track.serial
            if rank > serial:
                newest, serial = i, rank
    return newest


@kernel
def source_code(tracks: Tracks, index: int) -> int:
    """It changes whenever what a part shows may leap. Only the actor's own movement has 0."""
    return 0 if index == OWN else 1 + (2 * tracks[index].serial + tracks[index].seams % 2) % 1021
