"""Long work, each piece in a process of its own, so that neither the tick nor the event loop feels it."""

import asyncio
import os
import secrets
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from common.processes import ChildProcess
from server.live.jobs.orders import Export, InstallVoices, Order, RetakeOrder
from server.live.tick.ticker import Busy
from voice.models import voices_folder

MAX_RUNNING_EXPORTS, MAX_FINISHED_JOBS = 2, 8
STOPPING_S = 2.0  # for a process to clear up
ID_BYTES = 8
DIED = "The job's process stopped. The machine may have run out of memory."


@dataclass
class Job:
    order: Order
    state: Literal["running", "done", "failed"] = "running"
    progress: float = 0.0
    error: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def archive(self) -> Path | None:
        return Path(self.order.archive) if isinstance(self.order, Export) else None

    @property
    def take(self) -> str:
        """The name of the one that it has made."""
        return (
            Path(self.order.output).name
            if isinstance(self.order, RetakeOrder) and self.state == "done"
            else ""
        )


class JobRunner:
    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}  # by id, the oldest first
        self._tasks: set[asyncio.Task[None]] = set()

    def export(self, take: Path, formats: list[str], fps: str | None) -> str:
        if len(self._running(Export)) >= MAX_RUNNING_EXPORTS:
            raise Busy(f"At most {MAX_RUNNING_EXPORTS} exports run at once. Wait for one to finish.")
        archive = Path(tempfile.mkdtemp(prefix="offbook-export-"), f"{take.stem}.zip")
        return self._start(Export(str(take), formats, fps, str(archive)))

    def retake(self, order: RetakeOrder) -> str:
        if self._running(RetakeOrder):
            raise Busy("One retake runs at a time. Wait for it to finish.")
        return self._start(order)

    def install_voices(self) -> str:
        """All who ask share the one download."""
        return next(iter(self._running(InstallVoices)), None) or self._start(InstallVoices())

    def use_of(self, take: Path) -> str:
        for order in (job.order for job in self.jobs.values() if job.state == "running"):
            if isinstance(order, Export) and str(take) == order.take:
                return "being exported"
            if isinstance(order, RetakeOrder) and str(take) in (order.take, order.output):
                return "needed by a retake"
        return ""

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for job in self.jobs.values():
            await _clear_up(job)

    def _running(self, kind: type[Order]) -> list[str]:
        return [id for id, job in self.jobs.items() if job.state == "running" and isinstance(job.order, kind)]

    def _start(self, order: Order) -> str:
        self.jobs[id := secrets.token_hex(ID_BYTES)] = Job(order)
        self._tasks.add(task := asyncio.create_task(self._see_through(self.jobs[id])))
        task.add_done_callback(self._tasks.discard)
        return id

    async def _see_through(self, job: Job) -> None:
        try:
            await _run(job)
        except OSError as error:
            job.error = f"The job's process cannot be run: {error.strerror}."
        if job.error:
            await _clear_up(job)
        job.state, job.progress = ("failed", job.progress) if job.error else ("done", 1.0)
        others = [id for id, other in self.jobs.items() if other.state != "running" and other is not job]
        for old in [self.jobs.pop(id) for id in others[: 1 - MAX_FINISHED_JOBS]]:
            await _clear_up(old)


async def _run(job: Job) -> None:
    process = ChildProcess("server.live.jobs.worker")

    def follow() -> None:
        process.send(job.order)
        for news in process.messages():
            job.progress = max(job.progress, news.progress)
            job.notes += news.notes
            job.error = job.error or _without_folders(news.error, job.order)

    await process.attend(follow, STOPPING_S)
    if process.returncode:
        job.error = job.error or DIED


async def _clear_up(job: Job) -> None:
    if job.archive:
        await asyncio.to_thread(shutil.rmtree, job.archive.parent, ignore_errors=True)


def _without_folders(error: str, order: Order) -> str:
    if isinstance(order, Export):
        return error.replace(order.take, Path(order.take).name)
    if isinstance(order, RetakeOrder):
        for path in filter(None, (order.take, order.script, order.show, order.output)):
            error = error.replace(f"{Path(path).absolute().parent}{os.sep}", "")
    return error.replace(str(voices_folder()), "the folder that `offbook voices` names")
