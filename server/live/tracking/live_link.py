"""Reads what the Live Link Face app sends."""

import numpy as np

from motion.core.rotations import IDENTITY, blend, inverse, turned
from motion.rig.arkit import CHANNEL_COUNT
from motion.rig.skeleton import HEAD, NECK
from server.exports.face_csv import COLUMNS, HEAD_SIGNS
from server.live.outputs.live_link import PACKET_VERSION, TIME_AND_COUNT
from server.live.tracking.reading import OF_FACE, NotTracking, TrackerReading

NECK_SHARE = 0.4  # of the head's turn
VALUES_BYTES = 4 * len(COLUMNS)
NOT_LIVE_LINK = "It is not Live Link Face. In the app, choose the mode Live Link (ARKit)."


class LiveLinkReader:
    def __init__(self, subject: str) -> None:
        self._subject = subject.encode()
        self._values = bytes(VALUES_BYTES)

    def forget(self) -> None:
        """Each packet is whole, so nothing is left over."""

    def hear(self, packet: bytes) -> bool:
        """Whether it held a face of our subject."""
        name_at = _text_end(packet, 1)
        time_at = _text_end(packet, name_at)
        values = packet[time_at + TIME_AND_COUNT.size :]
        # While the app sees no face, it sends packets that end after the time.
        if (
            packet[:1] != bytes([PACKET_VERSION])
            or time_at > len(packet)
            or len(values) not in (0, VALUES_BYTES)
        ):
            raise NotTracking(NOT_LIVE_LINK)
        if not values or self._subject not in (b"", packet[name_at + 4 : time_at]):
            return False
        if not np.isfinite(np.frombuffer(values, ">f4")).all():
            raise NotTracking("Its numbers must be finite.")
        self._values = values
        return True

    def read(self) -> TrackerReading:
        values = np.frombuffer(self._values, ">f4").astype(np.float64)
        reading = TrackerReading()
        reading.face = values[:CHANNEL_COUNT].clip(0, 1)
        turn = turned(*(values[CHANNEL_COUNT:][:3] * HEAD_SIGNS).tolist())
        neck = blend(IDENTITY, turn, NECK_SHARE)
        reading.rotations[NECK] = neck
        reading.rotations[HEAD] = inverse(neck) * turn
        reading.carried[OF_FACE] = reading.carried[[NECK, HEAD]] = True
        return reading


def _text_end(packet: bytes, start: int) -> int:
    return start + 4 + int.from_bytes(packet[start : start + 4], "big")
