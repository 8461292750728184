"""Read one actor's performance from the GLB that `offbook export` wrote."""

from __future__ import annotations

import json
import math
import struct
from bisect import bisect_right
from fractions import Fraction
from pathlib import Path
from typing import Any, Iterator, Sequence

from .bones import find_bones
from .errors import Trouble
from .maths import add, dot, rotate, unit
from .wire import Build, Pose, chain_offsets, chain_turns

GLB_HEADER = struct.Struct("<4sIII4s")  # mark, version, bytes, then the JSON chunk's bytes and mark
CHUNK_HEADER_BYTES = 8
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
WHOLE_SCENE = "whole-scene"
HOW_TO_EXPORT = "Write one with: offbook export TAKE -o FOLDER --format glb,wav"
LAST_FRAME_SLACK = 0.01  # frames, for glTF's 32-bit times


def actor_files(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.glob("*.glb") if path.stem != WHOLE_SCENE)
    if not paths:
        raise Trouble(f"There is no actor's GLB in {folder}. {HOW_TO_EXPORT}")
    return paths


class _Curve:
    def __init__(self, times: Sequence[float], values: Sequence[float]) -> None:
        self.times, self._values, self._width = times, values, len(values) // len(times)

    def at(self, time_s: float, is_turn: bool = False) -> list[float]:
        key = max(0, bisect_right(self.times, time_s) - 1)
        start, width = key * self._width, self._width
        before, after = self._values[start : start + width], self._values[start + width : start + 2 * width]
        if not after:
            return list(before)
        share = max(0.0, (time_s - self.times[key]) / (self.times[key + 1] - self.times[key]))
        shares = _arc_shares(dot(before, after), share) if is_turn else (1 - share, share)
        return [shares[0] * a + shares[1] * b for a, b in zip(before, after)]


def _arc_shares(cosine: float, share: float) -> tuple[float, float]:
    """Of two quaternions, for a steady turn between them. The sum is still to be normalised."""
    arc = math.acos(min(1.0, cosine))
    return (math.sin((1 - share) * arc), math.sin(share * arc)) if arc > 1e-4 else (1 - share, share)


class Performance:
    def __init__(self, path: Path) -> None:
        self.actor, wav = path.stem, path.with_suffix(".wav")
        self.sound = wav if wav.is_file() else None
        try:
            data = memoryview(path.read_bytes())
            end = GLB_HEADER.size + GLB_HEADER.unpack_from(data)[3]
            self._json, self._chunk = json.loads(bytes(data[GLB_HEADER.size : end])), data[end:]
            self._read(*self._json["animations"])
        except OSError as error:
            raise Trouble(f"{path} cannot be read: {error.strerror}.") from None
        except (ValueError, LookupError, TypeError, ArithmeticError, struct.error, Trouble):
            raise Trouble(f"{path.name} is damaged, or is not an actor's export. {HOW_TO_EXPORT}") from None

    def frames(self, fps: float) -> int:
        return int(self._seconds * fps + LAST_FRAME_SLACK) + 1

    def poses(self, fps: float) -> Iterator[Pose]:
        """One for each frame at that rate, whatever the export's own."""
        for frame in range(self.frames(fps)):
            time_s = frame / fps
            facings = chain_turns([unit(turn.at(time_s, True)) for turn in self._turns], self._parents)
            x, y, z = self._shifts[0].at(time_s)
            hips = x, y, z
            for shift in self._shifts[1:]:  # the hips, if there is a root bone
                x, y, z = shift.at(time_s)
                hips = add(hips, rotate(facings[0], (x, y, z)))
            face = [weight for curve in self._faces for weight in curve.at(time_s)]
            yield Pose(hips, [facings[joint] for joint in self._bones], face)

    def character(self) -> bytes:
        """The GLB without its animation, which another importer would be slow to read."""
        text = json.dumps({key: part for key, part in self._json.items() if key != "animations"}).encode()
        text += b" " * (-len(text) % 4)
        size = GLB_HEADER.size + len(text) + len(self._chunk)
        return GLB_HEADER.pack(b"glTF", 2, size, len(text), b"JSON") + text + self._chunk

    def _read(self, animation: dict[str, Any]) -> None:
        self.take, self.fps = str(animation["name"]), Fraction(animation["extras"]["fps"])
        curves = {}
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            curves[target["node"], target["path"]] = _Curve(
                self._floats(sampler["input"]), self._floats(sampler["output"])
            )
        self._seconds = max(curve.times[-1] for curve in curves.values())

        nodes, joints = self._json["nodes"], self._json["skins"][0]["joints"]
        above = {child: at for at, node in enumerate(joints) for child in nodes[node].get("children", ())}
        self._parents = [above.get(node, -1) for node in joints]
        bones = find_bones([nodes[node]["name"] for node in joints], self._parents)
        bones = dict(sorted(bones.items(), key=lambda pair: pair[1]))  # the hips first
        self._bones = list(bones.values())
        self._turns = [curves[node, "rotation"] for node in joints]
        self._shifts = [curves[node, "translation"] for node in joints[: bones["hips"] + 1]]

        faces = [node for node, path in curves if path == "weights"]
        self._faces = [curves[node, "weights"] for node in faces]
        meshes = [self._json["meshes"][nodes[node]["mesh"]] for node in faces]
        places = chain_offsets([nodes[node]["translation"] for node in joints], self._parents)
        self.build = Build(
            {bone: places[joint] for bone, joint in bones.items()},
            [name for mesh in meshes for name in mesh["extras"]["targetNames"]],
        )

    def _floats(self, index: int) -> Sequence[float]:
        accessor = self._json["accessors"][index]
        start = CHUNK_HEADER_BYTES + self._json["bufferViews"][accessor["bufferView"]]["byteOffset"]
        count = accessor["count"] * WIDTHS[accessor["type"]]
        return self._chunk[start : start + 4 * count].cast("f", [count])
