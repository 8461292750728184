"""Find what a clip's hands touch, and when its arms only hang. Lengths are in leg lengths."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from common.arrays import Floats
from motion.clips.frames import FAR_THIGH, NEAR_THIGH, PELVIS, ROOM, SHOULDERS, SKULL
from motion.clips.performer import Mask, Performer, ramps, spells, without_short
from motion.clips.root_path import RootPath
from motion.rig import quaternions
from motion.rig.skeleton import (
    HAND,
    HEAD,
    HIPS,
    LOWER_ARM,
    LOWER_LEG,
    UPPER_ARM,
    UPPER_CHEST,
    UPPER_LEG,
    on_side,
    sign_of,
)

PALM_ALONG = 0.08
# How near the palm must be to the bones, since a clip has no skin.
ON_FLOOR, ON_THIGH, ON_TORSO, ON_HEAD, ON_OTHER_HAND = 0.12, 0.15, 0.21, 0.19, 0.13
BELLY_DEPTH = 0.8  # of its width. The chest stands further out from the spine.
HEAD_MIDDLE = (0.0, 0.06, 0.03)
LEAST_WRIST_HEIGHT = 0.035
STILL, RUBBING, SHOULDER_MOVES = (
    0.12,
    0.5,
    3.0,
)  # a hand on a table moves this many times less than its shoulder
LEANING_FROM = 0.06
SHORTEST_S, SHORTEST_IN_ROOM_S, LONGEST_GAP_S, EASE_S = 0.2, 0.6, 0.45, 0.25
NOTHING = -1

# An arm rests while it is within these of hanging straight, and for long enough to be of use.
HANGS_WITHIN, SWINGS_WITHIN, BENDS_WITHIN = np.radians(30.0), np.radians(50.0), np.radians(65.0)
STANDING_ABOVE, SHORTEST_REST_S, WARNING_S, REST_SMOOTHING_S = 0.85, 1.5, 0.35, 0.15


class Touches(NamedTuple):
    anchors: NDArray[np.uint8]
    weights: Floats
    wrists: Floats  # in the frame of each anchor
    times: int


def is_hanging(body: Performer, side: int, is_gait: bool) -> Mask:
    shoulder, elbow, wrist = (body.places[:, on_side(bone, side)] for bone in (UPPER_ARM, LOWER_ARM, HAND))
    upper, lower = quaternions.unit(elbow - shoulder), quaternions.unit(wrist - elbow)
    down = -quaternions.unit(wrist - shoulder)[:, 1] > np.cos(SWINGS_WITHIN if is_gait else HANGS_WITHIN)
    straight = quaternions.dot(upper, lower) > np.cos(BENDS_WITHIN + (is_gait * np.radians(15.0)))
    hanging: Mask = down & straight & (body.pelvis[:, 1] > STANDING_ABOVE)
    return hanging


def resting_share(body: Performer, hanging: Mask, touches: Touches) -> Floats:
    """It falls in good time before the arm is wanted."""
    resting = without_short(hanging & (touches.weights == 0), SHORTEST_REST_S * body.rate)
    if not resting.all():
        resting = distance_transform_edt(resting) > WARNING_S * body.rate
    return body.smoothed(resting.astype(float), REST_SMOOTHING_S)


def touches_of(body: Performer, side: int, root: RootPath, hanging: Mask) -> Touches:
    hand = on_side(HAND, side)
    wrist, palm = body.places[:, hand], _palm(body, side)
    frames = _anchor_frames(body, side, root)
    seen = np.stack([quaternions.rotate(quaternions.inverse(turn), wrist - at) for at, turn in frames])
    anchor = np.full(len(wrist), NOTHING)
    for kind, touching in _candidates(body, side, palm, seen, hanging):
        anchor[~without_short(~touching, LONGEST_GAP_S * body.rate)] = kind

    weights, count = np.zeros(len(wrist)), 0
    for kind in range(len(frames)):
        for spell in spells(anchor == kind):
            if spell.stop - spell.start < min(SHORTEST_S * body.rate, len(wrist)):
                anchor[spell] = NOTHING
                continue
            count += 1
            if kind == ROOM:
                spot = np.median(wrist[spell], axis=0)
                spot[1] = max(spot[1], LEAST_WRIST_HEIGHT)
                seen[ROOM, spell] = root.local(spot)[spell]
    if count == 0:
        return Touches(np.zeros(len(wrist), np.uint8), weights, np.zeros_like(wrist), 0)

    # Each frame belongs to the nearest touch. Its weight eases in, and is 0 where the anchor changes.
    away, (nearest,) = distance_transform_edt(anchor == NOTHING, return_indices=True)
    anchors = anchor[nearest]
    weights = ramps(away / body.rate, EASE_S, 0.0)
    if (changes := np.diff(anchors, prepend=anchors[0]) != 0).any():
        weights *= ramps(distance_transform_edt(~changes) - 2.0, 0.0, EASE_S * body.rate)
    wrists = seen[anchors, np.arange(len(wrist))]
    # On its way to a spot in the room or from it, the wrist is moved as much as it is at that end.
    in_room = anchors == ROOM
    as_recorded = root.local(wrist)
    wrists[in_room] = (as_recorded + (seen[ROOM] - as_recorded)[nearest])[in_room]
    return Touches(anchors.astype(np.uint8), weights, wrists, count)


def _palm(body: Performer, side: int) -> Floats:
    return body.carried(on_side(HAND, side), (sign_of(side) * PALM_ALONG, 0.0, 0.0))


def _anchor_frames(body: Performer, side: int, root: RootPath) -> list[tuple[Floats, Floats]]:
    """The origin and turn of each, in the order of their codes."""
    bones = {SKULL: HEAD, NEAR_THIGH: on_side(UPPER_LEG, side), FAR_THIGH: on_side(UPPER_LEG, 1 - side)}
    frames = {kind: (body.places[:, bone], body.turns[:, bone]) for kind, bone in bones.items()} | {
        ROOM: (root.places, root.turns),
        PELVIS: (body.pelvis, body.turns[:, HIPS]),
        SHOULDERS: (body.middle(UPPER_ARM), body.turns[:, UPPER_CHEST]),
    }
    return [frames[kind] for kind in sorted(frames)]


def _candidates(
    body: Performer, side: int, palm: Floats, seen: Floats, hanging: Mask
) -> list[tuple[int, Mask]]:
    """A later one wins."""

    def calm(kind: int) -> Mask:
        return ~hanging & (body.smoothed(body.speed(seen[kind]), SHORTEST_S / 2) < RUBBING)

    speed = body.smoothed(body.speed(palm), SHORTEST_S / 4)
    shoulder_speed = body.smoothed(body.speed(body.places[:, on_side(UPPER_ARM, side)]), SHORTEST_IN_ROOM_S)
    leaning = ~hanging & (speed < STILL) & (shoulder_speed > np.maximum(SHOULDER_MOVES * speed, LEANING_FROM))
    found = [(ROOM, without_short(leaning, SHORTEST_IN_ROOM_S * body.rate))]

    along, outward = _from_line(palm, body.pelvis, body.middle(UPPER_ARM))
    ahead = quaternions.dot(outward, body.way(UPPER_CHEST, (0.0, 0.0, 1.0)))
    depth = np.where(along < 0.5, BELLY_DEPTH, 1.0)
    girth = np.sqrt(quaternions.dot(outward, outward) + ahead**2 * (depth**-2 - 1.0))
    found.append((PELVIS, (girth < ON_TORSO) & (along < 0.5) & calm(PELVIS)))
    found.append((SHOULDERS, (girth < ON_TORSO) & (along >= 0.5) & calm(SHOULDERS)))
    together = np.linalg.norm(palm - _palm(body, 1 - side), axis=1) < ON_OTHER_HAND
    found.append((SHOULDERS, together))
    for kind, leg in ((FAR_THIGH, 1 - side), (NEAR_THIGH, side)):
        hip, knee = (body.places[:, on_side(bone, leg)] for bone in (UPPER_LEG, LOWER_LEG))
        along, outward = _from_line(palm, hip, knee)
        found.append((kind, (np.linalg.norm(outward, axis=1) < ON_THIGH) & (along > 0.2) & calm(kind)))
    found.append(
        (SKULL, (np.linalg.norm(palm - body.carried(HEAD, HEAD_MIDDLE), axis=1) < ON_HEAD) & calm(SKULL))
    )
    return [*found, (ROOM, (palm[:, 1] < ON_FLOOR) & (speed < STILL))]


def _from_line(points: Floats, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """How far along it the nearest point is, from 0 to 1, and the way from there."""
    line = end - start
    along = np.clip(quaternions.dot(points - start, line) / quaternions.dot(line, line).clip(1e-9), 0.0, 1.0)
    return along, points - start - line * along[:, None]
