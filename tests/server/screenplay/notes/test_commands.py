import re
import shutil

import pytest
from typer.testing import CliRunner

from server.cli.app import app
from server.screenplay.production import open_production
from tests.docs.examples import ROOT, all_examples


@pytest.fixture
def script(tmp_path):
    return shutil.copyfile(ROOT / "examples/showcase/last_train.fountain", tmp_path / "scene.fountain")


def note(*words):
    return CliRunner().invoke(app, ["note", *map(str, words)], catch_exceptions=False).output


def test_a_note_is_given_listed_and_removed(script):
    (id,) = re.findall(r"\[(\w+)\] look away", note(script, 6, "look", "away", "--actor", "Ada"))
    assert open_production(script).adjustments[6]["ada"].look_away
    assert re.search(rf"  6  theo: No.*\n +\[{id}\] look away\n  7  ada", note(script))
    note(script, "--remove", id)
    note(script, 6, "--dislike", "--gesture", "shrug")
    assert not (production := open_production(script)).adjustments and list(production.tastes) == ["theo"]


def test_a_note_in_the_script_is_played_once_and_as_one_in_the_file_is(script):
    words, plain = (
        "bigger, slower, shrug; Ada: you know he is lying, hide it",
        script.read_text(encoding="utf-8"),
    )
    inline = script.with_name("inline.fountain")
    inline.write_text(plain.replace("they do.", f"they do. [[{words}]]"), encoding="utf-8")
    note(script, 6, words)
    written, given = open_production(inline), open_production(script)
    assert (
        written.adjustments == given.adjustments and len(given.adjustments[6]) == 2 and not written.remarks()
    )
    assert [(it.text, it.pace, it.size) for it in written.play.speeches()] == [
        (it.text, it.pace, it.size) for it in given.play.speeches()
    ]


def test_the_manuals_notes_file_plays(script):
    (example,) = (it for it in all_examples() if it.place.startswith("notes.md") and it.language == "toml")
    script.with_suffix(".notes.toml").write_text(example.text, encoding="utf-8")
    production = open_production(script)
    assert sorted(production.adjustments) == [6, 7] and production.tastes and not production.remarks()
