"""The process that reads and prepares clips for `server.clips.importer`."""

from common.errors import UserError
from common.processes import ParentProcess
from motion.clips.preparing import prepare
from server.clips.excerpt import WHOLE
from server.clips.format import SUFFIX, decode_clip, encode_clip
from server.clips.orders import ClipParcel, ImportOrder
from server.importing.reading import ClipFile, explaining


def main(parent: ParentProcess) -> None:
    while True:
        _fulfil(parent, parent.receive())


def _fulfil(parent: ParentProcess, order: ImportOrder) -> None:
    file = ClipFile(order, b"" if order.path else b"".join(iter(parent.receive, b"")))
    try:
        for name, (animation, origin) in file.animations():
            # Another zlib might pack it differently, and so change its id.
            is_whole_clip = file.suffix == SUFFIX and order.excerpt in (None, WHOLE)
            data = file.data if is_whole_clip else encode_clip(animation)
            with explaining(order.file_name):
                frames, facts = prepare(decode_clip(data))  # so that a save plays just as its first run did
            parent.send(ClipParcel(name, data, frames.tobytes(), facts, origin))
    except UserError as error:
        parent.send(error)
    else:
        parent.send(file.stamps)
