"""Brings a hosted stage's work to the user's machine. No file is replaced, but the notes that were sent."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from common.errors import UserError
from server.base.drafts import draft_folder, drafted
from server.base.locks import locked
from server.cluster.bus import SPOILT, Bus, BusError, download
from server.cluster.stages import register
from server.cluster.stages.bundle import Bundle
from server.cluster.stages.checkpoints import fetch_checkpoint, fetch_notes
from server.cluster.stages.inventory import fetch_file, fetch_inventory, path_in, place_for
from server.cluster.stages.note_merging import merge_notes
from server.cluster.stages.origins import origin_path, recall_origin, remember_origin
from server.cluster.stages.uploaded import fetch_uploaded
from server.saves import save_file
from server.screenplay.notes import file as notes_file
from server.screenplay.notes.notebook import LOCK_PATIENCE_S

Tell = Callable[[str], object]


async def fetch(bus: Bus, name: str, folder: Path, tell: Tell) -> None:
    """What a user may want while the stage plays on."""
    if not (entry := await register.look_up(bus, name)):
        raise BusError(register.no_such_stage(name))
    tell(await _notes(bus, entry.record, folder / name) or "The stage has no new notes.")
    await _uploads(bus, entry.record, tell)


async def close(bus: Bus, name: str, folder: Path, tell: Tell) -> None:
    """Nothing is deleted from the bus until all of it is on this machine's disk."""
    if not await register.look_up(bus, name):
        raise BusError(register.no_such_stage(name))
    with _keeping_it(folder), draft_folder(folder):  # a wrong folder is told before the stage is stopped
        pass
    record = await register.stop(bus, name)
    with _keeping_it(folder):
        if outcome := await _notes(bus, record, folder / name):
            tell(outcome)
        await _uploads(bus, record, tell)
        await _takes(bus, record, folder / name, tell)
        tell(await _last_save(bus, record, folder / name))
    await register.close(bus, name)
    with suppress(OSError):
        origin_path(record.opening).unlink()


async def _notes(bus: Bus, record: register.StageRecord, stem: Path) -> str:
    """Says what became of them, if any are new."""
    if (notes := await fetch_notes(bus, record)) is None:
        return ""
    try:
        if not (origin := recall_origin(record.opening)):
            if notes == msgspec.msgpack.decode(await download(bus.shows, record.bundle), type=Bundle).notes:
                return ""
            raise UserError("The stage was not opened from here.")
        if notes == origin.notes:
            return ""
        if not (script := Path(os.fsdecode(origin.script))).is_file():
            raise UserError(f"{script} is no longer there.")
        with locked(path := notes_file.notes_path(script), LOCK_PATIENCE_S):
            merge_notes(path, (recall_origin(record.opening) or origin).notes, notes)
            remember_origin(record.opening, replace(origin, notes=notes))
        return f"Its notes are in {path}."
    except (UserError, OSError, msgspec.DecodeError) as error:
        path = place_for(stem, notes_file.SUFFIX, hashlib.sha256(notes).hexdigest())
        with _filling(path), drafted(path) as draft:
            draft.write_bytes(notes)
        return f"Its notes are in {path}, since they could not be merged into the script's own. {error}"


async def _uploads(bus: Bus, record: register.StageRecord, tell: Tell) -> None:
    for path in await fetch_uploaded(bus, record.opening):
        tell(f"{'An avatar' if path.suffix == '.vrm' else 'A clip'} that a saved show names is in {path}.")


async def _takes(bus: Bus, record: register.StageRecord, folder: Path, tell: Tell) -> None:
    files = (await fetch_inventory(bus, record)).files
    for name, copy in files.items():
        wanted = path_in(folder, name)
        if not (path := place_for(wanted.with_suffix(""), wanted.suffix, copy.sha256)).stat().st_size:
            try:
                with _filling(path):
                    await fetch_file(bus, record.opening, copy, path)
            except SPOILT:
                tell(f"NATS has lost {wanted.name}. It is only on the workers that held the stage.")
    here = f"Its takes and named saves are in {folder}." if files else "It had sent no takes or named saves."
    tell(f"{here} Each worker also keeps what it recorded, in its own takes folder.")


async def _last_save(bus: Bus, record: register.StageRecord, stem: Path) -> str:
    if not (last := await fetch_checkpoint(bus, record)):
        return "Its last save is damaged beyond use." if record.checkpoint else "It had made no save."
    with _filling(path := place_for(stem, save_file.SUFFIX)):
        # Never sealed anew: this machine does not take the bus's word for raw memory.
        save_file.write_save(last.packed, path, seal=last.checkpoint.seal)
    return f"Its last save is {path}, which `offbook serve --restore` opens."


@contextmanager
def _filling(reserved: Path) -> Iterator[None]:
    try:
        yield
    finally:
        if not reserved.stat().st_size:
            reserved.unlink()


@contextmanager
def _keeping_it(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, UserError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".") or "NATS gave no answer"
        raise BusError(
            f"The stage's files cannot be written in {folder} ({cause}), so nothing of it was deleted."
            " Close it again, with --takes for another folder."
        ) from None
