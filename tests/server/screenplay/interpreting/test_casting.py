import pytest

from server import cues
from server.shows.show import read_show
from tests.scripts import moves, play_of, unclear

WOMEN, MEN = ("ada", "mei"), ("kofi", "theo")
SHOW = """
cues = [{ cue = "event", name = "betray", by = "hale", to = "x" }, { cue = "stand", actor = "x" }]
[cast.x]
name = "Mrs. Hale"
body = "theo"
voice = "espeak:fr"
seat = "settle"
likes = { hale = -0.5 }
[seats.settle]
shape = "bench"
position = [0, -1]
"""


def speeches_by(*names):
    return "".join(f"{name}\nSo.\n\n" for name in names)


def bodies(text):
    return {character.id: character.body for character in play_of(text).characters}


def test_similar_names_stay_apart_and_extensions_make_nobody_new():
    names = (
        "HALE",
        "MRS. HALE",
        "HALE (CONT'D)",
        "MRS HALE (V.O.)",
        "HALE CONT'D",
        "HALE O.S.",
        "@Hale (to all)",
    )
    play = play_of(speeches_by(*names) + "Mrs. Hale nods. Mr. Hale bows. Hale looks at Mrs. Hale.")
    assert [(each.id, each.name) for each in play.characters] == [("hale", "Hale"), ("mrs_hale", "Mrs. Hale")]
    assert moves(play) == ["mrs_hale gesture nod", "hale gesture bow", "hale look mrs_hale"]


@pytest.mark.parametrize(
    ("action", "fitting"),
    [
        ("Quill enters. She sits.", WOMEN),
        ("Quill shakes his head.", MEN),
        ("QUILL, a tall woman, enters.", WOMEN),
        ("Mr. Quill enters.", MEN),
        ("QUILL, an old man, looks at her. She smiles.", ("theo",)),
    ],
)
def test_the_action_says_whom_to_cast(action, fitting):
    assert bodies(f"{action}\n\n{speeches_by('QUILL')}")["quill"] in fitting


def test_those_in_a_scene_look_and_sound_as_different_as_they_can():
    text = speeches_by("MOTHER", "SARAH", "ADA", "AUNT VI", "TOM", "KING")
    cast = play_of(text).characters
    assert [each.body in WOMEN for each in cast] == [True] * 4 + [False] * 2 and cast[2].body == "ada"
    assert len({each.body for each in cast}) == 4 and len({each.voice for each in cast}) == 6
    assert bodies(text + speeches_by("KING", "MOTHER")) == bodies(text)


def test_a_show_gives_the_cast_the_set_and_the_past(tmp_path):
    (path := tmp_path / "show.toml").write_text(SHOW, "utf-8")
    play = play_of(speeches_by("MRS. HALE", "HALE") + "Hale sits on the sofa by a wardrobe.", read_show(path))
    wife, husband = play.characters
    assert (wife.id, wife.body, wife.voice) == ("x", "theo", "espeak:fr") and husband.body != "theo"
    assert (play.scenes[0].seated, moves(play)) == ({"x": "settle"}, ["hale sit settle"])
    assert [piece.name for piece in play.scenes[0].set] == ["settle", "door"]
    assert play.backstory == (cues.Like("x", "hale", -0.5), cues.Event("betray", "hale", "x"))


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        (
            "Ada loves Theo and wants revenge",
            [cues.Like("ada", "theo", 0.9), cues.Motive("ada", "vengeance", 0.8)],
        ),
        ("Ada and Theo are enemies", [cues.Like("ada", "theo", -0.9), cues.Like("theo", "ada", -0.9)]),
        ("Theo betrayed Ada", [cues.Event("betray", "theo", "ada", witnesses=["theo", "ada"])]),
        (
            "Secret: Theo stole the ring from Ada",
            [cues.Event("steal", "theo", "ada", "ring", witnesses=["theo"])],
        ),
        ("Ada knows that Theo lied to her", [cues.Event("lie", "theo", "ada", witnesses=["ada"])]),
        ("Ada is afraid of Theo", [cues.Feel("ada", "fear", 0.65, True, "theo")]),
        (
            "Theo values honesty\nHe hides his guilt",
            [cues.Standard("theo", "honesty", 1), cues.Mask("theo", "remorse")],
        ),
        ("Ada does not love Theo", []),
        ("Rewrite the ending", []),
    ],
)
def test_notes_at_the_top_are_backstory(note, expected):
    play = play_of(f"[[{note}]]\n\nINT. HALL\n\n{speeches_by('ADA', 'THEO')}")
    assert (list(play.backstory), unclear(play)) == (expected, [] if expected else [(1, note)])
