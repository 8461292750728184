"""Copy a stage to bytes and back, so that it runs on exactly as if it had never stopped.

A snapshot holds the kernels' own records, so only the build that made it can restore it.
It is not a file format: save_file.py makes one of it.
"""

import hashlib

import msgspec
import numpy as np

from affect.mind.state import ThingNature
from server.cues import AnyCue, Say
from server.library.catalogue import Library
from server.screenplay.directing.director import ScreenplayDirector, performance_on
from server.screenplay.directing.performance import Performance
from server.stage.frame import Clip, Event, Thing
from server.stage.kernel.compiler import ROOT, kernel_hash
from server.stage.kernel.tick import Actor
from server.stage.stage import Stage
from server.stage.state.actor import ActorState

# The folders whose code gives a snapshot its meaning.
BEHAVIOUR = (
    "affect",
    "motion",
    "server/cues",
    "server/library",
    "server/stage",
    "server/screenplay",
    "server/saves",
)


def _build_id() -> str:
    digest = hashlib.sha256(kernel_hash().encode())
    for path in sorted(
        p for name in BEHAVIOUR for p in (ROOT / name).rglob("*") if p.suffix in (".py", ".toml")
    ):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


# Taken as the code is loaded, since an upgrade may change the files under a running server.
BUILD_ID = _build_id()


class Snapshot(msgspec.Struct):
    build: str
    seed: int
    rate: float
    tick: int
    speed: float
    acted_ticks: float
    waiting: list[tuple[int, AnyCue]]
    events: list[Event]
    given: list[AnyCue]
    cut: bool
    scheduled: list[tuple[int, Say]]
    clips: list[Clip]
    silenced: list[str]
    library: Library
    things: dict[str, Thing]
    slots: dict[str, int]
    set_revision: int
    scenery: memoryview
    revision: int
    actors: dict[str, ActorState]
    records: memoryview
    story: dict[str, str]
    natures: dict[str, ThingNature]
    performance: Performance | None


def _fields_as_they_are(stage: Stage) -> list[tuple[object, str]]:
    """Those of a snapshot that are an attribute of the same name, each with its owner."""
    owners = (
        (stage, ("seed", "tick", "speed", "acted_ticks", "waiting", "events", "given", "cut")),
        (stage.voice_queue, ("scheduled", "clips", "silenced")),
        (stage.world, ("library", "revision", "actors", "story", "natures")),
        (stage.world.set, ("things", "slots")),
    )
    return [(owner, name) for owner, names in owners for name in names]


def save(stage: Stage) -> bytes:
    snapshot = Snapshot(
        build=BUILD_ID,
        rate=stage.rate,
        set_revision=stage.world.set.revision,
        scenery=stage.world.set.records.view(np.uint8).data,
        records=stage.world.records.view(np.uint8).data,
        performance=performance_on(stage),
        **{name: getattr(owner, name) for owner, name in _fields_as_they_are(stage)},
    )
    return msgspec.msgpack.encode(snapshot, enc_hook=as_builtin)


def as_builtin(number: np.generic) -> object:
    return number.item()


def decode(data: bytes) -> Snapshot:
    snapshot = msgspec.msgpack.decode(data, type=Snapshot)
    if snapshot.build != BUILD_ID:
        raise ValueError("This snapshot was made by another build of Offbook.")
    return snapshot


def restore(data: bytes) -> Stage:
    snapshot = decode(data)
    load(stage := Stage(rate=snapshot.rate), snapshot)
    return stage


def load(stage: Stage, snapshot: Snapshot) -> None:
    """Replace all that is on a stage of the same rate. The stage takes the snapshot's data for its own."""
    world = stage.world
    for owner, name in _fields_as_they_are(stage):
        setattr(owner, name, getattr(snapshot, name))
    world.seed = snapshot.seed
    world.set.revision = snapshot.set_revision
    stage.director = ScreenplayDirector(stage, snapshot.performance) if snapshot.performance else None
    world.adopt(np.frombuffer(bytearray(snapshot.records), Actor.dtype))
    world.set.records.view(np.uint8)[:] = np.frombuffer(snapshot.scenery, np.uint8)
    stage.minds.senses.forget()
    stage.scheduler.next_wake_tick = world.next_thought_tick = 0
