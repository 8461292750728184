"""Writes what an actor's trackers say into its outside pose, with no cue for a take or an event to hold."""

import math
from collections.abc import Sequence

import numpy as np

from motion.core.rotations import rotate, yawed
from motion.core.scalars import wrap
from motion.core.vectors import Vec3, length, vec
from motion.rig.skeleton import HIPS, TOES, UPPER_LEG
from server.net.tracking.reading import CONTROLS, OF_BONES, OF_FACE, OF_ROOT, ZONE_OF, Reading
from server.stage.actions.agenda import Agenda
from server.stage.cues import FLOOR_M, ZONES
from server.stage.posing import Tracked, take_root

FADING_S = 2.0  # a control that is handed back follows the tracker for this long, so that it does not freeze
USUAL_GAP_S, LONG_GAP_S = 0.07, 0.25  # between poses. Past the first, the actor eases into the next.
LONGEST_STEP_M = 1.0  # any more between two poses is a tracker that was calibrated again
SHORTEST_LEG_M = 0.1  # some senders give their bones no length
HIGHEST_HIPS_M = 3.0
SEATED = 0.01

_LEGS_AND_ROOT = np.isin(ZONE_OF, [ZONES.index("legs"), ZONES.index("root")])


class Follower:
    """For one actor in one body."""

    def __init__(self, agenda: Agenda, who: str) -> None:
        self._agenda, self._who = agenda, who
        self._held = np.zeros(len(CONTROLS))  # the weights that were last written
        self._fading_until_s = np.full(len(CONTROLS), -math.inf)
        self._walked: Reading | None = None  # where the performer was when the root last moved
        self._heard_s: Sequence[float] = ()

    def follow(self, readings: Sequence[Reading], heard_s: Sequence[float], now_s: float) -> None:
        """Where two readings carry a control, the later one has it. With none, all is handed back."""
        company = self._agenda.company
        part = company.parts[self._who]
        # By key and not by attribute, which is ten times slower from Python.
        body = company.records["body"][part.slot]
        outside = body["outside"]

        carried = np.zeros(len(CONTROLS), bool)
        for reading in readings:
            carried |= reading.carried
        if body["sitting"]["wanted"] or body["sitting"]["down"]["value"] > SEATED:
            carried &= ~_LEGS_AND_ROOT
        weights = np.array([part.tracking.get(zone, 1.0) for zone in ZONES])[ZONE_OF] * carried
        ours = (weights > 0) | (self._held > 0)  # a `pose` cue may have the rest
        np.copyto(outside["weight"], weights[OF_BONES], where=ours[OF_BONES])
        np.copyto(outside["face_weight"], weights[OF_FACE], where=ours[OF_FACE])
        outside["active"] |= ours[OF_BONES].any()
        outside["face_active"] |= ours[OF_FACE].any()

        self._fading_until_s[weights > 0] = now_s + FADING_S
        unclaimed = np.concatenate([outside["weight"], outside["face_weight"], [0]]) == 0
        moved = ours | (unclaimed & (now_s < self._fading_until_s))
        for reading in readings:
            its = moved & reading.carried
            np.copyto(outside["rotation"], reading.rotations, where=its[OF_BONES, None])
            np.copyto(outside["face"], reading.face, where=its[OF_FACE])

        walker = next((r for r in reversed(readings) if r.carried[HIPS] or r.carried[OF_ROOT]), None)
        self._carry_the_body(body, walker, weights[HIPS], weights[OF_ROOT])
        self._ease_after_a_gap(outside, heard_s)
        self._held = weights

    def tracked(self) -> Tracked:
        held = self._held > 0
        return Tracked(held[OF_BONES], held[OF_FACE], bool(held[OF_ROOT]))

    def hold(self) -> None:
        """While the stage is paused, so that the actor goes on from where it was and eases into the pose."""
        self._walked, self._heard_s = None, ()

    def _carry_the_body(self, body: np.void, reading: Reading | None, legs: float, root: float) -> None:
        outside, scale = body["outside"], _scale(body, reading) if reading else None
        outside["hips_weight"] = legs if scale else 0.0
        if reading and scale:
            outside["hips_height"] = min(max(reading.hips[1] * scale, 0.0), HIGHEST_HIPS_M)
        if reading and root:
            if not outside["owns_root"]:
                # `stop` frees the root for less than a tick, and must not set it back to where it trails.
                take_root(self._who, self._agenda, '"track"', in_place=not self._held[OF_ROOT])
            if self._walked:
                _step(outside, self._walked, reading, root * (scale or 1.0), root)
            self._walked = reading
        elif self._held[OF_ROOT]:
            outside["owns_root"], self._walked = False, None

    def _ease_after_a_gap(self, outside: np.void, heard_s: Sequence[float]) -> None:
        # A stream that comes or goes changes the count, and is eased as after the longest gap.
        same = len(heard_s) == len(self._heard_s)
        gap_s = max(map(float.__sub__, heard_s, self._heard_s), default=0.0) if same else LONG_GAP_S
        slack = min((gap_s - USUAL_GAP_S) / (LONG_GAP_S - USUAL_GAP_S), 1.0)
        outside["slack"], self._heard_s = max(outside["slack"], slack), heard_s


def _scale(body: np.void, reading: Reading) -> float | None:
    """The actor's legs against the performer's, by those bones that the tracker sends."""
    theirs_m = reading.leg_drops_m.sum()
    ours_m = -body["figure"]["rig"]["offset"][UPPER_LEG : TOES + 1, 1][reading.leg_drops_m != 0].sum()
    return float(ours_m / theirs_m) if theirs_m > SHORTEST_LEG_M else None


def _step(outside: np.void, before: Reading, now: Reading, travel_gain: float, turn_gain: float) -> None:
    """Move the root as the performer has moved, from wherever the actor stands and however it faces."""
    step = vec(now.hips) - vec(before.hips)
    if length(step) > LONGEST_STEP_M:
        return
    step = rotate(yawed(outside["heading"] - before.heading), Vec3(step.x, 0.0, step.z)) * travel_gain
    outside["position"] = (outside["position"] + step).clip(-FLOOR_M, FLOOR_M)
    outside["heading"] += wrap(now.heading - before.heading) * turn_gain
