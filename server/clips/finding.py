"""Find the clips that a show, a library or a sheet names. Each may wait for the importer."""

from pathlib import Path
from typing import NamedTuple

import msgspec

from common.errors import UserError
from common.names import file_stem
from server.base.files import SEAL, beside, noting_names, stamp_of
from server.base.progress import progress_of
from server.clips.excerpt import Excerpt
from server.clips.format import SUFFIX, digest_of
from server.clips.registry import CLIP_SUFFIXES, ImportedClip, admit_all, admit_file

MAX_FILES_IN_FOLDER = 2000
# With this much to import, it is worth a progress bar.
MANY_FILES, MANY_BYTES = 10, 2_000_000

_imported_before: set[Path] = set()  # reading these again costs only the files that have changed


class ClipReference(NamedTuple):
    name: str  # of a file or a folder, as it is written
    excerpt: Excerpt | None = None  # None for every animation there


def find_clips(folder: Path, reference: ClipReference) -> dict[str, ImportedClip]:
    """By the names that they have in a library."""
    if (folder / SEAL).exists():
        if not (place := _sealed_place(folder, reference)).is_dir():
            raise UserError(f"{reference.name} did not come with the show.")
        return _clips_in(place)
    with noting_names():  # apart from those of other files, which travel as they are
        path = beside(folder, reference.name)
    if reference.excerpt is None:
        return _clips_in(path)
    clip = admit_file(path, reference.excerpt)
    return {name_in(clip.id): clip}


def lay_out(folder: Path, reference: ClipReference, stored: dict[str, bytes]) -> None:
    """Put in a sealed folder what `find_clips` found on another machine."""
    (place := _sealed_place(folder, reference)).mkdir(exist_ok=True)
    for name, data in stored.items():
        (place / id_for(name, data)).write_bytes(data)


def id_for(name: str, data: bytes) -> str:
    return f"{file_stem(name)}.{digest_of(data)}{SUFFIX}"


def name_in(id: str) -> str:
    return id.partition(".")[0]


def files_in(folder: Path) -> list[Path]:
    # macOS leaves a ._ file beside each on a foreign disk.
    try:
        return sorted(it for it in folder.iterdir() if _is_listed(it) and not it.name.startswith("."))
    except OSError as error:
        raise UserError(f"Cannot read {folder}: {error.strerror}.") from None


def _is_listed(file: Path) -> bool:
    """A take is no clip until an actor is chosen."""
    return file.suffix.lower() in CLIP_SUFFIXES and file.suffix.lower() != ".take"


def _sealed_place(folder: Path, reference: ClipReference) -> Path:
    return beside(folder, msgspec.json.encode(reference).decode()).parent


def _clips_in(path: Path) -> dict[str, ImportedClip]:
    """Every animation of a file, or of each file in a folder, by its own name or else by its file's."""
    files = _files_at(path)
    size_bytes = sum(stamp[0] for stamp in map(stamp_of, files) if stamp)
    is_slow = path not in _imported_before and (len(files) >= MANY_FILES or size_bytes >= MANY_BYTES)
    _imported_before.add(path)
    clips: dict[str, ImportedClip] = {}
    homes: dict[str, Path] = {}
    with progress_of(f"Importing the clips in {path.name}") as report:
        for done, file in enumerate(files):
            if is_slow:
                report(done / len(files))
            own_name = name_in(file.name) if file.suffix == SUFFIX else file.stem
            for animation, clip in admit_all(file).items():
                name = file_stem(animation.rpartition("|")[2] or own_name)
                if name in clips and clips[name].data != clip.data:
                    raise UserError(
                        f'{homes[name].name} and {file.name} both have a clip "{name}". Rename one, or move '
                        "it out of the folder and give it a [clip.NAME] of its own."
                    )
                clips[name], homes[name] = clip, file
    return clips


def _files_at(path: Path) -> list[Path]:
    if not stamp_of(path):
        raise UserError(f"There is no file or folder {str(path)[:300]}.")
    if not path.is_dir():
        return [path]
    if not (files := files_in(path)):
        raise UserError(f"The folder {path} has no clips: no BVH, FBX, GLB, glTF or VRMA file.")
    if len(files) > MAX_FILES_IN_FOLDER:
        raise UserError(f"The folder {path} has over {MAX_FILES_IN_FOLDER:,} clips. Split it.")
    return files
