"""The makings of inputs that ask for too much."""

import io
import json
import sqlite3
import struct
import zipfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import soundfile  # type: ignore[import-untyped]

from motion.rig.glb import HEADER, glb_header
from server.avatars.registry import built_in_avatar

TAKE = Path(__file__).parents[2] / "tests" / "fixtures" / "version_1.take"
MB = 10**6


def cue_list(count: int, cue: str, **fields: Any) -> str:
    """A # in any field is each one's number."""
    one = json.dumps({"cue": cue, **fields})
    return f"[{','.join(one.replace('#', str(number)) for number in range(count))}]"


def after_entering(cues: str) -> str:
    return f'[{{"cue": "enter", "actor": "ada"}}, {cues[1:]}'


def open_line(appends: int, text: str) -> str:
    opening = json.dumps({"cue": "say", "actor": "ada", "open": True})
    return after_entering(f"[{opening}, {cue_list(appends, 'append', actor='ada', text=text)[1:]}")


def silence(seconds: int) -> bytes:
    soundfile.write(file := io.BytesIO(), np.zeros(seconds * 8000, np.int16), 8000, format="FLAC")
    return file.getvalue()


def routines(depth: int, calls: int, last: str = "fidget") -> str:
    names = [*(f"r{level}" for level in range(depth)), last]
    steps = (f'{{cue = "routine", name = "{name}"}},' * calls for name in names[1:])
    return "\n".join(f"routine.r{level}.steps = [{its}]" for level, its in enumerate(steps))


def bundles(depth: int) -> bytes:
    return (
        b"#bundle\0" + struct.pack(">QI", 1, len(inner := bundles(depth - 1))) + inner if depth else b"/a\0\0"
    )


def changed_avatar(change: Callable[[Any], object]) -> bytes:
    data = built_in_avatar("ada").vrm
    end = HEADER.size + HEADER.unpack_from(data)[3]
    change(document := json.loads(data[HEADER.size : end]))
    return glb_header(document, len(data) - end - 8) + data[end + 8 :]


def zeros(document: Any, count: int, kind: str, component: int = 5126) -> int:
    """An accessor with no data."""
    document["accessors"].append({"count": count, "type": kind, "componentType": component})
    return len(document["accessors"]) - 1


def _first(document: Any) -> Any:
    return document["meshes"][0]["primitives"][0]


def repeat_part(document: Any, count: int, **fields: Any) -> None:
    document["meshes"][0]["primitives"] = [_first(document) | fields] * count


def repeat_shape(document: Any) -> None:
    document["extensions"]["VRMC_vrm"]["expressions"]["custom"]["jawOpen"]["morphTargetBinds"] *= 100_000


def changed_take(statement: str, *values: object) -> bytes:
    with closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(TAKE.read_bytes())
        for each in statement.split(";"):
            db.execute(each, values)
        db.commit()
        return db.serialize()


def save_of_spaces(unpacked_mb: int, declared_bytes: int, packing: int = zipfile.ZIP_DEFLATED) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", packing) as archive:
        archive.writestr("stage.json", b" " * unpacked_mb * MB)
        archive.getinfo("stage.json").file_size = declared_bytes
    return file.getvalue()
