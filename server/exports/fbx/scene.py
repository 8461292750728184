"""An FBX scene: a flat list of objects, the connections between them, and the settings round them."""

from collections import Counter
from fractions import Fraction
from importlib.metadata import version

import numpy as np
from numpy.typing import NDArray

from common.arrays import Floats
from motion.rig.glb import Image
from server.exports.fbx.binary import CREATION_TIME, FILE_ID, VERSION, FbxNode, Long, Value, fields
from server.exports.plan import Plan
from server.exports.timing import NTSC, Clock

CM = 100.0
TICKS_PER_S = 46_186_158_000
ROOT = Long(0)
FIRST_ID = 1_000_000

TIME_MODES: dict[Fraction | int, int] = {
    120: 1,
    100: 2,
    60: 3,
    50: 4,
    48: 5,
    30: 6,
    25: 10,
    24: 11,
    96: 15,
    72: 16,
}
TIME_MODES |= {30 * NTSC: 9, 24 * NTSC: 13, 60 * NTSC: 17}
DROP_FRAME_MODE, CUSTOM_MODE = 8, 14

# What follows an object's name, by its role or its kind, where that is not the kind itself.
_LABELS = {"Cluster": "SubDeformer", "BlendShapeChannel": "SubDeformer"} | {
    f"Animation{part}": f"Anim{part}" for part in ("Stack", "Layer", "CurveNode", "Curve")
}
# A property's type, then the label and flags that go with it. "A" can be animated, and "A+" is.
_KINDS = {
    "int": ("Integer", ""),
    "double": ("Number", ""),
    "KTime": ("Time", ""),
    "enum": ("", ""),
    "bool": ("", ""),
    "KString": ("", ""),
}


def prop(name: str, kind: str, *values: Value, flags: str = "A") -> FbxNode:
    return FbxNode("P", [name, kind, *_KINDS.get(kind, ("", flags)), *values])


def props(*listed: FbxNode) -> FbxNode:
    return FbxNode("Properties70", (), listed)


def ticks(clock: Clock, frames: Floats) -> NDArray[np.int64]:
    """Of frames of the export, on a timeline that starts at timecode zero."""
    return np.rint((clock.first_frame + frames) * float(TICKS_PER_S / clock.fps)).astype(np.int64)


class FbxScene:
    def __init__(self, plan: Plan) -> None:
        self.clock, self.take_name = plan.clock, plan.take.path.stem
        self.start, self.stop = map(Long, ticks(plan.clock, np.array([0, plan.frames - 1])))
        self.images: dict[Image, tuple[str, Long]] = {}  # the file name and object of each
        self._objects: list[FbxNode] = []
        self._connections: list[FbxNode] = []

    def add(self, kind: str, name: str, *children: FbxNode, role: str = "") -> Long:
        label = _LABELS.get(role) or _LABELS.get(kind, kind)
        number = Long(FIRST_ID + len(self._objects))
        self._objects.append(FbxNode(kind, [number, f"{name}\0\x01{label}", role], children))
        return number

    def model(self, name: str, subkind: str, parent: Long, *properties: FbxNode) -> Long:
        settings = props(prop("InheritType", "enum", 1), prop("DefaultAttributeIndex", "int", 0), *properties)
        children = [*fields(Version=232), settings, *fields(Shading=True, Culling="CullingOff")]
        return self.connect(self.add("Model", name, *children, role=subkind), parent)

    def connect(self, child: Long, parent: Long, property_name: str | None = None) -> Long:
        values: list[Value] = ["OP", child, parent, property_name] if property_name else ["OO", child, parent]
        self._connections.append(FbxNode("C", values))
        return child

    def records(self) -> list[FbxNode]:
        creator = f"Offbook {version('offbook')}"
        header = fields(FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0, Creator=creator)
        active = props(prop("ActiveAnimStackName", "KString", self.take_name))
        document = FbxNode(
            "Document", [Long(FIRST_ID - 1), "Scene", "Scene"], [active, *fields(RootNode=ROOT)]
        )
        counts = Counter(["GlobalSettings", *(record.name for record in self._objects)])
        kinds = [FbxNode("ObjectType", [kind], fields(Count=count)) for kind, count in counts.items()]
        spans = [FbxNode(name, [self.start, self.stop]) for name in ("LocalTime", "ReferenceTime")]
        take = FbxNode("Take", [self.take_name], [*fields(FileName=f"{self.take_name}.tak"), *spans])
        return [
            FbxNode("FBXHeaderExtension", (), header),
            *fields(FileId=FILE_ID, CreationTime=CREATION_TIME, Creator=creator),
            FbxNode("GlobalSettings", (), [*fields(Version=1000), self._settings()]),
            FbxNode("Documents", (), [*fields(Count=1), document]),
            FbxNode("References"),
            FbxNode("Definitions", (), [*fields(Version=100, Count=counts.total()), *kinds]),
            FbxNode("Objects", (), self._objects),
            FbxNode("Connections", (), self._connections),
            FbxNode("Takes", (), [*fields(Current=self.take_name), take]),
        ]

    def _settings(self) -> FbxNode:
        """Maya's own: Y up, facing +Z, right-handed, in centimetres."""
        mode = TIME_MODES.get(self.clock.fps, CUSTOM_MODE)
        axes = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0, "OriginalUpAxis": 1}
        return props(
            *(prop(name, "int", axis) for name, axis in axes.items()),
            *(prop(f"{name}Sign", "int", 1) for name in axes),
            prop("UnitScaleFactor", "double", 1.0),
            prop("OriginalUnitScaleFactor", "double", 1.0),
            prop(
                "TimeMode", "enum", DROP_FRAME_MODE if self.clock.drop_frame and self.clock.fps < 30 else mode
            ),
            prop("CustomFrameRate", "double", float(self.clock.fps)),
            prop("TimeSpanStart", "KTime", self.start),
            prop("TimeSpanStop", "KTime", self.stop),
        )
