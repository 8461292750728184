"""Inputs past each limit, and small ones that ask for vast work. Each has the words that must refuse it."""

import base64
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.limits import making as make
from benchmarks.limits.making import MB
from benchmarks.limits.reading import READERS


class Excess(NamedTuple):
    reader: str
    what: str
    content: Callable[[], str | bytes | int]  # a number is that many bytes of nothing
    words: str

    def write(self, folder: Path) -> Path:
        made, path = self.content(), folder / f"input{READERS[self.reader][0]}"
        with path.open("wb") as file:
            if isinstance(made, int):
                file.truncate(made)
            else:
                file.write(made.encode() if isinstance(made, str) else made)
        return path


ENDLESS_VIEW = (
    "DROP TABLE cuts; CREATE VIEW cuts AS WITH RECURSIVE n(tick) AS (SELECT 0 UNION SELECT tick + 1 FROM n)"
    " SELECT tick FROM n"
)
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
HEADINGS = "id,actor,text\n"

EXCESSES = [
    Excess("cues", "10,001 in a list", lambda: make.cue_list(10_001, "pause"), "at most 10,000 cues"),
    Excess("cues", "2,001 actors", lambda: make.cue_list(2001, "enter", actor="a#"), "2,000"),
    Excess("cues", "501 things", lambda: make.cue_list(501, "mark", name="m#", position=[0, 0]), "500"),
    Excess(
        "cues",
        "201 actions",
        lambda: make.after_entering(make.cue_list(201, "gesture", actor="ada", name="nod", queue=True)),
        "200 actions",
    ),
    Excess("cues", "a long name", lambda: make.cue_list(1, "enter", actor="a" * 65), "64 characters"),
    Excess("cues", "a long id", lambda: make.cue_list(1, "pause", id="a" * 201), "200 characters"),
    Excess("cues", "an id of 65 bits", lambda: make.cue_list(1, "pause", id=2**64), '"id" must be'),
    Excess(
        "cues",
        "4 MB of text",
        lambda: make.cue_list(1, "say", actor="ada", text="*(" * 2 * MB),
        "5000 characters",
    ),
    Excess(
        "cues",
        "11 minutes of sound",
        lambda: make.after_entering(
            make.cue_list(1, "say", actor="ada", audio=base64.b64encode(make.silence(660)).decode())
        ),
        "10 minutes",
    ),
    Excess("cues", "a line of 12,600 words", lambda: make.open_line(9, "Oh no. " * 700), "10,000 words"),
    Excess("cues", "deep nesting", lambda: "[" * MB, "not valid JSON"),
    Excess("cue sheet", "a cue after 24 hours", lambda: '{"cue": "pause", "at": 86400}', "86,400 seconds"),
    Excess("cue sheet", "51 MB", lambda: 51 * MB, "50 MB"),
    Excess("cue sheet", "200,001 cues", lambda: '{"cue": "pause"}\n' * 200_001, "200,000 cues"),
    Excess("cue sheet", "blank lines", lambda: "\n" * 49 * MB, "1,100,000 lines"),
    Excess("cue sheet", "a line of empty lists", lambda: f"[{'[],' * 16 * MB}[]]", "2,000,000 values"),
    Excess("show", "11 MB", lambda: 11 * MB, "10 MB"),
    Excess("show", "a million tables", lambda: "".join(f"[{n:x}]\n" for n in range(MB)), "500,000 keys"),
    Excess("show", "a key of 100,000 parts", lambda: "a." * 100_000 + "a = 1", "64 dotted parts"),
    Excess("show", "deep nesting", lambda: "cues = " + "[" * 100_000, "not valid TOML"),
    Excess("show", "a number of 5,000 digits", lambda: "seed = " + "9" * 5000, "not valid TOML"),
    Excess("show", "101 libraries", lambda: f"library = {['input.toml'] * 101}", "length <= 100"),
    Excess("show", "itself as its library", lambda: "library = ['input.toml']", 'no "library"'),
    Excess("library", "routines that multiply", lambda: make.routines(10, 200), "1,000 steps"),
    Excess("library", "routines 2,000 deep", lambda: make.routines(2000, 1), "16 deep"),
    Excess("library", "routines in a circle", lambda: make.routines(3, 1, "r0"), "circle"),
    Excess("OSC", "9 wildcards", lambda: b"/{a,b,c}{a,b,c}*\0\0\0\0", "8 addresses"),
    Excess("OSC", "a long address", lambda: b"/" * 60_000, "256 bytes"),
    Excess("OSC", "bundles 300 deep", lambda: make.bundles(300), "8 deep"),
    Excess("OSC", "braces that multiply", lambda: b"/" + b"{a,b}" * 50 + b"\0", "64 addresses"),
    Excess("screenplay", "11 MB", lambda: 11 * MB, "10 MB"),
    Excess("screenplay", "a million characters", lambda: "Ada sits.\n\n" * 100_000, "1,000,000 characters"),
    Excess("screenplay", "60,001 lines", lambda: "\n" * 60_001, "60,000 lines"),
    Excess("screenplay", "a line of open notes", lambda: "[[/*_" * 199_000, "20,000 characters"),
    Excess(
        "screenplay", "501 characters", lambda: "".join(f"GUARD {n}\nHalt.\n\n" for n in range(501)), "500"
    ),
    Excess(
        "screenplay",
        "XML entities that multiply",
        lambda: f'<!DOCTYPE a [<!ENTITY e0 "x">{ENTITIES}]><FinalDraft>&e9;</FinalDraft>',
        "DOCTYPE",
    ),
    Excess("screenplay", "deep XML", lambda: "<FinalDraft>" * 800_000, "32 deep"),
    Excess("notes", "5,001 notes", lambda: '[[note]]\ntext = "bigger"\n' * 5001, "5,000"),
    Excess("bake sheet", "51 MB", lambda: 51 * MB, "50 MB"),
    Excess("bake sheet", "100,001 rows", lambda: HEADINGS + "a,ada,Oh.\n" * 100_001, "100,000 lines"),
    Excess("bake sheet", "quotes that never close", lambda: HEADINGS + 'a","\n' * 100_001, "100,000 lines"),
    Excess("bake sheet", "blank lines", lambda: HEADINGS + "\n" * 49 * MB, "1,100,000 lines"),
    Excess("bake sheet", "a line of commas", lambda: HEADINGS + "," * 49 * MB, "100,000 characters"),
    Excess("avatar", "201 MB", lambda: 201 * MB, "200 MB"),
    Excess(
        "avatar",
        "10,001 nodes",
        lambda: make.changed_avatar(lambda d: d["nodes"].extend([{}] * 10_000)),
        "10,000 nodes",
    ),
    Excess(
        "avatar",
        "3 million values",
        lambda: make.changed_avatar(lambda d: d.update(extras=[0] * 3 * MB)),
        "2,000,000 values",
    ),
    Excess(
        "avatar",
        "2,001 parts",
        lambda: make.changed_avatar(lambda d: make.repeat_part(d, 2001)),
        "2,000 parts",
    ),
    Excess(
        "avatar",
        "a million vertices",
        lambda: make.changed_avatar(
            lambda d: d["meshes"][0].update(
                primitives=[{"attributes": {"POSITION": make.zeros(d, MB + 2, "VEC3")}}]
            )
        ),
        "1,000,000 vertices",
    ),
    Excess(
        "avatar",
        "triangles of zeros",
        lambda: make.changed_avatar(
            lambda d: make.repeat_part(d, 1000, indices=make.zeros(d, 6 * MB, "SCALAR", 5125))
        ),
        "4,000,000 triangles",
    ),
    Excess(
        "avatar",
        "matrices of zeros",
        lambda: make.changed_avatar(
            lambda d: d["skins"][0].update(inverseBindMatrices=make.zeros(d, 6 * MB, "MAT4"))
        ),
        "too many numbers",
    ),
    Excess("avatar", "one shape 100,000 times", lambda: make.changed_avatar(make.repeat_shape), "500 shapes"),
    Excess(
        "avatar",
        "one texture 100,000 times",
        lambda: make.changed_avatar(
            lambda d: d.update(images=[{"bufferView": 0, "mimeType": "image/png"}] * 100_000)
        ),
        "textures add up",
    ),
    Excess(
        "take",
        "a block that unpacks to 200 MB",
        lambda: make.changed_take(
            "UPDATE blocks SET data = ? WHERE first_tick = 0", zlib.compress(bytes(200 * MB), 1)
        ),
        "damaged",
    ),
    Excess(
        "take",
        "a block of a billion ticks",
        lambda: make.changed_take("UPDATE blocks SET ticks = 1e9"),
        "<= 1000",
    ),
    Excess(
        "take", "blocks that overlap", lambda: make.changed_take("UPDATE blocks SET ticks = 1000"), "overlap"
    ),
    Excess(
        "take",
        "a length of centuries",
        lambda: make.changed_take("UPDATE meta SET value = '9000000000' WHERE key = 'ticks'"),
        "lasts more than",
    ),
    Excess(
        "take",
        "an hour of sound in a short clip",
        lambda: make.changed_take("UPDATE clips SET audio = ?", make.silence(3600)),
        "not as its row says",
    ),
    Excess(
        "take", "an endless view for a table", lambda: make.changed_take(ENDLESS_VIEW), "no column cuts.tick"
    ),
    Excess("save", "4 GB unpacked", lambda: make.save_of_spaces(1, 4000 * MB), "3 GB"),
    Excess("save", "200 MB that claim to be 1 kB", lambda: make.save_of_spaces(200, 1000), "damaged"),
    Excess(
        "save", "packed with bzip2", lambda: make.save_of_spaces(1, MB, zipfile.ZIP_BZIP2), "does not use"
    ),
]
