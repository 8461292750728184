"""Proof that this installation or its cluster wrote a save's exact part. Bad raw memory crashes servers."""

import hashlib
import hmac
import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from server.base.files import data_folder

KEY_BYTES = 32

_cluster_keys: list[bytes] = []  # none, but in a hosted stage


def join_cluster(key: bytes) -> None:
    """From now on this process seals with that key, and trusts it as it does its own."""
    _cluster_keys[:] = [key]


def seal_of(parts: Iterable[bytes]) -> str:
    return _seals(parts)[0]


def is_sealed(parts: Iterable[bytes], seal: str) -> bool:
    return any(hmac.compare_digest(ours.encode(), seal.encode()) for ours in _seals(parts))


def _seals(parts: Iterable[bytes]) -> list[str]:
    digests = b"".join(hashlib.sha256(part).digest() for part in parts)
    return [hmac.new(key, digests, "sha256").hexdigest() for key in (*_cluster_keys, _key_in(data_folder()))]


@cache
def _key_in(folder: Path) -> bytes:
    """The user's own. Where none can be kept, a save is exact only for the server that made it."""
    path = folder / "saves.key"
    fresh = secrets.token_bytes(KEY_BYTES)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(fresh)
    with suppress(OSError):
        if len(kept := path.read_bytes()) == KEY_BYTES:
            return kept
    return fresh
