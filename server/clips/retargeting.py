"""Put a file's motion on the 55 bones, by how each of its own has turned in the scene since the T-pose.

So it does not matter which nodes lie between two bones, or what a bone hangs from.
"""

import math
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from common.arrays import Floats
from common.names import numbered_names
from motion.clips.animation import Animation
from motion.rig.quaternions import IDENTITY, dot, inverse, product, rotate, unit, without_flips
from motion.rig.skeleton import (
    BONE_COUNT,
    BONES,
    FOOT,
    HAND,
    HEAD,
    HIPS,
    PARENTS,
    TOES,
    UPPER_CHEST,
    UPPER_LEG,
    on_side,
)
from server.avatars.skeleton import assign_slots, place_joints
from server.clips.errors import ClipError
from server.clips.excerpt import Excerpt, frames_within
from server.clips.face import face_curves
from server.clips.figures import SourceFigure, find_figures
from server.clips.format import check_rest, check_values
from server.clips.limits import check_animation_count, check_room
from server.clips.origin import ClipOrigin, Contents, ReadAnimation, leg_m
from server.clips.source import SourceFile, SourceMotion
from server.clips.standing import checked_matrices, stand_figure

FRAMES_AT_ONCE = 4096  # which bounds the memory that the nodes' matrices take
SHORTEST_AIMED_M = 0.005
THIGHS = [on_side(UPPER_LEG, side) for side in range(2)]
SOLES = [on_side(bone, side) for side in range(2) for bone in (FOOT, TOES)]
FORKS = (HIPS, UPPER_CHEST, HEAD, HAND, on_side(HAND, 1))  # which have no one child to point at


def contents_of(source: SourceFile) -> Contents:
    figures = find_figures(source)
    check_animation_count(len(source.motions) * len(figures))
    played = []
    for figure in figures:
        nodes = {it for node in figure.humanoid.values() for it in (node, *source.tree.ancestors(node))}
        head = figure.humanoid["head"]
        played += [(figure, it) for it in source.motions if nodes & it.moved or it.shapes(head)]
    if not played:
        raise ClipError("It has no animation of its skeleton. Export it with its animation baked.")
    several = len({id(motion) for _, motion in played}) > 1
    contents: Contents = {}
    for figure, motion in played:
        own = motion.name or ("animation" if several else "")
        name = f"{figure.name}|{own}" if figure.name and several else figure.name or own
        free = next(it for it in numbered_names(name, " ") if it not in contents)
        contents[free] = partial(_retarget, source, figure, motion)
    return contents


def _retarget(
    source: SourceFile, figure: SourceFigure, motion: SourceMotion, excerpt: Excerpt, room_frames: int
) -> ReadAnimation:
    humanoid = figure.humanoid
    # Checked before any frame is read. A calibration pose can only make it shorter.
    check_room(len(frames_within(excerpt, range(motion.frames), motion.rate, 0)), room_frames)
    stood = stand_figure(source, humanoid, motion)
    kept = frames_within(excerpt, range(stood.first_frame, motion.frames), motion.rate, stood.first_frame)
    frames = np.resize(kept, max(2, len(kept)))
    slots = assign_slots(humanoid)
    rest = place_joints(slots, stood.t_pose, np.empty((0, 3)), np.empty(0, np.int64))
    check_rest(rest - rest[HIPS])
    bones, nodes = list(slots.nodes), list(slots.nodes.values())
    has_bone = np.isin(range(BONE_COUNT), [bone for bone in bones if BONES[bone] not in figure.unturned])
    from_t_pose = np.linalg.inv(unit(stood.t_pose[nodes, :3, :3].swapaxes(1, 2)))
    hips, rotations = np.empty((len(frames), 3)), np.empty((len(frames), BONE_COUNT, 4))
    for start in range(0, len(frames), FRAMES_AT_ONCE):
        part = slice(start, start + FRAMES_AT_ONCE)
        found = checked_matrices(source, humanoid, motion, frames[part])
        matrices = stood.to_stage[:3] @ np.stack([found[node] for node in nodes])
        turns = _quaternions(from_t_pose[:, None] @ unit(matrices[..., :3].swapaxes(2, 3)))
        places = dict(zip(bones, matrices[..., 3], strict=True))
        world = {bone: turn for bone, turn in zip(bones, turns, strict=True) if has_bone[bone]}
        _aim(world, places, rest)
        rotations[part] = _from_parents(world)
        # By way of the thighs, so that the feet land right even if the legs hang from something else.
        thighs = (places[THIGHS[0]] + places[THIGHS[1]]) / 2
        hips[part] = thighs - rotate(world[HIPS], rest[THIGHS].mean(axis=0) - rest[HIPS])
    rest -= (rest[HIPS, 0], rest[SOLES, 1].min(), rest[HIPS, 2])
    face, has_channel = face_curves(motion.shapes(humanoid["head"]), frames)
    animation = Animation(
        motion.rate / kept.step, rest, hips, without_flips(rotations, IDENTITY), has_bone, face, has_channel
    )
    check_values(animation)
    named = {bone: source.tree.names[node] for bone, node in humanoid.items() if bone not in figure.unturned}
    origin = ClipOrigin(
        source.kind, named, leg_m(animation), stood.unit, stood.up, stood.rest_pose, bool(stood.first_frame)
    )
    return ReadAnimation(animation, origin)


def _quaternions(axes: Floats) -> Floats:
    """From turned X, Y and Z axes as rows, which uneven scaling may have sheared."""
    x = unit(axes[..., 0, :])
    z = unit(np.cross(x, axes[..., 1, :]))
    matrices = np.stack([x, np.cross(z, x), z], axis=-1)
    return Rotation.from_matrix(matrices.reshape(-1, 3, 3)).as_quat().reshape(*x.shape[:-1], 4)


def _aim(world: dict[int, Floats], places: dict[int, Floats], rest: Floats) -> None:
    """Point each bone at its child, which a joint between the two, or a position key, may have moved."""
    children = {}
    for child in places:
        bone = int(PARENTS[child])
        while bone >= 0 and bone not in places:
            bone = int(PARENTS[bone])
        if bone in world and bone not in FORKS and math.dist(rest[child], rest[bone]) > SHORTEST_AIMED_M:
            children[bone] = child
    turns = np.array([world[bone] for bone in children])
    now = rotate(turns, unit(rest[list(children.values())] - rest[list(children)])[:, None])
    wanted = unit(np.array([places[child] - places[bone] for bone, child in children.items()]))
    swings = np.dstack([np.cross(now, wanted), 1 + 1e-12 + dot(now, wanted)])
    world.update(zip(children, product(unit(swings), turns), strict=True))


def _from_parents(world: dict[int, Floats]) -> Floats:
    carried = [world[HIPS]]
    for bone in range(1, BONE_COUNT):
        carried.append(world.get(bone, carried[PARENTS[bone]]))
    turns, moved = np.stack(carried, axis=1), [bone for bone in world if bone != HIPS]
    rotations = np.tile(IDENTITY, (len(turns), BONE_COUNT, 1))
    rotations[:, HIPS] = world[HIPS]
    rotations[:, moved] = product(inverse(turns[:, PARENTS[moved]]), turns[:, moved])
    return rotations
