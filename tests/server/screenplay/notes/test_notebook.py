import shutil
import tomllib
from pathlib import Path

import pytest

from common.errors import UserError
from server import cues
from server.screenplay.adjustments import Adjustment
from server.screenplay.notes.notebook import Notebook, notes_for
from server.screenplay.notes.verdicts import Verdict
from server.screenplay.play import ScriptedMask
from server.stage.state.taste import Situation, liking_for
from tests.server.screenplay.notes.plays import QUARREL, play_of

BY_HAND = """# My notes
version = 1

# On the opening
[[note]]
words = 'home late'
text = "slower"

# Theo's excuse
[[note]]
words = "the train"   # his first
text = "smaller"
# The end
"""


@pytest.fixture
def script(tmp_path):
    return tmp_path / "scene.fountain"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "scene.notes.toml"


def test_a_version_1_file_opens(script, file):
    shutil.copy(Path(__file__).parents[3] / "fixtures" / "version_1.notes.toml", file)
    adjustments, tastes, unplayed = notes_for(play_of(), script)
    lie = cues.Event(name="lie", by="theo", to="ada", witnesses=["ada"])
    assert adjustments == {
        5: {"ada": Adjustment(size=0.362, wait_s=2), "theo": Adjustment(look_away=True)},
        6: {"ada": Adjustment(mask=ScriptedMask("anger", "joy"), beliefs=(lie,))},
    }
    assert list(tastes) == ["ada"]
    assert liking_for("beat_chop", tastes["ada"], Situation("reproach", "hate")) < 0.5
    assert len(unplayed) == 1 and "Get out of my house" in unplayed[0]


def test_the_writers_notes_work_as_the_files_do_and_add_up_with_them(script):
    inline = play_of(notes={2: ("bigger, Ada: look away",)})
    Notebook(play_of(), script).add(2, {"text": "bigger, Ada: look away"})
    assert notes_for(inline, script.with_name("other.fountain")) == notes_for(play_of(), script)
    assert notes_for(inline, script)[0][2]["theo"].size == 2


def test_adding_and_removing_keep_comments_and_other_entries(script, file):
    file.write_text(BY_HAND, encoding="utf-8")
    notebook = Notebook(play_of(), script)
    added = notebook.add(5, {"text": "hide it", "size": 0.5})
    assert file.read_text(encoding="utf-8").startswith(BY_HAND)
    assert notebook.remove(added.id) and not notebook.remove(added.id)
    assert file.read_text(encoding="utf-8").strip() == BY_HAND.strip()

    assert notebook.remove(notebook.notes()[0].id)
    text = file.read_text(encoding="utf-8")
    assert tomllib.loads(text)["note"] == [{"words": "the train", "text": "smaller"}]
    assert all(line in text for line in BY_HAND.splitlines() if "#" in line)
    assert [path.name for path in file.parent.iterdir()] == [file.name]


def test_notes_in_an_inline_list_can_be_added_to_and_removed(script, file):
    file.write_text('note = [{ words = "home late", text = "slower" }]', encoding="utf-8")
    notebook = Notebook(play_of(), script)
    notebook.add(2, {"text": "bigger"})
    notebook.remove(notebook.notes()[0].id)
    assert [note.text for note in Notebook(play_of(), script).notes()] == ["bigger"]


def test_a_note_whose_line_has_gone_is_kept_and_plays_again_when_it_returns(script):
    Notebook(play_of(), script).add(2, {"text": "bigger"})
    cut = play_of([QUARREL[0], *QUARREL[2:]])
    Notebook(cut, script).add(1, {"text": "slower"})
    adjustments, _, (unplayed,) = notes_for(cut, script)
    assert list(adjustments) == [1] and "no longer in the script" in unplayed
    assert sorted(notes_for(play_of(), script)[0]) == [1, 2]


def test_a_mistyped_note_costs_only_itself(script, file):
    file.write_text(BY_HAND.replace('text = "slower"', "pase = 0.8"), encoding="utf-8")
    adjustments, _, (unplayed,) = notes_for(play_of(), script)
    assert list(adjustments) == [2] and 'Did you mean "pace"' in unplayed


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("version = 2", "line 1: This Offbook reads notes of version 1"),
        ("[[note]\n", "not valid TOML"),
        ("[note]\ntext = 'bigger'", "double brackets"),
        ("[[notes]]", 'Did you mean "note"'),
    ],
)
def test_a_file_that_cannot_be_read_is_left_alone(script, file, text, advice):
    file.write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=advice):
        Notebook(play_of(), script).add(1, {"text": "bigger"})
    assert file.read_text(encoding="utf-8") == text


def test_a_failed_write_leaves_the_file_as_it_was(script, file, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    file.write_text(BY_HAND, encoding="utf-8")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(UserError, match="No space"):
        Notebook(play_of(), script).add(1, {"text": "bigger"})
    assert file.read_text(encoding="utf-8") == BY_HAND


def test_verdicts_are_counted_and_a_like_undoes_a_dislike(script, file):
    for opinion in ("dislike", "like", "dislike", "like"):
        Notebook(play_of(), script).judge([Verdict(actor="ada", gesture="nod", verdict=opinion, act="tease")])
    assert [entry["times"] for entry in tomllib.loads(file.read_text(encoding="utf-8"))["verdict"]] == [2, 2]
    assert liking_for("nod", notes_for(play_of(), script)[1]["ada"], Situation("tease", "neutral")) == 1
