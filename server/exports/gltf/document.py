"""Write a binary glTF file. Its data waits on disk, because the JSON that describes it must come first."""

import shutil
from collections.abc import Hashable, Iterable
from importlib.metadata import version
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from motion.rig.glb import COMPONENTS, WIDTHS, Json, glb_header
from server.exports.animation.curves import STEP_FRAMES, Curve
from server.exports.errors import ExportError, check_size
from server.exports.plan import Plan

MOST_BYTES = 2**32 - 1
WIDEST_STEP_FRAMES = 0.25
VERTICES, INDICES = 34962, 34963
COMPONENT_CODES = {np.dtype(name): code for code, name in COMPONENTS.items()}
TYPES = {width: name for name, width in WIDTHS.items()}


def step_frames(plan: Plan) -> float:
    """How long a cut must take for its two keys to differ, since glTF's times are 32-bit."""
    coarsest = 2 * float(np.spacing(np.float32(plan.end_s - plan.start_s))) * float(plan.fps)
    if coarsest > WIDEST_STEP_FRAMES:
        raise ExportError(
            "glTF's times are too coarse for so many frames. "
            "Export less of the take with --start and --end, or lower --fps."
        )
    return max(coarsest, STEP_FRAMES)


class Gltf:
    def __init__(self, plan: Plan, name: str, data: IO[bytes]) -> None:
        self.roots: list[int] = []
        self.json: Json = {
            "asset": {"version": "2.0", "generator": f"Offbook {version('offbook')}"},
            "scene": 0,
            "scenes": [{"nodes": self.roots}],
        }
        self.made: dict[Hashable, Any] = {}  # what may be shared, by whatever tells it apart
        self._plan, self._name, self._data = plan, name, data
        timing = {"fps": str(plan.fps), "timecode": plan.clock.timecode(0), "start_s": float(plan.start_s)}
        self._animation: Json = {
            "name": plan.take.path.stem,
            "channels": [],
            "samplers": [],
            "extras": timing,
        }

    def add(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def node(self, parent: int | None, **fields: Any) -> int:
        index = self.add("nodes", fields)
        (self.roots if parent is None else self.json["nodes"][parent].setdefault("children", [])).append(
            index
        )
        return index

    def use(self, extension: str) -> None:
        self.json["extensionsUsed"] = sorted({*self.json.get("extensionsUsed", ()), extension})

    def view(self, pieces: Iterable[bytes], **fields: int) -> int:
        start = self._data.tell()
        self._data.writelines(pieces)
        length = self._data.tell() - start
        self._data.write(bytes(-length % 4))
        self.expect(0)
        return self.add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": length, **fields})

    def accessor(self, rows: NDArray[Any], target: int | None = None, **fields: Any) -> int:
        view = self.view([rows.tobytes()], **({"target": target} if target else {}))
        layout = {
            "componentType": COMPONENT_CODES[rows.dtype],
            "type": TYPES[rows.shape[1]],
            "count": len(rows),
        }
        return self.add("accessors", {"bufferView": view, **layout, **fields})

    def expect(self, more_bytes: int) -> None:
        check_size(self._name, self._data.tell() + more_bytes, MOST_BYTES)

    def animate(self, node: int, path: str, curve: Curve, interpolation: str = "LINEAR") -> None:
        width = {"rotation": 4, "weights": 1}.get(path, 3)
        # A single value that moves a node is its X.
        spare = ((0, 0), (0, max(0, width - curve.width)))
        view = self.view(
            (np.pad(rows, spare) if width > curve.width else rows).tobytes() for rows in curve.values()
        )
        output = self._floats(view, curve.count * max(1, curve.width // width), width)
        samplers = self._animation["samplers"]
        self._animation["channels"].append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        samplers.append({"input": self._times(curve), "output": output, "interpolation": interpolation})

    def save(self) -> None:
        data_bytes = self._data.tell()
        self.json["buffers"] = [{"byteLength": data_bytes}]
        if self._animation["channels"]:
            self.json["animations"] = [self._animation]
        self.expect(len(glb_header(self.json, 0)))
        with (self._plan.folder / self._name).open("wb") as file:
            file.write(glb_header(self.json, data_bytes))
            self._data.seek(0)
            shutil.copyfileobj(self._data, file)

    def _times(self, curve: Curve) -> int:
        if (key := curve.timing.digest()) not in self.made:
            fps = float(self._plan.fps)
            view = self.view((frames / fps).astype("<f4").tobytes() for frames in curve.frames())
            first, last = ([float(np.float32(frame / fps))] for frame in curve.span)
            self.made[key] = self._floats(view, curve.count, 1, min=first, max=last)
        return int(self.made[key])

    def _floats(self, view: int, count: int, width: int, **fields: Any) -> int:
        layout = {"componentType": COMPONENT_CODES[np.dtype("<f4")], "type": TYPES[width], "count": count}
        return self.add("accessors", {"bufferView": view, **layout, **fields})
