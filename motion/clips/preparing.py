"""Turn an animation into the frames that the tick plays. Lengths are in leg lengths."""

from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.spatial.transform import Rotation

from common.arrays import Floats
from motion.clips.animation import Animation
from motion.clips.foot_contacts import ANKLE_HEIGHT, belt_speed, foot_contacts, on_the_floor, with_level_feet
from motion.clips.frames import ClipFacts, ClipFrame, ClipPose, PreparedClip
from motion.clips.hand_contacts import is_hanging, resting_share, touches_of
from motion.clips.performer import Performer, performer_of, ramps, spells
from motion.clips.root_path import RootPath, root_path
from motion.rig import arkit, quaternions
from motion.rig.proportions import straightening_of
from motion.rig.skeleton import (
    EYE,
    FINGERTIP,
    FOOT,
    HAND,
    HIPS,
    JAW,
    LOWER_ARM,
    PARENTS,
    SHOULDER,
    THUMB,
    UPPER_ARM,
    UPPER_CHEST,
    on_side,
    sign_of,
)

GAIT_FROM, GAIT_SHARE = 0.3, 0.7  # it travels at least this fast, for this much of its length
GAIT_GOES = 0.8
QUICK_S, STEP_S = 0.35, 0.7  # movement that is quicker than the first is a shake or a swing
MOST_QUICK = np.radians(35.0)
NEEDS_LEGS_FROM, LOW_BELOW = 0.22, 0.88  # how far a foot goes, and the height of the pelvis
STILL_SWAY = (0.13, 0.05)  # how far the pelvis moves from side to side
SEATED = (0.4, 0.85)  # the height of the pelvis
SEAMLESS_WITHIN, SEAMLESS_LEGS = np.radians(1.5), 0.005
STIRS_FROM = np.radians(1.0)  # a finger or an eye that never turns so far was not animated
APEX_SHARE = 0.9  # of the furthest that a hand gets
OPEN_JAW = np.radians(25.0)
LOOKS = [
    eye * arkit.CHANNELS_PER_EYE + look
    for eye in range(2)
    for look in range(arkit.LOOK_DOWN, arkit.LOOK_UP + 1)
]
ROOT = ClipPose.index["root"]

Poses = np.ndarray[Any, Any]  # of ClipPose


def prepare(animation: Animation) -> PreparedClip:
    body = performer_of(animation)
    is_seamless = _ends_as_it_began(body)
    belt = belt_speed(body)
    body = with_level_feet(body.moved(np.arange(len(body.places))[:, None] / body.rate * belt))
    body = on_the_floor(body)
    root = root_path(body)
    keeps_moving = np.mean(body.speed(root.places) > GAIT_FROM) > GAIT_SHARE
    is_gait = bool(keeps_moving and np.ptp(root.places, axis=0).max() > GAIT_GOES)

    frames, poses = np.zeros(len(body.places), ClipFrame.dtype), np.zeros(len(body.places), ClipPose.dtype)
    frames["feet"] = foot_contacts(body)
    poses["rotations"] = _straightened(body, root)
    poses["root"] = root.from_start()
    poses["pelvis"] = root.local(body.pelvis) - (0.0, ANKLE_HEIGHT, 0.0)
    height = body.pelvis[:, 1]
    poses["dip"] = (
        body.smoothed(maximum_filter1d(height, max(round(STEP_S * body.rate), 1)), QUICK_S) - height
    )

    touches, uses_arm = [], []
    for side in range(2):
        hanging = is_hanging(body, side, is_gait)
        touches.append(touch := touches_of(body, side, root, hanging))
        frames["anchors"][:, side] = touch.anchors
        poses["touch"][:, side], poses["touch_at"][:, side] = touch.weights, touch.wrists
        poses["resting"][:, side] = resting_share(body, hanging, touch)
        _find_quick_arm(poses, body, side, is_gait or is_seamless)
        uses_arm.append(bool(poses["resting"][:, side].min() < 0.5))
    bones, channels = _fill_face(poses, animation)
    if is_seamless:  # smoothing has left its two ends a little apart
        for name in ("pelvis", "dip", "quick_swing", "quick_elbow"):
            poses[name] -= np.multiply.outer(np.linspace(0, 1, len(poses)), poses[name][-1] - poses[name][0])
    frames["pose"] = poses["values"]

    reaches = [_hand_reach(body, side) for side in range(2)]
    lead_side = int(reaches[1].max() >= reaches[0].max())
    path, feet = poses["root"], body.places[:, [FOOT, on_side(FOOT, 1)]]
    steps = np.linalg.norm(feet - feet[0], axis=2).max() > NEEDS_LEGS_FROM
    needs_legs = bool(path.any() or steps or height.min() < LOW_BELOW)
    facts = ClipFacts(
        rate=float(body.rate),
        frames=len(frames),
        bones=bones,
        channels=channels,
        travel_legs=float(np.hypot(path[-1, 0], path[-1, 2])),
        turn=float(path[-1, 1]),
        runs_on_the_spot=bool(belt.any()),
        needs_legs=needs_legs,
        stillness=0.0 if needs_legs else float(ramps(np.ptp(poses["pelvis"][:, 0]), *STILL_SWAY)),
        uses_arm=(uses_arm[0], uses_arm[1]),
        foot_contacts=(len(spells(frames["feet"][:, 0] > 0)), len(spells(frames["feet"][:, 1] > 0))),
        hand_contacts=(touches[0].times, touches[1].times),
        apex_s=float(np.argmax(reaches[lead_side] >= APEX_SHARE * reaches[lead_side].max()) / body.rate),
        stays_seated=bool(not path.any() and SEATED[0] < height.min() and height.max() < SEATED[1]),
        is_gait=is_gait,
        is_seamless=is_seamless and np.allclose(poses["touch"][0], poses["touch"][-1], atol=0.05),
        lead_side=lead_side,
    )
    return PreparedClip(_with_outer_frames(frames, facts.is_seamless), facts)


