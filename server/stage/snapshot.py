"""Copy a stage to bytes and back, so that it runs on exactly as if it had never stopped.

A snapshot holds the kernels' own records, so only the build that made it can restore it.
It is not a file format.
"""

import msgspec
import numpy as np

from server.stage.company import Part
from server.stage.compiler import kernel_hash
from server.stage.cues import AnyCue
from server.stage.frame import Event
from server.stage.stage import Stage
from server.stage.tick import Actor


class Snapshot(msgspec.Struct):
    build: str
    seed: int
    rate: float
    tick: int
    waiting: list[tuple[int, AnyCue]]
    events: list[Event]
    done: list[AnyCue]
    revision: int
    parts: dict[str, Part]
    records: bytes


def save(stage: Stage) -> bytes:
    company = stage.company
    snapshot = Snapshot(
        build=kernel_hash(),
        seed=stage.seed,
        rate=stage.rate,
        tick=stage.tick,
        waiting=stage.waiting,  # type: ignore[arg-type]
        events=stage.events,
        done=stage.done,  # type: ignore[arg-type]
        revision=company.revision,
        parts=company.parts,
        records=company.records.view(np.uint8).tobytes(),
    )
    return msgspec.msgpack.encode(snapshot)


def restore(data: bytes) -> Stage:
    snapshot = msgspec.msgpack.decode(data, type=Snapshot)
    if snapshot.build != kernel_hash():
        raise ValueError("This snapshot was made by another build of Offbook.")
    stage = Stage(snapshot.seed, snapshot.rate)
    stage.tick, stage.waiting = snapshot.tick, list(snapshot.waiting)
    stage.events, stage.done = snapshot.events, list(snapshot.done)
    stage.company.revision, stage.company.parts = snapshot.revision, snapshot.parts
    stage.company.records = np.frombuffer(bytearray(snapshot.records), Actor.dtype)
    return stage
