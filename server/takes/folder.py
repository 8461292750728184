"""The folder that takes are recorded into by cue."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from common.names import MAX_NAME_LENGTH, WINDOWS_DEVICES, file_stem, is_plain_name
from server.takes.format import TakeError, journal_of
from server.takes.reader import TakeReader

SUFFIX = ".take"
MAX_LISTED = 1000
UNFIT_IN_A_NAME = re.compile(r'[<>"|?*\x00-\x1f]')  # on Windows, to which a take may be copied
MAX_NAME_BYTES = 200  # most disks allow 255, and a journal's name is longer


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


def path_named(folder: Path, typed: str) -> Path:
    """Where a take goes that a person has named."""
    stem = typed.strip().removesuffix(SUFFIX).strip()
    if not 0 < len(stem) <= MAX_NAME_LENGTH or len(stem.encode()) > MAX_NAME_BYTES:
        raise TakeError(f"A take's name has 1 to {MAX_NAME_LENGTH} characters.")
    if not is_plain_name(stem) or UNFIT_IN_A_NAME.search(stem):
        raise TakeError("A take's name cannot start with a dot, or hold any of / \\ : < > \" | ? *")
    if WINDOWS_DEVICES.fullmatch(stem.partition(".")[0].strip().lower()):
        raise TakeError(f"Windows keeps the name {stem} for itself. Choose another.")
    return folder / f"{stem}{SUFFIX}"


def rename_take(path: Path, new: Path) -> None:
    """Raises FileExistsError sooner than replace a file. Most disks ignore case, so this does on all."""
    if any(other != path and other.name.casefold() == new.name.casefold() for other in new.parent.iterdir()):
        raise FileExistsError
    if new.exists() and new.samefile(path):
        path.rename(new)
    else:
        new.touch(exist_ok=False)  # claims the name, since a move would replace a file made meanwhile
        try:
            path.replace(new)
        except OSError:
            new.unlink()
            raise
    # One that a killed recording left belongs with its take, and with no other.
    if journal_of(path).exists():
        journal_of(path).replace(journal_of(new))
    else:
        journal_of(new).unlink(missing_ok=True)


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
        with suppress(TakeError), TakeReader(path) as take:
            if take.facts.screenplay and take.facts.screenplay.name == script:
                return path
    return None


def _contents(path: Path) -> dict[str, Any]:
    try:
        with TakeReader(path) as take:
            actors = list(dict.fromkeys(track.id for track in take.tracks))
            script = {"script": take.facts.screenplay.name} if take.facts.screenplay else {}
            return {"seconds": take.seconds, "actors": actors, **script}
    except TakeError as error:
        return {"error": str(error).replace(str(path), path.name)}
