"""Writes what an actor's trackers say into its external pose, with no cue for a take or an event to hold."""

import math
from collections.abc import Sequence

import numpy as np

from motion.api import Body, external, placement, seats
from motion.core.rotations import rotate, yawed
from motion.core.scalars import wrap
from motion.core.vectors import Vec3, length, vec
from motion.rig.skeleton import HIPS, TOES, UPPER_LEG
from server.cues import FLOOR_M, ZONES
from server.live.tracking.reading import CONTROLS, OF_BONES, OF_FACE, OF_ROOT, ZONE_OF, TrackerReading
from server.stage.instant.pose import Tracked, take_root
from server.stage.scheduler import Scheduler

FADING_S = 2.0  # a control that is handed back follows the tracker for this long, so that it does not freeze
USUAL_GAP_S, LONG_GAP_S = 0.07, 0.25  # between poses. Past the first, the actor eases into the next.
LONGEST_STEP_M = 1.0  # any more between two poses is a tracker that was calibrated again
SHORTEST_LEG_M = 0.1  # some senders give their bones no length
HIGHEST_HIPS_M = 3.0

_LEGS_AND_ROOT = np.isin(ZONE_OF, [ZONES.index("legs"), ZONES.index("root")])


class Follower:
    """For one actor in one body."""

    def __init__(self, scheduler: Scheduler, who: str) -> None:
        self._scheduler, self._who = scheduler, who
        self._held = np.zeros(len(CONTROLS))  # the weights that were last written
        self._fading_until_s = np.full(len(CONTROLS), -math.inf)
        self._walked: TrackerReading | None = None  # where the performer was when the root last moved
        self._heard_s: Sequence[float] = ()

    def follow(self, readings: Sequence[TrackerReading], heard_s: Sequence[float], now_s: float) -> None:
        """Where two readings carry a control, the later one has it. With none, all is handed back."""
        world = self._scheduler.world
        state = world.actors[self._who]
        body = world[self._who].body
        carried = np.zeros(len(CONTROLS), bool)
        for reading in readings:
            carried |= reading.carried
        if not seats.is_on_its_feet(body):
            carried &= ~_LEGS_AND_ROOT
        weights = np.array([state.tracking.get(zone, 1.0) for zone in ZONES])[ZONE_OF] * carried
        ours = (weights > 0) | (self._held > 0)  # a `pose` cue may have the rest
        external.set_weights(
            body, external.Controls(weights[OF_BONES], weights[OF_FACE]), ours[OF_BONES], ours[OF_FACE]
        )

        self._fading_until_s[weights > 0] = now_s + FADING_S
        unclaimed = np.concatenate([*external.weights(body), [0]]) == 0
        moved = ours | (unclaimed & (now_s < self._fading_until_s))
        for reading in readings:
            its = moved & reading.carried
            external.set_values(
                body, external.Controls(reading.rotations, reading.face), its[OF_BONES], its[OF_FACE]
            )

        walker = next((r for r in reversed(readings) if r.carried[HIPS] or r.carried[OF_ROOT]), None)
        self._carry_the_body(body, walker, weights[HIPS], weights[OF_ROOT])
        self._ease_after_a_gap(body, heard_s)
        self._held = weights

    def tracked(self) -> Tracked:
        held = self._held > 0
        return Tracked(held[OF_BONES], held[OF_FACE], bool(held[OF_ROOT]))

    def hold(self) -> None:
        """While the stage is paused, so that the actor goes on from where it was and eases into the pose."""
        self._walked = None
        self._heard_s = ()

    def _carry_the_body(self, body: Body, reading: TrackerReading | None, legs: float, root: float) -> None:
        scale = _scale(body, reading) if reading else None
        if reading and scale:
            external.set_hips(body, legs, min(max(reading.hips[1] * scale, 0.0), HIGHEST_HIPS_M))
        else:
            external.set_hips(body, 0.0)
        if reading and root:
            if not external.owns_root(body):
                # `stop` frees the root for less than a tick, and must not set it back to where it trails.
                take_root(self._who, self._scheduler, '"track"', in_place=not self._held[OF_ROOT])
            if self._walked:
                _step(body, self._walked, reading, root * (scale or 1.0), root)
            self._walked = reading
        elif self._held[OF_ROOT]:
            external.set_owns_root(body, False)
            self._walked = None

    def _ease_after_a_gap(self, body: Body, heard_s: Sequence[float]) -> None:
        # A stream that comes or goes changes the count, and is eased as after the longest gap.
        same = len(heard_s) == len(self._heard_s)
        gap_s = max(map(float.__sub__, heard_s, self._heard_s), default=0.0) if same else LONG_GAP_S
        slack = min((gap_s - USUAL_GAP_S) / (LONG_GAP_S - USUAL_GAP_S), 1.0)
        external.ease_in(body, slack)
        self._heard_s = heard_s


def _scale(body: Body, reading: TrackerReading) -> float | None:
    """The actor's legs against the performer's, by those bones that the tracker sends."""
    theirs_m = reading.leg_drops_m.sum()
    ours_m = -placement.rig(body).offset[UPPER_LEG : TOES + 1, 1][reading.leg_drops_m != 0].sum()
    return float(ours_m / theirs_m) if theirs_m > SHORTEST_LEG_M else None


def _step(
    body: Body, before: TrackerReading, now: TrackerReading, travel_gain: float, turn_gain: float
) -> None:
    """Move the root as the performer has moved, from wherever the actor stands and however it faces."""
    step = vec(now.hips) - vec(before.hips)
    if length(step) > LONGEST_STEP_M:
        return
    position, heading = external.root(body)
    step = rotate(yawed(heading - before.heading), Vec3(step.x, 0.0, step.z)) * travel_gain
    position = vec(np.clip(position + step, -FLOOR_M, FLOOR_M))
    external.move_root(body, position, heading + wrap(now.heading - before.heading) * turn_gain)
