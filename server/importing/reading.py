"""Read the animations of any file, in this process. A server goes through `server.clips.registry`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import numpy as np

from common.errors import UserError
from motion.clips.animation import Animation
from motion.rig.skeleton import BONES
from server.avatars.checking import DAMAGE
from server.avatars.errors import AvatarError
from server.base.files import decode_text, read_bytes, stamp_of
from server.clips.errors import ClipError
from server.clips.excerpt import WHOLE, Excerpt, choose_animation, frames_within
from server.clips.format import SUFFIX, decode_clip, frames_in
from server.clips.limits import MAX_CLIP_FILE_BYTES, MAX_HELD_FRAMES, check_animation_count, check_room
from server.clips.orders import ImportOrder, Stamps
from server.clips.origin import ClipOrigin, Contents, ReadAnimation, leg_m
from server.clips.readers.bvh import read_bvh
from server.clips.readers.fbx import read_fbx
from server.clips.readers.gltf import read_gltf
from server.clips.registry import CLIP_SUFFIXES
from server.clips.retargeting import contents_of
from server.importing.take import actors_of
from server.takes.folder import SUFFIX as TAKE_SUFFIX
from server.takes.format import TakeError
from server.takes.reader import TakeReader


def read_animation(path: Path, excerpt: Excerpt = WHOLE, data: bytes | None = None) -> Animation:
    """With `data`, the path is only its name."""
    (animation,) = _read(path, excerpt, data).values()
    return animation


def read_animations(path: Path, data: bytes | None = None) -> dict[str, Animation]:
    return _read(path, None, data)


def _read(path: Path, excerpt: Excerpt | None, data: bytes | None) -> dict[str, Animation]:
    order = ImportOrder(str(path), path if data is None else None, excerpt, MAX_HELD_FRAMES)
    return {name: read.animation for name, read in ClipFile(order, data or b"").animations()}


class ClipFile:
    def __init__(self, order: ImportOrder, data: bytes) -> None:
        self.order, self.data = order, data
        self.suffix = Path(order.file_name).suffix.lower()
        self.stamps: Stamps = {}

    def animations(self) -> Iterator[tuple[str, ReadAnimation]]:
        """Each with its name, which is empty if it was not chosen from among others."""
        file_name, _, excerpt, room_frames = self.order
        with ExitStack() as open_files:
            with explaining(file_name):
                names = list(contents := self._contents(open_files))
                if excerpt is not None:
                    names = [choose_animation(names, excerpt.animation)]
                check_animation_count(len(names))
            for name in names:
                with explaining(f'{file_name} ("{name}")' if len(contents) > 1 else file_name):
                    read = contents[name](excerpt or WHOLE, room_frames)
                room_frames -= len(read.animation.hips)
                yield name if len(contents) > 1 else "", read

    def _contents(self, open_files: ExitStack) -> Contents:
        path = self.order.path
        if self.suffix not in CLIP_SUFFIXES:
            raise ClipError(f"A clip's name ends in one of: {', '.join(CLIP_SUFFIXES)}.")
        if len(self.data) > MAX_CLIP_FILE_BYTES:
            raise ClipError(
                f"It is larger than {MAX_CLIP_FILE_BYTES // 10**6} MB, which is the most that is read."
            )
        if self.suffix == TAKE_SUFFIX:
            if path:
                self.stamps[path] = stamp_of(path)
            else:
                path = Path(open_files.enter_context(TemporaryDirectory()), "uploaded.take")
                path.write_bytes(self.data)
            return actors_of(open_files.enter_context(TakeReader(path)))
        if path:
            self.data = self._read_file(path)
        if not self.data:
            raise ClipError("It is empty.")
        if self.suffix == SUFFIX:
            return {"": self._own_clip}
        if self.suffix == ".bvh":
            return contents_of(read_bvh(decode_text(self.data, self.order.file_name)))
        return contents_of(
            read_fbx(self.data) if self.suffix == ".fbx" else read_gltf(self.data, self._read_beside)
        )

    def _read_beside(self, name: PurePosixPath) -> bytes:
        if not self.order.path:
            raise ClipError(f'Its data is in another file, "{name}". Export it as one .glb.')
        folder = self.order.path.parent
        if not (path := folder / name).resolve().is_relative_to(folder.resolve()):
            raise ClipError(f'Its data is at "{name}", outside its folder. Export it as one .glb.')
        if not path.is_file():
            raise ClipError(f'Its data is in "{name}", which is not beside it. Copy that too.')
        return self._read_file(path)

    def _read_file(self, path: Path) -> bytes:
        self.stamps[path] = stamp_of(path)
        return read_bytes(path, MAX_CLIP_FILE_BYTES)

    def _own_clip(self, excerpt: Excerpt, room_frames: int) -> ReadAnimation:
        check_room(frames_in(self.data), room_frames)
        whole = decode_clip(self.data)
        kept = frames_within(excerpt, range(len(whole.hips)), whole.rate, 0)
        frames = np.resize(kept, max(2, len(kept)))
        part = whole._replace(
            hips=whole.hips[frames], rotations=whole.rotations[frames], face=whole.face[frames]
        )
        bones = {bone: bone for bone, has in zip(BONES, whole.has_bone, strict=True) if has}
        return ReadAnimation(part, ClipOrigin("Offbook clip", bones, leg_m(part)))


@contextmanager
def explaining(file_name: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):  # what is not a number is looked for afterwards
            yield
    except UserError:
        raise
    except ClipError as error:
        raise UserError(error.naming(file_name)) from None
    except (AvatarError, TakeError) as error:
        raise UserError(ClipError(str(error)).naming(file_name)) from None
    except DAMAGE as error:
        cause = f"It is damaged ({type(error).__name__}: {str(error)[:200]}). Export it again."
        raise UserError(ClipError(cause).naming(file_name)) from None
