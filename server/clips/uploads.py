"""The clips that came over the network, by the names of their files. Finding one never waits."""

import hashlib
import threading
import unicodedata
from itertools import groupby

from msgspec import Struct

from common.errors import UserError
from common.suggest import suggest
from server.base.files import plain_file_name
from server.clips.errors import ClipError
from server.clips.excerpt import WHOLE, Excerpt, choose_animation
from server.clips.registry import admit, admit_every, held_clips

MAX_UPLOADED_FILES, MAX_HELD_BYTES = 2000, 2_000_000_000
HOW_TO_UPLOAD = "Send it to POST /api/clips first."


class UploadedClip(Struct, frozen=True):
    file: str
    sha256: str  # of the file
    excerpt: Excerpt
    id: str


# Each list is replaced whole, so any thread may read it.
_by_file: dict[str, list[UploadedClip]] = {}
_uploading = threading.Lock()


def upload(file_name: str, data: bytes, excerpt: Excerpt = WHOLE) -> list[UploadedClip]:
    """All of its animations, or else the excerpt. It waits for the importer, so not on the tick."""
    file = plain_file_name(file_name)
    with _uploading:
        is_full = _key(file) not in _by_file and len(_by_file) >= MAX_UPLOADED_FILES
        if is_full or sum(len(clip.data) for clip in held_clips()) > MAX_HELD_BYTES:
            raise UserError(
                f"A server holds {MAX_UPLOADED_FILES:,} uploads or 2 GB of clips. Restart it for more."
            )
        if excerpt == WHOLE:
            clips = {Excerpt(animation): clip for animation, clip in admit_every(file, data).items()}
        else:
            clips = {excerpt: admit(file, data, excerpt)}
        sha256 = hashlib.sha256(data).hexdigest()
        remember(new := [UploadedClip(file, sha256, part, clip.id) for part, clip in clips.items()])
    return new


def remember(clips: list[UploadedClip]) -> None:
    """In the order of `uploaded_clips`. Each file takes the place of any other that had its name."""
    for (key, sha256), group in groupby(clips[::-1], lambda clip: (_key(clip.file), clip.sha256)):
        new = {clip.excerpt: clip for clip in list(group)[::-1]}
        kept = {it.excerpt: it for it in _by_file.get(key, []) if it.sha256 == sha256}
        _by_file[key] = list((kept | new).values())


def uploaded_clips() -> list[UploadedClip]:
    """The newest file first."""
    return [clip for clips in list(_by_file.values())[::-1] for clip in clips]


def uploaded_id(file: str, excerpt: Excerpt) -> str:
    if not (clips := _by_file.get(_key(file))):
        names = sorted({clip.file for clip in uploaded_clips()})
        raise UserError(
            f'"{file[:100]}" has not been uploaded, and nothing from the network can name a file. '
            f"{HOW_TO_UPLOAD} {suggest(file, names) if names else ''}".strip()
        )
    span = excerpt._replace(animation="")
    ids = {it.excerpt.animation: it.id for it in clips if it.excerpt._replace(animation="") == span}
    if not ids:
        raise UserError(
            f'{clips[0].file} was not uploaded with this "start" and "end". '
            "Upload it again with them, as in POST /api/clips?name=wave.bvh&start=1&end=2.5"
        )
    if len(set(ids.values())) == 1 and not excerpt.animation:
        return next(iter(ids.values()))
    try:
        return ids[choose_animation(list(ids), excerpt.animation)]
    except ClipError as error:
        raise UserError(f"{clips[0].file} cannot be played. {error}") from None


def _key(file: str) -> str:
    """As Windows and macOS match names."""
    return unicodedata.normalize("NFC", file.strip().casefold())
