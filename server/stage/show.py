"""Shows and cue sheets: the files that tell a stage what to do."""

import io
import tomllib
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from motion.core.tables import suggest
from server.stage.cues import Cue, CueError
from server.stage.files import beside, read_text
from server.stage.library.catalogue import Library, built_in_library, extend
from server.stage.parsing import decode_cues, parse_cue
from server.stage.stage import MAX_WAITING_CUES

SHOW_VERSION = 1
OUTPUT_KINDS = ("vmc", "livelink", "osc", "sound")
WELCOME_SHOW = Path(__file__).with_name("welcome.toml")

Entries = dict[str, dict[str, Any]]
Seed = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class Show(NamedTuple):
    cues: list[Cue]  # the set and the cast's entrances come first
    seed: int = 0
    outputs: tuple[tuple[str, str], ...] = ()  # the kind of each, and its target as an option takes it
    library: Library | None = None
    takes: Path | None = None  # the folder that the "record" cue writes into
    folder: Path = Path()  # of the files that its outputs name
    tracking: tuple[tuple[str, str], ...] = ()  # as `outputs`


class _Outputs(msgspec.Struct, forbid_unknown_fields=True):
    vmc: tuple[str, ...] = ()
    livelink: tuple[str, ...] = ()
    osc: tuple[str, ...] = ()
    sound: tuple[str, ...] = ()
    takes: str = ""


class _Tracking(msgspec.Struct, forbid_unknown_fields=True):
    vmc: tuple[str, ...] = ()
    livelink: tuple[str, ...] = ()


class _ShowFile(msgspec.Struct):
    version: int = SHOW_VERSION
    seed: Seed = 0
    library: list[str] = []
    marks: Entries = {}
    obstacles: Entries = {}
    seats: Entries = {}
    props: Entries = {}
    cast: Entries = {}
    cues: list[dict[str, Any]] = []
    outputs: _Outputs = msgspec.field(default_factory=_Outputs)
    tracking: _Tracking = msgspec.field(default_factory=_Tracking)


def read_show(path: Path) -> Show:
    try:
        tables = {key.lower(): value for key, value in tomllib.loads(read_text(path)).items()}
        if isinstance(found := tables.get("version"), int) and found > SHOW_VERSION:
            raise CueError(f"{path} is a version {found} show. Upgrade Offbook to open it.")
        for key in tables:
            if key not in _ShowFile.__struct_fields__:
                raise CueError(f'{path}: a show has no "{key}". {suggest(key, _ShowFile.__struct_fields__)}')
        file = msgspec.convert(tables, _ShowFile)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise CueError(f"{path} is not a valid show: {error}") from None

    entries = {
        f"{kind}s.{name}": {**fields, "cue": kind, "name": name}
        for kind in ("mark", "obstacle", "seat", "prop")
        for name, fields in getattr(file, f"{kind}s").items()
    }
    entries |= {
        f"cast.{actor}": {**part, "cue": "enter", "actor": actor} for actor, part in file.cast.items()
    }
    entries |= {f"cue {number}": cue for number, cue in enumerate(file.cues, 1)}
    cues = []
    for place, entry in entries.items():
        try:
            cues.append(parse_cue(entry, path.parent))
        except CueError as error:
            raise CueError(f"{path}, {place}: {error}") from None
    files = [beside(path.parent, name) for name in file.library]
    library = extend(built_in_library(), files) if files else None
    takes = beside(path.parent, file.outputs.takes) if file.outputs.takes else None
    outputs = ((kind, target) for kind in OUTPUT_KINDS for target in getattr(file.outputs, kind))
    tracking = (
        (kind, wish) for kind, wishes in msgspec.structs.asdict(file.tracking).items() for wish in wishes
    )
    return Show(cues, file.seed, tuple(outputs), library, takes, path.parent, tuple(tracking))


def read_cue_sheet(path: Path) -> list[tuple[int, Cue]]:
    """Each cue with its line number. Blank lines and lines that start with # or // are passed over."""
    cues: list[tuple[int, Cue]] = []
    # Not `splitlines`, which would also break at separators that JSON allows inside a string.
    for number, line in enumerate(io.StringIO(read_text(path)), 1):
        text = line.strip().removesuffix(",")
        if not text or text.startswith(("#", "//")):
            continue
        if text in ("[", "{"):
            raise CueError(
                f"{path}, line {number}: write each cue whole on one line, with no list round them."
            )
        try:
            cues += [(number, cue) for cue in decode_cues(text, path.parent)]
        except CueError as error:
            raise CueError(f"{path}, line {number}: {error}") from None
        if len(cues) > MAX_WAITING_CUES:
            raise CueError(f"{path} has more than {MAX_WAITING_CUES:,} cues. Split it into scenes.")
    return cues
