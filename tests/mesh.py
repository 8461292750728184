"""An avatar's own mesh, skinned as glTF says, and how deep it goes into the set or another body."""

from functools import cache

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from motion.rig.glb import Glb
from motion.rig.skeleton import BONES
from server.avatars.registry import admit, built_in_avatar
from server.stage.set.models import models
from tests.avatars import Remade

SOLID_PARTS = (
    "hips",
    "spine",
    "chest",
    "upperChest",
    "head",
    *(bone for bone in BONES if bone.endswith(("Arm", "Leg"))),
)
TABLE_TOP_M = 0.08  # with its rails


@cache
def sized(body, height_m):
    """The name of one of the cast, made this tall."""
    scale = height_m / bound_mesh(built_in_avatar(body))[0][:, 1].max()
    return admit(f"{body}{height_m}.vrm", bytes(Remade(body).under(scale=[float(scale)] * 3))).name


@cache
def bound_mesh(avatar):
    """Its vertices in the T-pose, and the weight of each bone on each."""
    glb = Glb(avatar.vrm)
    bone_of_node = {glb.vrm["humanoid"]["humanBones"][bone]["node"]: row for row, bone in enumerate(BONES)}
    points, weights = [], []
    for node in (node for node in glb.nodes if "skin" in node):
        skin = glb.json["skins"][node["skin"]]
        binds = glb.rest[skin["joints"]] @ glb.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(
            1, 2
        )
        bones = np.array([bone_of_node[joint] for joint in skin["joints"]])
        for primitive in glb.json["meshes"][node["mesh"]]["primitives"]:
            at, joints, shares = (
                glb.array(primitive["attributes"][name]) for name in ("POSITION", "JOINTS_0", "WEIGHTS_0")
            )
            points.append(
                np.einsum("vk,vkij,vj->vi", shares, binds[joints][:, :, :3], np.c_[at, np.ones(len(at))])
            )
            weights.append(np.zeros((len(at), len(BONES))))
            np.add.at(weights[-1], (np.arange(len(at))[:, None], bones[joints]), shares)
    points, weights = np.concatenate(points), np.concatenate(weights)
    # One vertex from each small cube, or most would be on the face.
    cube_m = 0.012 * points[:, 1].max()
    chosen = np.unique(np.floor(points / cube_m), axis=0, return_index=True)[1]
    return points[chosen], weights[chosen]


def skinned(performance, frames):
    """(frames, vertices, 3), in stage space."""
    points, weights = bound_mesh(performance.avatar)
    turns = np.stack([performance.turn(bone)[frames].as_matrix() for bone in BONES], axis=1)
    shifts = performance.places[frames] - np.einsum("fbij,bj->fbi", turns, performance.avatar.rig.rest)
    blended = weights @ np.concatenate([turns, shifts[..., None]], axis=-1).reshape(
        len(frames), len(BONES), 12
    )
    blended = blended.reshape(len(frames), len(points), 3, 4)
    return np.einsum("fvij,vj->fvi", blended[..., :3], points) + blended[..., 3]


def solid_boxes(thing):
    """(middle, half size) of each solid part of a thing, from its base."""
    size = np.array(thing.size)
    if thing.shape == "table":
        return [((0, size[1] - TABLE_TOP_M / 2, 0), (size[0] / 2, TABLE_TOP_M / 2, size[2] / 2))]
    if thing.shape not in models():
        return [(size * (0, 0.5, 0), size / 2)]
    model = models()[thing.shape]
    scale = size / model.size
    return [((np.array(it.size) * (0, 0.5, 0) + it.base) * scale, it.size * scale / 2) for it in model.parts]


def deepest_in_the_set(performance, every=4, start=0):
    """(metres, the bone that has most of that vertex, the thing or "floor", frame) of the worst entry."""
    frames = np.arange(start, len(performance.frames), every)
    vertices = skinned(performance, frames)
    depths = {"floor": -vertices[..., 1]}
    for thing in set(performance.frames[start].cast.things) & set(performance.frames[-1].cast.things):
        if thing.kind in ("obstacle", "seat") or thing.shape.endswith("_leaf"):
            places = performance.thing(thing.id, start)[::every]
            turns = Rotation.from_quat(places["rotation"]).as_matrix()
            local = (vertices - places["position"][:, None]) @ turns
            insides = [(half - np.abs(local - middle)).min(axis=-1) for middle, half in solid_boxes(thing)]
            depths[thing.id] = np.max(insides, axis=0)
    name = max(depths, key=lambda name: depths[name].max())
    row, vertex = np.unravel_index(depths[name].argmax(), depths[name].shape)
    bone = BONES[bound_mesh(performance.avatar)[1][vertex].argmax()]
    return round(float(depths[name].max()), 4), bone, name, int(frames[row])


def gap_to_the_set_m(performance, frame, bones):
    """How far the skin of some bones is from the floor, or from whatever of the set is nearest."""
    own = np.isin(bound_mesh(performance.avatar)[1].argmax(axis=1), [BONES.index(bone) for bone in bones])
    vertices, shown = skinned(performance, [frame])[0, own], performance.frames[frame]
    gaps = [vertices[:, 1].min()]
    for thing, place in zip(shown.cast.things, shown.places, strict=True):
        local = (vertices - place["position"]) @ Rotation.from_quat(place["rotation"]).as_matrix()
        gaps += [(np.abs(local - middle) - half).max(axis=-1).min() for middle, half in solid_boxes(thing)]
    return float(min(gaps))


def deepest_in_each_other(one, other, frames):
    """(metres, the bone that enters, the part that it enters, frame), by each part's convex hull."""
    meshes, worst = [skinned(it, frames) for it in (one, other)], [(0.0, "", "", 0)]
    owners = [bound_mesh(it.avatar)[1].argmax(axis=1) for it in (one, other)]
    for a, b in ((0, 1), (1, 0)):
        for part in SOLID_PARTS:
            for row, frame in enumerate(frames):
                skin, points = meshes[b][row, owners[b] == BONES.index(part)], meshes[a][row]
                near = np.flatnonzero(((points > skin.min(axis=0)) & (points < skin.max(axis=0))).all(axis=1))
                if len(near):
                    planes = ConvexHull(skin).equations
                    depths = -(points[near] @ planes[:, :3].T + planes[:, 3]).max(axis=1)
                    worst.append(
                        (round(depths.max(), 4), BONES[owners[a][near[depths.argmax()]]], part, frame)
                    )
    return max(worst)
