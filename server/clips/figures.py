"""Find the humanoids among a file's nodes. Nothing is skinned here, so any parenting will do."""

from collections import Counter
from itertools import product
from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from motion.rig.skeleton import BONES, SIDE_NAMES
from server.avatars.humanoid import REQUIRED, Humanoid, bones_by_name, fork_of, side_and_stem, spine_bones
from server.avatars.nodes import NodeTree
from server.avatars.t_pose import FINGERS
from server.clips.errors import ClipError
from server.clips.limits import MAX_DEPTH, check_animation_count
from server.clips.source import SourceFile

HIPS_STEMS = ("hips", "hip", "pelvis")
COLLAR_STEMS = ("shoulder", "clavicle", "collar")
DEFORMING = "DEF-"  # Rigify's mark on the bones that are not controls
LIMB_ENDS = {"Hand": "LowerArm", "Foot": "LowerLeg"}


class SourceFigure(NamedTuple):
    name: str  # empty if it is the only one
    humanoid: Humanoid
    unturned: frozenset[str]  # bones whose node only marks where they are


def find_figures(source: SourceFile) -> list[SourceFigure]:
    tree = source.tree
    _check_depth(tree)
    if source.humanoid is not None:
        _require(source.humanoid, REQUIRED)
        return [SourceFigure("", source.humanoid, frozenset())]
    if any(name.startswith(f"{DEFORMING}thigh") for name in tree.names):
        tree = tree._replace(names=[name if name.startswith(DEFORMING) else "" for name in tree.names])
    figures = []
    for top in _tops(tree):
        part = tree._replace(parents={node: tree.parents[node] for node in tree.branch(top)} | {top: -1})
        if set(REQUIRED[2:]) <= set(bones_by_name(part)):
            name = source.tree.names[top]
            figures.append(_figure(source, part)._replace(name=name.rpartition(":")[0] or name))
    return figures if len(figures) > 1 else [_figure(source, tree)]


def _check_depth(tree: NodeTree) -> None:
    depths = {-1: 0}
    for node, parent in tree.parents.items():
        depths[node] = depths[parent] + 1
    if max(depths.values()) > MAX_DEPTH:
        raise ClipError(f"Its joints are nested more than {MAX_DEPTH} deep. Export the character alone.")


def _tops(tree: NodeTree) -> list[int]:
    """Where there are several left knees, the highest node that holds each and no other."""
    if (knee := bones_by_name(tree).get("leftLowerLeg")) is None:
        return []
    named = side_and_stem(tree.names[knee])
    lines = [tree.ancestors(node) for node in tree.parents if side_and_stem(tree.names[node]) == named]
    check_animation_count(len(lines))
    knees = Counter(node for line in lines for node in line)
    own = [[node for node in line if knees[node] == 1] for line in lines]
    return [line[-1] for line in own if line] if len(lines) > 1 else []


def _figure(source: SourceFile, tree: NodeTree) -> SourceFigure:
    found = bones_by_name(tree)
    unturned = set()
    for side, (end, limb) in product(SIDE_NAMES, LIMB_ENDS.items()):
        below = tree.branch(found[side + limb])[1:] if side + limb in found else []
        if side + end not in found and below:
            found[side + end] = below[0]
            unturned |= {side + end} if below[0] in source.tips else set()
        _prefer_joint_names(tree, found, side, end, below)
    _require(found, REQUIRED[2:])
    # CMU's lone finger joint stands for the whole hand, and was not captured.
    for side, finger in product(SIDE_NAMES, ("Thumb", *FINGERS)):
        if len(bones := [bone for bone in found if bone.startswith(side + finger)]) == 1:
            del found[bones[0]]
    found |= _trunk(tree, found, next(iter(source.rests.values()))[:, :3, 3])
    _require(found, REQUIRED)
    return SourceFigure("", {bone: found[bone] for bone in BONES if bone in found}, frozenset(unturned))


def _prefer_joint_names(tree: NodeTree, found: Humanoid, side: str, end: str, below: list[int]) -> None:
    """In a rig of elbows and knees, such as SMPL, a "hand" is the knuckles and a "foot" is the toes."""
    if below and _stem(tree, found[side + LIMB_ENDS[end]]) in ("elbow", "knee"):
        joint = next((node for node in below if _stem(tree, node) in ("wrist", "ankle")), None)
        if joint is not None and joint in tree.ancestors(found[side + end]):
            if end == "Foot":
                found.setdefault(side + "Toes", found[side + end])
            found[side + end] = joint


def _trunk(tree: NodeTree, limbs: Humanoid, places: Floats) -> Humanoid:
    if not (line := tree.ancestors(limbs["head"])[::-1]):
        return {}
    stems = [_stem(tree, node) for node in line]
    thighs, arms = (
        places[[limbs[side + limb] for side in SIDE_NAMES]].mean(axis=0) for limb in ("UpperLeg", "UpperArm")
    )
    from_thighs = np.linalg.norm(places[line] - thighs, axis=1)
    thigh_length = np.linalg.norm(places[limbs["leftLowerLeg"]] - places[limbs["leftUpperLeg"]])
    hips, top = fork_of(tree, limbs, "UpperLeg"), fork_of(tree, limbs, "UpperArm")
    if hips > 0 and stems[hips].startswith("spine") and stems[hips - 1] in HIPS_STEMS:
        hips -= 1  # 3ds Max hangs the thighs from the spine
    elif hips < 0 or (stems[hips] not in HIPS_STEMS and from_thighs[hips] > thigh_length):
        hips = int(from_thighs.argmin())  # the legs hang from a root or a control
    if top <= hips:  # and so do the arms
        top = int(np.flatnonzero(from_thighs <= np.linalg.norm(arms - thighs)).max(initial=hips))
    while top > hips + 1 and stems[top].startswith("neck"):
        top -= 1  # 3ds Max hangs the collar bones from the neck
    trunk = {"hips": line[hips], **spine_bones(line[hips + 1 : top + 1])}
    # Daz and Character Creator turn the legs' own pelvis, below the node that the spine hangs from.
    pelvis = tree.parents[limbs["leftUpperLeg"]]
    if pelvis >= 0 and pelvis == tree.parents[limbs["rightUpperLeg"]] and _stem(tree, pelvis) == "pelvis":
        trunk["hips"] = pelvis
    if necks := line[top + 1 :]:
        trunk["neck"] = necks[0]
    for side in SIDE_NAMES:
        arm = limbs[side + "UpperArm"]
        between = [node for node in tree.ancestors(arm)[::-1] if node not in line and tree.names[node]]
        collars = {(side, stem) for stem in COLLAR_STEMS}
        named = [
            node
            for node in between or tree.parents
            if node != arm and side_and_stem(tree.names[node]) in collars
        ]
        if named or between:
            trunk[side + "Shoulder"] = (named or between)[0]
    return trunk


def _stem(tree: NodeTree, node: int) -> str:
    return side_and_stem(tree.names[node])[1]


def _require(found: Humanoid, bones: tuple[str, ...]) -> None:
    if missing := [bone for bone in bones if bone not in found]:
        raise ClipError(
            f"It is not a humanoid that Offbook knows: it has no {', '.join(missing)}. Name its bones as "
            "Mixamo, Unreal or HumanIK do."
        )
