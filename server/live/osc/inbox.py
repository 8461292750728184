"""The OSC messages that wait for the tick, in order, with only the newest value of each fader."""

from collections import OrderedDict
from collections.abc import Hashable
from itertools import count

import msgspec

from common.errors import UserError
from server.live.osc.addresses import ID_PREFIX, is_fader
from server.live.osc.packets import address_of, read_message
from server.live.tick.ticker import Busy

MAX_WAITING = 5000
# Like faders, these only set a state, so the second of two to one address leaves nothing of the first.
SETTING_CUES = {"temperament", "senses", "autonomy", "pose", "speed", "seek"}
# So do these when they are given a point. With less they may be buttons.
PLACING_CUES = {"look", "mark", "obstacle", "seat", "prop"}


class _PoseControls(msgspec.Struct, tag_field="cue", tag="pose", forbid_unknown_fields=True):
    """Just what tells which controls a `pose` in JSON sets. One with an `id` or an `at` does not fit."""

    actor: str
    bones: dict[str, msgspec.Raw] = {}
    face: dict[str, msgspec.Raw] = {}
    weight: float = 1.0
    position: list[float] | None = None
    facing: float | None = None


class Inbox:
    def __init__(self) -> None:
        self._waiting: OrderedDict[Hashable, bytes] = OrderedDict()
        self._serials = count()
        self._run = next(self._serials)  # of faders, since the last message that was not one

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def put(self, packet: bytes) -> None:
        """A button or a line ends the run, so no value passes it in either direction."""
        control = _control(packet)
        key = (self._run, control) if control else next(self._serials)
        if len(self._waiting) >= MAX_WAITING and key not in self._waiting:
            raise Busy(f"At most {MAX_WAITING:,} OSC messages can wait for the stage. Send them more slowly.")
        if not control:
            self._run = next(self._serials)
        self._waiting[key] = packet
        self._waiting.move_to_end(key)  # two addresses may overlap, as a pattern and a plain one do

    def next_key(self) -> Hashable:
        """Two messages have the same key if the later could have replaced the earlier."""
        return next(iter(self._waiting))

    def take(self) -> bytes:
        return self._waiting.popitem(last=False)[1]


def _control(packet: bytes) -> Hashable:
    """What a message sets, or None if it does more than set. The usual fader is told without being parsed."""
    address = address_of(packet)
    tags = packet[len(address) : packet.find(b"\0", packet.find(b",", len(address)))].lstrip(b"\0")
    try:
        match address.split("/"):
            case ["", "offbook", "cue"] if b'"pose"' in packet:
                pose = msgspec.json.decode(
                    " ".join(map(str, read_message(packet).arguments)), type=_PoseControls
                )
                return pose.actor, *pose.bones, *pose.face, pose.position is None, pose.facing is None
            case ["", _, _, cue, *_] if _only_sets(cue, tags):
                if not tags.strip(b",ihfdTF"):
                    return address, len(tags)
                words = [word for word in read_message(packet).arguments if isinstance(word, str)]
                return None if words and words[-1].startswith(ID_PREFIX) else (address, tags, *words)
    except (UserError, msgspec.DecodeError, RecursionError):
        pass  # it will be refused in its turn, and with a reason
    return None


def _only_sets(cue: str, tags: bytes) -> bool:
    has_point = len(tags) >= len(",ff") and not tags[:3].strip(b",ihfd")
    return is_fader(cue) or cue in SETTING_CUES or (cue in PLACING_CUES and has_point)
