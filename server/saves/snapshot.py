"""Copy a stage to bytes and back, so that it runs on exactly as if it had never stopped.

A snapshot holds the kernels' own records, so only the build that made it can restore it.
It is not a file format: save_file.py makes one of it.
"""

import hashlib

import msgspec
import numpy as np

from affect.mind.state import ThingNature
from motion.api import clips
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
    "common",
    "affect",
    "motion",
    "server/clips",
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
    scheduled_lines: list[tuple[int, Say]]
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
    parts: dict[str, Thing] = {}


def save(stage: Stage) -> bytes:
    world = stage.world
    snapshot = Snapshot(
        build=BUILD_ID,
        seed=stage.seed,
        rate=stage.rate,
        tick=stage.tick,
        speed=stage.speed,
        acted_ticks=stage.acted_ticks,
        waiting=stage.waiting,  # type: ignore[arg-type]
        events=stage.events,
        given=stage.given,  # type: ignore[arg-type]
        cut=stage.cut,
        scheduled_lines=stage.voice_queue.scheduled,
        clips=stage.voice_queue.clips,
        silenced=stage.voice_queue.silenced,
        library=world.library,
        things=world.set.things,
        parts=world.set.parts,
        slots=world.set.slots,
        set_revision=world.set.revision,
        scenery=world.set.records.view(np.uint8).data,
        revision=world.revision,
        actors=world.actors,
        story=world.story,
        natures=world.natures,
        performance=performance_on(stage),
        records=world.records.view(np.uint8).data,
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
    world, layout = stage.world, stage.world.set
    stage.seed = world.seed = snapshot.seed
    stage.tick = snapshot.tick
    stage.waiting = list(snapshot.waiting)
    stage.speed, stage.acted_ticks = snapshot.speed, snapshot.acted_ticks
    stage.events = snapshot.events
    stage.given = list(snapshot.given)
    stage.cut = snapshot.cut
    stage.voice_queue.scheduled = snapshot.scheduled_lines
    stage.voice_queue.clips, stage.voice_queue.silenced = snapshot.clips, snapshot.silenced
    world.library, world.revision, world.actors = snapshot.library, snapshot.revision, snapshot.actors
    world.story, world.natures = snapshot.story, snapshot.natures
    stage.director = ScreenplayDirector(stage, snapshot.performance) if snapshot.performance else None
    world.adopt(np.frombuffer(bytearray(snapshot.records), Actor.dtype))
    clips.find_again(world.bodies)
    layout.things, layout.slots, layout.revision = snapshot.things, snapshot.slots, snapshot.set_revision
    layout.records.view(np.uint8)[:] = np.frombuffer(snapshot.scenery, np.uint8)
    layout.parts = snapshot.parts
    layout.list_obstacles()  # an older save's list has no tops
    stage.minds.senses.forget()
    stage.scheduler.next_wake_tick = world.next_thought_tick = 0
