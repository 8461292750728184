import tomllib

import pytest

from common.errors import UserError
from server.cluster.stages.note_merging import merge_notes


def notes(*texts):
    return "".join(f'[[note]]\nwords = "Hello."\ntext = "{text}"\n\n' for text in texts)


def like(gesture, times):
    return f'[[verdict]]\nactor = "ada"\ngesture = "{gesture}"\nverdict = "like"\ntimes = {times}\n\n'


def merged(folder, sent, own, desk):
    path = folder / "play.notes.toml"
    if own is not None:
        path.write_text(own, encoding="utf-8")
    merge_notes(path, sent and sent.encode(), desk.encode())
    assert list(folder.iterdir()) == [path]
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("sent", "own", "desk", "expected"),
    [
        ("ab", "abc", "bd", "bcd"),
        ("ab", "b", "abd", "bd"),  # one that the user has removed stays away
        ("a", "A", "", "A"),  # and one that they have edited stays
        ("a", "ad", "ad", "ad"),
        ("aaab", "aaab", "a", "a"),
        ("a", "a", "aa", "aa"),
    ],
)
def test_both_sides_changes_to_the_notes_are_kept(tmp_path, sent, own, desk, expected):
    text = merged(tmp_path, notes(*sent), f"# Mine.\n{notes(*own)}# Also mine.\n", notes(*desk))
    assert [note["text"] for note in tomllib.loads(text)["note"]] == list(expected)
    assert ("# Mine." in text, "# Also mine." in text) == (True, True)


def test_verdicts_add_up(tmp_path):
    text = merged(tmp_path, like("nod", 2), like("nod", 3), like("nod", 4) + like("shrug", 2))
    assert [(it["gesture"], it["times"]) for it in tomllib.loads(text)["verdict"]] == [
        ("nod", 5),
        ("shrug", 2),
    ]


def test_a_script_that_had_no_notes_gets_a_file(tmp_path):
    assert tomllib.loads(merged(tmp_path, None, None, notes("a")))["note"] == [
        {"words": "Hello.", "text": "a"}
    ]


def test_a_file_with_a_typo_is_named_and_left_alone(tmp_path):
    with pytest.raises(UserError, match=r"play\.notes\.toml is not valid"):
        merged(tmp_path, None, "[[note]", notes("a"))
    assert (tmp_path / "play.notes.toml").read_text(encoding="utf-8") == "[[note]"
