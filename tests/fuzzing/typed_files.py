"""The files that people write: shows, libraries, screenplays, notes and sheets of lines."""

import csv
import io
import re
import tomllib
import zlib
from functools import cache
from pathlib import Path

import msgspec

from common.errors import UserError
from server.baking.casting import BakeCast
from server.baking.file_names import stems_for
from server.baking.rows import SheetSettings, order_for
from server.baking.sheet import read_sheet
from server.cues.parsing import parse_cues
from server.library.catalogue import BUILT_IN, KINDS, built_in_library, extend
from server.screenplay.interpreting.report import report
from server.screenplay.notes.notebook import Notebook
from server.screenplay.play import Play
from server.screenplay.production import open_production
from server.shows.show import Show
from server.stage.stage import Stage
from tests.acting import cue, piece
from tests.fuzzing.cues import MARKUP, OPENING, any_cue, use_sheet
from tests.fuzzing.mutation import as_toml, few, mutated_data, mutated_text, typed
from tests.fuzzing.properties import RATE, Reader, check_stage, run
from tests.server.screenplay.reading.test_final_draft import SCRIPT as FINAL_DRAFT

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
FOUNTAIN = """Title: Tea

[[Ada loves Theo. Theo dislikes Mei.]]

INT. KITCHEN - DAY [[theme: supper]]

ADA (30s, shy) sits at the table. THEO enters, takes a cup and gives it to her.

ADA
(angry, to Theo)
You *knew*. [[accuse]]

THEO (V.O.)
No-- [[smaller, look away]]

MEI ^
Yes.

She stands, walks to the door and exits. /* Cut? */

CUT TO:

EXT. PARK - NIGHT

ADA AND THEO
So.
"""
STAGECRAFT = [
    " sits",
    " exits.",
    " enters",
    " both ",
    " him ",
    " the bench ",
    "\n\nINT. ",
    "\n\nALL\n",
    "(beat)",
]
STAGECRAFT += [
    "\n\n@",
    " (CONT'D)",
    " puts down the cup",
    " follows Ada",
    " hugs Mei",
    "[[wait 2 s]]",
    "\n===\n",
]
NOTES = ["much smaller, and wait 2 s; Theo: look away", "hide it behind a smile", "go to the door and sit"]
NOTES += ["a little less afraid, slower", "you know he is lying", "point at him, cut in", "closer, shrug"]


