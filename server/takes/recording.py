"""One take, written on a thread of its own so that the tick never waits for the disk."""

import queue
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from server.base.files import data_folder
from server.base.locks import FileBusy, locked, sweep
from server.cues import cue_name
from server.stage.frame import Frame
from server.takes.format import remove_take
from server.takes.ongoing import shifted
from server.takes.opening import Screenplay, drop_journal
from server.takes.writer import TRANSACTION_BYTES, TakeWriter

# How far the disk may fall behind.
MAX_BACKLOG_S = 10.0
MAX_BACKLOG_BYTES = 250_000_000

BACKSTAGE_CUES = ("record", "pause", "resume", "speed", "reload")
BACKSTAGE_EVENTS = ("recording.", "library.", "reload.", "script.reloaded")
RETRY_S = 1.0

# Troubles that may pass.
CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space",
    sqlite3.SQLITE_IOERR: "the disk refused it. It may be full or unplugged, or allow no larger file",
    sqlite3.SQLITE_BUSY: "another program has locked the file. Close that one",
}
STALLED = "the writing is not keeping up. Record fewer actors or to a faster disk, or close other programs"


class TakeRecording:
    """The take goes to the first of `paths` that is free, or is `replaced`. Its own thread reads them."""

    def __init__(
        self,
        paths: Iterable[Path],
        rate: float,
        seed: int,
        first_tick: int,
        screenplay: Screenplay | None = None,
        replaced: Path | None = None,
    ) -> None:
        self.path: Path | None = None  # once the file is made
        self.rescued: Path | None = None  # where it is whole, if its own disk never took it all
        self.cause = ""  # of a failure
        self.obstacle = ""  # why the take is being held in memory, while it is
        self.start_s = first_tick / rate
        self._rate, self._first_tick, self._saved_ticks = rate, first_tick, 0
        self._frames: queue.SimpleQueue[Frame | None] = queue.SimpleQueue()
        self._stopped, self._screenplay = False, screenplay
        self._replaced = replaced
        self._old_take: Path | None = None  # set aside until the first of this one is on the disk
        self._impatient = threading.Event()
        # A daemon, since a disk that never answers must not keep the program from ending.
        self._thread = threading.Thread(target=self._run, args=[paths, seed, time.time()], daemon=True)
        self._thread.start()

    @property
    def saved_s(self) -> float:
        return self._saved_ticks / self._rate

    @property
    def is_on(self) -> bool:
        return not (self._stopped or self.cause)

    def add(self, frame: Frame) -> None:
        backlog = self._frames.qsize()
        if backlog > MAX_BACKLOG_S * self._rate or backlog * frame.poses.nbytes > MAX_BACKLOG_BYTES:
            self.cause = self.cause or STALLED
            self.stop()
        if self.is_on:
            self._frames.put(frame)

    def stop(self) -> None:
        """What is queued is still written."""
        if not self._stopped:
            self._stopped = True
            self._frames.put(None)

    def stop_waiting(self) -> None:
        """A disk that refuses the take gets one more try, and then another disk does."""
        self._impatient.set()
        self.stop()

    def is_closed(self, patience_s: float = 0.0) -> bool:
        self._thread.join(patience_s)
        return not self._thread.is_alive()

    def _run(self, paths: Iterable[Path], seed: int, wall_clock_s: float) -> None:
        try:
            with ExitStack() as stack:
                writer = self._open(paths, seed, stack)
                try:
                    self._write(writer, wall_clock_s)
                finally:
                    self._saved_ticks = writer.saved_ticks
                    if writer.saved_ticks:
                        self._drop_old_take()
                    elif self.path:
                        remove_take(self.path)
        except Exception as error:
            self.cause = self.cause or _cause_of(error)
        self.obstacle = ""

    def _open(self, paths: Iterable[Path], seed: int, stack: ExitStack) -> TakeWriter:
        """The name stays locked until `stack` closes, so that no other program replaces the take."""
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError, FileBusy), ExitStack() as attempt:
                sweep(path.parent)
                attempt.enter_context(locked(path))
                if path == self._replaced and path.exists():
                    drop_journal(path)
                    self._old_take = path.rename(path.with_stem(f"replaced-{secrets.token_hex(4)}"))
                    attempt.callback(self._bring_back_old_take, path)
                writer = TakeWriter(path, self._rate, seed)
                self.path = path
                stack.push(attempt.pop_all())
                return writer
        raise FileExistsError(0, "a file of that name exists")

    def _drop_old_take(self) -> None:
        if self._old_take:
            self._old_take.unlink(missing_ok=True)
            self._old_take = None

    def _bring_back_old_take(self, path: Path) -> None:
        if self._old_take:
            self._old_take.replace(path)

    def _write(self, writer: TakeWriter, wall_clock_s: float) -> None:
        with writer:
            writer.note(stage_time=self.start_s, wall_clock=wall_clock_s, screenplay=self._screenplay)
            retry_s = 0.0
            for frame in iter(self._frames.get, None):
                writer.gather(shifted(_performance_only(frame), -self._first_tick, self._rate))
                if writer.unsaved_bytes > MAX_BACKLOG_BYTES and self.obstacle:
                    self.cause = self.cause or self.obstacle
                    self.stop()
                # A slow disk gets fewer and larger transactions.
                is_time = self._frames.empty() or writer.unsaved_bytes > TRANSACTION_BYTES
                if writer.has_unsaved_blocks and is_time and time.monotonic() >= retry_s:
                    retry_s = 0.0 if self._save(writer) else time.monotonic() + RETRY_S
            writer.end_block()
            while not (self._save(writer) or self._impatient.wait(RETRY_S)):
                pass
            if writer.unsaved_bytes and not self._save(writer):
                self._rescue(writer)

    def _rescue(self, writer: TakeWriter) -> None:
        """The server is stopping, so what is held goes to the user's own disk, which may be another."""
        assert self.path
        name = f"{self.path.stem}-{secrets.token_hex(4)}{self.path.suffix}"
        cause = self.obstacle
        spare = data_folder() / "rescued" / name
        try:
            spare.parent.mkdir(parents=True, exist_ok=True)
            writer.go_on_in(spare, self.path)
            writer.save()
            self.rescued = spare
        except (OSError, sqlite3.Error):
            self.cause = self.cause or cause
            with suppress(OSError):
                remove_take(spare)

    def _save(self, writer: TakeWriter) -> bool:
        try:
            writer.save()
            self.obstacle = ""
        except sqlite3.Error as error:
            if _code_of(error) not in CAUSES:
                raise
            self.obstacle = _cause_of(error)
        self._saved_ticks = writer.saved_ticks
        if writer.saved_ticks:
            self._drop_old_take()
        return not self.obstacle


def _performance_only(frame: Frame) -> Frame:
    """A replay should not claim to be recording, pausing or reloading."""
    return frame._replace(
        cues=[cue for cue in frame.cues if cue_name(cue) not in BACKSTAGE_CUES],
        events=[
            e
            for e in frame.events
            if e.get("cue") not in BACKSTAGE_CUES and not e["event"].startswith(BACKSTAGE_EVENTS)
        ],
    )


def _cause_of(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"the file cannot be made ({error.strerror})"
    return CAUSES.get(_code_of(error), f"a fault in Offbook ({error!r})")


def _code_of(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
