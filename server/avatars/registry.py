"""The bodies that actors wear: the four built in, and the user's own once they have been admitted."""

import hashlib
import threading
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from common.errors import UserError
from common.names import actor_id, numbered_names
from motion.api import Landmarks, find_landmarks
from motion.rig.proportions import Rig, measure
from motion.rig.skin import RestSkin, read_rest_skin
from server.avatars.checking import MAX_AVATAR_BYTES, CheckedGlb, explaining_damage
from server.avatars.errors import AvatarError
from server.avatars.normalise import normalise
from server.avatars.origin import AvatarOrigin, origin_of
from server.base.files import keep_upload, read_bytes, uploads_folder

CAST_FOLDER = Path(__file__).parent.parent / "cast"
BODIES = ("ada", "kofi", "mei", "theo")
AVATAR_SUFFIXES = (".vrm", ".glb", ".gltf", ".fbx")  # the last two, to be told what to do with them
MAX_OWN_AVATARS, MAX_OWN_BYTES = 200, 2_000_000_000
LONGEST_STEM, HASH_DIGITS = 50, 16


@dataclass(frozen=True, eq=False)
class Avatar:
    name: str
    sha256: str
    vrm: bytes = field(repr=False)
    rig: Rig = field(repr=False)
    landmarks: Landmarks = field(repr=False)

    @cached_property
    def origin(self) -> AvatarOrigin | None:
        return origin_of(self.vrm)


# A name never changes its meaning, so cues and snapshots can hold names, and every stage can share these.
_own_by_name: dict[str, Avatar] = {}
_own_by_file: dict[bytes, Avatar] = {}
_admitting = threading.Lock()


@cache
def built_in_avatar(name: str) -> Avatar:
    vrm = (CAST_FOLDER / f"{name}.vrm").read_bytes()
    return _measured(name, vrm, read_rest_skin(vrm))


def avatar_named(name: str) -> Avatar:
    return _own_by_name.get(name) or built_in_avatar(name)


def body_names() -> list[str]:
    return [*BODIES, *_own_by_name]


def admit(file_name: str, data: bytes) -> Avatar:
    """Make a file wearable, under a name from the file's. It takes a second or so, so not on the tick."""
    with _admitting:
        if (key := hashlib.sha256(data).digest()) not in _own_by_file:
            held_bytes = sum(len(avatar.vrm) for avatar in _own_by_name.values())
            if len(_own_by_name) >= MAX_OWN_AVATARS or held_bytes > MAX_OWN_BYTES:
                raise UserError(
                    f"A server holds {MAX_OWN_AVATARS} avatars or 2 GB of them. Restart it for more."
                )
            name = _free_name(actor_id(Path(file_name).stem[:LONGEST_STEM] or "avatar"))
            try:
                with explaining_damage():
                    avatar = _measured(name, *normalise(data))
            except AvatarError as error:
                raise UserError(f"{file_name} cannot be worn. {error}") from None
            assert avatar.origin  # read now, and so not on the tick
            _own_by_name[name] = _own_by_file[key] = avatar
        return _own_by_file[key]


def readmit(name: str, vrm: bytes) -> Avatar:
    """Bring back an avatar that was admitted in an earlier run, under its old name if that is free."""
    with _admitting:
        if known := next(
            (it for it in (_own_by_name.get(name), *_own_by_name.values()) if it and it.vrm == vrm), None
        ):
            return known
        try:
            with explaining_damage():
                CheckedGlb(vrm)
                avatar = _measured(_free_name(name), vrm, read_rest_skin(vrm))
        except AvatarError as error:
            raise UserError(f'The body "{name}" cannot be worn. {error}') from None
        _own_by_name[avatar.name] = avatar
        return avatar


def admit_file(path: Path) -> Avatar:
    data = read_bytes(path, MAX_AVATAR_BYTES)
    name, _, digits = path.stem.rpartition(".")
    if len(digits) == HASH_DIGITS and hashlib.sha256(data).hexdigest().startswith(digits):
        return readmit(actor_id(name), data)  # `keep` wrote it, so it is normalised already
    return admit(path.name, data)


def kept_path(name: str, sha256: str) -> Path:
    return uploads_folder() / f"{name}.{sha256[:HASH_DIGITS]}.vrm"


def keep(avatar: Avatar) -> str:
    """Put it in the user's folder of uploads, and give the name by which any show finds it there."""
    return keep_upload(kept_path(avatar.name, avatar.sha256), avatar.vrm)


def _free_name(stem: str) -> str:
    return next(name for name in numbered_names(stem, "_") if name not in body_names())


def _measured(name: str, vrm: bytes, shape: RestSkin) -> Avatar:
    rig = measure(shape)
    return Avatar(name, hashlib.sha256(vrm).hexdigest(), vrm, rig, find_landmarks(rig))
