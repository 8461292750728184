"""Find which node of a file is which humanoid bone."""

import re
from functools import lru_cache

from motion.rig.glb import Glb
from motion.rig.skeleton import BONE_INDEX, BONES, PARENTS, SIDE_NAMES
from server.avatars.bone_names import BONE_TABLE, NAMES_OF, VRM0_BONES
from server.avatars.errors import AvatarError
from server.avatars.nodes import NodeTree, tree_of

_LIMBS = ("UpperLeg", "LowerLeg", "Foot", "UpperArm", "LowerArm", "Hand")
REQUIRED = ("hips", "spine", "head", *(side + limb for side in SIDE_NAMES for limb in _LIMBS))
_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
_SIDED_STEMS = "|".join(stem for names in BONE_TABLE.sided.values() for stem in names.stems)
_JOINED_SIDE = re.compile(f"(left|right|l|r)({_SIDED_STEMS})")  # as in "lfemur"
_DIGITS = ("Thumb", "Index", "Middle", "Ring", "Pinky")
_FROM_VRM0 = {older: bone for bone, older in VRM0_BONES.items()}

Humanoid = dict[str, int]  # the node of each bone that the file has, by its VRM 1.0 name


def find_humanoid(glb: Glb) -> Humanoid:
    if glb.vrm:
        found = {name: bone["node"] for name, bone in glb.vrm["humanoid"]["humanBones"].items()}
    elif glb.vrm0:
        listed = glb.vrm0["humanoid"]["humanBones"]
        found = {_FROM_VRM0.get(bone["bone"], bone["bone"]): bone.get("node", -1) for bone in listed}
    else:
        found = _by_name(tree_of(glb))
    found = {name: found[name] for name in BONES if found.get(name) in glb.parents}
    if missing := [name for name in REQUIRED if name not in found]:
        # Without its limbs, the trunk of a plain glTF cannot even be looked for.
        missing = [name for name in missing if name not in ("hips", "spine")] or missing
        raise AvatarError(
            f"It is not a humanoid that Offbook knows: it has no {', '.join(missing)}. Save it as a VRM, or "
            "name its bones as Mixamo, Ready Player Me, Unreal or Character Creator do."
        )
    for name, node in list(found.items())[1:]:
        if found[parent := present_parent(name, found)] not in glb.ancestors(node):
            if name in REQUIRED:
                raise AvatarError(f"Its {name} does not hang from its {parent}. Mend the skeleton's parents.")
            del found[name]
    return found


def present_parent(name: str, humanoid: Humanoid) -> str:
    while (name := BONES[PARENTS[BONE_INDEX[name]]]) not in humanoid:
        pass
    return name


def bones_by_name(tree: NodeTree) -> Humanoid:
    """The head, limbs and fingers. The trunk is found by its place."""
    nodes: dict[tuple[str, str], int] = {}
    # Some sites add a serial number to every name, so each is tried without its last number too.
    for numbered in (False, True):
        for node in sorted(tree.parents, key=lambda node: node not in tree.joints):
            name = tree.names[node]
            nodes.setdefault(side_and_stem(re.sub(r"_\d+$", "", name) if numbered else name), node)
    found: Humanoid = {}
    for bone, (side, names) in NAMES_OF.items():
        named = (nodes[side, stem] for stem in names.stems if (side, stem) in nodes)
        if (free := next((node for node in named if node not in found.values()), None)) is not None:
            found[bone] = free
    return found


@lru_cache(maxsize=4096)  # a folder of clips has the same names in each
def side_and_stem(name: str) -> tuple[str, str]:
    bare = re.sub(r"^(?i:mixamorig|bip)\d*", "", re.split("[:|]", name)[-1])
    # 3ds Max counts fingers and their joints from 0, and leaves out a second 0.
    bare = re.sub(r"Finger([0-4])([12]?)$", lambda it: f"{_DIGITS[int(it[1])]}{int(it[2] or 0) + 1}", bare)
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", bare)]
    side = next((_SIDES[word] for word in words if word in _SIDES), "")
    kept = (word.lstrip("0") or "0" for word in words if word not in _SIDES and word not in BONE_TABLE.noise)
    stem = "".join(kept)
    if not side and (joined := _JOINED_SIDE.fullmatch(stem)):
        side, stem = _SIDES[joined[1]], joined[2]
    return side, re.sub("^hand(?=[a-z])", "", stem)


def fork_of(tree: NodeTree, limbs: Humanoid, limb: str) -> int:
    """How far along the line from the root to the head both of a pair of limbs branch off, or -1."""
    lines = (tree.ancestors(limbs[side + limb]) for side in SIDE_NAMES)
    return len(set(tree.ancestors(limbs["head"])).intersection(*lines)) - 1


def spine_bones(spine: list[int]) -> Humanoid:
    """Of any number of nodes, from above the hips to the one that carries the arms."""
    if len(spine) > 2:
        return {"spine": spine[0], "chest": spine[len(spine) // 2], "upperChest": spine[-1]}
    return dict(zip(("spine", "chest"), spine, strict=False))


def _by_name(tree: NodeTree) -> Humanoid:
    found = bones_by_name(tree)
    return found | _trunk(tree, found) if set(REQUIRED[2:]) <= set(found) else found


def _trunk(tree: NodeTree, limbs: Humanoid) -> Humanoid:
    """Rigs number their spines in every way, but the limbs always branch from the same places."""
    to_head = tree.ancestors(limbs["head"])[::-1]
    hips, top = fork_of(tree, limbs, "UpperLeg"), fork_of(tree, limbs, "UpperArm")
    if not (spine := to_head[hips + 1 : top + 1]) or hips < 0:
        return {}
    trunk = {"hips": to_head[hips], **spine_bones(spine)}
    for bone, end in (("neck", "head"), ("leftShoulder", "leftUpperArm"), ("rightShoulder", "rightUpperArm")):
        if between := tree.ancestors(limbs[end])[::-1][top + 1 :]:
            trunk[bone] = between[0]
    return trunk
