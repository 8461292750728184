"""One actor's face, as the Live Link Face app sends it to Unreal."""

import struct
import uuid
from datetime import datetime

import numpy as np

from motion.rig.arkit import CHANNEL_COUNT, MIRRORED_CHANNELS
from server.exports.face_csv import head_and_eye_angles
from server.live.outputs.targets import LiveLinkTarget
from server.live.outputs.udp import Stream
from server.stage.frame import Cast, CastMember, Frame

PACKET_VERSION = 6
DEVICE_IDS = uuid.UUID("0ffb00c0-7d1e-4c52-9a3b-5f6e8d2c4a10")
TIME_AND_COUNT = struct.Struct(">ifiiB")


class LiveLinkStream(Stream):
    def __init__(self, target: LiveLinkTarget, stage_rate: float) -> None:
        self._target = target
        self._rate = round(min(target.rate, stage_rate))
        self._row: int | None = None
        subject = target.subject or target.actors[0]
        # Unreal drops a subject when another name comes with its device's id, so each has its own for good.
        texts = str(uuid.uuid5(DEVICE_IDS, subject)).upper().encode(), subject.encode()
        self._start = bytes([PACKET_VERSION]) + b"".join(len(text).to_bytes(4) + text for text in texts)
        # The app counts frames from midnight.
        now = datetime.now()
        self._number = ((now.hour * 60 + now.minute) * 60 + now.second) * self._rate
        head = np.multiply((target.yaw, target.pitch, target.roll), target.head == "on")
        self._turn_gains = np.array([head, [target.eyes] * 3, [target.eyes] * 3])

    def recast(self, members: dict[int, CastMember], cast: Cast) -> None:
        self._row = next(iter(members), None)

    def encode(self, frame: Frame) -> list[bytes]:
        if self._row is None:
            return []
        poses = frame.poses[self._row : self._row + 1]
        shapes = (poses["face"][0] * self._target.gain).clip(0, 1)
        turns = head_and_eye_angles(poses).reshape(3, 3)
        if self._target.mirror == "on":
            shapes = shapes[MIRRORED_CHANNELS]
            turns = turns[[0, 2, 1]] * (-1, 1, -1)
        values = np.concatenate([shapes, (turns * self._turn_gains).ravel()]).astype(">f4")
        self._number += 1
        timing = TIME_AND_COUNT.pack(self._number, 0.0, self._rate, 1, CHANNEL_COUNT + turns.size)
        return [self._start + timing + values.tobytes()]
