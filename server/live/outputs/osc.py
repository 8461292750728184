"""The whole stage as plain OSC, for TouchDesigner, Max and the like. docs/outputs.md lists the addresses."""

from collections.abc import Iterator

import numpy as np

from affect.emotions import EMOTIONS
from common.arrays import Floats
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.kinematics import posed
from motion.rig.skeleton import BONES
from server.live.outputs.targets import OscTarget
from server.live.outputs.template import Blank, Template, blank, strings
from server.live.outputs.udp import Stream
from server.stage.frame import Cast, CastMember, Frame, Poses

# The field of each event that is sent after its utterance.
SPEECH = {"started": "text", "word": "word", "finished": "spoken", "cancelled": "spoken"}
MOST_TEXT = 2000  # characters, to keep a datagram within what every system sends


class OscStream(Stream):
    def __init__(self, target: OscTarget) -> None:
        self._parts = {part.strip() for part in target.parts.split("+")}
        self._actors = target.actors
        self._templates: dict[str, Template] = {}

    def recast(self, members: dict[int, CastMember], cast: Cast) -> None:
        self._rows = list(members)
        known = self._templates
        self._offsets = np.array([member.avatar.rig.offset for member in members.values()])
        self._templates = {
            member.id: known.get(member.id) or Template(self._actor_messages(member.id))
            for member in members.values()
        }
        things = [blank(f"/stage/{thing.id}/place", 7) for thing in cast.things if "things" in self._parts]
        self._closing = Template([*things, blank("/stage/frame", 2)])

    def encode(self, frame: Frame) -> list[bytes]:
        poses = frame.poses[self._rows]
        datagrams = []
        for template, values in zip(self._templates.values(), self._values(poses), strict=False):
            datagrams += template.fill(values)
        places = frame.places.view(np.float32) if "things" in self._parts else ()
        return datagrams + self._closing.fill([*places, frame.time, frame.cut])

    def encode_events(self, frame: Frame) -> list[bytes]:
        datagrams = []
        for event in frame.events if "speech" in self._parts else ():
            family, _, name = event["event"].partition(".")
            if family == "speech" and (not self._actors or event["actor"] in self._actors):
                text = event[SPEECH[name]][:MOST_TEXT]
                datagrams.append(
                    strings(f"/stage/{event['actor']}/speech/{name}", ",ss", event["utterance"], text)
                )
        return datagrams

    def _actor_messages(self, actor: str) -> Iterator[Blank]:
        if "body" in self._parts:
            yield blank(f"/stage/{actor}/hips", 3)
            yield from (blank(f"/stage/{actor}/bone/{bone}", 4) for bone in BONES)
        if "joints" in self._parts:
            yield from (blank(f"/stage/{actor}/joint/{bone}", 3) for bone in BONES)
        if "face" in self._parts:
            yield from (blank(f"/stage/{actor}/face/{channel}", 1) for channel in FACE_CHANNELS)
        if "mood" in self._parts:
            yield blank(f"/stage/{actor}/mood", 3)
            yield from (blank(f"/stage/{actor}/emotion/{emotion}", 1) for emotion in EMOTIONS)

    def _values(self, poses: Poses) -> Floats:
        """A row for each actor, in the order of its messages."""
        if not len(poses):
            return np.zeros(0)
        columns = [poses["hips"], poses["rotations"]] if "body" in self._parts else []
        columns += [posed(self._offsets, poses)[0]] if "joints" in self._parts else []
        columns += [poses["face"]] if "face" in self._parts else []
        columns += [poses["mood"], poses["emotions"]] if "mood" in self._parts else []
        return np.hstack([column.reshape(len(poses), -1) for column in columns]) if columns else np.zeros(0)
