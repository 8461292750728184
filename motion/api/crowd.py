"""Commands and queries for all bodies at once. `bodies` is an array of them, by slot."""

from typing import Any

import numpy as np

from common.arrays import Floats, Ints
from motion.humanoid.eyes.attention import NOTHING, refocus
from motion.humanoid.walking.saddle import OFF
from motion.world.crowd import Others

Bodies = np.ndarray[Any, Any]


def take_events(bodies: Bodies, slots: Ints) -> Ints:
    """The indices in `slots` of those who have arrived, stalled or settled since this was last asked."""
    rows = np.flatnonzero(bodies["has_event"][slots])
    bodies["has_event"] = False
    return rows


def lose_sight_of(bodies: Bodies, kind: int, slot: int) -> None:
    """For a PERSON or a THING that has gone."""
    attention = bodies["attention"]
    for watcher in np.flatnonzero((attention["kind"] == kind) & (attention["slot"] == slot)):
        attention[watcher].kind = NOTHING
        refocus(attention[watcher])


def stop_meeting(bodies: Bodies, slot: int) -> Ints:
    """For an actor who has gone. Returns the slots of those who were walking to it."""
    meeting = bodies["relations"]["meeting"]
    walkers = np.flatnonzero(meeting == slot)
    meeting[walkers] = -1
    return walkers


def positions(bodies: Bodies, slots: Ints) -> Floats:
    return np.asarray(bodies["root"]["position"][slots])


def gaze_yaws(bodies: Bodies, slots: Ints) -> Floats:
    return np.asarray(bodies["gaze"]["yaw"][slots])


def flocks(bodies: Bodies, slots: Ints) -> Ints:
    return np.asarray(bodies["relations"]["flock"]["key"][slots])


def others(bodies: Bodies, slots: Ints) -> Others:
    guide, route = bodies["root"]["guide"], bodies["route"]
    spots = guide["position"][slots, ::2]
    staying = ~route["active"][slots] | route["endless"][slots]
    berths = np.where(route["has_berth"][slots, None], route["berth"][slots, ::2], 1e9)
    speeds = np.linalg.norm(guide["velocity"][slots], axis=1)
    return Others(slots, spots, np.where(staying[:, None], spots, berths), staying, speeds)


def riders(bodies: Bodies, piece: int) -> dict[int, float]:
    """The slots of those on a seesaw, or still getting off it, and the end of each."""
    saddles = bodies["sitting"]["saddle"]
    slots = np.flatnonzero((saddles["phase"] != OFF) & (saddles["piece"] == piece))
    return {int(slot): float(saddles["end"][slot]) for slot in slots}
