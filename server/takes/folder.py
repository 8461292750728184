"""The folder that takes are recorded into by cue."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from server.stage.names import file_stem
from server.takes.format import TakeError
from server.takes.reader import Take

SUFFIX = ".take"
MAX_LISTED = 1000


def free_paths(folder: Path, name: str | None) -> Iterator[Path]:
    """Names to try in turn. Numbers go on from the highest, so that they stay in order after a deletion."""
    stem = file_stem(name.removesuffix(SUFFIX)) if name else "take"
    if name:
        yield folder / f"{stem}{SUFFIX}"
    numbered = (re.fullmatch(rf"{stem}-([0-9]+)", path.stem) for path in folder.glob(f"*{SUFFIX}"))
    highest = max((int(found[1]) for found in numbered if found), default=1 if name else 0)
    yield from (folder / f"{stem}-{number:03}{SUFFIX}" for number in count(highest + 1))


def find_take(folder: Path, name: str) -> Path | None:
    """The name is compared with those that are there, and never made into a path."""
    return next((path for path in folder.glob(f"*{SUFFIX}") if name in (path.name, path.stem)), None)


def list_takes(folder: Path) -> list[dict[str, Any]]:
    """The newest first."""
    files = []
    for path in folder.glob(f"*{SUFFIX}"):
        with suppress(OSError):  # it has just been moved
            files.append((path.stat(), path))
    files.sort(key=lambda file: (file[0].st_mtime, file[1]), reverse=True)
    return [
        {"take": path.name, "bytes": stat.st_size, "modified": stat.st_mtime, **_contents(path)}
        for stat, path in files[:MAX_LISTED]
    ]


def newest_take_of(folder: Path, script: str) -> Path | None:
    """Among those that were made from the screenplay of that file name."""
    for path in sorted(
        folder.glob(f"*{SUFFIX}"), key=lambda path: (path.stat().st_mtime, path), reverse=True
    ):
        with suppress(TakeError), Take(path) as take:
            if take.facts.screenplay and take.facts.screenplay.name == script:
                return path
    return None


def _contents(path: Path) -> dict[str, Any]:
    try:
        with Take(path) as take:
            actors = list(dict.fromkeys(track.id for track in take.tracks))
            script = {"script": take.facts.screenplay.name} if take.facts.screenplay else {}
            return {"seconds": take.seconds, "actors": actors, **script}
    except TakeError as error:
        return {"error": str(error).replace(str(path), path.name)}
