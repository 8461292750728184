"""Keeps a live stage and its show file in step, both ways. Files are read off the tick."""

import asyncio
import logging
import os
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path

from watchfiles import awatch

from common.errors import UserError
from server.base.files import stamp_of
from server.clips.finding import files_in
from server.cues import Reload
from server.library.catalogue import Library
from server.live.live_stage import LiveStage
from server.live.output_manager import OutputManager
from server.live.tick.ticker import Ticker
from server.shows.reloading import revise
from server.shows.show import Show, check_show, named_paths, read_show
from server.shows.writing import write_show
from server.stage.rebuilding import clips_that_stay, cues_that_rebuild

LOOK_EVERY_MS = 1000  # for a change that came while nobody was watching
QUIET_MS = 100  # an editor may save in several steps

Stamps = dict[Path, tuple[int, int] | None]  # each file's size and time of change

log = logging.getLogger(__name__)


class ShowReloader:
    def __init__(self, stage: LiveStage, ticker: Ticker, outputs: OutputManager) -> None:
        self._stage, self._ticker, self._outputs = stage, ticker, outputs
        self._asked: list[Reload] = []
        self._due = asyncio.Event()
        self._stamps = _stamps(stage.show, {})
        loop = asyncio.get_running_loop()
        stage.ask_for_reload = lambda cue: loop.call_soon_threadsafe(self._hear, cue)

    @property
    def library(self) -> Library:
        """It is replaced whole, so any thread may read it."""
        return self._stage.world.library

    async def as_a_show(self) -> str:
        stage = self._stage
        outputs = [(it.kind, it.written, getattr(it.target, "avatar", "")) for it in self._outputs.open]
        rebuilding = await self._ticker.ask(
            lambda _: cues_that_rebuild(stage.world) + clips_that_stay(stage.world)
        )
        return await asyncio.to_thread(write_show, rebuilding, stage.seed, outputs, stage.show)

    async def keep_up(self) -> None:
        """Until cancelled."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._watch())
            while await self._due.wait():
                self._due.clear()
                asked = self._asked
                self._asked = []
                error = await self._reload()
                await self._ticker.ask(partial(self._tell, asked, error), cue_count=0)

    def _hear(self, cue: Reload) -> None:
        self._asked.append(cue)
        self._due.set()

    async def _watch(self) -> None:
        try:
            while folders := {path.parent for path in self._stamps if path.parent.is_dir()}:
                await self._watch_until_a_change(folders)
                self._due.set()
        except (OSError, RuntimeError) as error:  # the second when the system has no watches left
            log.warning('The show\'s files cannot be watched (%s). After an edit, send "reload".', error)

    async def _watch_until_a_change(self, folders: set[Path]) -> None:
        """Folders are watched, because many editors save by replacing the file."""
        names = {path.name for path in self._stamps}
        changes = awatch(
            *folders,
            watch_filter=lambda _, path: Path(path).name in names,
            recursive=False,
            step=QUIET_MS,
            rust_timeout=LOOK_EVERY_MS,
            yield_on_timeout=True,
        )
        async with aclosing(changes):
            async for _ in changes:
                stamps = await asyncio.to_thread(_stamps, self._stage.show, self._stamps)
                # An empty file is a valid show, but is far more likely to be half saved.
                empty = (path for path, stamp in stamps.items() if stamp and not stamp[0])
                if stamps != self._stamps and not any(path.suffix.lower() == ".toml" for path in empty):
                    self._stamps = stamps
                    return

    async def _reload(self) -> str:
        """Returns what is wrong, if anything."""
        old = self._stage.show
        try:
            await self._change_to(await asyncio.to_thread(_read_again, old), old)
        except UserError as error:
            log.warning("The show plays on as it was. %s", error)
            return str(error).replace(f"{old.folder}{os.sep}", "") if old.folder.name else str(error)
        except Exception as fault:
            log.exception("A fault in Offbook cost a reload.")
            return f"A fault in Offbook cost this reload: {fault!r}"
        return ""

    async def _change_to(self, new: Show, old: Show) -> None:
        try:
            try:
                await asyncio.to_thread(self._outputs.change, old.outputs, new.outputs, new.folder)
            except UserError as error:
                raise new.blame(("outputs",), error) from None
            await self._ticker.ask(lambda _: revise(self._stage, old, new), cue_count=0)
        except UserError:
            with suppress(UserError):
                await asyncio.to_thread(self._outputs.change, new.outputs, old.outputs, old.folder)
            raise
        self._stage.show = new
        if (new.seed, new.takes, new.tracking) != (old.seed, old.takes, old.tracking):
            log.warning("A show's new seed, takes folder or tracking is used only after a restart.")

    def _tell(self, asked: list[Reload], error: str, _: object) -> None:
        stage = self._stage
        failure = {"error": error} if error else {}
        stage.events.append(
            {"time": stage.time, "event": "reload.failed" if error else "library.reloaded", **failure}
        )
        for cue in asked:
            if error:
                stage.report("cue.failed", cue, reason="refused", error=error)
            else:
                stage.report("cue.done", cue)


def _read_again(show: Show) -> Show:
    if not show.file:
        raise UserError("This stage has no show file to read again.")
    check_show(new := read_show(show.file.path))
    return new


def _stamps(show: Show, known: Stamps) -> Stamps:
    """Of the show and the libraries and clips that it names now, or that it did if it cannot be read."""
    if not show.file:
        return {}
    if known and all(_stamp(path) == stamp for path, stamp in known.items()):
        return known
    try:
        paths = [show.file.path, *named_paths(show.file.path)]
    except UserError:
        paths = [show.file.path, *known]
    stamps = {path: _stamp(path) for path in paths}
    return stamps | {file: stamp_of(file) for path in paths for file in _clip_files(path)}


def _stamp(path: Path) -> tuple[int, int] | None:
    """A folder changes only with the names of its clips, since a take may be recorded into it too."""
    files = _clip_files(path)
    return (len(files), hash(tuple(files))) if files else stamp_of(path)


def _clip_files(path: Path) -> list[Path]:
    with suppress(UserError):
        return files_in(path) if stamp_of(path) and path.is_dir() else []
    return []
