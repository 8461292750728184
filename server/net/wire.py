"""Encodes what the WebSocket sends, as docs/wire.md describes it."""

import struct
from functools import cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from affect.emotions import EMOTIONS, MOOD_AXES
from motion.face.arkit import FACE_CHANNELS
from motion.moment import Gains
from motion.rig.skeleton import BONES, PARENTS
from server.stage.avatars import Avatar
from server.stage.frame import POSE_VALUES, UNIT_STEPS, Cast, Clip, Event, Frame, Member, Thing, pose_values

WIRE_VERSION = 1
CUT_FLAG = 1
FLAGS_OFFSET = 3
OFFSET_DECIMALS = 5
WORD_DECIMALS = 3

HEADER = struct.Struct("<2sBBIQddIIII")
SAMPLES_HEADER = struct.Struct("<2sBBIIId")
ACTOR = np.dtype([("hips", "<f4", 3), ("units", "<i2", POSE_VALUES - 3)])
THING = np.dtype([("position", "<f4", 3), ("rotation", "<i2", 4)])


def encode_frame(frame: Frame, wall_clock_s: float) -> bytes:
    values = pose_values(frame.poses)
    actors = np.empty(len(values), ACTOR)
    actors["hips"] = values[:, :3]
    actors["units"] = _unit_steps(values[:, 3:])
    things = np.empty(len(frame.places), THING)
    things["position"] = frame.places["position"]
    things["rotation"] = _unit_steps(frame.places["rotation"])
    flags = CUT_FLAG if frame.cut else 0
    when = frame.tick, frame.time, wall_clock_s
    sizes = len(actors), ACTOR.itemsize, len(things), THING.itemsize
    header = HEADER.pack(b"OB", WIRE_VERSION, flags, frame.cast.revision, *when, *sizes)
    return header + actors.tobytes() + things.tobytes()


def as_cut(encoded: bytes) -> bytes:
    flagged = bytearray(encoded)
    flagged[FLAGS_OFFSET] |= CUT_FLAG
    return bytes(flagged)


def encode_event(event: Event) -> str:
    return msgspec.json.encode(event).decode()


def encode_hello(rate: float, cast: Cast) -> str:
    channels = {
        "bones": BONES,
        "parents": PARENTS.tolist(),
        "face": FACE_CHANNELS,
        "mood": MOOD_AXES,
        "emotions": EMOTIONS,
        "layers": list(Gains.index),
    }
    return encode_event({"event": "hello", "wire": WIRE_VERSION, "rate": rate, **channels, **_cast(cast)})


def encode_cast(cast: Cast) -> str:
    return encode_event({"event": "cast", **_cast(cast)})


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


def introduce(member: Member) -> dict[str, str]:
    return {"id": member.id, "name": member.name, "avatar": f"/avatars/{member.avatar.sha256}.vrm"}


def _unit_steps(units: NDArray[np.float32]) -> NDArray[np.int16]:
    return np.array(np.rint(units.clip(-1, 1) * UNIT_STEPS), np.int16)


def _cast(cast: Cast) -> dict[str, Any]:
    actors = [{**introduce(member), "offsets": _offsets(member.avatar)} for member in cast.members]
    return {
        "revision": cast.revision,
        "actors": actors,
        "things": [_describe(thing) for thing in cast.things],
    }


def _describe(thing: Thing) -> dict[str, Any]:
    return {"id": thing.id, "kind": thing.kind, "shape": thing.shape, "size": thing.size}


@cache
def _offsets(avatar: Avatar) -> msgspec.Raw:
    """Encoded once for each body, since a crowd shares a few."""
    return msgspec.Raw(msgspec.json.encode(avatar.rig.offset.round(OFFSET_DECIMALS).tolist()))
