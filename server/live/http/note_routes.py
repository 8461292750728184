"""Notes, verdicts and retakes for the screenplay on a live stage. Files are read and written off the tick."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from aiohttp import web

from common.errors import UserError
from server.cues import Label, Name
from server.live.http.json_body import read_json
from server.live.http.take_routes import TakeRoutes, refusing_damage
from server.live.jobs import orders
from server.live.jobs.runner import JobRunner
from server.live.live_stage import LiveStage
from server.live.script_reloader import ScriptReloader
from server.screenplay.notes.change import known
from server.screenplay.notes.choices import Choices
from server.screenplay.notes.file import notes_path
from server.screenplay.notes.notebook import Notebook
from server.screenplay.notes.verdicts import Opinion
from server.screenplay.play import Play
from server.screenplay.production import Production
from server.takes.folder import free_paths, newest_take_of
from server.takes.reader import TakeReader

NO_SCRIPT = "This stage has no screenplay. Start with: offbook serve SCRIPT"

Answer = TypeVar("Answer")


class _LineRequest(msgspec.Struct):
    number: int


class _VerdictRequest(_LineRequest, forbid_unknown_fields=True):
    verdict: Opinion
    gesture: Name | None = None
    actor: Name | None = None
    take: Label | None = None


class _RetakeRequest(_LineRequest, forbid_unknown_fields=True):
    lock: Annotated[list[Name], msgspec.Meta(max_length=2000)] = []
    take: Label | None = None


class NoteRoutes:
    def __init__(
        self,
        stage: LiveStage,
        reloader: ScriptReloader | None,
        choices: Choices,
        job_runner: JobRunner,
        takes: Path,
        take_routes: TakeRoutes,
    ) -> None:
        self._stage, self._reloader, self._choices = stage, reloader, choices
        self._job_runner, self._takes, self._take_routes = job_runner, takes, take_routes
        self._busy = asyncio.Lock()  # so that a stalled disk ties up one thread only

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/script/notes", self.notes),
            web.post("/api/script/notes", self.add),
            web.delete("/api/script/notes/{id}", self.remove),
            web.post("/api/script/verdicts", self.judge),
            web.post("/api/script/retake", self.retake),
        ]

    async def notes(self, request: web.Request) -> web.Response:
        return _json(await self._with(lambda it: {"notes": it.notes(), "verdicts": it.verdicts()}))

    async def add(self, request: web.Request) -> web.Response:
        example = '{"number": 6, "text": "smaller, look away"}'
        number = (await read_json(request, _LineRequest, example)).number
        fields = await read_json(request, dict[str, Any], example)
        del fields["number"]
        return _json(await self._change(lambda notebook: notebook.add(number, fields)))

    async def remove(self, request: web.Request) -> web.Response:
        if not await self._change(lambda notebook: notebook.remove(request.match_info["id"])):
            raise web.HTTPNotFound(text="There is no such note now. It has been changed or removed.")
        return _json({"removed": request.match_info["id"]})

    async def judge(self, request: web.Request) -> web.Response:
        asked = await read_json(request, _VerdictRequest, '{"number": 6, "verdict": "dislike"}')
        choices = self._choices
        if (asked.take or asked.number not in choices.by_number) and (path := await self._take(asked.take)):
            with refusing_damage(path):
                choices = await asyncio.to_thread(_choices_in, path, self._production().play)

        def judge(notebook: Notebook) -> object:
            setting = notebook.setting(asked.number)
            return notebook.judge(choices.verdicts(setting, asked.verdict, asked.actor, asked.gesture))

        return _json({"verdicts": await self._change(judge)})

    async def retake(self, request: web.Request) -> web.Response:
        asked = await read_json(request, _RetakeRequest, '{"number": 6, "lock": ["theo"]}')
        production = self._production()
        await self._script().refresh()  # the job reads the file, which must be what the caller has been shown
        if self._script().error:
            raise UserError(f"The script cannot be retaken until it is mended. {self._script().error}")
        if self._production().play != production.play:
            raise UserError("The script has just been edited. Look at it again, and choose the line.")
        actors = (await self._with(lambda notebook: notebook.setting(asked.number))).actors()
        lock = [known(name, actors, "character") for name in asked.lock]
        old = await self._take(asked.take)
        if lock and not old:
            raise UserError("There is no take yet to lock anyone to. Retake once with nobody locked.")
        names = free_paths(self._takes, production.path.stem)
        output = await asyncio.to_thread(next, (path for path in names if not path.exists()))
        show = str(production.show.file.path) if production.show.file else None
        order = orders.RetakeOrder(
            str(production.path),
            show,
            str(old) if old else None,
            asked.number,
            lock,
            str(output),
            self._stage.seed,
            self._stage.rate,
        )
        return web.json_response({"job": self._job_runner.retake(order)}, status=202)

    def _script(self) -> ScriptReloader:
        if not self._reloader:
            raise web.HTTPNotFound(text=NO_SCRIPT)
        return self._reloader

    def _production(self) -> Production:
        return self._script().production

    async def _take(self, name: str | None) -> Path | None:
        """By default the newest of this script."""
        script = self._production().path.name
        return await (
            self._take_routes.find(name) if name else asyncio.to_thread(newest_take_of, self._takes, script)
        )

    async def _with(self, work: Callable[[Notebook], Answer]) -> Answer:
        production = self._production()
        library = self._stage.world.library
        async with self._busy:
            try:
                return await asyncio.to_thread(
                    lambda: work(Notebook(production.play, production.path, library))
                )
            except UserError as error:
                path = notes_path(production.path)
                raise UserError(str(error).replace(str(path), path.name)) from None

    async def _change(self, work: Callable[[Notebook], Answer]) -> Answer:
        """The stage plays by the outcome from the next line that it prepares."""

        def change(notebook: Notebook) -> Answer:
            notebook.verdicts()  # a mistake in one must refuse the request before anything is written
            return work(notebook)

        answer = await self._with(change)
        await self._script().refresh(notes_changed=True)
        return answer


def _json(answer: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(answer), content_type="application/json")


def _choices_in(path: Path, play: Play) -> Choices:
    with TakeReader(path) as take:
        return Choices.in_take(take, play)
