"""A show or a screenplay as content, with every file that it names."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from server.base.files import beside, noting_names, plain_file_name, seal
from server.base.toml_file import TomlFile
from server.clips.finding import ClipReference, find_clips, lay_out
from server.library.clips import references_in
from server.live.outputs.targets import VmcTarget, parse_target
from server.screenplay.notes.file import notes_path
from server.screenplay.production import is_screenplay, open_production
from server.shows.show import Show, check_show, read_show


class BundledFile(msgspec.Struct, frozen=True):
    name: str
    content: bytes


class BundledClips(msgspec.Struct, frozen=True):
    """In their stored form, which is small, and needs no other file."""

    library: str  # that names them, as the show names it. Empty for the show itself.
    reference: ClipReference
    stored: dict[str, bytes]  # by name


class Bundle(msgspec.Struct, frozen=True):
    source: BundledFile  # a show or a screenplay
    show: BundledFile | None  # that a screenplay is played in
    notes: bytes | None
    named: list[BundledFile]  # under the names that the show has for them
    clips: list[BundledClips] = []


class Unpacked(NamedTuple):
    source: Path
    show: Path | None


def gather(source: Path, show_path: Path | None) -> tuple[Bundle, list[str]]:
    """Reads it all as `serve` would, so that a mistake is told here. Also gives what will not be played."""
    with noting_names() as names:
        production = open_production(source, show_path) if is_screenplay(source) else None
        if not production:
            check_show(show := read_show(source))
        else:
            show = production.show
        for kind, written in show.outputs:
            if kind == "vmc":  # which may name an avatar
                parse_target(VmcTarget, written, show.folder)
    paths = {name: beside(show.folder, name) for name in sorted(names)}
    named = [BundledFile(name, path.read_bytes()) for name, path in paths.items() if path.is_file()]
    notes = notes_beside(source) if production else None
    bundle = Bundle(_file(source), _file(show_path) if show_path else None, notes, named, list(_clips(show)))
    return bundle, production.remarks() if production else []


def notes_beside(script: Path) -> bytes | None:
    return path.read_bytes() if (path := notes_path(script)).is_file() else None


def unpack(bundle: Bundle, folder: Path) -> Unpacked:
    """Whatever the names in it, nothing outside the folder is written now, or read by the show later."""
    seal(folder)
    for file in bundle.named:
        (path := beside(folder, file.name)).parent.mkdir(exist_ok=True)
        path.write_bytes(file.content)
        seal(path.parent)  # since a library names files too
    for clips in bundle.clips:
        (home := beside(folder, clips.library).parent if clips.library else folder).mkdir(exist_ok=True)
        seal(home)
        lay_out(home, clips.reference, clips.stored)

    def put(file: BundledFile) -> Path:
        (path := folder / plain_file_name(file.name)).write_bytes(file.content)
        return path

    source = put(bundle.source)
    if bundle.notes is not None:
        notes_path(source).write_bytes(bundle.notes)
    return Unpacked(source, put(bundle.show) if bundle.show else None)


def _clips(show: Show) -> Iterator[BundledClips]:
    files = {name: TomlFile(beside(show.folder, name)) for name in show.written.library}
    for library, file in (files | ({"": show.file} if show.file else {})).items():
        for reference in references_in(file.tables):
            found = find_clips(file.path.parent, reference)
            yield BundledClips(library, reference, {name: clip.data for name, clip in found.items()})


def _file(path: Path) -> BundledFile:
    return BundledFile(path.name, path.read_bytes())
