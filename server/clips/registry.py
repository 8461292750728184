"""The user's clips, once they have been admitted. Admitting waits for another process, so not on the tick."""

import hashlib
import re
import threading
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from common.errors import UserError
from common.names import file_stem
from motion.clips.frames import ClipFrame, PreparedClip
from motion.clips.store import STORE, LoadedClip
from server.base.files import plain_file_name, stamp_of
from server.base.overwriting import note_input
from server.clips.excerpt import WHOLE, Excerpt
from server.clips.format import HASH_DIGITS, SUFFIX, digest_of
from server.clips.importer import IMPORTER
from server.clips.limits import MAX_HELD_FRAMES
from server.clips.orders import ClipParcel, ImportOrder, Stamps

__all__ = [
    "CLIP_SUFFIXES",
    "Excerpt",
    "ImportedClip",
    "admit",
    "admit_all",
    "admit_every",
    "admit_file",
    "clip_with_id",
    "held_clips",
    "readmit",
]

CLIP_SUFFIXES = (".bvh", ".fbx", ".glb", ".gltf", ".vrma", ".take", SUFFIX)
LONGEST_STEM = 50
_ID = re.compile(rf"([a-z0-9_]{{1,64}})\.([0-9a-f]{{{HASH_DIGITS}}})\{SUFFIX}")


@dataclass(frozen=True, eq=False)
class ImportedClip:
    id: str  # a file name too, such as wave.3fa9c2d1e0b4a1b2.clip
    data: bytes = field(repr=False)
    stored: LoadedClip = field(repr=False)


_Clips = dict[str, ImportedClip]

# An id never changes its meaning, so cues and snapshots can hold ids, and every stage can share these.
_by_id: _Clips = {}
_by_path: dict[tuple[Path, Excerpt | None], tuple[_Clips, Stamps]] = {}
_by_upload: dict[tuple[str, bytes, Excerpt | None], _Clips] = {}
_admitting = threading.Lock()


def clip_with_id(id: str) -> ImportedClip | None:
    return _by_id.get(id)


def held_clips() -> list[ImportedClip]:
    return list(_by_id.values())


def admit_file(path: Path, excerpt: Excerpt = WHOLE) -> ImportedClip:
    (clip,) = _from_path(path, excerpt).values()
    return clip


def admit_all(path: Path) -> dict[str, ImportedClip]:
    """Every animation by its own name. The key is empty for a file of just one."""
    return dict(_from_path(path, None))


def admit(file_name: str, data: bytes, excerpt: Excerpt = WHOLE) -> ImportedClip:
    (clip,) = _from_upload(file_name, data, excerpt).values()
    return clip


def admit_every(file_name: str, data: bytes) -> dict[str, ImportedClip]:
    return dict(_from_upload(file_name, data, None))


def readmit(id: str, data: bytes) -> ImportedClip:
    """Bring back a clip that was admitted in an earlier run."""
    if not (parts := _ID.fullmatch(id)) or parts[2] != digest_of(data):
        raise UserError(f'The clip "{id}" is damaged: it is not what its name says.')
    return clip_with_id(id) or admit(id, data)


def _from_path(path: Path, excerpt: Excerpt | None) -> _Clips:
    key = path.absolute(), excerpt
    clips, stamps = _by_path.get(key, ({}, {}))
    if not clips or any(stamp_of(file) != stamp for file, stamp in stamps.items()):
        clips, stamps = _by_path[key] = _import(str(path), key[0], b"", excerpt)
    for file in stamps:
        note_input(file)
    return clips


def _from_upload(file_name: str, data: bytes, excerpt: Excerpt | None) -> _Clips:
    if (key := (file_name, hashlib.sha256(data).digest(), excerpt)) not in _by_upload:
        _by_upload[key] = _import(file_name, None, data, excerpt)[0]
    return _by_upload[key]


def _import(file_name: str, path: Path | None, data: bytes, excerpt: Excerpt | None) -> tuple[_Clips, Stamps]:
    with _admitting:
        order = ImportOrder(file_name, path, excerpt, MAX_HELD_FRAMES - STORE.used_frames)
        parcels, stamps = IMPORTER.fulfil(order, data)
        return {parcel.name: _hold(plain_file_name(file_name), parcel) for parcel in parcels}, stamps


def _hold(file_name: str, parcel: ClipParcel) -> ImportedClip:
    digest = digest_of(parcel.data)
    if earlier := _ID.fullmatch(file_name):
        stem = earlier[1]
    else:
        stem = file_stem((parcel.name.rpartition("|")[2] or Path(file_name).stem)[:LONGEST_STEM])
    if (id := f"{stem}.{digest}{SUFFIX}") not in _by_id:
        key = int(digest, 16) >> 1 or 1
        stored = STORE.add(key, PreparedClip(np.frombuffer(parcel.frames, ClipFrame.dtype), parcel.facts))
        _by_id[id] = ImportedClip(id, parcel.data, stored)
    return _by_id[id]
