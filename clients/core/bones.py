"""Which of a rig's joints plays which VRM bone. It chooses as the server does for a GLB avatar."""

from __future__ import annotations

import re
from typing import Sequence

from .bone_table import MIDDLE_STEMS, SIDED_STEMS
from .errors import Trouble

SIDES = ("left", "right")
FINGERS = {
    finger: [finger + part for part in ("Proximal", "Intermediate", "Distal")]
    for finger in ("Index", "Middle", "Ring", "Little")
}
FINGERS["Thumb"] = ["ThumbMetacarpal", "ThumbProximal", "ThumbDistal"]
LEG, ARM = ["UpperLeg", "LowerLeg", "Foot"], ["UpperArm", "LowerArm", "Hand"]

_HELPERS = {"ik", "pole", "target", "mch", "org", "twist", "roll", "in"}  # as in ik_foot_l or LeftInHandRing
_SUFFIXES = {"jnt", "joint", "bone", "bind"}


def words_of(name: str) -> list[str]:
    """In lower case, with sides spelt out, and without a namespace or leading zeros."""
    found = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", re.split("[:|]", name)[-1])
    return [{"l": "left", "r": "right"}.get(word.lower(), word.lower().lstrip("0")) for word in found]


def ancestors(joint: int, parents: Sequence[int]) -> list[int]:
    """From the root down to the joint's parent."""
    return [] if parents[joint] < 0 else [*ancestors(parents[joint], parents), parents[joint]]


def find_bones(names: Sequence[str], parents: Sequence[int]) -> dict[str, int]:
    """The joint of each bone that the rig has."""
    endings = _endings(names)
    found: dict[str, int] = {}
    # A stem is matched against the end of a name, so any prefix will do. The first free joint wins.
    for side, table in (("", MIDDLE_STEMS), *((side, SIDED_STEMS) for side in SIDES)):
        for bone, stems in table.items():
            named = [joint for stem in stems for joint in endings.get((side, stem), ())]
            free = [joint for joint in named if joint not in found.values()]
            if free:
                found[side + bone] = free[0]
    missing = [bone for bone in ("head", *(s + b for s in SIDES for b in LEG + ARM)) if bone not in found]
    if missing:
        raise Trouble(f"It has no {', '.join(missing)}. Name its bones as Mixamo, HumanIK, Unreal or VRM do.")
    for side in SIDES:
        for upper, lower in (*zip(LEG, LEG[1:]), *zip(ARM, ARM[1:])):
            if found[side + upper] not in ancestors(found[side + lower], parents):
                raise Trouble(
                    f"Its {side}{lower} does not hang from its {side}{upper}. Use a plain skeleton."
                )
    found.update(_trunk(found, parents))
    hips = found["hips"]
    return {bone: joint for bone, joint in found.items() if hips in (joint, *ancestors(joint, parents))}


def _endings(names: Sequence[str]) -> dict[tuple[str, str], list[int]]:
    """The joints that have each side and ending, those with the shortest names first."""
    endings: dict[tuple[str, str], list[int]] = {}
    if all(re.search(r"_\d+$", name) for name in names[1:]):  # some sites give every bone a serial number
        names = [name.rpartition("_")[0] for name in names]
    for joint, words in sorted(enumerate(map(words_of, names)), key=lambda pair: len(pair[1])):
        sides = [word for word in words if word in SIDES]
        rest = [word for word in words if word not in SIDES and word not in _SUFFIXES]
        if _HELPERS.isdisjoint(words):
            for start in range(len(rest)):
                endings.setdefault(("".join(sides[-1:]), "".join(rest[start:])), []).append(joint)
    return endings


def _trunk(limbs: dict[str, int], parents: Sequence[int]) -> dict[str, int]:
    """By where the limbs branch, since no two rigs number their spines alike."""
    lines = {bone: ancestors(joint, parents) for bone, joint in limbs.items()}
    below_legs, below_arms = (
        [joint for joint in lines["head"] if all(joint in lines[side + limb] for side in SIDES)]
        for limb in ("UpperLeg", "UpperArm")
    )
    spine = below_arms[len(below_legs) :]
    if not below_legs or not spine:
        raise Trouble("It needs hips that carry both legs, and above them a spine with the arms and head.")
    # The last of the spine takes every turn up to the upper chest, so that the arms start in their place.
    trunk = {"hips": below_legs[-1], "upperChest": spine[-1]}
    trunk.update(zip(("spine", "chest")[: len(spine) - 1], (spine[0], spine[len(spine) // 2])))
    for bone, end in (("neck", "head"), *((side + "Shoulder", side + "UpperArm") for side in SIDES)):
        trunk.update(zip([bone], lines[end][len(below_arms) :]))
    return trunk
