"""Encodes what the WebSocket sends, as docs/wire.md describes it."""

import struct
from functools import cache, lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from affect.emotions import EMOTIONS, MOOD_AXES
from motion.api import Gains
from motion.api.resting import CUED_CONDITIONS
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES, PARENTS
from server.avatars.registry import Avatar
from server.stage.frame import POSE_VALUES, UNIT_STEPS, CastMember, Clip, Event, Frame, Thing, pose_values

WIRE_VERSION = 1
CUT_FLAG = 1
FRAME_MARK, OTHERS_MARK = b"OB", b"OC"
KEPT_INTRODUCTIONS = 8192  # both forms of the largest cast, and as many again for replays
OFFSET_DECIMALS = 5
WORD_DECIMALS = 3

HEADER = struct.Struct("<2sBBIQddIIII")
SAMPLES_HEADER = struct.Struct("<2sBBIIId")
POSITION_VALUES = 3
PLACE_VALUES = POSITION_VALUES + 4  # a thing has these, and an actor begins with them


class Listing(NamedTuple):
    """As much of a cast as a client has asked for."""

    revision: int
    actors: tuple[CastMember, ...]
    things: tuple[Thing, ...]
    others: tuple[CastMember, ...] | None = None


class StampedFrame(NamedTuple):
    """A frame, and what its header says to one client."""

    frame: Frame
    wall_clock_s: float
    revision: int
    cut: bool


def encode_frame(moment: StampedFrame, rows: list[int] | None = None) -> bytes:
    """Of the actors in those rows, or else of all."""
    poses = pose_values(moment.frame.poses)
    things = moment.frame.places.view(np.float32).reshape(-1, PLACE_VALUES)
    return _encode_records(FRAME_MARK, moment, poses if rows is None else poses[rows], things)


def encode_others(moment: StampedFrame, rows: list[int], whole: bool) -> bytes:
    poses = pose_values(moment.frame.poses)[rows, : POSE_VALUES if whole else PLACE_VALUES]
    return _encode_records(OTHERS_MARK, moment, poses, np.empty((0, PLACE_VALUES), np.float32))


def encode_event(event: Event) -> str:
    return msgspec.json.encode(event).decode()


def encode_hello(rate: float, listing: Listing, compact: bool = False) -> str:
    channels = {
        "bones": BONES,
        "parents": PARENTS.tolist(),
        "face": FACE_CHANNELS,
        "mood": MOOD_AXES,
        "emotions": EMOTIONS,
        "layers": list(Gains.index),
        "conditions": list(CUED_CONDITIONS),
    }
    cast = _cast(listing, compact)
    return encode_event({"event": "hello", "wire": WIRE_VERSION, "rate": rate, **channels, **cast})


def encode_cast(listing: Listing, compact: bool = False) -> str:
    return encode_event({"event": "cast", **_cast(listing, compact)})


def encode_clip(number: int, clip: Clip, now_s: float) -> str:
    speech = clip.speech
    words = [
        {
            "text": word.text,
            "start": round(clip.start_s + word.start_s, WORD_DECIMALS),
            "end": round(clip.start_s + word.end_s, WORD_DECIMALS),
        }
        for word in speech.words
    ]
    whose = {"clip": number, "utterance": clip.utterance, "actor": clip.actor}
    sound = {"sample_rate": speech.sample_rate, "audio": f"/audio/{number}.wav"}
    when = {"start": clip.start_s, "seconds": speech.seconds}
    return encode_event({"time": now_s, "event": "audio.clip", **whose, **when, **sound, "words": words})


def encode_samples(number: int, clip: Clip, piece: range) -> bytes:
    rate = clip.speech.sample_rate
    start_s = clip.start_s + piece.start / rate
    header = SAMPLES_HEADER.pack(b"OA", WIRE_VERSION, 0, number, piece.start, rate, start_s)
    return header + clip.speech.pcm[2 * piece.start : 2 * piece.stop]


def silences(frame: Frame) -> list[Event]:
    return [{"time": frame.time, "event": "audio.silenced", "utterance": name} for name in frame.silenced]


def introduce(member: CastMember) -> dict[str, str]:
    return {"id": member.id, "name": member.name, "avatar": _path(member.avatar)}


def _encode_records(mark: bytes, moment: StampedFrame, *tables: NDArray[np.float32]) -> bytes:
    actors, things = map(_records, tables)
    when = moment.frame.tick, moment.frame.time, moment.wall_clock_s
    sizes = len(actors), actors.itemsize, len(things), things.itemsize
    header = HEADER.pack(mark, WIRE_VERSION, CUT_FLAG if moment.cut else 0, moment.revision, *when, *sizes)
    return b"".join((header, actors.data, things.data))


def _records(values: NDArray[np.float32]) -> NDArray[np.void]:
    """Each row as a position, and then fractions in 16 bits."""
    records = np.empty(len(values), record_layout(values.shape[1]))
    records["position"] = values[:, :POSITION_VALUES]
    # One temporary, of whole rows, which NumPy runs through without a break.
    steps = values * np.float32(UNIT_STEPS)
    np.rint(steps.clip(-UNIT_STEPS, UNIT_STEPS, out=steps), out=steps)
    records["units"] = steps[:, POSITION_VALUES:]
    return records


@cache
def record_layout(values: int) -> np.dtype[np.void]:
    return np.dtype([("position", "<f4", POSITION_VALUES), ("units", "<i2", values - POSITION_VALUES)])


def _cast(listing: Listing, compact: bool) -> dict[str, Any]:
    cast: dict[str, Any] = {
        "revision": listing.revision,
        "actors": [_introduction(member, not compact) for member in listing.actors],
        "things": [_describe(thing) for thing in listing.things],
    }
    if listing.others is not None:
        cast["others"] = [_introduction(member, False) for member in listing.others]
    if compact or listing.others is not None:
        avatars = dict.fromkeys(member.avatar for member in (*listing.actors, *(listing.others or ())))
        cast["offsets"] = {_path(avatar): _offsets(avatar) for avatar in avatars}
    return cast


@lru_cache(KEPT_INTRODUCTIONS)
def _introduction(member: CastMember, with_offsets: bool) -> msgspec.Raw:
    """Encoded once, since a crowd that enters one by one is listed again for each."""
    offsets = {"offsets": _offsets(member.avatar)} if with_offsets else {}
    return msgspec.Raw(msgspec.json.encode({**introduce(member), **offsets}))


def _path(avatar: Avatar) -> str:
    return f"/avatars/{avatar.sha256}.vrm"


def _describe(thing: Thing) -> dict[str, Any]:
    return {"id": thing.id, "kind": thing.kind, "shape": thing.shape, "size": thing.size}


@cache
def _offsets(avatar: Avatar) -> msgspec.Raw:
    """Encoded once for each body, since a crowd shares a few."""
    return msgspec.Raw(msgspec.json.encode(avatar.rig.offset.round(OFFSET_DECIMALS).tolist()))
