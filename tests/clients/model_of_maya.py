"""As much of Maya as the module calls, modelled on Autodesk's reference and sharing no code with the module.

It shows that the module's logic and arithmetic hold together. It cannot show that Maya behaves like this.
"""

import copy
from collections import defaultdict
from itertools import count
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np

ORDERS = "xyz yzx zxy xzy yxz zyx".split()  # noqa: SIM905


def turning(angles, order="xyz"):
    """For row vectors, so the first turn is on the left."""
    (cx, cy, cz), (sx, sy, sz), matrix = np.cos(angles), np.sin(angles), np.eye(4)
    about = {
        "x": np.array([[1, 0, 0], [0, cx, sx], [0, -sx, cx]]),
        "y": np.array([[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]]),
        "z": np.array([[cz, sz, 0], [-sz, cz, 0], [0, 0, 1]]),
    }
    matrix[:3, :3] = about[order[0]] @ about[order[1]] @ about[order[2]]
    return matrix


class Maya:
    """It plays `cmds`. Nodes are dicts of attributes by full path, in centimetres and radians."""

    def __init__(self, up="y", fps=24):
        self.nodes, self.sources, self.locked, self.selection = {}, {}, set(), []
        self.up, self.fps, self.time, self.end = up, fps, 1.0, 10.0
        self.callbacks, self.ids, self.controls, self.dialogs = {}, count(), {}, []
        self.clips, self.undo_steps, self.open_chunks, self.folder = [], [], 0, None

    def add(self, path, kind, rotateOrder=0, **vectors):
        self.nodes[path] = {"type": kind, "rotateOrder": rotateOrder, "bindPose": None, "scale": 1.0}
        for name in ("translate", "rotate", "rotateAxis", "jointOrient"):
            values = vectors.pop(name, (0, 0, 0))
            self.nodes[path] |= {name + axis: float(v) for axis, v in zip("XYZ", values, strict=True)}
        self.nodes[path] |= {"offsetParentMatrix": np.eye(4), **vectors}
        return path

    def vector(self, path, name):
        return np.array([self.nodes[path][name + axis] for axis in "XYZ"])

    def matrix(self, path):
        """[S] [RO] [R] [JO] [IS] [T], as the reference for the joint node has it."""
        node, parent = self.nodes[path], self.nodes.get(path.rpartition("|")[0], {})
        undone = parent["scale"] if node["type"] == parent.get("type") == "joint" else 1
        matrix = (
            np.diag([node["scale"]] * 3 + [1])
            @ turning(self.vector(path, "rotateAxis"))
            @ turning(self.vector(path, "rotate"), ORDERS[node["rotateOrder"]])
            @ turning(self.vector(path, "jointOrient"))
            @ np.diag([1 / undone] * 3 + [1])
        )
        matrix[3, :3] = self.vector(path, "translate")
        return matrix

    def world(self, path):
        if not path:
            return np.eye(4)
        return (
            self.matrix(path) @ self.nodes[path]["offsetParentMatrix"] @ self.world(path.rpartition("|")[0])
        )

    def fire(self, message):
        for kind, call in list(self.callbacks.values()):
            if kind == message:
                call(None)

    def press(self, label):
        button = next(c for c in self.controls.values() if label in (c.get("label"), c.get("buttonLabel")))
        (button.get("command") or button["buttonCommand"])(False)

    def words(self):
        return " ".join(control.get("label", "") for control in self.controls.values())

    def go_to(self, frame):
        """Each attribute is the mean of the clips that lie over that frame."""
        found = defaultdict(list)
        for clip in self.clips:
            for plug, (times, values) in clip["curves"].items():
                if not clip.get("mute") and 0 <= frame - clip["startTime"] < len(times):
                    found[plug].append(np.interp(frame - clip["startTime"] + times[0], times, values))
        for plug, values in found.items():
            node, _, attribute = plug.partition(".")
            self.nodes[node][attribute] = np.mean(values)

    # Commands that read the scene. Like Maya's, they give None for nothing.

    def ls(self, name=None, long=False, selection=False):
        return self.selection if selection else [p for p in self.nodes if name in (p, p.rpartition("|")[2])]

    def listRelatives(self, path, allDescendents, type, fullPath):
        return [p for p in self.nodes if p.startswith(f"{path}|") and self.nodeType(p) == type][::-1] or None

    def getAttr(self, plug):
        path, _, attribute = plug.partition(".")
        matrix = {"worldMatrix[0]": self.world, "matrix": self.matrix}.get(attribute)
        return matrix(path).ravel().tolist() if matrix else self.nodes[path][attribute]

    def nodeType(self, path):
        return self.nodes[path]["type"]

    def objExists(self, path):
        return path in self.nodes

    def listConnections(self, *joints, type):
        return [
            p for p, node in self.nodes.items() if node["type"] == type and node["joint"] in joints
        ] or None

    def skinCluster(self, skin, query, geometry):
        return [self.nodes[skin]["mesh"]]

    def listHistory(self, *meshes, pruneDagObjects):
        return [path for path, node in self.nodes.items() if node.get("mesh") in meshes] or None

    def aliasAttr(self, node, query):
        return [word for pair in self.nodes[node]["aliases"].items() for word in pair]

    def connectionInfo(self, plug, sourceFromDestination):
        return self.sources.get(plug, "")

    def upAxis(self, query, axis):
        return self.up

    def currentTime(self, query):
        return self.time

    # Commands that change it. Each is an undo step, unless a chunk is open.

    def changing(self):
        if not self.open_chunks:
            self.undo_steps.append(copy.deepcopy((self.nodes, self.sources, self.clips, self.end)))

    def undoInfo(self, openChunk=False, closeChunk=False, **_):
        if openChunk:
            self.changing()
        self.open_chunks += openChunk - closeChunk
        return True

    def undo(self):
        self.nodes, self.sources, self.clips, self.end = self.undo_steps.pop()

    def createNode(self, kind, skipSelect=True, name=None, **attributes):
        self.changing()
        self.nodes[name := f"{name or kind}{next(self.ids)}"] = {"type": kind, **attributes}
        return name

    def connectAttr(self, source, plug, force):
        self.changing()
        self.sources[plug] = source

    def playbackOptions(self, maxTime, query=False):
        if not query:
            self.changing()
            self.end = maxTime
        return self.end

    def sound(self, name, file, offset):
        return self.createNode("audio", name=name, file=file, offset=offset)

    def _gather(self, kind, name, plugs):
        curves = {plug: self.nodes[self.sources.pop(plug).partition(".")[0]]["keys"] for plug in plugs}
        return self.createNode(kind, name=name, curves=curves)

    def timeEditorAnimSource(self, name, attribute, removeSceneAnimation):
        return self._gather("timeEditorAnimSource", name, attribute)

    def timeEditorComposition(self, name=None, query=False, allCompositions=False, **_):
        if not query:
            return self.createNode("timeEditorTracks", name=name, tracks=())
        found = [path for path in self.nodes if self.nodeType(path) == "timeEditorTracks"]
        return (found or None) if allCompositions else found[0]

    def timeEditorTracks(self, tracks, edit, addTrack, trackType):
        self.changing()
        self.nodes[tracks]["tracks"] += (trackType,)
        return len(self.nodes[tracks]["tracks"]) - 1

    def timeEditor(self, allClips=None, drivingClipsForAttr=None):
        ids = [
            n for n, clip in enumerate(self.clips) if allClips == "" or drivingClipsForAttr in clip["curves"]
        ]
        return ids or None

    def timeEditorClip(self, which=None, query=False, edit=False, clipId=None, **flags):
        if query:
            return self.clips[which][next(iter(flags))]
        self.changing()
        return self.clips[clipId].update(flags) if edit else self._add_clip(which, **flags)

    def _add_clip(self, name, track, startTime, animSource=None, audio=None):
        name += "1" * any(clip["name"] == name for clip in self.clips)
        tracks, index = track.split(":")
        assert self.nodes[tracks]["tracks"][int(index)] == bool(audio)
        curves = self.nodes[animSource]["curves"] if animSource else {}
        self.sources |= dict.fromkeys(curves, self.createNode("timeEditorInterpolator") + ".output")
        self.clips.append({"name": name, "startTime": startTime, "curves": curves, "audio": audio})
        self.clips[-1]["duration"] = max((len(times) for times, _ in curves.values()), default=0)
        return len(self.clips) - 1

    def character(self, *plugs, name):
        return self._gather("character", name, plugs)

    def clip(self, character, name, startTime, **_):
        self.changing()
        self.clips.append({"name": name, "startTime": startTime, "curves": self.nodes[character]["curves"]})

    # The interface.

    def control(self, name=None, query=False, edit=False, exists=False, **flags):
        if exists:
            return name in self.controls
        if query:
            return self.controls[name].get(*flags, "")
        name = name or f"control{next(self.ids)}"
        self.controls[name] = (self.controls[name] if edit else {}) | flags
        return name

    window = menu = menuItem = columnLayout = separator = control
    button = checkBox = text = textFieldGrp = textFieldButtonGrp = control

    def deleteUI(self, name, menu=False):
        del self.controls[name]

    def confirmDialog(self, message, **_):
        self.dialogs.append(message)

    def fileDialog2(self, **_):
        return [str(self.folder)]

    def ignored(self, *_, **__):
        return 0

    about = optionVar = play = progressWindow = select = showWindow = timeControl = warning = ignored

    def modules(self):
        """For `sys.modules`."""
        api, animation = MagicMock(), MagicMock()

        def listen(message, call):
            self.callbacks[number := next(self.ids)] = message, call
            return number

        def curve(node):
            return SimpleNamespace(
                addKeys=lambda times, values, *_: self.nodes[node].update(keys=(times, values))
            )

        api.MSelectionList().add = lambda name: SimpleNamespace(getDependNode=lambda _: name)
        api.MObjectHandle = lambda node: SimpleNamespace(isValid=lambda: node in self.nodes)
        api.MFnDependencyNode = lambda node: SimpleNamespace(
            typeName=self.nodeType(node), findPlug=lambda name, _: Plug(self, node, name)
        )
        api.MTime.side_effect = lambda value, _: SimpleNamespace(value=value, asUnits=lambda _: self.fps)
        api.MTimeArray, api.MDoubleArray = lambda times: tuple(time.value for time in times), tuple
        api.MTimerMessage.addTimerCallback = lambda _, call: listen("timer", call)
        messages = "kBeforeNew", "kBeforeOpen", "kBeforeSave", "kBeforeExport", "kMayaExiting"
        api.MSceneMessage = SimpleNamespace(addCallback=listen, **{name: name for name in messages})
        api.MMessage.removeCallback = self.callbacks.pop
        animation.MFnAnimCurve.side_effect = curve
        return {
            "maya": SimpleNamespace(cmds=self, mel=MagicMock()),
            "maya.api": SimpleNamespace(OpenMaya=api, OpenMayaAnim=animation),
        }


class Plug:
    def __init__(self, maya, path, attribute):
        self.maya, self.path, self.attribute, self.name = maya, path, attribute, f"{path}.{attribute}"
        self.isChild = attribute[-1] in "XYZ"

    isLocked = property(lambda self: self.name in self.maya.locked)
    isDestination = property(lambda self: self.name in self.maya.sources)

    def node(self):
        return self.path

    def parent(self):
        return Plug(self.maya, self.path, self.attribute[:-1])

    def source(self):
        return Plug(self.maya, *self.maya.sources[self.name].split("."))

    def elementByLogicalIndex(self, index):
        return Plug(self.maya, self.path, f"{self.attribute}[{index}]")

    def asDouble(self):
        return self.maya.nodes[self.path][self.attribute]

    def setDouble(self, value):
        if self.isLocked:
            raise RuntimeError("(kFailure): Unexpected Internal Failure")
        self.maya.nodes[self.path][self.attribute] = value
