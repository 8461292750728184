"""Proof that a save's exact part is as this installation wrote it. Bad raw memory can crash a server."""

import hashlib
import hmac
import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

import platformdirs

KEY_BYTES = 32


def seal_of(parts: Iterable[bytes]) -> str:
    digests = b"".join(hashlib.sha256(part).digest() for part in parts)
    return hmac.new(_key(), digests, "sha256").hexdigest()


def is_sealed(parts: Iterable[bytes], seal: str) -> bool:
    return hmac.compare_digest(seal_of(parts).encode(), seal.encode())


@cache
def _key() -> bytes:
    """The user's own. Where none can be kept, a save is exact only for the server that made it."""
    path, fresh = platformdirs.user_data_path("offbook") / "saves.key", secrets.token_bytes(KEY_BYTES)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(fresh)
    with suppress(OSError):
        if len(kept := path.read_bytes()) == KEY_BYTES:
            return kept
    return fresh
