"""The take that the export tests share, and what it holds at any time, by SciPy's rotations."""

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from benchmarks.kinematics import world_pose
from motion.rig.arkit import CHANNEL_INDEX
from motion.rig.skeleton import BONES
from server.exports.export import export
from server.exports.options import Options
from server.takes.reader import TakeReader
from tests.acting import cue, held, piece

SECONDS = 8
CUT_TICK = 361
SCENE = (
    piece("obstacle", "desk", shape="table", position=[-3, 0.8]),
    piece("prop", "flask", shape="bottle", position=[-3, 0.6]),
    piece("mark", "door", position=[2, 2], facing=30, at=1),
    piece("remove", "door", at=3),
    cue("enter", position=[30, -2], facing=170),
    held("joy", id="ünï"),
    cue("walk", to=[31.5, -1], at=0.2),
    cue("cut", position=[0, 0], facing=0, at=6.01),
    held("fear", at=6.1),
    cue("reach", target=[0.3, 1.4, 0.4], hand="left", at=6.1),
    cue("look", target=[-1, 1, 1], at=7.5),
    cue("enter", "theo", position=[-3, 0]),
    cue("take", "theo", prop="flask"),
    cue("walk", "theo", to=[-6, 0], queue=True),
    cue("enter", "Guard #2", body="ada", position=[4, 4], at=1),
    cue("exit", "guard_2", at=2),
    cue("enter", "guard_2", body="ada", position=[5, 5], at=2.5),
    cue("exit", "guard_2", at=3),
    cue("enter", "guard_2", body="theo", position=[6, 6], at=4),
)


def silent(share):
    pass


def exported(path, folder, formats, **options):
    """Only Ada, unless told otherwise."""
    with TakeReader(path) as take:
        return export(take, folder, formats.split(), Options(**{"actors": ("ada",), **options}), silent)


def truth(path, times, actor="ada", stay=0):
    """The poses, and joint positions as (times, bones, 3)."""
    with TakeReader(path) as take:
        track = take.tracks_of(actor)[stay]
        stored, offsets = take.poses(track, track.first_tick, track.end_tick), take.offsets(track)
        known = np.arange(track.first_tick, track.end_tick)
        ticks = (np.array(times) * take.rate).round(6).clip(known[0], known[-1])
        ticks = np.where(np.isin(np.ceil(ticks), take.cuts()), np.floor(ticks), ticks)
    poses = np.zeros(len(ticks), stored.dtype)
    for field in ("hips", "face"):
        poses[field] = np.transpose([np.interp(ticks, known, values) for values in stored[field].T])
    for bone in range(len(BONES)):
        turns = Rotation.from_quat(stored["rotations"][:, bone])
        poses["rotations"][:, bone] = Slerp(known, turns)(ticks).as_quat()
    return poses, world_pose(poses, offsets)[0]


def errors(moments, path, times, names=BONES, **who):
    """The worst distance of a joint from the take's in mm, and the worst error of a face weight."""
    poses, places = truth(path, times, **who)
    found = np.array([[moment["joints"][name] for name in names] for moment in moments])
    face = [
        abs(weight - pose["face"][CHANNEL_INDEX[name]])
        for moment, pose in zip(moments, poses, strict=True)
        for name, weight in moment["face"].items()
        if name in CHANNEL_INDEX
    ]
    return 1000 * np.linalg.norm(found - places, axis=2).max(), max(face, default=0)


def read_bvh(path):
    """Joint positions in metres, and the raw channels, by the format's own rules."""
    header, motion = path.read_text(encoding="ascii").split("MOTION\n")
    rows = np.loadtxt(motion.splitlines()[2:], ndmin=2)
    assert motion.splitlines()[0] == f"Frames: {len(rows)}"
    columns, places, stack = iter(rows.T), {}, [(np.zeros(3), Rotation.identity())]
    for words in map(str.split, header.splitlines()):
        if words[0] in ("ROOT", "JOINT", "End"):
            name = words[1]
        elif words[0] == "OFFSET":
            place, turn = stack[-1]
            stack.append((place + turn.apply(np.array(words[1:], float)), turn))
        elif words[0] == "CHANNELS":
            place, turn = stack.pop()
            for channel in words[2:]:
                values = np.outer(next(columns), np.eye(3)["XYZ".index(channel[0])])
                if channel.endswith("position"):
                    place = place + turn.apply(values)
                else:
                    turn = turn * Rotation.from_rotvec(values, degrees=True)
            stack.append((place, turn))
            places[name] = place / 100
        elif words[0] == "}":
            stack.pop()
    return places, rows
