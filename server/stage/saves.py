"""Save files. The build that wrote one runs on from it exactly, and any other rebuilds the same stage."""

import hashlib
import io
import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from affect.mind.state import Mind
from server.drafts import drafted
from server.screenplay.directing.performance import ID_PREFIX, Performance
from server.stage import cues, snapshot
from server.stage.avatars import BODIES, avatar_named, readmit
from server.stage.compiler import ROOT
from server.stage.cues import Cue, CueError
from server.stage.files import read_bytes
from server.stage.library.catalogue import KINDS, Library, built_in_library, check_entries
from server.stage.mind.character import character_cues
from server.stage.parsing import parse_cues
from server.stage.rebuilding import cues_that_rebuild
from server.stage.stage import Stage

SAVE_VERSION, SUFFIX = 1, ".save"
MAX_SAVE_BYTES = 3_000_000_000  # packed or unpacked
LARGEST_NUMBER = 10**12  # no clock or measure comes near it, and its square is finite
CONTENTS, EXACT, AVATARS = "stage.json", "exact.msgpack", "avatars/"
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    KeyError,
    EOFError,
    RuntimeError,
    OSError,
    ValueError,
    OverflowError,
)
BEHAVIOUR = (
    "affect",
    "motion",
    "server/stage",
    "server/screenplay",
)  # the folders whose code gives a snapshot its meaning


class _Version(msgspec.Struct):
    version: int


class _Heading(_Version):
    build: str
    bodies: list[str]  # the users' own


class Contents(_Heading):
    """The part that every later version must read."""

    seed: int
    rate: Annotated[float, Meta(ge=1, le=1000)]
    tick: Annotated[int, Meta(ge=0, le=LARGEST_NUMBER)]
    acted_ticks: Annotated[float, Meta(ge=0, le=LARGEST_NUMBER)]
    library: dict[str, dict[str, Any]]  # the entries that are not built in
    stage: list[cues.AnyCue]  # rebuilds how things stand
    under_way: list[cues.AnyCue]
    waiting: list[tuple[int, cues.AnyCue]]
    minds: dict[str, Mind]
    performance: Performance | None = None  # of a screenplay


class Packed(NamedTuple):
    """A stage at one moment, in bytes that any thread may write."""

    contents: bytes
    exact: bytes
    avatars: dict[str, bytes]


class Opened(NamedTuple):
    snapshot: snapshot.Snapshot
    exact: bool


@cache
def build_id() -> str:
    digest = hashlib.sha256()
    for path in sorted(
        p for folder in BEHAVIOUR for p in (ROOT / folder).rglob("*") if p.suffix in (".py", ".toml")
    ):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def pack(stage: Stage) -> Packed:
    company = stage.company
    parts, waiting = company.parts, [cue for _, cue in stage.waiting]
    under_way = [a.cue for part in parts.values() for a in part.actions if a.reports]
    worn = {part.body for part in parts.values()} | {
        getattr(cue, "body", None) or "" for cue in waiting + under_way
    }
    bodies = sorted(worn - {"", *BODIES})
    contents = Contents(
        SAVE_VERSION,
        build_id(),
        bodies,
        stage.seed,
        stage.rate,
        stage.tick,
        stage.acted_ticks,
        {kind: _own_entries(company.library, kind) for kind in KINDS},
        cues_that_rebuild(company),  # type: ignore[arg-type]
        under_way,
        stage.waiting,  # type: ignore[arg-type]
        {who: part.mind for who, part in parts.items()},
        stage.performance and stage.performance.between_beats(),
    )
    encoded = msgspec.json.encode(contents, enc_hook=snapshot.as_builtin)
    return Packed(encoded, snapshot.save(stage), {name: avatar_named(name).vrm for name in bodies})


def _own_entries(library: Library, kind: str) -> dict[str, Any]:
    built_in = getattr(built_in_library(), kind)
    return {name: entry for name, entry in getattr(library, kind).items() if entry != built_in.get(name)}


