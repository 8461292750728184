"""Play clips. Several may run at once, and the newest on each part of the body shows."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from motion.clips.frames import ClipPose
from motion.clips.store import STORE, LoadedClip
from motion.humanoid.base import tracks
from motion.humanoid.base.tracks import IDLE_TRACK, OWN, ClipTrack
from motion.humanoid.state import Body, give_base
from motion.rig.arkit import MIRRORED_CHANNELS
from motion.rig.skeleton import EYE, FINGERTIP, THUMB

PARTS = {
    "legs": tracks.LEGS,
    "torso": tracks.TORSO,
    "head": tracks.HEAD,
    "face": tracks.FACE,
    "left_arm": tracks.ARM,
    "right_arm": tracks.ARM + 1,
    "left_hand": tracks.HAND,
    "right_hand": tracks.HAND + 1,
}
PASSING_PHASE = 0.25  # of a stride, at which the right foot is beside the left
SETTLED_SHARE = 0.25  # of a join that is still to go, when the gait may walk off


class Playback(NamedTuple):
    clip: LoadedClip
    parts: Collection[str] = tuple(PARTS)  # as shown, after any mirror
    loop: bool = False
    hold: bool = False  # its last frame, until it is stopped
    mirrored: bool = False
    pace: float = 1.0
    mood: float = 1.0  # 0 plays it exactly
    root_motion: bool = True
    owns_legs: bool = False  # if not, it gives them up whenever the actor walks, sits or reaches
    start_s: float = 0.0


def start(body: Body, playback: Playback) -> int:
    """Returns the serial by which it is stopped. With every track in use, the oldest makes way."""
    return _write(
        body, min(body.base_pose.tracks[IDLE_TRACK + 1 :], key=lambda track: track.serial), playback
    )


def set_idle(body: Body, playback: Playback | None) -> None:
    """It is under every other clip, and gives way to whatever the actor does."""
    track = body.base_pose.tracks[IDLE_TRACK]
    track.serial = 0
    if playback:
        _write(body, track, playback._replace(loop=True, root_motion=False, owns_legs=False))


def _write(body: Body, track: ClipTrack, playback: Playback) -> int:
    give_base(body)
    clip, facts, reel = playback.clip, playback.clip.facts, track.reel
    body.base_pose.tracks_given += 1
    track.serial, track.key = body.base_pose.tracks_given, clip.key
    reel.first_frame, reel.frames, reel.rate = clip.first_frame, facts.frames, facts.rate
    reel.mirrored = playback.mirrored
    channels = (
        [MIRRORED_CHANNELS[channel] for channel in facts.channels] if playback.mirrored else facts.channels
    )
    reel.channels = sum(1 << channel for channel in channels)
    end = STORE.frames_of(clip)["pose"][-1, ClipPose.index["root"] :][:3]
    track.end_root[:] = end * (-1, -1, 1) if playback.mirrored else end
    track.parts = sum(1 << PARTS[part] for part in set(playback.parts) if part != "face" or channels)
    track.uses_arm[:] = facts.uses_arm[:: -1 if playback.mirrored else 1]
    track.has_fingers = any(THUMB <= bone <= FINGERTIP for bone in facts.bones)
    track.has_eyes, track.is_gait, track.is_seamless = EYE in facts.bones, facts.is_gait, facts.is_seamless
    track.stillness = facts.stillness
    track.loop, track.hold, track.root_motion = playback.loop, playback.hold, playback.root_motion
    track.owns_legs, track.pace, track.mood = playback.owns_legs, playback.pace, playback.mood
    track.time_s, track.ticks, track.seams, track.ended = playback.start_s, 0, 0, False
    return int(track.serial)


def stop(body: Body, serial: int) -> None:
    """One that has ended by itself is left to play its last frames."""
    for track in body.base_pose.tracks:
        if track.serial == serial and (track.hold or not track.ended):
            track.serial = 0


def has_ended(body: Body, serial: int) -> bool:
    return not any(track.serial == serial and not track.ended for track in body.base_pose.tracks)


def is_arm_busy(body: Body, side: int) -> bool:
    """Whether a clip other than the idle has the arm, and does something with it."""
    index = body.base_pose.sources[tracks.ARM + side] if body.has_base else OWN
    if index in (OWN, IDLE_TRACK) or not (track := body.base_pose.tracks[index]).serial:
        return False
    return bool(track.uses_arm[side])


def is_back_on_its_feet(body: Body) -> bool:
    """False while it is still getting up from a clip that left it low."""
    base = body.base_pose
    if not (body.has_base and base.legs.low):
        return True
    if base.legs.from_clip:
        return bool(base.tracks[base.sources[tracks.LEGS]].serial)  # one that goes on gives way by itself
    return base.legs_join.kept < SETTLED_SHARE


def matching_start_s(body: Body, playback: Playback) -> float:
    """Where in a looped walk the feet are most as the actor's are now."""
    facts = playback.clip.facts
    planted = STORE.frames_of(playback.clip)["feet"][:-1, int(playback.mirrored)] > 0
    strikes = np.flatnonzero(planted & ~np.roll(planted, 1))
    if not (facts.is_gait and len(strikes)):
        return 0.0
    cycle_frames = strikes[1] - strikes[0] if len(strikes) > 1 else len(planted)
    phase = body.gait.phase if body.gait.stepping else PASSING_PHASE
    return float((strikes[0] + phase * cycle_frames) % len(planted) / facts.rate)


def keys_in_use(bodies: np.ndarray[Any, Any]) -> set[int]:
    playing = bodies["base_pose"]["tracks"]
    return set(playing["key"][playing["serial"] != 0].tolist())


def find_again(bodies: np.ndarray[Any, Any]) -> None:
    """For bodies from a snapshot, whose clips may be elsewhere in this process's store."""
    playing = bodies["base_pose"]["tracks"]
    for key in keys_in_use(bodies):
        playing["reel"]["first_frame"][playing["key"] == key] = STORE.clips[key].first_frame
