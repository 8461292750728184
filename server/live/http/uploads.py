"""Request bodies that are too large for a message, and the route that takes an avatar."""

import asyncio

import msgspec
from aiohttp import web

from server.avatars.checking import MAX_AVATAR_BYTES
from server.avatars.registry import admit
from server.avatars.report import report_on

UPLOAD = "upload"  # the names of the routes that set their own limit on size start with this
TOO_LARGE = f"An avatar can be at most {MAX_AVATAR_BYTES // 10**6} MB. Export it with smaller textures."


def is_upload(request: web.Request) -> bool:
    return (request.match_info.route.name or "").startswith(UPLOAD)


async def read_upload(request: web.Request, most_bytes: int, too_large: str) -> bytes:
    chunks: list[bytes] = []
    size = 0
    while max(size, request.content_length or 0) <= most_bytes:
        if not (chunk := await request.content.readany()):
            # A large join lets go of the GIL, which the copy in `request.read` would keep from the tick.
            return await asyncio.to_thread(b"".join, chunks)
        chunks.append(chunk)
        size += len(chunk)
    raise web.HTTPRequestEntityTooLarge(most_bytes, size, text=too_large)


def avatar_routes() -> list[web.RouteDef]:
    return [web.post("/api/avatars", _take_avatar, name=f"{UPLOAD}-avatar")]


async def _take_avatar(request: web.Request) -> web.Response:
    data = await read_upload(request, MAX_AVATAR_BYTES, TOO_LARGE)
    avatar = await asyncio.to_thread(admit, request.query.get("name", "avatar")[:200], data)
    assert avatar.origin
    return web.json_response(
        {"body": avatar.name, **msgspec.to_builtins(report_on(avatar.origin, avatar.rig))}
    )
