"""Make the 52 ARKit shapes from whatever a face has: ARKit, visemes, VRM presets or a jaw bone."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from common.arrays import Floats
from common.tables import read_table
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.glb import Glb, Json
from motion.rig.skeleton import EYE, JAW
from server.avatars.checking import CheckedGlb
from server.avatars.errors import AvatarError
from server.avatars.meshes import Primitive
from server.avatars.presets import VRM0_NAMES

ARKIT, JAW_BONE = "ARKit", "jaw bone"
MAX_MIXED = 500
FULL_JAW = math.radians(26)
# In distances between the eyes: how far below them the halves of a face meet, and how softly halves are cut.
HALVES_MEET, HALVES_BLEND, SIDES_BLEND = 0.5, 0.3, 0.35
VRM0_PRESETS = {older.lower(): name for name, older in VRM0_NAMES.items()}

Shifts = dict[int, Floats]  # of the points and normals of each part that a shape moves


class Recipe(Struct, forbid_unknown_fields=True):
    kind: str
    shapes: dict[str, float]
    less: dict[str, float] = {}
    region: Literal["upper", "lower", ""] = ""


class Made(NamedTuple):
    kind: str
    shifts: Shifts


def make_face(glb: CheckedGlb, parts: list[Primitive], joints: Floats) -> dict[str, Made]:
    """By ARKit channel, for those that can be made."""
    shapes = _Shapes(glb, parts, joints)
    face = {}
    for channel in FACE_CHANNELS:
        if own := shapes.named(channel):
            face[channel] = Made(ARKIT, own)
        elif made := _stand_in(channel, shapes):
            face[channel] = made
    if "jawOpen" in face and ("mouthClose" not in face or face["jawOpen"].kind != ARKIT):
        kind, jaw = face["jawOpen"]
        face["mouthClose"] = Made(kind, _sum([(jaw, -1.0)]))
    return face


def plain_name(name: str) -> str:
    """Without a node's or a tool's prefix, letter case or separators, and with its side spelt out."""
    name = re.sub(
        r"[._ ]([LR])$", lambda side: {"L": "left", "R": "right"}[side[1].upper()], name, flags=re.I
    )
    name = re.sub(r"^a\d\d_|^.*(?=fcl_)", "", name.rpartition(".")[2].lower())
    return re.sub(r"[\W_]", "", name)


def target_names(mesh: Json) -> list[str]:
    names = mesh.get("extras", {}).get("targetNames")
    return list(names or mesh["primitives"][0].get("extras", {}).get("targetNames", ()))


@cache
def _recipes() -> dict[str, list[Recipe]]:
    return read_table(Path(__file__).with_name("faces.toml"), dict[str, list[Recipe]])


def _stand_in(channel: str, shapes: "_Shapes") -> Made | None:
    bare = re.sub("(Left|Right)$", "", channel)
    side = "" if channel in _recipes() else channel[len(bare) :]
    for recipe in _recipes().get(channel) or _recipes().get(bare, []):
        terms = [(shapes.on_side(name, side), weight) for name, weight in recipe.shapes.items()]
        if all(shifts for shifts, _ in terms):
            terms += [(shapes.on_side(name, side), -weight) for name, weight in recipe.less.items()]
            if made := shapes.within(_sum(terms), recipe.region):
                return Made(recipe.kind, made)
    return None


def _sum(terms: Iterable[tuple[Shifts, float]]) -> Shifts:
    total: Shifts = {}
    for shifts, weight in terms:
        total |= {part: total.get(part, 0.0) + weight * moved for part, moved in shifts.items()}
    return {part: moved for part, moved in total.items() if abs(moved[0]).max() > 1e-6}


class _Shapes:
    """The shapes that a file has, by name."""

    def __init__(self, glb: CheckedGlb, parts: list[Primitive], joints: Floats) -> None:
        self._glb, self._parts, self._joints = glb, parts, joints
        self._binds = _morph_binds(glb) | _expression_binds(glb)
        if any(len(mixed) > MAX_MIXED for mixed in self._binds.values()):
            raise AvatarError(f"One of its expressions mixes more than {MAX_MIXED} shapes. Export it again.")
        self._eye_gap_m = max(2 * abs(joints[EYE, 0] - joints[JAW, 0]), 0.02)

    def named(self, name: str) -> Shifts:
        if name == JAW_BONE:
            return self._jaw_turned()
        terms = (
            ({index: part.morph(self._glb, target)}, weight)
            for node, target, weight in self._binds.get(plain_name(name), ())
            for index, part in enumerate(self._parts)
            if part.node == node and 0 <= target < len(part.primitive.get("targets", ()))
        )
        return _sum(terms)

    def on_side(self, name: str, side: str) -> Shifts:
        if not side or (own := self.named(name + side)):
            return own if side else self.named(name)
        sign = 1 if side == "Left" else -1
        return self._masked(self.named(name), 0, self._joints[JAW, 0], sign * SIDES_BLEND)

    def within(self, shifts: Shifts, region: str) -> Shifts:
        sign = 1 if region == "upper" else -1
        return self._masked(shifts, 1, self._halves_meet_m, sign * HALVES_BLEND) if region else shifts

    @cached_property
    def _halves_meet_m(self) -> float:
        """The lids show where the eyes are better than the bones do, in a drawn face."""
        eyes_m = self._joints[EYE, 1]
        moved = self.named("blink") or self.named("blinkLeft")
        if moved:
            heights = np.concatenate([self._parts[part].points[:, 1] for part in moved])
            eyes_m = np.average(
                heights, weights=np.concatenate([abs(s[0]).sum(axis=1) for s in moved.values()])
            )
        return float(eyes_m - HALVES_MEET * self._eye_gap_m)

    def _masked(self, shifts: Shifts, axis: int, middle_m: float, blend: float) -> Shifts:
        def share(part: int) -> Floats:
            beyond_m = self._parts[part].points[:, [axis]] - middle_m
            return (0.5 + beyond_m / (blend * self._eye_gap_m)).clip(0, 1)

        return _sum([({part: moved * share(part) for part, moved in shifts.items()}, 1.0)])

    def _jaw_turned(self) -> Shifts:
        shifts = {}
        for index, part in enumerate(self._parts):
            swept = np.cross((FULL_JAW, 0, 0), part.points - self._joints[JAW]) * part.weight_of(JAW)[:, None]
            shifts[index] = np.stack([swept, np.zeros_like(swept)])
        return _sum([(shifts, 1.0)])


_Binds = dict[str, list[tuple[int, int, float]]]  # the node, morph target and weight of each part of a shape


def _morph_binds(glb: Glb) -> _Binds:
    binds: _Binds = defaultdict(list)
    for node, fields in enumerate(glb.nodes):
        if "mesh" in fields:
            for target, name in enumerate(target_names(glb.json["meshes"][fields["mesh"]])):
                binds[plain_name(name)].append((node, target, 1.0))
    return dict(binds)


def _expression_binds(glb: Glb) -> _Binds:
    expressions = glb.vrm.get("expressions", {})
    binds = _Binds()
    for name, expression in (expressions.get("custom", {}) | expressions.get("preset", {})).items():
        binds[plain_name(name)] = [
            (b["node"], b["index"], b["weight"]) for b in expression.get("morphTargetBinds", ())
        ]
    for group in glb.vrm0.get("blendShapeMaster", {}).get("blendShapeGroups", ()):
        preset = group.get("presetName", "unknown")
        name = group.get("name", "") if preset == "unknown" else VRM0_PRESETS.get(preset, preset)
        binds[plain_name(name)] = [
            (node, bind["index"], bind["weight"] / 100)
            for bind in group.get("binds", ())
            for node, fields in enumerate(glb.nodes)
            if fields.get("mesh") == bind["mesh"]
        ]
    return {name: parts for name, parts in binds.items() if parts}
