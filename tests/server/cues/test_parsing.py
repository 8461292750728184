import re

import pytest

from common.errors import UserError
from common.names import actor_id
from server.cues.parsing import decode_cues, parse_cue
from tests.acting import cue


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (cue("fell"), 'Did you mean "feel"?'),
        ({"actor": "ada"}, 'needs a "cue" field'),
        (cue("feel", emotion="joy", intensty=1), 'no field "intensty". Did you mean "intensity"?'),
        (cue("feel", emotion="angr"), 'Did you mean "anger"?|Did you mean "angry"?'),
        (cue("feel"), 'needs "emotion"'),
        (cue("feel", emotion="joy", intensity=80), "from 0 to 1, not 80"),
        (cue("feel", emotion="joy", intensity=float("nan")), "from 0 to 1, not nan"),
        (cue("look", target=[0, float("inf")]), r"\[x, z\]"),
        (cue("enter", position=[1001, 0]), "within 1,000"),
        (cue("enter", temperament={"extroversion": 1}), 'Did you mean "extraversion"?'),
        (cue("enter", body="bob"), "Choose from: ada, kofi, mei, theo"),
        (cue("enter", "x" * 65), "1 to 64 characters"),
        (cue("mood"), "at least one of"),
        (cue("gain", layer="nois", value=1), 'Did you mean "noise"?'),
        (cue("pose", bones={"head": [0, 0, 0, 0]}), "unit quaternion"),
        (cue("stop", at=-1), "from 0 to"),
        ({"cue": "record", "name": "../up"}, "a plain one"),
        ("stop", "A cue is an object"),
    ],
)
def test_a_bad_cue_says_how_to_mend_it(data, message):
    with pytest.raises(UserError, match=message):
        parse_cue(data)


@pytest.mark.parametrize("text", ["", "{", '{"cue": "stop", "at": NaN}', b"\xff\xfe", "[" * 100_000])
def test_broken_json_is_a_cue_error(text):
    with pytest.raises(UserError, match="not valid JSON"):
        decode_cues(text)


def test_letter_case_and_everyday_words_do_not_matter():
    assert parse_cue({"Cue": "Feel", "ACTOR": "ada", "Emotion": "Angry"}) == parse_cue(
        cue("feel", emotion="anger")
    )
    assert parse_cue(cue("feel", emotion="Fears confirmed")).emotion == "fears_confirmed"


def test_ids_are_ascii_stable_and_distinct():
    names = ["Guard #2", "Élise", "Анна", "Борис", "Анна 2", "Борис 2", "../..", "😀", "李" * 64, "ß" * 64]
    ids = [actor_id(name) for name in names]
    assert ids[:2] == ["guard_2", "elise"]
    assert len(set(ids)) == len(names)
    assert all(re.fullmatch(r"[a-z0-9_]{1,64}", id) and actor_id(id) == id for id in ids)