@cache
def _tables(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


def make_show(dice):
    show = _tables(dice.choice([EXAMPLES / f"{name}.toml" for name in ("tea", "quarrel", "park", "mall")]))
    if dice.random() < 0.3:
        show = show | {"cues": [any_cue(dice)]}
    if dice.random() < 0.1:
        show = show | {"library": ["missing.toml"], "outputs": {"takes": "takes"}, "seed": 1}
    return typed(as_toml(mutated_data(show, dice)), dice)


def make_library(dice):
    tables = _tables(dice.choice([EXAMPLES / "my_library.toml", *sorted(BUILT_IN.glob("*.toml"))]))
    if "routine" in tables and "gesture" in tables and dice.random() < 0.5:
        return typed(as_toml(mutated_data(tables, dice)), dice)
    kind = dice.choice([kind for kind in tables if kind in KINDS])
    name = dice.choice(list(tables[kind]))
    return typed(as_toml({kind: {name: mutated_data(tables[kind][name], dice)}}), dice)


def use_library(path, tally):
    with tally.attempt(UserError, path.name):
        library = extend(built_in_library(), [path])
        stage = Stage(0, RATE, library)
        stage.take(parse_cues([*OPENING, cue("autonomy", "theo")]))
        for kind in KINDS:
            for name, entry in getattr(library, kind).items():
                if entry is not getattr(built_in_library(), kind).get(name):
                    _try_out(stage, kind, name)
        check_stage(stage)


def _try_out(stage, kind, name):
    cues = {
        "shape": [cue("gesture", name="wave")],
        "gesture": [cue("gesture", name=name)],
        "routine": [cue("routine", name=name, target="theo")],
        "style": [cue("enter", "mei", style=name), cue("walk", "mei", to="door")],
        "kind": [piece("nature", "table", kind=name)],
        "event": [piece("event", name, by="ada", to="theo")],
        "goal": [cue("pursue", goal=name, target="bench"), cue("pursue", "theo", goal=name, target="ada")],
    }
    for each in cues[kind]:
        try:
            stage.take(parse_cues([each]))
        except UserError:
            continue  # as when a goal takes no target
    run(stage, 5 * RATE)


def make_fountain(dice):
    text = FOUNTAIN
    for _ in few(dice):
        text = mutated_text(text, dice, STAGECRAFT)
    return typed(text, dice)


def make_final_draft(dice):
    parts = re.split(r'((?<=<Text>)[^<]*|(?<=Type=")[^"]*)', FINAL_DRAFT)
    for _ in few(dice):
        at = dice.randrange(1, len(parts), 2)
        parts[at] = dice.choice([mutated_text(parts[at], dice, STAGECRAFT), dice.choice(parts[1::2]), ""])
    return typed("".join(parts), dice, ["<Paragraph>", "<Text/>", "<DualDialogue/>", "&#10;", "&#x202e;"])


def use_screenplay(path, tally):
    with tally.attempt(UserError, path.name):
        _perform(open_production(path), path)


def _perform(production, path):
    assert msgspec.json.decode(msgspec.json.encode(production.play), type=Play) == production.play
    numbers = [speech.number for speech in production.play.speeches()]
    assert numbers == list(range(1, len(numbers) + 1)) and list(report(production.play))
    production.put_on(stage := Stage(0, RATE))
    # The voice costs the most, so the input's own bytes choose one in four to be played for long.
    run(stage, 20 * RATE if zlib.crc32(path.read_bytes()) % 4 == 0 else RATE)
    check_stage(stage)


def make_notes(dice):
    notes = _tables(ROOT / "tests" / "fixtures" / "version_1.notes.toml")
    on_lines = [note | {"words": "You knew.", "speaker": "ada", "number": 1} for note in notes["note"]]
    own = {"words": "You knew.", "text": mutated_text(dice.choice(NOTES), dice, " ".join(NOTES).split())}
    fields = {"size": 1.5, "pace": 0.8, "wait": 1.0, "distance": 2.0, "feeling": "joy", "intensity": 0.5}
    notes = notes | {"note": [*on_lines, own, {"words": "Yes.", "move": "walk", "target": "door", **fields}]}
    if dice.random() < 0.6:
        return typed(as_toml(notes | {"note": mutated_data(notes["note"], dice)}), dice)
    return typed(as_toml(mutated_data(notes, dice)), dice)


def use_notes(path, tally):
    """A file that was read can also be changed."""
    (script := path.with_name(path.name.replace(".notes.toml", ".fountain"))).write_text(FOUNTAIN, "utf-8")
    written = path.read_bytes()
    with tally.attempt(UserError, path.name):
        _perform(production := open_production(script), path)
        notebook = Notebook(production.play, script)
        try:
            assert notebook.remove(notebook.add(1, {"text": "bigger"}).id)
        finally:
            path.write_bytes(written)


def make_lines(dice):
    rows = list(csv.reader(io.StringIO((EXAMPLES / "lines.csv").read_text(encoding="utf-8"))))
    rows = [[*row, "0.5" if number else "intensity"] for number, row in enumerate(rows)]
    rows = [row if isinstance(row, list) else [row] for row in mutated_data(rows, dice)]
    csv.writer(text := io.StringIO(), delimiter=dice.choice(",;\t"), escapechar="\\").writerows(rows)
    return typed(text.getvalue(), dice, [*MARKUP, "sep=;\n", "30%"])


@cache
def _bake_cast():
    return BakeCast(Show([]))


def use_lines(path, tally):
    rows = []
    with tally.attempt(UserError, path.name):
        rows = read_sheet(path).rows
    stems = stems_for(row.id for row in rows)
    for row in rows:
        with tally.attempt(UserError):
            order_for(row, stems[row.id], SheetSettings(path.parent, _bake_cast(), None, 0))
            assert re.fullmatch(r"[^/\\:\0]{1,250}", stems[row.id])


READERS = {
    "shows": Reader(".toml", make_show, use_sheet),
    "libraries": Reader(".toml", make_library, use_library),
    "fountain": Reader(".fountain", make_fountain, use_screenplay),
    "final-draft": Reader(".fdx", make_final_draft, use_screenplay),
    "notes": Reader(".notes.toml", make_notes, use_notes),
    "bake-sheets": Reader(".csv", make_lines, use_lines),
}
