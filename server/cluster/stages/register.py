"""Which stages are open, and who holds each.

A stage is a record in the key-value store, and a ticket in a work queue that is never acknowledged. NATS
offers the ticket to a worker whenever nobody keeps it. The record settles who the holder is: it is changed
only if it is as it was read, so of two who claim a stage, one fails.
"""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace
from nats.js.errors import KeyNotFoundError, KeyWrongLastSequenceError

from server.cluster.bus import OUT_OF_TOUCH_S, RETRY_S, SUBJECTS, TICKETS, Bus, BusError, discard, new_id
from server.saves.seals import KEY_BYTES

CLOSING_S = 150.0  # time for a stage to finish its take, send it and save
CLOSER = "closer"  # the holder of a stage that has stopped for good, so that no worker can claim it
SEALING_KEY = "saves.key"  # no stage's name has a dot
RELIEVED = "This stage was closed, or has passed to another worker."


class StageOptions(msgspec.Struct, frozen=True):
    """How a stage is to be run."""

    title: str  # the name of its show or screenplay
    rate: int
    seed: int | None
    hold: bool
    osc_port: int
    save_every_s: float


class StageRecord(msgspec.Struct, frozen=True):
    opening: str  # tells it from earlier stages of its name, and starts the names of its objects
    terms: StageOptions
    holder: str = ""  # new for each process that runs it
    worker: str = ""
    is_live: bool = False
    osc_port: int = 0
    checkpoint: str = ""  # the object that holds the last one
    error: str = ""  # why the last holder failed
    notes: str = ""  # the object that holds its notes file
    inventory: str = ""  # the object that lists its takes and named saves
    is_seized: bool = False  # from a holder that did not answer, and so may still be sending
    is_closing: bool = False

    @property
    def bundle(self) -> str:
        return f"{self.opening}/bundle"


class RegisterEntry(NamedTuple):
    record: StageRecord
    revision: int


def ping_subject(holder: str) -> str:
    return f"{SUBJECTS}.holders.{holder}.ping"


def no_such_stage(name: str) -> str:
    return f'There is no stage "{name}". `offbook stages list` names those that are open.'


async def look_up(bus: Bus, name: str) -> RegisterEntry | None:
    try:
        found = await bus.stages.get(name)
    except KeyNotFoundError:
        return None
    return RegisterEntry(msgspec.json.decode(found.value or b"", type=StageRecord), found.revision or 0)


async def is_relieved(bus: Bus, name: str, holder: str) -> bool:
    """Whether the stage was closed or has passed to another. A store that knows nothing is no such word."""
    try:
        found = await bus.stages.get(name)
    except KeyNotFoundError as error:
        return bool(error.op)
    return msgspec.json.decode(found.value or b"", type=StageRecord).holder != holder


async def amend(bus: Bus, name: str, held_by: str, /, **changes: Any) -> StageRecord | None:
    """Returns the record as it was, or None if the stage has another holder, and so nothing changed."""
    while (entry := await look_up(bus, name)) and entry.record.holder == held_by:
        with suppress(KeyWrongLastSequenceError):
            await bus.stages.update(
                name, msgspec.json.encode(replace(entry.record, **changes)), entry.revision
            )
            return entry.record
    return None


async def store(
    bus: Bus, name: str, holder: str, what: Literal["checkpoint", "notes", "inventory"], data: bytes
) -> None:
    """Never in the object that the record names, so that one who has been relieved spoils nothing."""
    if not (entry := await look_up(bus, name)) or entry.record.holder != holder:
        raise BusError(RELIEVED)
    old = getattr(entry.record, what)
    stem = f"{entry.record.opening}/{what}/{holder}"
    await bus.shows.put(new := f"{stem}/b" if old == f"{stem}/a" else f"{stem}/a", data)
    if not await amend(bus, name, holder, **{what: new}):
        await discard(bus.shows, new)
        raise BusError(RELIEVED)
    if old:
        await discard(bus.shows, old)


async def sealing_key(bus: Bus) -> bytes:
    """The cluster's, which the first to ask for it makes."""
    with suppress(KeyWrongLastSequenceError):
        await bus.stages.create(SEALING_KEY, secrets.token_bytes(KEY_BYTES))
    return (await bus.stages.get(SEALING_KEY)).value or b""


async def release(bus: Bus, name: str, holder: str, error: str = "") -> bool:
    return bool(await amend(bus, name, holder, holder="", worker="", is_live=False, osc_port=0, error=error))


async def enter(bus: Bus, name: str, terms: StageOptions, bundle: bytes) -> StageRecord:
    """Opens a stage, for any worker to take."""
    record = StageRecord(new_id(), terms)
    await bus.shows.put(record.bundle, bundle)
    try:
        await bus.stages.create(name, msgspec.json.encode(record))
    except KeyWrongLastSequenceError:
        await discard(bus.shows, record.bundle)
        raise BusError(f'The stage "{name}" is open already. Close it, or choose another name.') from None
    await bus.jetstream.publish(TICKETS.subject(name), record.opening.encode())
    return record


async def stop(bus: Bus, name: str) -> StageRecord:
    """For good. Returns once its process has saved and ended, or is given up. What is kept of it stays."""
    give_up_s = time.monotonic() + CLOSING_S
    while entry := await look_up(bus, name):
        if (holder := entry.record.holder) == CLOSER:
            return entry.record
        if not entry.record.is_closing:
            await amend(bus, name, holder, is_closing=True)
        elif holder and time.monotonic() < give_up_s and await bus.answers(ping_subject(holder)):
            await asyncio.sleep(RETRY_S)
        elif await amend(bus, name, holder, holder=CLOSER, worker="", is_live=False, osc_port=0) and holder:
            await asyncio.sleep(OUT_OF_TOUCH_S)  # if it is only cut off, its outputs have stopped by then
    raise BusError(no_such_stage(name))


async def close(bus: Bus, name: str) -> None:
    """Deletes all that was kept of it."""
    if not (entry := await look_up(bus, name)):
        raise BusError(no_such_stage(name))
    await bus.stages.delete(name)  # whoever next draws its ticket throws that away
    for kept in await bus.show_names():
        if kept.startswith(f"{entry.record.opening}/"):
            await discard(bus.shows, kept)


async def describe(bus: Bus, name: str) -> dict[str, Any] | None:
    if not (entry := await look_up(bus, name)):
        return None
    record = entry.record
    if record.is_closing:
        state = "closing"
    elif not record.holder:
        state = "waiting"
    elif await bus.answers(ping_subject(record.holder)):
        state = "live" if record.is_live else "starting"
    else:
        state = "lost"
    where = {"worker": record.worker or None, "osc_port": record.osc_port or None}
    return {"stage": name, "state": state, "show": record.terms.title, **where, "error": record.error or None}


async def describe_all(bus: Bus) -> list[dict[str, Any]]:
    names = await bus.stage_names()
    return list(filter(None, await asyncio.gather(*(describe(bus, name) for name in names))))
