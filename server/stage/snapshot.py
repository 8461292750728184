"""Copy a stage to bytes and back, so that it runs on exactly as if it had never stopped.

A snapshot holds the kernels' own records, so only the build that made it can restore it.
It is not a file format: saves.py makes one of it.
"""

import hashlib

import msgspec
import numpy as np

from affect.mind.state import Nature
from server.screenplay.directing.performance import Performance
from server.stage.company import Part
from server.stage.compiler import ROOT, kernel_hash
from server.stage.cues import AnyCue, Say
from server.stage.frame import Clip, Event, Thing
from server.stage.library.catalogue import Library
from server.stage.stage import Stage
from server.stage.tick import Actor

# The folders whose code gives a snapshot its meaning.
BEHAVIOUR = ("affect", "motion", "server/stage", "server/screenplay")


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
    parts: dict[str, Part]
    records: memoryview
    story: dict[str, str]
    natures: dict[str, Nature]
    performance: Performance | None


def save(stage: Stage) -> bytes:
    company = stage.company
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
        scheduled_lines=stage.prompter.scheduled,
        clips=stage.prompter.clips,
        silenced=stage.prompter.silenced,
        library=company.library,
        things=company.set.things,
        slots=company.set.slots,
        set_revision=company.set.revision,
        scenery=company.set.records.view(np.uint8).data,
        revision=company.revision,
        parts=company.parts,
        story=company.story,
        natures=company.natures,
        performance=stage.performance,
        records=company.records.view(np.uint8).data,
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
    company, layout = stage.company, stage.company.set
    stage.seed = company.seed = snapshot.seed
    stage.tick, stage.waiting = snapshot.tick, list(snapshot.waiting)
    stage.speed, stage.acted_ticks = snapshot.speed, snapshot.acted_ticks
    stage.events, stage.given, stage.cut = snapshot.events, list(snapshot.given), snapshot.cut
    stage.prompter.scheduled = snapshot.scheduled_lines
    stage.prompter.clips, stage.prompter.silenced = snapshot.clips, snapshot.silenced
    company.library, company.revision, company.parts = snapshot.library, snapshot.revision, snapshot.parts
    company.story, company.natures = snapshot.story, snapshot.natures
    stage.performance = snapshot.performance
    company.adopt(np.frombuffer(bytearray(snapshot.records), Actor.dtype))
    layout.things, layout.slots, layout.revision = snapshot.things, snapshot.slots, snapshot.set_revision
    layout.records.view(np.uint8)[:] = np.frombuffer(snapshot.scenery, np.uint8)
    stage.minds.senses.forget()
    stage.agenda.next_wake_tick = company.next_thought_tick = 0
