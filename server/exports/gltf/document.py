"""Write a binary glTF file. Its data waits on disk, because the JSON that describes it must come first."""

import shutil
from collections.abc import Hashable, Iterable
from importlib.metadata import version
from typing import IO, Any

import numpy as np

from motion.rig.glb import Json, glb_header
from server.avatars.gltf_builder import GltfBuilder
from server.exports.animation.curves import STEP_FRAMES, Curve
from server.exports.errors import ExportError, check_size
from server.exports.plan import Plan

MOST_BYTES = 2**32 - 1
WIDEST_STEP_FRAMES = 0.25


def step_frames(plan: Plan) -> float:
    """How long a cut must take for its two keys to differ, since glTF's times are 32-bit."""
    coarsest = 2 * float(np.spacing(np.float32(plan.end_s - plan.start_s))) * float(plan.fps)
    if coarsest > WIDEST_STEP_FRAMES:
        raise ExportError(
            "glTF's times are too coarse for so many frames. "
            "Export less of the take with --start and --end, or lower --fps."
        )
    return max(coarsest, STEP_FRAMES)


class Gltf(GltfBuilder):
    def __init__(self, plan: Plan, name: str, data: IO[bytes]) -> None:
        super().__init__(data, generator=f"Offbook {version('offbook')}")
        self.made: dict[Hashable, Any] = {}  # what may be shared, by whatever tells it apart
        self._plan, self._name = plan, name
        self._channels: list[Json] = []
        self._samplers: list[Json] = []

    def use(self, extension: str) -> None:
        self.json["extensionsUsed"] = sorted({*self.json.get("extensionsUsed", ()), extension})

    def view(self, pieces: Iterable[bytes], **fields: int) -> int:
        index = super().view(pieces, **fields)
        self.expect(0)
        return index

    def expect(self, more_bytes: int) -> None:
        check_size(self._name, self.data.tell() + more_bytes, MOST_BYTES)

    def animate(self, node: int, path: str, curve: Curve, interpolation: str = "LINEAR") -> None:
        width = {"rotation": 4, "weights": 1}.get(path, 3)
        # A single value that moves a node is its X.
        spare = ((0, 0), (0, max(0, width - curve.width)))
        view = self.view(
            (np.pad(rows, spare) if width > curve.width else rows).tobytes() for rows in curve.values()
        )
        output = self.describe({"bufferView": view}, curve.count * max(1, curve.width // width), width)
        self._channels.append({"sampler": len(self._samplers), "target": {"node": node, "path": path}})
        self._samplers.append({"input": self._times(curve), "output": output, "interpolation": interpolation})

    def save(self) -> None:
        self.json["buffers"] = [{"byteLength": self.data.tell()}]
        if self._channels:
            plan = self._plan
            timing = {
                "fps": str(plan.fps),
                "timecode": plan.clock.timecode(0),
                "start_s": float(plan.start_s),
            }
            curves = {"channels": self._channels, "samplers": self._samplers}
            self.add("animations", {"name": plan.take.path.stem, **curves, "extras": timing})
        self.expect(len(glb_header(self.json, 0)))
        with (self._plan.folder / self._name).open("wb") as file:
            file.write(glb_header(self.json, self.data.tell()))
            self.data.seek(0)
            shutil.copyfileobj(self.data, file)

    def _times(self, curve: Curve) -> int:
        if (key := curve.timing.digest()) not in self.made:
            fps = float(self._plan.fps)
            view = self.view((frames / fps).astype("<f4").tobytes() for frames in curve.frames())
            first, last = ([float(np.float32(frame / fps))] for frame in curve.span)
            self.made[key] = self.describe({"bufferView": view}, curve.count, 1, min=first, max=last)
        return int(self.made[key])
