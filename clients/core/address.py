"""Where the server is."""

from __future__ import annotations

import http.client
import re
from contextlib import closing
from typing import NamedTuple
from urllib.parse import parse_qs, quote, urlencode, urlsplit

from .errors import Trouble

DEFAULT_PORT = 8760
DEFAULT_ADDRESS = f"127.0.0.1:{DEFAULT_PORT}"
DOWNLOAD_PATIENCE_S = 10


class Address(NamedTuple):
    host: str
    port: int
    token: str
    prefix: str = ""  # the path that a gateway or a proxy serves it under

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def target(self, path: str, **query: str) -> str:
        return f"{self.prefix}{path}?{urlencode(dict(query, token=self.token))}"

    def download(self, path: str) -> bytes:
        """This waits for the server, so it is for a button, not for a timer."""
        try:
            with closing(http.client.HTTPConnection(self.host, self.port, DOWNLOAD_PATIENCE_S)) as server:
                server.request("GET", self.target(path))
                response = server.getresponse()
                if response.status != http.client.OK:
                    raise Trouble(f"{self} answered {response.status} {response.reason}. Try again.")
                return response.read()
        except (OSError, http.client.HTTPException) as error:
            raise Trouble(f"The download from {self} failed: {error}") from None


def parse_address(text: str) -> Address:
    """From HOST, HOST:PORT, or the address that the server prints, with its token."""
    text = text.strip()
    try:
        url = urlsplit(text if "://" in text else f"http://{text}")
        host, port = (url.hostname or "").encode("idna").decode(), url.port or DEFAULT_PORT
    except ValueError:
        host = ""
    if not host or " " in host or url.scheme not in ("http", "ws"):
        raise Trouble(f"That is not an address. Paste the one that the server prints, or {DEFAULT_ADDRESS}.")
    prefix = re.sub(r"/(ws|index\.html)?$", "", quote(url.path, safe="/%"))
    return Address(host, port, parse_qs(url.query).get("token", [""])[0], prefix)
