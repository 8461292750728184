"""A skeleton in Maya's scene, and the blend shapes of its skin."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Iterator, NamedTuple

from maya import cmds
from maya.api import OpenMaya

from ..core.bones import find_bones
from ..core.errors import Trouble
from ..core.maths import Vector
from ..core.preview import Rig
from ..core.retarget import Anatomy, RigPose
from .joints import Driver, Reading, rest_joints

# What may drive an attribute and still let it be set: keys and clips, which act only when time changes.
KEYED = ("animCurveT", "timeEditor", "character")


class Channel(NamedTuple):
    node: str
    attribute: str
    curve: str  # the type of node that keys it

    def __str__(self) -> str:
        return f"{self.node}.{self.attribute}"


def node_named(name: str) -> Any:
    return OpenMaya.MSelectionList().add(name).getDependNode(0)


def skeleton_of(name: str) -> str:
    """The full path of the top joint, from any joint of a skeleton or a group that holds it."""
    for path in cmds.ls(name, long=True) or ():
        parts = path.split("|")
        above = ["|".join(parts[:end]) for end in range(2, len(parts) + 1)]
        joints = [node for node in above if cmds.nodeType(node) == "joint"] or _joints_under(path)
        if joints:
            return joints[0]
    raise Trouble(f'There is no joint at "{name}". Select one of the skeleton\'s.')


class Skeleton(Rig):
    def __init__(self, name: str) -> None:
        top = skeleton_of(name)
        self._paths = [top, *_joints_under(top)]
        self._readings = [self._read(path) for path in self._paths]
        names, parents = zip(*((reading.name, reading.parent) for reading in self._readings))
        rests = rest_joints(self._readings, find_bones(names, parents)["hips"])
        self._drivers = [Driver(self._readings, rests, index) for index in range(len(rests))]
        shapes = dict(self._find_shapes())
        self._shapes = list(shapes)
        self.anatomy = Anatomy(rests, list(shapes.values()), z_up=cmds.upAxis(query=True, axis=True) == "z")
        self._plugs: dict[Channel, tuple[Any, Any, float]] = {}  # a handle on its node, its plug, its value

    def channels(self, pose: RigPose) -> Iterator[tuple[Channel, float]]:
        hips = next(iter(pose.turns))
        for axis, value in zip("XYZ", self._drivers[hips].translate(pose.hips)):
            yield Channel(self._paths[hips], f"translate{axis}", "animCurveTL"), value
        for joint, turn in pose.turns.items():
            for axis, value in zip("XYZ", self._drivers[joint].rotate(turn)):
                yield Channel(self._paths[joint], f"rotate{axis}", "animCurveTA"), value
        for shape, weight in pose.weights.items():
            yield self._shapes[shape], weight

    def show(self, pose: RigPose) -> None:
        """Through plugs, since `setAttr` would fill the undo queue and set off auto key."""
        for channel, value in self.channels(pose):
            if channel not in self._plugs:
                plug = _plug(channel.node, channel.attribute)
                self._plugs[channel] = OpenMaya.MObjectHandle(plug.node()), plug, plug.asDouble()
            handle, plug, _ = self._plugs[channel]
            if not handle.isValid():
                raise Trouble("Some of it has been deleted.")
            _set(plug, value)

    def restore(self) -> None:
        for handle, plug, value in self._plugs.values():
            if handle.isValid():
                _set(plug, value)

    def hindrance(self, driven: list[int]) -> str:
        for channel, (handle, plug, _) in self._plugs.items():
            if not handle.isValid():
                continue
            obstacle = _obstacle(channel, plug)
            if obstacle:
                return obstacle
            if plug.isDestination and cmds.play(query=True, state=True):
                return "Its own animation is playing over the actor's. Stop the playback."
        return ""

    def _read(self, path: str) -> Reading:
        above = path.rpartition("|")[0]
        while above and above not in self._paths:
            above = above.rpartition("|")[0]
        return Reading(
            name=path.rpartition("|")[2],
            parent=self._paths.index(above) if above else -1,
            world=cmds.getAttr(f"{path}.worldMatrix[0]"),
            local=cmds.getAttr(f"{path}.matrix"),
            bind=cmds.getAttr(f"{path}.bindPose"),
            translate=_vector(path, "translate"),
            rotate=_vector(path, "rotate"),
            rotate_axis=_vector(path, "rotateAxis"),
            rotate_order=cmds.getAttr(f"{path}.rotateOrder"),
        )

    def _find_shapes(self) -> Iterator[tuple[Channel, str]]:
        """Those of each mesh that is skinned to these joints, or hangs from them."""
        skins = set(cmds.listConnections(*self._paths, type="skinCluster") or ())
        meshes = list(
            cmds.listRelatives(self._paths[0], allDescendents=True, type="mesh", fullPath=True) or ()
        )
        for skin in sorted(skins):
            geometry: Any = cmds.skinCluster(skin, query=True, geometry=True)
            meshes += geometry or ()
        history: Any = cmds.listHistory(*meshes, pruneDagObjects=True) if meshes else None
        for node in history or ():
            if cmds.nodeType(node) == "blendShape":
                aliases = cmds.aliasAttr(node, query=True) or []
                for alias, attribute in zip(aliases[::2], aliases[1::2]):
                    if attribute.startswith("weight["):
                        yield Channel(node, attribute, "animCurveTU"), alias


def require_free(channel: Channel) -> None:
    obstacle = _obstacle(channel, _plug(channel.node, channel.attribute))
    if obstacle:
        raise Trouble(obstacle)


def _obstacle(channel: Channel, plug: Any) -> str:
    name = str(channel).rpartition("|")[2]
    if plug.isLocked:
        return f"{name} is locked. Unlock it."
    for driven in (plug, plug.parent()) if plug.isChild else (plug,):
        kind = OpenMaya.MFnDependencyNode(driven.source().node()).typeName if driven.isDestination else ""
        if kind and not kind.startswith(KEYED):
            return f"A node of type {kind} drives {name}. Use a skeleton that only keys and clips drive."
    return ""


def _joints_under(path: str) -> list[str]:
    """Parents first."""
    return sorted(cmds.listRelatives(path, allDescendents=True, type="joint", fullPath=True) or ())


def _plug(node: str, attribute: str) -> Any:
    if not cmds.objExists(node):
        raise Trouble("Some of it has been renamed or deleted.")
    name, _, index = attribute.rstrip("]").partition("[")
    plug = OpenMaya.MFnDependencyNode(node_named(node)).findPlug(name, False)
    return plug.elementByLogicalIndex(int(index)) if index else plug


def _set(plug: Any, value: float) -> None:
    with suppress(RuntimeError):  # it is locked or driven, which `hindrance` tells the user
        plug.setDouble(value)


def _vector(node: str, attribute: str) -> Vector:
    """Through plugs, since `getAttr` would give the scene's units."""
    x, y, z = (_plug(node, attribute + axis).asDouble() for axis in "XYZ")
    return x, y, z
