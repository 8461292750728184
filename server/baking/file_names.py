"""File names for ids, which are safe and distinct on Windows, macOS and Linux."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

from common.names import WINDOWS_DEVICES

LONGEST_BYTES = 100
HASH_DIGITS = 8


def stems_for(ids: Iterable[str]) -> dict[str, str]:
    """An id is its own stem if it can be. Any other ends in a hash of the id, so it too stays the same."""
    stems = {}
    taken = set()
    for id in dict.fromkeys(ids):
        stem = id if _is_safe(id) else _hashed(id)
        while folded(stem) in taken:
            stem = _hashed(stem)
        stems[id] = stem
        taken.add(folded(stem))
    return stems


def folded(name: str) -> str:
    """The same for names that some file system takes to be one."""
    return unicodedata.normalize("NFKC", name).upper().casefold()


def _is_safe(id: str) -> bool:
    return (
        len(id.encode()) <= LONGEST_BYTES
        and bool(re.fullmatch(r"\w([\w. -]*[\w-])?", id))
        and not WINDOWS_DEVICES.fullmatch(folded(id).partition(".")[0].strip())
    )


def _hashed(id: str) -> str:
    words = "_".join(re.findall(r"\w+", unicodedata.normalize("NFC", id))) or "line"
    start = words.encode()[: LONGEST_BYTES - HASH_DIGITS - 1].decode(errors="ignore")
    return f"{start}-{hashlib.sha256(id.encode()).hexdigest()[:HASH_DIGITS]}"
