"""The takes and named saves that a stage has on the bus, and how one of them becomes a file again."""

import asyncio
import logging
import os
from pathlib import Path

import msgspec

from common.names import numbered_names
from server.base.drafts import drafted
from server.base.files import plain_file_name
from server.base.written_hashes import file_sha256
from server.cluster.bus import SPOILT, Bus, download, download_into
from server.cluster.stages.register import StageRecord
from server.saves import save_file
from server.takes import folder as takes
from server.takes.format import journal_of

SUFFIXES = (takes.SUFFIX, save_file.SUFFIX)

log = logging.getLogger(__name__)


class Copy(msgspec.Struct, frozen=True):
    sha256: str
    modified_ns: int  # by which takes are listed

    def kept_as(self, opening: str) -> str:
        """By its content, so that a renamed take does not travel again."""
        return f"{opening}/files/{self.sha256}"


class Inventory(msgspec.Struct, frozen=True):
    files: dict[str, Copy] = {}  # by name
    gone: set[tuple[str, str]] = set()  # the name and hash of each that a worker may have, and should not


async def fetch_inventory(bus: Bus, record: StageRecord) -> Inventory:
    try:
        data = await download(bus.shows, record.inventory) if record.inventory else b"{}"
        return msgspec.json.decode(data, type=Inventory)
    except (*SPOILT, ValueError):
        log.warning("The list of the stage's takes is damaged. They are only on the workers that held it.")
        return Inventory()


def path_in(folder: Path, name: str) -> Path:
    """A name that came over the bus can only be that of a take or a save, right in the folder."""
    plain = plain_file_name(name)
    return folder / (plain if plain.endswith(SUFFIXES) else f"{plain}{takes.SUFFIX}")


def reserve(path: Path) -> bool:
    """Takes the name with an empty file, if it is free. A stray journal would be applied to a take."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        if is_free := not journal_of(path).exists():
            path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return is_free


def place_for(stem: Path, suffix: str, sha256: str = "") -> Path:
    """That name, or a numbered one: the first that has this content already, or that can be reserved."""
    paths = (Path(name + suffix) for name in numbered_names(str(stem), "-"))
    return next(path for path in paths if reserve(path) or (path.is_file() and file_sha256(path) == sha256))


async def fetch_file(bus: Bus, opening: str, copy: Copy, path: Path) -> None:
    """Into a place that has been reserved, a piece at a time."""
    with drafted(path) as draft:
        with draft.open("wb") as file:
            await download_into(file, bus.shows, copy.kept_as(opening))
            await asyncio.to_thread(os.fsync, file.fileno())  # or `drafted` would hold up the loop with it
        os.utime(draft, ns=(copy.modified_ns, copy.modified_ns))
