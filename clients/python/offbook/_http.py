"""Requests to one server, with every failure as one of the client's errors."""

import base64
import io
import json
import os
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import aiohttp
from yarl import URL

from offbook._errors import Disconnected, Refused
from offbook._types import Cue

DEFAULT_ADDRESS = "http://127.0.0.1:8760"
PATIENCE_S = 30
IMPORT_PATIENCE_S = 600  # a pack of clips may take minutes
HEARTBEAT_S = 20


class Request(NamedTuple):
    method: str
    route: Sequence[str]  # under /api
    query: Mapping[str, str]
    body: bytes | None = None
    patience_s: float = PATIENCE_S


class Http:
    def __init__(self, address: str | None, token: str | None) -> None:
        url = _read_address(address or os.environ.get("OFFBOOK_URL") or DEFAULT_ADDRESS)
        token = token or url.query.get("token") or os.environ.get("OFFBOOK_TOKEN")
        self.url = _root(url)
        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=_timeout(PATIENCE_S),
        )

    async def close(self) -> None:
        await self._session.close()

    async def open_socket(self) -> aiohttp.ClientWebSocketResponse:
        await self.get("status")  # a refused handshake would not say why
        try:
            # With `acks`, frames come only while they are answered. A crowd's frame is over any usual size.
            return await self._session.ws_connect(
                self.url / "ws" % {"acks": 1, "compact": 1}, heartbeat=HEARTBEAT_S, max_msg_size=0
            )
        except aiohttp.ClientError as error:
            raise Disconnected(f"The server at {self.url} refused the WebSocket: {error}") from None

    async def get(self, *route: str, **query: str) -> Any:
        return await self.ask(Request("GET", route, query))

    async def ask(self, request: Request) -> Any:
        method, route, query, body, patience_s = request
        url = self.url.joinpath("api", *(quote(part, safe="") for part in route), encoded=True)
        try:
            async with self._session.request(
                method, url % query, data=body and io.BytesIO(body), timeout=_timeout(patience_s)
            ) as response:
                answer = await response.json()
        except aiohttp.ContentTypeError:
            if body:  # the web server itself turned it away, before Offbook could explain
                raise Refused(f"The request is too long ({response.reason}). Send less at once.") from None
            raise Disconnected(f"What answers at {self.url} is not an Offbook server.") from None
        except aiohttp.ClientError as error:
            advice = "Start one with `offbook serve`, or check the address."
            raise Disconnected(f"No Offbook server answers at {self.url} ({error}). {advice}") from None
        if response.status == HTTPStatus.UNAUTHORIZED:
            raise Disconnected(f"The server at {self.url} needs its token. Give it, or set OFFBOOK_TOKEN.")
        if not response.ok:
            raise Refused(answer.get("error", response.reason))
        return answer


def cue_request(cues: Sequence[Cue]) -> Request:
    if len(cues) > 1 or not _suits_upload(cues[0]):
        return Request("POST", ["cues"], {}, encode(cues).encode())
    fields = {key: value for key, value in cues[0].items() if key not in ("cue", "actor", "audio")}
    query = {key: value if isinstance(value, str) else encode(value) for key, value in fields.items()}
    return Request("POST", ["actors", cues[0]["actor"], "say"], query, _read_sound(cues[0]["audio"]))


def _timeout(patience_s: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(sock_connect=PATIENCE_S, sock_read=patience_s)


def _read_address(address: str) -> URL:
    try:
        url = URL(address if "://" in address else f"http://{address}")
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise Disconnected(f'A server\'s address looks like {DEFAULT_ADDRESS}, not "{address}".')
    return url


def _root(url: URL) -> URL:
    """Behind a gateway or a proxy, a server's routes lie under a path."""
    path = url.raw_path.removesuffix("/index.html").rstrip("/")
    return url.origin().with_path(f"{path}/", encoded=True) if path else url.origin()


def encode(value: Any) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except ValueError:
        raise Refused("A cue cannot hold NaN or infinity.") from None


def _plain(value: Any) -> Any:
    if _is_sound(value):
        return base64.b64encode(_read_sound(value)).decode()
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise Refused(f"A cue cannot hold a {type(value).__name__}. Give names as text, and points as lists.")


def _suits_upload(cue: Cue) -> bool:
    """That route takes a far longer recording than JSON can carry, but an `id` only as text."""
    named = all(isinstance(cue.get(key), str) for key in ("actor", "id"))
    return named and cue.get("cue") == "say" and _is_sound(cue.get("audio"))


def _is_sound(value: Any) -> bool:
    return isinstance(value, bytes | os.PathLike)


def _read_sound(sound: bytes | os.PathLike[str]) -> bytes:
    return sound if isinstance(sound, bytes) else Path(sound).read_bytes()