def _with_outer_frames(frames: np.ndarray[Any, Any], is_seamless: bool) -> np.ndarray[Any, Any]:
    """Beyond its ends a clip goes straight on, or if it is seamless, round."""
    longer = frames[[0, *range(len(frames)), -1]]
    poses, outer = frames["pose"], longer["pose"]
    outer[0], outer[-1] = 2 * poses[0] - poses[1], 2 * poses[-1] - poses[-2]
    if is_seamless and np.allclose(poses[0, :ROOT], poses[-1, :ROOT], atol=0.1):
        carried_on = outer[[0, -1], ROOT : ROOT + 3]
        outer[0], outer[-1] = poses[0] + poses[-2] - poses[-1], poses[-1] + poses[1] - poses[0]
        outer[[0, -1], ROOT : ROOT + 3] = carried_on
    return longer


def _ends_as_it_began(body: Performer) -> bool:
    first, last = body.turns[[0, -1]]
    alike = np.abs(quaternions.dot(first, last)).min() > np.cos(SEAMLESS_WITHIN / 2)
    return bool(alike and np.ptp(body.pelvis[[0, -1], 1]) < SEAMLESS_LEGS)


def _straightened(body: Performer, root: RootPath) -> Floats:
    """Rotations from the parent that give the same directions to limbs which lie exactly along the axes."""
    turns = quaternions.product(body.turns, quaternions.inverse(straightening_of(body.offsets)))
    for side in range(2):
        _share_twist(turns, side)
    parents = turns[:, PARENTS]
    parents[:, HIPS] = root.turns
    local = quaternions.unit(quaternions.product(quaternions.inverse(parents), turns))
    return quaternions.without_flips(local, quaternions.IDENTITY)


def _share_twist(turns: Floats, side: int) -> None:
    """Rigs with twist bones turn only the hand. Without them, that would wring the skin of the wrist."""

    def twist(parent: int, child: int) -> Floats:
        local = quaternions.product(quaternions.inverse(turns[:, parent]), turns[:, child])
        local = quaternions.without_flips(local, quaternions.IDENTITY)
        # Near a half turn of bend the twist has no meaning, and is faded out.
        half: Floats = np.arcsin(local[:, 0] / np.hypot(local[:, 0], local[:, 3]).clip(0.3))
        return 2.0 * np.where(local[:, 3] < 0, -half, half)

    upper, lower, hand = (on_side(bone, side) for bone in (UPPER_ARM, LOWER_ARM, HAND))
    more = np.sin(twist(lower, hand)) / 2 - np.sin(twist(upper, lower)) / 2
    turns[:, lower] = quaternions.product(turns[:, lower], quaternions.about(np.array([1.0, 0.0, 0.0]), more))


