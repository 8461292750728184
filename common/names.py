"""Actors' ids: the ASCII form of a name, which is safe in OSC addresses and file names."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

MAX_NAME_LENGTH = 64
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


@lru_cache(maxsize=4096)  # every step of every action asks
def actor_id(name: str) -> str:
    """`Guard #2` gives `guard_2`. An id gives itself."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c)
    )
    words = re.findall(r"[a-z0-9]+", letters)
    # Names in other scripts would otherwise all shrink to the same id.
    if not words or any(c.isalnum() and not c.isascii() for c in letters):
        digest = hashlib.sha256(letters.strip().encode(errors="replace")).hexdigest()[:6]
        return f"{('_'.join(words) or 'actor')[: MAX_NAME_LENGTH - 7].rstrip('_')}_{digest}"
    return "_".join(words)[:MAX_NAME_LENGTH].rstrip("_")


def file_stem(name: str) -> str:
    """A take may come from anyone, so its ids are not trusted to be ids. No stem has a hyphen."""
    stem = actor_id(name)
    return f"{stem}_" if WINDOWS_DEVICES.fullmatch(stem) else stem


def numbered_names(stem: str, separator: str) -> Iterator[str]:
    """To try in turn until one is free: `cup`, `cup_2`, `cup_3`..."""
    return (f"{stem}{separator}{number}" if number > 1 else stem for number in count(1))


def is_plain_name(name: str) -> bool:
    """Whether it is free of all that could make it a path."""
    return not re.search(r"[/\\:]|^\.", name)


def display_name(typed: str) -> str:
    """A name as it was typed, or for a bare id, its words with capitals."""
    return typed.replace("_", " ").title() if typed == actor_id(typed) else typed.strip() or actor_id(typed)
