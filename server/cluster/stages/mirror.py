"""Keeps a worker's folder of a stage's takes and named saves alike with the stage's inventory on the bus."""

import asyncio
import logging
import threading
from base64 import urlsafe_b64encode
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec

from server.base.files import stamp_of
from server.base.locks import locked
from server.base.written_hashes import file_sha256
from server.cluster.bus import SPOILT, Bus, discard, patiently
from server.cluster.stages import register
from server.cluster.stages.inventory import SUFFIXES, Copy, Inventory, fetch_file, path_in, place_for, reserve
from server.takes.format import remove_take
from server.takes.opening import settle_journal

log = logging.getLogger(__name__)


class Mirror:
    """From the moment that it is made, an empty file keeps the name of each that is on its way."""

    def __init__(self, name: str, record: register.StageRecord, folder: Path, inventory: Inventory) -> None:
        self._name, self._record, self._folder, self._inventory = name, record, folder, inventory
        self._awaited = dict(inventory.files)
        self._outdated = inventory.gone  # until the first look
        self._reserved: dict[str, Path] = {}  # by the name that is awaited
        self._seen: dict[str, tuple[tuple[int, int], Copy]] = {}  # with each file's stamp
        self._sending, self._looking = asyncio.Lock(), threading.Lock()
        with suppress(OSError):  # `fetch` will tell
            folder.mkdir(parents=True, exist_ok=True)
            for path in (path for path in self._paths() if not path.stat().st_size):
                with suppress(OSError), locked(path):
                    _remove_if_empty(path)  # a killed holder left it
            self._reserve_names()

    @property
    def is_behind(self) -> bool:
        return bool(self._awaited or self._outdated)

    def close(self) -> None:
        for path in self._reserved.values():
            with suppress(OSError):
                _remove_if_empty(path)

    async def fetch(self, bus: Bus) -> None:
        """Those that have not arrived yet. A different file of the same name keeps that name."""
        here = await asyncio.to_thread(self._look)
        await asyncio.to_thread(self._reserve_names)
        for name, copy in list(self._awaited.items()):
            wanted = path_in(self._folder, name)
            found = here.get(name)
            if not (found and found.sha256 == copy.sha256):
                path = self._reserved[name] = self._reserved.get(name) or await asyncio.to_thread(
                    place_for, wanted.with_suffix(""), wanted.suffix, copy.sha256
                )
                try:
                    await patiently(partial(fetch_file, bus, self._record.opening, copy, path))
                except SPOILT:
                    log.warning("NATS has lost %s. It is only on the workers that held this stage.", name)
                    _remove_if_empty(path)
                    self._inventory.files.pop(name, None)  # which is not to call it gone
            async with self._sending:  # it must not arrive between a look and what is made of that
                del self._awaited[name]

    async def send(self, bus: Bus) -> None:
        """Renames and deletions come first, since they take no time, and may make room."""
        async with self._sending:
            here = await asyncio.to_thread(self._look)
            before = self._inventory.files
            kept = {copy.sha256 for copy in before.values()}
            ready = {name: copy for name, copy in here.items() if copy and copy.sha256 in kept}
            files = {name: copy for name, copy in before.items() if name in here} | ready | self._awaited
            await self._list(bus, files)
            for name, copy in here.items():
                if copy and name not in ready | self._awaited and await self._upload(bus, name, copy):
                    await self._list(bus, self._inventory.files | {name: copy})

    async def _upload(self, bus: Bus, name: str, copy: Copy) -> bool:
        """False if it has changed since it was looked at."""
        with suppress(FileNotFoundError), (self._folder / name).open("rb") as file:
            info = await bus.shows.put(copy.kept_as(self._record.opening), file)
            return str(info.digest).endswith(urlsafe_b64encode(bytes.fromhex(copy.sha256)).decode())
        return False

    async def _list(self, bus: Bus, files: dict[str, Copy]) -> None:
        if files == (before := self._inventory).files:
            return
        old, new = ({(name, copy.sha256) for name, copy in it.items()} for it in (before.files, files))
        inventory = Inventory(files, (before.gone | old) - new)
        await register.store(
            bus, self._name, self._record.holder, "inventory", msgspec.json.encode(inventory)
        )
        self._inventory = inventory
        needed = {copy.sha256 for copy in files.values()}
        for copy in before.files.values():
            if copy.sha256 not in needed:
                await discard(bus.shows, copy.kept_as(self._record.opening))

    def _look(self) -> dict[str, Copy | None]:
        """None for a file that is still being written. The first look removes what was deleted elsewhere."""
        with self._looking:
            here = {path.name: self._finished(path) for path in self._paths()}
            for name, sha256 in self._outdated:
                if (copy := here.get(name)) and copy.sha256 == sha256:
                    remove_take(self._folder / name)
                    del here[name]
            self._outdated = set()
            return here

    def _finished(self, path: Path) -> Copy | None:
        if not ((stamp := stamp_of(path)) and stamp[0]):
            return None
        if path.name not in self._seen or self._seen[path.name][0] != stamp:
            try:
                with locked(path):  # as a recording or a retake does, until it is whole
                    settle_journal(path)
                    stamp = stamp_of(path) or stamp
                self._seen[path.name] = stamp, Copy(file_sha256(path), stamp[1])
            except OSError:
                return None
        return self._seen[path.name][1]

    def _paths(self) -> list[Path]:
        """A folder that has vanished, as with its disk, is an error, and must not pass for deletions."""
        if not (self._inventory.files or self._folder.exists()):
            return []
        return [path for path in self._folder.iterdir() if path.suffix in SUFFIXES]

    def _reserve_names(self) -> None:
        for name in self._awaited:
            if name not in self._reserved and reserve(path := path_in(self._folder, name)):
                self._reserved[name] = path


def _remove_if_empty(path: Path) -> None:
    if not path.stat().st_size:
        remove_take(path)
