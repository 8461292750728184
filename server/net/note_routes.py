"""Notes, verdicts and retakes for the screenplay on a live stage. Files are read and written off the tick."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from aiohttp import web

from server.net.bodies import read_json
from server.net.jobs import orders
from server.net.jobs.workshop import Workshop
from server.net.live_stage import LiveStage
from server.net.shelf import Shelf, refusing_damage
from server.net.ticker import Ticker
from server.screenplay.directing.production import Production, with_notes
from server.screenplay.notes.change import known
from server.screenplay.notes.choices import Choices
from server.screenplay.notes.file import notes_path
from server.screenplay.notes.notebook import Notebook
from server.screenplay.notes.verdicts import Opinion
from server.stage.cues import CueError, Label, Name
from server.stage.files import stamp_of
from server.stage.taste import give_tastes
from server.takes.folder import free_paths, newest_take_of
from server.takes.reader import Take

LOOK_EVERY_S = 1.0  # for an edit by hand
NO_SCRIPT = "This stage has no screenplay. Start with: offbook serve SCRIPT"

Answer = TypeVar("Answer")
log = logging.getLogger(__name__)


class _AtALine(msgspec.Struct):
    number: int


class _Verdict(_AtALine, forbid_unknown_fields=True):
    verdict: Opinion
    gesture: Name | None = None
    actor: Name | None = None
    take: Label | None = None


class _Retake(_AtALine, forbid_unknown_fields=True):
    lock: Annotated[list[Name], msgspec.Meta(max_length=2000)] = []
    take: Label | None = None


class NoteRoutes:
    def __init__(
        self, stage: LiveStage, ticker: Ticker, choices: Choices, workshop: Workshop, takes: Path
    ) -> None:
        self._stage, self._ticker, self._choices = stage, ticker, choices
        self._workshop, self._takes, self._shelf = workshop, takes, Shelf(takes)
        self._busy = asyncio.Lock()  # so that two changes never start from the same file

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/script/notes", self.notes),
            web.post("/api/script/notes", self.add),
            web.delete("/api/script/notes/{id}", self.remove),
            web.post("/api/script/verdicts", self.judge),
            web.post("/api/script/retake", self.retake),
        ]

    async def keep_up(self) -> None:
        """Play by the file as people edit it, until cancelled."""
        path, seen = notes_path(self._production().path), None
        while True:
            if (stamp := await asyncio.to_thread(stamp_of, path)) != seen:
                seen = stamp
                try:
                    await self._change(lambda notebook: None)
                except CueError as error:
                    log.warning("The notes are played as they were. %s", error)
                except Exception:
                    log.exception("A fault in Offbook cost a reading of the notes.")
            await asyncio.sleep(LOOK_EVERY_S)

    async def notes(self, request: web.Request) -> web.Response:
        return _json(await self._with(lambda it: {"notes": it.notes(), "verdicts": it.verdicts()}))

    async def add(self, request: web.Request) -> web.Response:
        example = '{"number": 6, "text": "smaller, look away"}'
        number = (await read_json(request, _AtALine, example)).number
        fields = await read_json(request, dict[str, Any], example)
        del fields["number"]
        return _json(await self._change(lambda notebook: notebook.add(number, fields)))

    async def remove(self, request: web.Request) -> web.Response:
        if not await self._change(lambda notebook: notebook.remove(request.match_info["id"])):
            raise web.HTTPNotFound(text="There is no such note now. It has been changed or removed.")
        return _json({"removed": request.match_info["id"]})

    async def judge(self, request: web.Request) -> web.Response:
        asked, choices = (
            await read_json(request, _Verdict, '{"number": 6, "verdict": "dislike"}'),
            self._choices,
        )
        if (asked.take or asked.number not in choices.by_number) and (path := await self._take(asked.take)):
            with refusing_damage(path):
                choices = await asyncio.to_thread(_choices_in, path)

        def judge(notebook: Notebook) -> object:
            setting = notebook.setting(asked.number)
            return notebook.judge(choices.verdicts(setting, asked.verdict, asked.actor, asked.gesture))

        return _json({"verdicts": await self._change(judge)})

    async def retake(self, request: web.Request) -> web.Response:
        asked, production = (
            await read_json(request, _Retake, '{"number": 6, "lock": ["theo"]}'),
            self._production(),
        )
        actors = (await self._with(lambda notebook: notebook.setting(asked.number))).actors()
        lock, old = [known(name, actors, "character") for name in asked.lock], await self._take(asked.take)
        if lock and not old:
            raise CueError("There is no take yet to lock anyone to. Retake once with nobody locked.")
        names = free_paths(self._takes, production.path.stem)
        output = await asyncio.to_thread(next, (path for path in names if not path.exists()))
        show = str(production.show.file.path) if production.show.file else None
        order = orders.Retake(
            str(production.path),
            show,
            str(old) if old else None,
            asked.number,
            lock,
            str(output),
            self._stage.seed,
            self._stage.rate,
        )
        return web.json_response({"job": self._workshop.retake(order)}, status=202)

    def _production(self) -> Production:
        if not self._stage.production:
            raise web.HTTPNotFound(text=NO_SCRIPT)
        return self._stage.production

    async def _take(self, name: str | None) -> Path | None:
        """By default the newest of this script."""
        script = self._production().path.name
        return await (
            self._shelf.find(name) if name else asyncio.to_thread(newest_take_of, self._takes, script)
        )

    async def _with(self, work: Callable[[Notebook], Answer]) -> Answer:
        production, library = self._production(), self._stage.company.library
        async with self._busy:
            try:
                return await asyncio.to_thread(
                    lambda: work(Notebook(production.play, production.path, library))
                )
            except CueError as error:
                path = notes_path(production.path)
                raise CueError(str(error).replace(str(path), path.name)) from None

    async def _change(self, work: Callable[[Notebook], Answer]) -> Answer:
        """The stage plays by the outcome from the next line that it prepares."""

        def change(notebook: Notebook) -> tuple[Answer, Production]:
            notebook.verdicts()  # a mistake in one must refuse the request before anything is written
            return work(notebook), with_notes(self._production())

        answer, production = await self._with(change)
        await self._ticker.ask(lambda _: self._play_by(production), cue_count=0)
        return answer

    def _play_by(self, production: Production) -> None:
        stage = self._stage
        stage.production = production
        if stage.recorder:
            stage.recorder.screenplay = production.screenplay
        if stage.performance and stage.performance.play == production.play:  # a save may have brought another
            stage.performance.adjustments = production.adjustments
            give_tastes(stage, production.tastes)


def _json(answer: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(answer), content_type="application/json")


def _choices_in(path: Path) -> Choices:
    with Take(path) as take:
        return Choices(event for _, event in take.timed_events(0, take.ticks))
