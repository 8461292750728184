"""Shows and cue sheets: the files that tell a stage what to do."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from common.errors import Keys, UserError
from common.suggest import suggest
from common.tables import keys_of
from server.base.files import beside, check_line_count, read_text, stamp_of
from server.base.toml_file import TomlFile
from server.cues import Cue
from server.cues.parsing import decode_cues, parse_cue
from server.library.catalogue import Library, built_in_library, extend
from server.library.clips import references_in
from server.stage.checking import CueChecker
from server.stage.mind.character import split_character
from server.stage.stage import MAX_WAITING_CUES

SHOW_VERSION = 1
MAX_LIBRARY_FILES = 100
OUTPUT_KINDS = ("vmc", "livelink", "osc", "echo", "sound")
PIECE_KINDS = ("mark", "obstacle", "seat", "prop")
WELCOME_SHOW = Path(__file__).with_name("welcome.toml")

Entries = dict[str, dict[str, Any]]
Seed = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class _Outputs(msgspec.Struct, forbid_unknown_fields=True):
    vmc: tuple[str, ...] = ()
    livelink: tuple[str, ...] = ()
    osc: tuple[str, ...] = ()
    echo: tuple[str, ...] = ()
    sound: tuple[str, ...] = ()
    takes: str = ""


class _Tracking(msgspec.Struct, forbid_unknown_fields=True):
    vmc: tuple[str, ...] = ()
    livelink: tuple[str, ...] = ()


class Written(msgspec.Struct):
    """A show in its author's own words."""

    version: int = SHOW_VERSION
    seed: Seed = 0
    library: Annotated[list[str], msgspec.Meta(max_length=MAX_LIBRARY_FILES)] = []
    clips: list[str] | str = []
    marks: Entries = {}
    obstacles: Entries = {}
    seats: Entries = {}
    props: Entries = {}
    cast: Entries = {}
    cues: list[dict[str, Any]] = []
    outputs: _Outputs = msgspec.field(default_factory=_Outputs)
    tracking: _Tracking = msgspec.field(default_factory=_Tracking)

    def entries(self) -> dict[Keys, dict[str, Any]]:
        """The fields of each cue that it stands for, by where they are in the file."""
        entries: dict[Keys, dict[str, Any]] = {}
        for kind in PIECE_KINDS:
            for name, fields in getattr(self, f"{kind}s").items():
                entries[f"{kind}s", name] = {**fields, "cue": kind, "name": name}
        for actor, part in self.cast.items():
            entries |= {("cast", actor, *keys): cue for keys, cue in split_character(actor, part).items()}
        return entries | {("cues", index): cue for index, cue in enumerate(self.cues)}


class Show(NamedTuple):
    cues: list[Cue]  # the set and the cast's entrances come first
    seed: int = 0
    outputs: tuple[tuple[str, str], ...] = ()  # the kind of each, and its target as an option takes it
    library: Library | None = None
    takes: Path | None = None  # the folder that the "record" cue writes into
    folder: Path = Path()  # of the files that its outputs name
    file: TomlFile | None = None
    written: Written = Written()

    @property
    def tracking(self) -> tuple[tuple[str, str], ...]:
        """As `outputs`."""
        kinds = msgspec.structs.asdict(self.written.tracking)
        return tuple((kind, wish) for kind, wishes in kinds.items() for wish in wishes)

    def placed_cues(self) -> list[tuple[Keys, Cue]]:
        return list(zip(self.written.entries(), self.cues, strict=True))

    def blame(self, keys: Keys, mistake: UserError) -> UserError:
        return self.file.blame(keys, mistake) if self.file else mistake


def read_show(path: Path) -> Show:
    written = _read_written(file := TomlFile(path))
    cues = []
    for keys, entry in written.entries().items():
        try:
            cues.append(parse_cue(entry, path.parent))
        except UserError as error:
            raise file.blame(keys, error) from None
    files = [beside(path.parent, name) for name in written.library]
    for index, library_file in enumerate(files):
        if not (stamp_of(library_file) and library_file.is_file()):
            raise file.blame(("library", index), f"There is no file {library_file}.")
    library = extend(built_in_library(), files, show=file) if files or written.clips else None
    takes = beside(path.parent, written.outputs.takes) if written.outputs.takes else None
    outputs = ((kind, target) for kind in OUTPUT_KINDS for target in getattr(written.outputs, kind))
    return Show(cues, written.seed, tuple(outputs), library, takes, path.parent, file, written)


def named_paths(path: Path) -> list[Path]:
    """A show's libraries, and where its clips and theirs are, whether or not they can be read."""
    show = TomlFile(path)
    paths = [beside(path.parent, name) for name in _read_written(show).library]
    files = [show]
    for library in paths:
        with suppress(UserError):
            files.append(TomlFile(library))
    return paths + [beside(it.path.parent, clips.name) for it in files for clips in references_in(it.tables)]


def check_show(show: Show) -> None:
    """That all which its cues name will be there, on a stage that it has to itself."""
    checker = CueChecker(show.library or built_in_library(), {}, 0)
    for keys, cue in sorted(show.placed_cues(), key=lambda placed: placed[1].at or 0.0):
        try:
            checker.check(cue)
        except UserError as error:
            raise show.blame(keys, error) from None


def _read_written(file: TomlFile) -> Written:
    if isinstance(found := file.tables.get("version"), int) and found > SHOW_VERSION:
        raise UserError(f"{file.path} is a version {found} show. Upgrade Offbook to open it.")
    for key, value in file.tables.items():
        if key not in (known := Written.__struct_fields__):
            raise file.blame((key,), f'A show has no "{key}". {suggest(key, known)}')
        for name, fields in (
            value.items() if isinstance(value, dict) and key not in ("outputs", "tracking") else ()
        ):
            if not isinstance(fields, dict):
                raise file.blame((key, name), f"Give each entry a table of its own, as in [{key}.NAME].")
    try:
        return msgspec.convert(file.tables, Written)
    except msgspec.ValidationError as error:
        raise file.blame((), UserError(f"This is not a valid show: {error}", *keys_of(error))) from None


def read_cue_sheet(path: Path) -> list[tuple[int, Cue]]:
    """Each cue with its line number. Blank lines and lines that start with # or // are passed over."""
    cues: list[tuple[int, Cue]] = []
    check_line_count(path, whole := read_text(path))
    # Not `splitlines`, which would also break at separators that JSON allows inside a string.
    lines = enumerate((line.strip().removesuffix(",") for line in whole.split("\n")), 1)
    written = [(number, text) for number, text in lines if text and not text.startswith(("#", "//"))]
    for done, (number, text) in enumerate(written, 1):
        if text in ("[", "{"):
            raise UserError(
                f"{path}, line {number}: write each cue whole on one line, with no list round them."
            )
        try:
            cues += [(number, cue) for cue in decode_cues(text, path.parent)]
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
        if len(cues) + len(written) - done > MAX_WAITING_CUES:
            raise UserError(f"{path} has more than {MAX_WAITING_CUES:,} cues. Split it into scenes.")
    return cues