def _find_quick_arm(poses: Poses, body: Performer, side: int, looped: bool) -> None:
    rotations, outward = poses["rotations"], np.array([sign_of(side), 0.0, 0.0])
    upper = quaternions.product(rotations[:, on_side(SHOULDER, side)], rotations[:, on_side(UPPER_ARM, side)])
    slow = quaternions.unit(body.smoothed(upper, QUICK_S, looped and bool(upper[0] @ upper[-1] > 0.9)))
    quick = Rotation.from_quat(quaternions.product(upper, quaternions.inverse(slow))).as_rotvec()
    size = np.linalg.norm(quick, axis=1, keepdims=True).clip(1e-9)
    poses["quick_swing"][:, side] = quick * MOST_QUICK * np.tanh(size / MOST_QUICK) / size

    forearm = quaternions.rotate(rotations[:, on_side(LOWER_ARM, side)], outward)
    poses["elbow"][:, side] = elbow = np.unwrap(np.arctan2(forearm[:, 2], forearm @ outward))
    poses["quick_elbow"][:, side] = MOST_QUICK * np.tanh(
        (elbow - body.smoothed(elbow, QUICK_S, looped)) / MOST_QUICK
    )


def _hand_reach(body: Performer, side: int) -> Floats:
    """How far the hand is from hanging, in each frame."""
    to_wrist = body.places[:, on_side(HAND, side)] - body.places[:, on_side(UPPER_ARM, side)]
    hanging = body.way(UPPER_CHEST, (0.0, -float(np.linalg.norm(to_wrist, axis=1).max()), 0.0))
    away: Floats = np.linalg.norm(to_wrist - hanging, axis=1)
    return away


def _fill_face(poses: Poses, animation: Animation) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Gives the bones and the channels that the clip moves. Its eyes and jaw may be either."""
    has_bone, has_channel = animation.has_bone.copy(), animation.has_channel.copy()
    stirs = np.abs(animation.rotations[..., :3]).max(axis=(0, 2)) > np.sin(STIRS_FROM / 2)
    poses["face"] = face = animation.face
    if stirs[EYE]:
        sight = quaternions.rotate(
            animation.rotations[:, [EYE, on_side(EYE, 1)]], np.array([0.0, 0.0, 1.0])
        ).sum(1)
        poses["eyes"] = np.column_stack(
            [np.arctan2(sight[:, 0], sight[:, 2]), np.arctan2(-sight[:, 1], sight[:, 2])]
        )
    elif has_channel[LOOKS].any():
        looks = (
            face[:, arkit.LOOK_OUT] - face[:, arkit.LOOK_IN],
            face[:, arkit.LOOK_DOWN] - face[:, arkit.LOOK_UP],
        )
        poses["eyes"] = np.column_stack(looks) * arkit.FULL_LOOK
    has_bone[[EYE, on_side(EYE, 1)]] = poses["eyes"].any()
    has_channel[LOOKS] = False
    if stirs[JAW] and not has_channel[arkit.JAW_OPEN]:
        opening = 2.0 * np.arcsin(animation.rotations[:, JAW, 0] * np.sign(animation.rotations[:, JAW, 3]))
        poses["face"][:, arkit.JAW_OPEN] = (opening / OPEN_JAW).clip(0.0, 1.0)
        has_channel[arkit.JAW_OPEN] = opening.max() > STIRS_FROM

    # With a finger or two, as in CMU's files, or flat ones that never move, the actor's own hands are better.
    fingers = [on_side(bone, side) for side in range(2) for bone in range(THUMB, FINGERTIP + 1)]
    if stirs[fingers].sum() < len(fingers) / 3:
        has_bone[fingers] = False
    return tuple(np.flatnonzero(has_bone).tolist()), tuple(np.flatnonzero(has_channel).tolist())
