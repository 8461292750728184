"""Read the actors of a take as animations."""

from functools import partial

import numpy as np

from motion.clips.animation import Animation
from motion.rig.arkit import CHANNEL_COUNT
from motion.rig.kinematics import forward_kinematics
from motion.rig.quaternions import IDENTITY, unit, without_flips
from motion.rig.skeleton import BONE_COUNT, BONES
from server.clips.errors import ClipError
from server.clips.excerpt import ROUNDING_FRAMES, Excerpt, frames_within
from server.clips.format import check_values
from server.clips.limits import check_room
from server.clips.origin import ClipOrigin, Contents, ReadAnimation, leg_m
from server.takes.reader import TakeReader

TICKS_AT_ONCE = 4096


def actors_of(take: TakeReader) -> Contents:
    if not take.tracks:
        raise ClipError("It has no animation: no actor enters in it.")
    return {track.id: partial(_animation, take, track.id) for track in take.tracks}


def _animation(take: TakeReader, actor: str, excerpt: Excerpt, room_frames: int) -> ReadAnimation:
    """Times are the take's. A clip ends where its actor leaves the stage or changes its body."""
    stays = take.tracks_of(actor)
    start_tick = excerpt.start_s * take.rate - ROUNDING_FRAMES
    track = next((stay for stay in stays if stay.end_tick - 1 >= start_tick), stays[-1])
    ticks = frames_within(excerpt, range(track.first_tick, track.end_tick), take.rate, 0)
    check_room(len(ticks), room_frames)
    parts = (ticks[start : start + TICKS_AT_ONCE] for start in range(0, len(ticks), TICKS_AT_ONCE))
    poses = np.concatenate([take.poses(track, part[0], part[-1] + 1)[:: ticks.step] for part in parts])
    poses = np.resize(poses, max(2, len(poses)))
    offsets = take.offsets(track)
    animation = Animation(
        take.rate / ticks.step,
        forward_kinematics(offsets, offsets[:1], np.tile(IDENTITY, (BONE_COUNT, 1)))[0].copy(),
        poses["hips"].astype(float),
        without_flips(unit(poses["rotations"].astype(float)), IDENTITY),
        np.ones(BONE_COUNT, bool),
        poses["face"].astype(float).clip(0, 1),
        np.ones(CHANNEL_COUNT, bool),
    )
    check_values(animation)
    return ReadAnimation(
        animation, ClipOrigin("Offbook take", {bone: bone for bone in BONES}, leg_m(animation))
    )
