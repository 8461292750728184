"""Where this user opened each screenplay's stage from. It is kept here, since the bus may not name a file."""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec

from server.base.drafts import drafted
from server.base.files import data_folder


class ScriptOrigin(msgspec.Struct, frozen=True):
    script: bytes  # its whole path, which may not be valid Unicode
    notes: bytes | None  # the stage's, as they were sent or last fetched


def remember_origin(opening: str, origin: ScriptOrigin) -> None:
    with suppress(OSError), drafted(origin_path(opening)) as draft:  # else its notes go to a new file
        draft.write_bytes(msgspec.msgpack.encode(origin))


def recall_origin(opening: str) -> ScriptOrigin | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(origin_path(opening).read_bytes(), type=ScriptOrigin)
    return None


def origin_path(opening: str) -> Path:
    return data_folder() / "opened" / hashlib.sha256(opening.encode()).hexdigest()
