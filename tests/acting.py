"""Run a stage and measure what it gives, with SciPy's rotations and none of our own."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from benchmarks.accelerations import acceleration
from benchmarks.kinematics import world_pose
from motion.rig.arkit import CHANNEL_INDEX
from motion.rig.skeleton import BONE_INDEX
from server.cues.parsing import parse_cues
from server.library.catalogue import built_in_library
from server.saves.snapshot import restore, save
from server.stage.stage import Stage

RATE = 60
CAST = ("ada", "kofi", "mei", "theo")
SIX_FEELINGS = ("joy", "distress", "anger", "fear", "pride", "shame")


def cue(kind, actor="ada", **fields):
    return {"cue": kind, "actor": actor, **fields}


def piece(kind, name, /, **fields):
    return {"cue": kind, "name": name, **fields}


def held(emotion, actor="ada", intensity=0.9, **fields):
    return cue("feel", actor, emotion=emotion, intensity=intensity, hold=True, **fields)


def stage_with(*cues, seed=0, rate=RATE):
    stage = Stage(seed, rate)
    stage.take(parse_cues(list(cues)))
    return stage


def styled(style, *cues, seed=0):
    """A stage on which Ada has this style."""
    library = built_in_library()
    stage = Stage(seed, RATE, replace(library, style=library.style | {"ada": style}))
    stage.take(parse_cues(list(cues)))
    return stage


def run(stage, seconds):
    return [stage.step() for _ in range(round(seconds * stage.rate))]


def run_with_saves(stage, every_s, times):
    """The stage is saved and restored before each stretch."""
    frames = []
    for _ in range(times):
        stage = restore(save(stage))
        frames += run(stage, every_s)
    return frames


def until_ended(stage, frames, kind, within_s):
    """Adds to `frames`, and returns the event that ends the first cue of that kind."""
    while True:
        frames.append(stage.step())
        if ends := [it for it in outcome_events(frames[-1:]) if it.get("cue") == kind]:
            return ends[0]
        assert len(frames) < within_s * RATE


def outcome_events(frames):
    return [event for frame in frames for event in frame.events if event["event"] != "cue.started"]


def squared(cues):
    """Everyone enters standing square with hanging arms, and takes no resting posture."""
    for each in cues:
        yield each
        if each["cue"] == "enter":
            yield cue(
                "gain", each["actor"], layer="resting", value=0, **{"at": each["at"]} if "at" in each else {}
            )


def act(*cues, seconds, actor="ada", seed=0, square=False):
    """One actor's performance. It enters by itself unless the cues make the entrances."""
    cues = cues if any(c["cue"] == "enter" for c in cues) else [cue("enter", actor), *cues]
    return Performance(run(stage_with(*(squared(cues) if square else cues), seed=seed), seconds), actor)


class Performance:
    def __init__(self, frames, actor):
        rows = [[member.id for member in frame.cast.members].index(actor) for frame in frames]
        self.frames, self.actor = frames, actor
        self.avatar = frames[0].cast.members[rows[0]].avatar
        self.poses = np.stack([frame.poses[row] for frame, row in zip(frames, rows, strict=True)])
        self.events = outcome_events(frames)

    def outcomes(self, *kinds):
        """How each of this actor's cues of these kinds ended: "done", or the reason that it failed."""
        ends = [event for event in self.events if event["event"] in ("cue.done", "cue.failed")]
        own = [event for event in ends if event.get("actor") == self.actor]
        return [event.get("reason", "done") for event in own if event["cue"] in kinds]

    def done_at(self, kind):
        """The frame in which the first cue of a kind was done."""
        return round(
            RATE * next(e["time"] for e in self.events if (e["event"], e["cue"]) == ("cue.done", kind))
        )

    def thing(self, name, start=0):
        frames = self.frames[start:]
        return np.stack([it.places[[thing.id for thing in it.cast.things].index(name)] for it in frames])

    @cached_property
    def _world(self):
        return world_pose(self.poses, self.avatar.rig.offset)

    @property
    def places(self):
        """(frames, bones, 3), in stage space."""
        return self._world[0]

    def place(self, bone):
        return self.places[:, BONE_INDEX[bone]]

    def turn(self, bone):
        return self._world[1][BONE_INDEX[bone]]

    def local(self, bone):
        return Rotation.from_quat(self.poses["rotations"][:, BONE_INDEX[bone]])

    def face(self, channel):
        return self.poses["face"][:, CHANNEL_INDEX[channel]]

    def angles_deg(self, bone):
        """Yaw to the left, pitch down and roll, in stage space."""
        return self.turn(bone).as_euler("YXZ", degrees=True).T

    def bend_deg(self, root, hinge, end):
        return angle_deg(self.place(hinge) - self.place(root), self.place(end) - self.place(hinge))

    def acceleration(self):
        """Of each joint in m/s², after 15 ms of smoothing."""
        return acceleration(self.places)


def angle_deg(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), np.sum(a * b, axis=-1)))


def contents(frames):
    return [(f.tick, f.cut, f.cast, f.poses.tobytes(), f.places.tobytes(), *f[-4:]) for f in frames]
