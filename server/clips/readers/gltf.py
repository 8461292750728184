"""Read the animations of glTF, GLB and VRMA."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy.spatial.transform import Rotation

from common.arrays import Floats, Ints
from motion.rig.glb import Json, local_matrix
from motion.rig.quaternions import unit
from motion.rig.skeleton import BONES, SIDE_NAMES, sign_of
from server.avatars.face import target_names
from server.avatars.humanoid import Humanoid, find_humanoid
from server.avatars.nodes import NodeTree, tree_of
from server.clips.errors import ClipError
from server.clips.readers.gltf_file import AnimatedGltf, ReadBeside
from server.clips.readers.keys import KeyedCurve, rate_of
from server.clips.source import SourceFile, SourceMotion, composed, pose_from

VRMA = "VRMC_vrm_animation"
UNMOVED = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
UP = np.array([0.0, 1.0, 0.0])
# A VRMA has a gaze, and no eyes. These put two in its head.
EYES_FROM_HEAD_M, EYE_FROM_MIDDLE_M = (0.0, 0.06, 0.08), 0.032


def read_gltf(data: bytes, read_beside: ReadBeside) -> SourceFile:
    gltf = AnimatedGltf(data, read_beside)
    vrma = gltf.json.get("extensions", {}).get(VRMA, {})
    humanoid = _own_humanoid(gltf, vrma)
    eyes = _add_eyes(gltf, vrma["lookAt"], humanoid) if humanoid and "node" in vrma.get("lookAt", ()) else {}
    tree = tree_of(gltf)
    rests = {"default pose": gltf.rest}
    if not humanoid and (bound := _bound(gltf)):
        rests["bind pose"] = pose_from(tree, lambda node: local_matrix(gltf.nodes[node]), bound)
    motions = [_GltfAnimation(gltf, tree, it, vrma, eyes).motion() for it in gltf.json.get("animations", ())]
    return SourceFile("VRMA" if vrma else "glTF", tree, rests, motions, 1.0, UP, humanoid)


def _own_humanoid(gltf: AnimatedGltf, vrma: Json) -> Humanoid | None:
    if "humanoid" in vrma:
        listed = vrma["humanoid"]["humanBones"]
        return {it: listed[it]["node"] for it in BONES if listed.get(it, {}).get("node") in gltf.parents}
    return find_humanoid(gltf) if gltf.vrm or gltf.vrm0 else None


def _add_eyes(gltf: AnimatedGltf, look_at: Json, humanoid: Humanoid) -> dict[int, int]:
    """Gives the node whose rotation each new one takes."""
    if (head := humanoid.get("head")) is None:
        return {}
    from_head = np.linalg.inv(gltf.rest[head, :3, :3]).astype(float)
    level = Rotation.from_matrix(unit(from_head)).as_quat().tolist()
    for side, name in enumerate(SIDE_NAMES):
        middle = look_at.get("offsetFromHeadBone", EYES_FROM_HEAD_M)
        place = from_head @ np.add(middle, (sign_of(side) * EYE_FROM_MIDDLE_M, 0, 0))
        socket = len(gltf.nodes)
        gltf.nodes[head].setdefault("children", []).append(socket)
        gltf.nodes += [
            {"translation": place, "rotation": level, "children": [socket + 1]},
            {"name": "lookAt"},
        ]
        humanoid[name + "Eye"] = socket + 1
    del gltf.order, gltf.parents, gltf.rest  # to be worked out again
    return {humanoid[name + "Eye"]: look_at["node"] for name in SIDE_NAMES}


def _bound(gltf: AnimatedGltf) -> dict[int, Floats]:
    bound: dict[int, Floats] = {}
    for skin in gltf.json.get("skins", ()):
        if "inverseBindMatrices" in skin and not bound.keys() >= set(skin["joints"]):
            inverses = gltf.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4)[: len(skin["joints"])]
            bound = dict(zip(skin["joints"], np.linalg.pinv(inverses.swapaxes(1, 2)), strict=True)) | bound
    return bound


class _GltfAnimation:
    def __init__(
        self, gltf: AnimatedGltf, tree: NodeTree, fields: Json, vrma: Json, eyes: dict[int, int]
    ) -> None:
        self.gltf, self.tree, self.vrma = gltf, tree, vrma
        self.name = str(fields.get("name", ""))
        self.samplers: dict[tuple[int, str], Json] = {
            (it["target"]["node"], it["target"]["path"]): fields["samplers"][it["sampler"]]
            for it in fields["channels"]
            if it["target"].get("node") in tree.parents or (vrma and "node" in it["target"])
        }
        for eye, gaze in eyes.items():
            if (gaze, "rotation") in self.samplers:
                self.samplers[eye, "rotation"] = self.samplers[gaze, "rotation"]
        # A scale that only hides something may be keyed between frames.
        inputs = {it["input"] for (_, path), it in self.samplers.items() if path != "scale"}
        inputs = inputs or {it["input"] for it in self.samplers.values()}
        times_s = np.concatenate([self._times_s(it) for it in inputs] or [np.zeros(1)])
        self.start_s = float(times_s.min())
        self.rate = rate_of(times_s - self.start_s)
        self.frames = round((times_s.max() - self.start_s) * self.rate) + 1

    def motion(self) -> SourceMotion:
        moved = frozenset(node for node, _ in self.samplers)
        return SourceMotion(self.name, self.rate, self.frames, moved, self._local, self._shapes)

    def _local(self, node: int, frames: Ints) -> Floats:
        fields = self.gltf.nodes[node]
        if not any((node, path) in self.samplers for path in UNMOVED):
            return np.broadcast_to(local_matrix(fields), (len(frames), 4, 4))
        shifts, turns, scales = (
            self._values(node, path, frames)
            if (node, path) in self.samplers
            else np.tile(np.array(fields.get(path, unmoved), float), (len(frames), 1))
            for path, unmoved in UNMOVED.items()
        )
        # A scale of zero hides a figure, whose motion goes on.
        return composed(shifts, turns, np.where(scales.any(axis=1, keepdims=True), scales, 1.0))

    def _shapes(self, head: int) -> dict[str, Callable[[Ints], Floats]]:
        expressions = self.vrma.get("expressions", {})
        shapes: dict[str, Callable[[Ints], Floats]] = {
            name: partial(self._weights, it["node"], "translation", 0)
            for name, it in (expressions.get("custom", {}) | expressions.get("preset", {})).items()
            if (it["node"], "translation") in self.samplers
        }
        for node in self._morphed:
            if self._is_on(node, head):
                names = target_names(self.gltf.json["meshes"][self.gltf.nodes[node]["mesh"]])
                shapes |= {it: partial(self._weights, node, "weights", at) for at, it in enumerate(names)}
        return shapes

    @cached_property
    def _morphed(self) -> list[int]:
        return [node for node, path in self.samplers if path == "weights" and node in self.tree.parents]

    def _is_on(self, mesh: int, head: int) -> bool:
        """False only if it is skinned to another figure."""
        if "skin" not in self.gltf.nodes[mesh]:
            return True
        joints = self.gltf.json["skins"][self.gltf.nodes[mesh]["skin"]]["joints"]
        return head in joints or self.tree.names[head] not in (self.tree.names[joint] for joint in joints)

    def _weights(self, node: int, path: str, column: int, frames: Ints) -> Floats:
        return self._values(node, path, frames, slice(column, column + 1))[:, 0]

    def _values(self, node: int, path: str, frames: Ints, columns: slice = slice(None)) -> Floats:
        sampler = self.samplers[node, path]
        times_s, interpolation = self._times_s(sampler["input"]), sampler.get("interpolation", "LINEAR")
        rows = len(times_s) * (3 if interpolation == "CUBICSPLINE" else 1)
        values = self.gltf.array(sampler["output"]).reshape(rows, len(UNMOVED.get(path, ())) or -1)
        curve = KeyedCurve(times_s, values[:, columns].astype(float), interpolation)
        return curve.at(self.start_s + frames / self.rate, path == "rotation")

    def _times_s(self, accessor: int) -> Floats:
        times_s = self.gltf.array(accessor).ravel().astype(float)
        if not (len(times_s) and np.isfinite(times_s).all() and (np.diff(times_s) >= 0).all()):
            raise ClipError(
                "The times of its keys are missing, out of order or not numbers. Export it again."
            )
        return times_s
