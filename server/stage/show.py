"""Shows and cue sheets: the files that tell a stage what to do."""

import io
import tomllib
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from motion.core.tables import suggest
from server.stage.cues import Cue, CueError
from server.stage.parsing import decode_cues, parse_cue
from server.stage.stage import MAX_WAITING_CUES

SHOW_VERSION = 1
WELCOME_SHOW = Path(__file__).with_name("welcome.toml")
MAX_FILE_BYTES = 50_000_000

Seed = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class Show(NamedTuple):
    cues: list[Cue]  # the cast's entrances come first
    seed: int = 0
    vmc: tuple[str, ...] = ()  # each as the --vmc option takes it


class _Outputs(msgspec.Struct, forbid_unknown_fields=True):
    vmc: tuple[str, ...] = ()


class _ShowFile(msgspec.Struct):
    version: int = SHOW_VERSION
    seed: Seed = 0
    cast: dict[str, dict[str, Any]] = {}
    cues: list[dict[str, Any]] = []
    outputs: _Outputs = msgspec.field(default_factory=_Outputs)


def read_show(path: Path) -> Show:
    try:
        tables = {key.lower(): value for key, value in tomllib.loads(_read_text(path)).items()}
        if isinstance(found := tables.get("version"), int) and found > SHOW_VERSION:
            raise CueError(f"{path} is a version {found} show. Upgrade Offbook to open it.")
        for key in tables:
            if key not in _ShowFile.__struct_fields__:
                raise CueError(f'{path}: a show has no "{key}". {suggest(key, _ShowFile.__struct_fields__)}')
        file = msgspec.convert(tables, _ShowFile)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise CueError(f"{path} is not a valid show: {error}") from None

    entries = {f"cast.{actor}": {**part, "cue": "enter", "actor": actor} for actor, part in file.cast.items()}
    entries |= {f"cue {number}": cue for number, cue in enumerate(file.cues, 1)}
    cues = []
    for place, entry in entries.items():
        try:
            cues.append(parse_cue(entry))
        except CueError as error:
            raise CueError(f"{path}, {place}: {error}") from None
    return Show(cues, file.seed, file.outputs.vmc)


def read_cue_sheet(path: Path) -> list[tuple[int, Cue]]:
    """Each cue with its line number. Blank lines and lines that start with # or // are passed over."""
    cues: list[tuple[int, Cue]] = []
    # Not `splitlines`, which would also break at separators that JSON allows inside a string.
    for number, line in enumerate(io.StringIO(_read_text(path)), 1):
        text = line.strip().removesuffix(",")
        if not text or text.startswith(("#", "//")):
            continue
        try:
            cues += [(number, cue) for cue in decode_cues(text)]
        except CueError as error:
            raise CueError(f"{path}, line {number}: {error}") from None
        if len(cues) > MAX_WAITING_CUES:
            raise CueError(f"{path} has more than {MAX_WAITING_CUES:,} cues. Split it into scenes.")
    return cues


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise CueError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into scenes.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CueError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise CueError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