def write_save(packed: Packed, path: Path) -> None:
    """An earlier save of that name is kept until the new one is whole."""
    try:
        with drafted(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(CONTENTS, packed.contents)
            archive.writestr(EXACT, packed.exact)
            for name, vrm in packed.avatars.items():
                archive.writestr(f"{AVATARS}{name}.vrm", vrm, zipfile.ZIP_STORED)
    except OSError as error:
        raise CueError(f"Cannot write {path.name}: {error.strerror}.") from None


def open_save(path: Path) -> Opened:
    """It may take a second or so, so not on the tick."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(read_bytes(path, MAX_SAVE_BYTES)))
        if sum(entry.file_size for entry in archive.infolist()) > MAX_SAVE_BYTES:
            raise CueError(f"{path.name} unpacks to more than {MAX_SAVE_BYTES // 10**9} GB.")
        text = _member(archive, CONTENTS)
        if (version := msgspec.json.decode(text, type=_Version).version) > SAVE_VERSION:
            raise CueError(f"{path.name} is a version {version} save. Upgrade Offbook to open it.")
        heading = msgspec.json.decode(text, type=_Heading)
        for name in heading.bodies:
            readmit(name, _member(archive, f"{AVATARS}{name}.vrm"))
        if heading.build == build_id():
            return Opened(snapshot.decode(_member(archive, EXACT)), exact=True)
        try:
            rebuilt = _rebuild(msgspec.json.decode(text, type=Contents))
        except CueError as error:
            raise CueError(f"{path.name} cannot be restored. {error}") from None
        return Opened(snapshot.decode(snapshot.save(rebuilt)), exact=False)
    except CueError:
        raise
    except DAMAGE as error:
        raise CueError(f"{path.name} is not a save, or is damaged: {error}") from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """`read` would unpack all that is there, whatever size is declared."""
    if (entry := archive.getinfo(name)).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in a way that Offbook does not use")
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)


def _rebuild(contents: Contents) -> Stage:
    """Bodies start at rest where they were, and what was under way starts again."""
    built_in = msgspec.to_builtins(built_in_library())
    library = msgspec.convert(
        {kind: built_in[kind] | contents.library.get(kind, {}) for kind in KINDS}, Library
    )
    check_entries(library, [(kind, name) for kind in KINDS for name in contents.library.get(kind, ())])
    _check_numbers(msgspec.to_builtins([contents.minds, contents.performance]))
    stage = Stage(contents.seed, contents.rate, library)
    stage.tick, stage.acted_ticks = contents.tick, contents.acted_ticks
    stage.take(contents.stage)
    for who, mind in contents.minds.items():
        mind.needs = Mind().needs | mind.needs
        parse_cues(msgspec.to_builtins(list(character_cues(who, mind))))  # which checks its names and ranges
        stage.company.parts[who].mind = mind
        if mind.intention:
            mind.intention.outcome = mind.intention.outcome or "interrupted"
    stage.performance = contents.performance
    again: list[Cue] = [replace(cue, at=None) for cue in contents.under_way if not _is_directors(cue)]
    later: list[Cue] = [
        replace(c, at=min(tick / stage.rate, cues.LATEST_S))
        for tick, c in contents.waiting
        if not _is_directors(c)
    ]
    # Through the queue, so that one which no longer makes sense fails alone.
    stage.waiting = [(stage.tick, cue) for cue in again]
    stage.take([cue for cue in later if stage.due_tick(cue) > stage.tick])
    stage.waiting[:0] = [(stage.tick, cue) for cue in later if stage.due_tick(cue) <= stage.tick]
    stage.events, stage.given, stage.company.next_thought_tick = [], [], 0
    return stage


def _check_numbers(data: object) -> None:
    if isinstance(data, float) and abs(data) > LARGEST_NUMBER:
        raise ValueError(f"{data:g} is out of range")
    for part in data.values() if isinstance(data, dict) else data if isinstance(data, list | tuple) else ():
        _check_numbers(part)


def _is_directors(cue: Cue) -> bool:
    """The director gives its own cues again."""
    return str(cue.id).startswith(ID_PREFIX)
