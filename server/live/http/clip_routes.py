"""The routes that take a file of clips, and list the clips that can be played."""

import asyncio
from typing import Any

import msgspec
from aiohttp import web

from common.errors import UserError
from common.suggest import suggest
from motion.rig.skeleton import SIDE_NAMES
from server.clips.finding import name_in
from server.clips.limits import MAX_CLIP_FILE_BYTES
from server.clips.registry import Excerpt
from server.clips.uploads import UploadedClip, upload, uploaded_clips
from server.cues import FileName, Label, StageTime
from server.library.clips import ClipDefinition
from server.live.http.uploads import UPLOAD, read_upload
from server.live.show_reloader import ShowReloader

TOO_LARGE = f"A clip's file can be at most {MAX_CLIP_FILE_BYTES // 10**6} MB. Export it without its meshes."
EXAMPLE = "POST /api/clips?name=wave.bvh"


class _UploadQuery(msgspec.Struct):
    name: FileName
    animation: Label = ""
    start: StageTime = 0.0
    end: StageTime | None = None


class ClipRoutes:
    def __init__(self, show: ShowReloader | None) -> None:
        """A replay has no show."""
        self._show = show
        self._busy = asyncio.Lock()  # so that those who wait for the importer tie up one thread only

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/api/clips", self.clips), web.post("/api/clips", self.take, name=f"{UPLOAD}-clip")]

    async def clips(self, request: web.Request) -> web.Response:
        named = self._show.library.clip if self._show else {}
        library = [{"name": name, **_facts(clip)} for name, clip in sorted(named.items())]
        return web.json_response({"library": library, "uploaded": list(map(_described, uploaded_clips()))})

    async def take(self, request: web.Request) -> web.Response:
        if not self._show:
            raise web.HTTPNotFound(text="This is a replay, which plays no clips. offbook serve does.")
        asked = _read_query(request)
        data = await read_upload(request, MAX_CLIP_FILE_BYTES, TOO_LARGE)
        async with self._busy:
            excerpt = Excerpt(asked.animation, asked.start, asked.end)
            clips = await asyncio.to_thread(upload, asked.name, data, excerpt)
        return web.json_response({"clips": list(map(_described, clips))})


def _read_query(request: web.Request) -> _UploadQuery:
    known = _UploadQuery.__struct_fields__
    for key in request.query:
        if key not in (*known, "token"):
            raise UserError(f'An upload has no "{key[:60]}". {suggest(key, known)}')
    if "name" not in request.query:
        raise UserError(f"Give the file's name, whose ending says what it is, as in {EXAMPLE}")
    try:
        return msgspec.convert(dict(request.query), _UploadQuery, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"{error}. An upload looks like {EXAMPLE}&start=1&end=2.5") from None


def _described(clip: UploadedClip) -> dict[str, Any]:
    animation, start_s, end_s = clip.excerpt
    source = {"file": clip.file, "animation": animation, "start": start_s, "end": end_s}
    return {"name": name_in(clip.id), **_facts(ClipDefinition(clip.id)), **source}


def _facts(clip: ClipDefinition) -> dict[str, Any]:
    facts = clip.stored.facts
    arms = [f"{side}_arm" for side, used in zip(SIDE_NAMES, facts.uses_arm, strict=True) if used]
    uses = ["legs"] * facts.needs_legs + arms + ["face"] * bool(facts.channels)
    return {"id": clip.file, "seconds": round(facts.seconds, 3), "uses": uses}
