"""Save files. The build that wrote one runs on from it exactly, and any other rebuilds the same stage."""

import hashlib
import io
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from common.errors import UserError
from server.avatars.registry import avatar_named, readmit
from server.base.drafts import drafted
from server.base.files import read_bytes
from server.clips.carrying import StoredForms, readmit_all, stored_forms
from server.clips.format import SUFFIX as CLIP_SUFFIX
from server.saves import snapshot
from server.saves.contents import clip_ids_on, contents_of, rebuild
from server.saves.format import SAVE_VERSION, Contents, Heading, Speed, Version
from server.saves.seals import is_sealed, seal_of
from server.stage.stage import Stage

SUFFIX = ".save"
MAX_SAVE_BYTES = 3_000_000_000  # packed or unpacked
CONTENTS, EXACT, LABEL, AVATARS, CLIPS = "stage.json", "exact.msgpack", "label.json", "avatars/", "clips/"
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


class Label(msgspec.Struct):
    name: str = ""  # as the user gave it
    sha256: str = ""  # of the contents, by which an edit is noticed
    seal: str = ""


class _OldSpeed(msgspec.Struct):
    speed: Speed


class Packed(NamedTuple):
    """A stage at one moment, in bytes that any thread may write."""

    contents: bytes
    exact: bytes
    avatars: dict[str, bytes]
    clips: StoredForms

    def parts(self) -> list[bytes]:
        return [
            self.contents,
            self.exact,
            *self.avatars.values(),
            *(self.clips[id] for id in sorted(self.clips)),
        ]


class Opened(NamedTuple):
    snapshot: snapshot.Snapshot
    exact: bool


def pack(stage: Stage) -> Packed:
    contents = contents_of(stage)
    encoded = msgspec.json.encode(contents, enc_hook=snapshot.as_builtin)
    avatars = {name: avatar_named(name).vrm for name in contents.bodies}
    return Packed(encoded, snapshot.save(stage), avatars, stored_forms(clip_ids_on(stage)))


def write_save(packed: Packed, path: Path, name: str = "", seal: str | None = None) -> None:
    """An earlier save at that path is kept until the new one is whole. One made elsewhere brings its seal."""
    seal = seal_of(packed.parts()) if seal is None else seal
    label = Label(name, hashlib.sha256(packed.contents).hexdigest(), seal)
    try:
        with drafted(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(CONTENTS, packed.contents)
            archive.writestr(EXACT, packed.exact)
            archive.writestr(LABEL, msgspec.json.encode(label))
            for body, vrm in packed.avatars.items():
                archive.writestr(f"{AVATARS}{body}.vrm", vrm, zipfile.ZIP_STORED)
            for id, data in packed.clips.items():
                archive.writestr(CLIPS + id, data, zipfile.ZIP_STORED)
    except OSError as error:
        raise UserError(f"Cannot write {path.name}: {error.strerror}.") from None


def given_name(path: Path) -> str | None:
    """What the user called a save, or None for a file that is not a save as Offbook wrote it."""
    with suppress(*DAMAGE), zipfile.ZipFile(path) as archive:
        label = _label(archive)
        contents = _member(archive, CONTENTS)
        if label.sha256 in ("", hashlib.sha256(contents).hexdigest()):
            return label.name or path.stem
    return None


def open_save(path: Path) -> Opened:
    """It may take a second or so, so not on the tick."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(read_bytes(path, MAX_SAVE_BYTES)))
        if sum(entry.file_size for entry in archive.infolist() if entry.filename != EXACT) > MAX_SAVE_BYTES:
            raise UserError(f"{path.name} unpacks to more than {MAX_SAVE_BYTES // 10**9} GB.")
        text = (contents := _member(archive, CONTENTS)).decode("utf-8-sig")
        if (version := msgspec.json.decode(text, type=Version).version) > SAVE_VERSION:
            raise UserError(f"{path.name} is a version {version} save. Upgrade Offbook to open it.")
        heading = msgspec.json.decode(text, type=Heading)
        avatars = {name: _member(archive, f"{AVATARS}{name}.vrm") for name in heading.bodies}
        packed = Packed(contents, _exact_part(archive), avatars, _clips(archive))
        readmit_all(packed.clips)
        renamed = {name: now for name, vrm in avatars.items() if (now := readmit(name, vrm).name) != name}
        if heading.build == snapshot.BUILD_ID and is_sealed(packed.parts(), _label(archive).seal):
            return Opened(snapshot.decode(_rename_bodies(packed.exact, renamed, msgspec.msgpack)), exact=True)
        try:
            return Opened(
                _rebuilt(_rename_bodies(text.encode(), renamed, msgspec.json), packed.exact), exact=False
            )
        except UserError as error:
            raise UserError(f"{path.name} cannot be restored. {error}") from None
    except UserError:
        raise
    except DAMAGE as error:
        raise UserError(f"{path.name} is not a save, or is damaged: {error}") from None


def _rebuilt(text: bytes, exact: bytes) -> snapshot.Snapshot:
    contents = msgspec.json.decode(text, type=Contents)
    if contents.speed is None:
        with suppress(*DAMAGE):
            contents.speed = msgspec.msgpack.decode(exact, type=_OldSpeed).speed
    return snapshot.decode(snapshot.save(rebuild(contents)))


def _rename_bodies(data: bytes, renamed: dict[str, str], codec: Any) -> bytes:
    """For when this server has another body under a saved one's name, as after an edit of its file."""

    def visit(part: object) -> None:
        if isinstance(part, dict) and isinstance(body := part.get("body"), str):
            part["body"] = renamed.get(body, body)
        for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
            visit(inner)

    if renamed:
        visit(whole := codec.decode(data))
        data = codec.encode(whole)
    return data


def _exact_part(archive: zipfile.ZipFile) -> bytes:
    """Nothing, if it cannot be read. The stage can be rebuilt without it."""
    with suppress(*DAMAGE):
        return _member(archive, EXACT)
    return b""


def _clips(archive: zipfile.ZipFile) -> StoredForms:
    names = (name for name in archive.namelist() if name.startswith(CLIPS) and name.endswith(CLIP_SUFFIX))
    return {name.removeprefix(CLIPS): _member(archive, name) for name in names}


def _label(archive: zipfile.ZipFile) -> Label:
    with suppress(*DAMAGE):
        return msgspec.json.decode(_member(archive, LABEL), type=Label)
    return Label()


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """`read` would unpack all that is there, whatever size is declared."""
    if (entry := archive.getinfo(name)).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in a way that Offbook does not use")
    if entry.file_size > MAX_SAVE_BYTES:
        raise ValueError(f"{name} is too large")
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)
