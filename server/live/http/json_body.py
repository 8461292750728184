"""The JSON bodies of requests."""

from typing import TypeVar

import msgspec
from aiohttp import web

from common.errors import UserError
from server.base.files import decode_text

Shape = TypeVar("Shape")


async def read_body(request: web.Request) -> str:
    return decode_text(await request.read(), "The body", "So it is not valid JSON. Send it as UTF-8.")


async def read_json(request: web.Request, shape: type[Shape], example: str) -> Shape:
    try:
        return msgspec.json.decode(await read_body(request), type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"Send an object such as {example} ({error!s:.200}).") from None
