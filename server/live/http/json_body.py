"""The JSON bodies of requests."""

import codecs
from typing import TypeVar

import msgspec
from aiohttp import web

from common.errors import UserError

Shape = TypeVar("Shape")


async def read_body(request: web.Request) -> bytes:
    """Windows editors and PowerShell write a byte order mark."""
    return (await request.read()).removeprefix(codecs.BOM_UTF8)


async def read_json(request: web.Request, shape: type[Shape], example: str) -> Shape:
    try:
        return msgspec.json.decode(await read_body(request), type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UserError(f"Send an object such as {example} ({error!s:.200}).") from None
