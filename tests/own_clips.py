"""Clips that are made from Offbook's own acting, so that tests need no recordings."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from motion.clips.animation import Animation
from motion.rig.arkit import CHANNEL_COUNT
from motion.rig.skeleton import BONE_COUNT
from server.clips.format import encode_clip
from server.clips.registry import admit
from tests.acting import RATE, act, cue, held, piece


def animation_of(performance, frames=slice(None), face=False):
    poses = performance.poses[frames]
    hips, rotations = poses["hips"].astype(float), poses["rotations"].astype(float)
    bones, channels = np.ones(BONE_COUNT, bool), np.full(CHANNEL_COUNT, face)
    rest = performance.avatar.rig.rest.astype(float)
    return Animation(float(RATE), rest, hips, rotations, bones, poses["face"].clip(0, 1) * channels, channels)


def clip_of(animation, name="own"):
    return admit(f"{name}.clip", encode_clip(animation))


def theo(*cues, seconds):
    """He is taller than the actors who play his clips. He keeps his eyes ahead."""
    still = cue("look", "theo", target=[0, 1.6, 50], steady=True)
    return act(
        *({**it, "actor": "theo"} if "actor" in it else it for it in cues),
        still,
        seconds=seconds,
        actor="theo",
        square=True,
    )


@cache
def wave():
    return clip_of(animation_of(theo(cue("gesture", name="wave", hand="right", at=0.2), seconds=3.5)), "wave")


@cache
def standing():
    return clip_of(animation_of(theo(seconds=4)), "standing")


@cache
def stride():
    """From one strike of the left heel to the next."""
    walker = theo(cue("walk", to=[0, 30], speed=1.3), seconds=7)
    lead = (walker.place("leftFoot") - walker.place("hips"))[:, 2]
    start, end = [i for i in range(200, 400) if lead[i] == lead[i - 20 : i + 20].max()][:2]
    return animation_of(walker, slice(start, end + 1))


@cache
def walk():
    return clip_of(stride(), "walk")


@cache
def walk_on_the_spot():
    hips = stride().hips
    return clip_of(
        stride()._replace(hips=hips - np.linspace(hips[0], hips[-1], len(hips)) * (1, 0, 1)), "spot"
    )


@cache
def pick_up():
    """It stoops to the floor, and ends down there."""
    stoop = theo(cue("reach", target=[-0.15, 0.2, 0.4], hand="right", at=0.1), seconds=3)
    return clip_of(animation_of(stoop), "pick_up")


@cache
def hand_on_heart():
    touch = theo(held("gratitude"), seconds=6)
    return clip_of(animation_of(touch, slice(3 * RATE, None), face=True), "heart")


@cache
def seated_shrug():
    stool = piece("seat", "stool", position=[0, 0]), cue("enter", seat="stool")
    return clip_of(animation_of(theo(*stool, cue("gesture", name="shrug", at=0.3), seconds=3)), "seated")


def tipped_back(degrees, hips_height_m, name):
    """Someone standing, turned about the hips. Each is one number, or one for each of 120 frames."""
    upright = animation_of(theo(seconds=2))
    hips, rotations = upright.hips.copy(), upright.rotations.copy()
    turn = Rotation.from_rotvec(np.multiply.outer(np.radians(degrees), (-1, 0, 0)))
    hips[:, 1], rotations[:, 0] = hips_height_m, (turn * Rotation.from_quat(rotations[:, 0])).as_quat()
    return clip_of(upright._replace(hips=hips, rotations=rotations), name)


def playing(clip, actor="mei", **fields):
    return cue("clip", actor, file=clip.id, **fields)
