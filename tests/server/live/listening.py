"""A WebSocket client written from docs/wire.md, sharing no code with the server."""

import asyncio
import json
import struct
from types import SimpleNamespace

from tests.server.live.serving import PATIENCE_S


def decode_frame(data):
    names = ("magic", "wire", "flags", "revision", "tick", "time", "wall_clock", "count", "stride")
    names += ("thing_count", "thing_stride")
    frame = SimpleNamespace(**dict(zip(names, struct.unpack_from("<2sBBIQddIIII", data), strict=True)))
    after_actors = 48 + frame.count * frame.stride
    assert len(data) == after_actors + frame.thing_count * frame.thing_stride
    decode_actor = _decode_thing if frame.stride == 20 else _decode_actor
    frame.actors = [decode_actor(data, start) for start in range(48, after_actors, frame.stride)]
    frame.things = [
        _decode_thing(data, start) for start in range(after_actors, len(data), frame.thing_stride)
    ]
    return frame


def _decode_thing(data, start):
    return SimpleNamespace(
        position=struct.unpack_from("<3f", data, start),
        rotation=[value / 32767 for value in struct.unpack_from("<4h", data, start + 12)],
    )


def _decode_actor(data, start):
    def units(offset, count):
        return [value / 32767 for value in struct.unpack_from(f"<{count}h", data, start + offset)]

    return SimpleNamespace(
        hips=struct.unpack_from("<3f", data, start),
        rotations=[units(12 + 8 * bone, 4) for bone in range(55)],
        face=units(452, 52),
        mood=units(556, 3),
        emotions=units(562, 25),
    )


def decode(data):
    """An event as a dict, a frame, or some samples as a dict like an event's."""
    if isinstance(data, str):
        return json.loads(data)
    if data[:2] != b"OA":
        return decode_frame(data)
    names = ("wire", "clip", "first", "sample_rate", "start")
    header = dict(zip(names, struct.unpack_from("<2xBxIIId", data), strict=True))
    return {"event": "samples", **header, "pcm": data[24:]}


async def receive(socket):
    """Word of overload is passed over, since it depends on what else the machine is doing."""
    while True:
        message = decode((await socket.receive(PATIENCE_S)).data)
        if not (isinstance(message, dict) and message["event"] in ("stage.overloaded", "stage.recovered")):
            return message


async def messages_until(socket, name):
    """All of them, up to and with the next event of that name."""
    messages = [await receive(socket)]
    async with asyncio.timeout(PATIENCE_S):
        while not named(messages[-1:], name):
            messages.append(await receive(socket))
    return messages


def named(messages, name):
    return [message for message in messages if isinstance(message, dict) and message["event"] == name]


async def next_event(socket, name):
    async with asyncio.timeout(PATIENCE_S):
        while not (isinstance(message := await receive(socket), dict) and message["event"] == name):
            pass
    return message


async def next_frame(socket, wanted=lambda frame: True):
    async with asyncio.timeout(PATIENCE_S):
        while isinstance(message := await receive(socket), dict) or not wanted(message):
            pass
    return message
