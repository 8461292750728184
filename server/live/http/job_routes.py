"""The routes that export a take, install the natural voices, and follow either."""

import asyncio
from typing import Annotated, Any
from urllib.parse import quote

import msgspec
from aiohttp import hdrs, web

from server.exports.export import FORMATS, choose_formats
from server.exports.timing import parse_fps
from server.live.http.json_body import read_json
from server.live.http.take_routes import TakeRoutes
from server.live.jobs.runner import Job, JobRunner
from server.takes.format import TakeError
from voice.casting import CAST, NATURAL_MEGABYTES, missing_models
from voice.models import installed_models

EXAMPLE = '{"formats": ["fbx", "wav"], "fps": 30}'

Word = Annotated[str, msgspec.Meta(max_length=40)]


class _ExportRequest(msgspec.Struct, forbid_unknown_fields=True):
    formats: Annotated[list[Word], msgspec.Meta(min_length=1, max_length=100)]
    fps: float | Word | None = None


class JobRoutes:
    def __init__(self, take_routes: TakeRoutes, job_runner: JobRunner) -> None:
        self._take_routes, self._job_runner = take_routes, job_runner

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/formats", self.formats),
            web.post("/api/takes/{name}/exports", self.export),
            web.get("/api/voices", self.voices),
            web.post("/api/voices/install", self.install_voices),
            web.get("/api/jobs/{id}", self.job),
            web.get("/api/jobs/{id}/download", self.download),
        ]

    async def close(self, app: web.Application) -> None:
        await self._job_runner.close()

    async def formats(self, request: web.Request) -> web.Response:
        return web.json_response(
            [{"name": name, "about": f.about, "available": f.is_available} for name, f in FORMATS.items()]
        )

    async def export(self, request: web.Request) -> web.Response:
        path = await self._take_routes.find(request.match_info["name"])
        wanted = await read_json(request, _ExportRequest, EXAMPLE)
        formats = [name.strip().lower() for name in wanted.formats]
        fps = None if wanted.fps is None else str(wanted.fps)
        try:
            choose_formats(formats)
            if fps is not None:
                parse_fps(fps)
        except TakeError as error:
            raise web.HTTPBadRequest(text=str(error).replace("--fps", '"fps"')) from None
        return web.json_response({"job": self._job_runner.export(path, formats, fps)}, status=202)

    async def voices(self, request: web.Request) -> web.Response:
        return web.json_response(await asyncio.to_thread(_voices))

    async def install_voices(self, request: web.Request) -> web.Response:
        return web.json_response({"job": self._job_runner.install_voices()}, status=202)

    async def job(self, request: web.Request) -> web.Response:
        job = self._job(request)
        download = f"{request.path}/download" if job.archive and job.state == "done" else ""
        more = {"error": job.state == "failed" and job.error, "notes": job.notes, "download": download}
        known = {key: value for key, value in (more | {"take": job.take}).items() if value}
        return web.json_response({"state": job.state, "progress": job.progress, **known})

    async def download(self, request: web.Request) -> web.FileResponse:
        job = self._job(request)
        if not (job.archive and job.state == "done"):
            raise web.HTTPNotFound(text='This job has nothing to fetch until its answer has "download".')
        saved_as = f"attachment; filename*=UTF-8''{quote(job.archive.name)}"
        headers = {hdrs.CONTENT_TYPE: "application/zip", hdrs.CONTENT_DISPOSITION: saved_as}
        return web.FileResponse(job.archive, headers=headers)

    def _job(self, request: web.Request) -> Job:
        if not (job := self._job_runner.jobs.get(request.match_info["id"])):
            raise web.HTTPNotFound(text="There is no such job now. Start it again.")
        return job


def _voices() -> dict[str, Any]:
    names = [*CAST, *(f"piper:{model}" for model in installed_models())]
    return {"natural": not missing_models(), "megabytes": NATURAL_MEGABYTES, "voices": names}
