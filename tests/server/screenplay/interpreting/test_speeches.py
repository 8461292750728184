import pytest

from affect.emotions import EMOTIONS
from server.library.catalogue import built_in_library
from server.screenplay.play import ScriptedMask
from server.screenplay.words.lexicon import word_lists
from server.stage.speech.directions import interpret
from tests.scripts import moves, play_of, said, told, unclear
from voice.markup import read_words

OPENING = "Mei and Theo stand there. A table.\n\nMEI\nWell.\n\nADA\n"


def speech_of(written):
    play = play_of(OPENING + written)
    assert not unclear(play)
    return list(play.speeches())[-1]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("So.", {"to": "mei", "act": "", "feeling": ""}),
        ("Is it, Theo?", {"to": "theo"}),
        ("I saw Theo.", {"to": "mei"}),
        ("(to him, a little nervous)\nMei, no.", {"to": "theo", "feeling": "fear", "intensity": 0.24}),
        ("(aside)\nSo.", {"to": "", "aside": True}),
        ("Thank you.", {"act": "thank", "feeling": "gratitude", "intensity": 0.25, "written_feeling": False}),
        ("(bitterly)\nThank you.", {"act": "", "feeling": "resentment", "written_feeling": True}),
        ("(fondly)\nYou idiot.", {"act": "tease", "feeling": "love"}),
        ("(calmly)\nI hate you.", {"act": "attack", "feeling": ""}),
        ("You're not stupid.", {"act": ""}),
        ("(sadly)\nSo. [[angry 0.9, mocking]]", {"feeling": "anger", "intensity": 0.9, "act": "mock"}),
        ("(admiring, about the table)\nSo.", {"act": "admire", "topic": "table"}),
        (
            "(hiding her anger behind a smile)\nSo.",
            {"feeling": "anger", "mask": ScriptedMask("anger", "joy")},
        ),
        ("(trying not to cry)\nSo.", {"feeling": "distress", "mask": ScriptedMask("distress")}),
        ("(feigning surprise)\nSo.", {"feeling": "", "mask": ScriptedMask("", "surprise")}),
        ("(slowly, in a whisper)\nSo.", {"pace": 0.8, "size": 0.6}),
        (
            "(shakes her head)\nA.\n(long pause; sad)\nB.",
            {"text": "[shake_head] A. [pause 1.4] [distress 0.65] B."},
        ),
        ("(re: the chart)\nSo.", {"topic": "chart"}),
        ("(O.S.)\nSo.", {"presence": "off_screen"}),
    ],
)
def test_the_writer_comes_first_and_the_words_nudge(written, expected):
    speech = speech_of(written)
    assert {name: getattr(speech, name) for name in expected} == expected
    tags = tuple(tag for word in read_words(speech.text) for tag in word.tags)
    assert not interpret(tags, built_in_library()).unknown


def test_moves_in_a_speech_fall_at_their_words_and_an_exit_waits():
    play = play_of(OPENING + "(sitting)\nOne two.\n(to Theo)\nThree.\n(leaving)\nFour.")
    speech = list(play.speeches())[-1]
    assert [(move.word, told(move)) for move in speech.moves] == [(0, "ada sit chair"), (2, "ada look theo")]
    assert moves(play) == ["ada exit"]


@pytest.mark.parametrize("direction", ["(not angry)", "(in French)", "[[Is she too angry here?]]"])
def test_an_unknown_direction_is_listed_and_changes_nothing(direction):
    play = play_of(f"ADA\n{direction}\nSo.")
    (speech,) = play.speeches()
    assert (speech.text, speech.feeling, unclear(play)) == ("So.", "", [(2, direction.strip("()[]"))])


def test_voices_from_elsewhere_bring_nobody_on():
    play = play_of("NARRATOR\nOnce.\n\nADA\nWho--\n\nTHEO (O.S.)\nMe.\n\nADA (V.O.) (CONT'D)\nHim.")
    assert play.scenes[0].present == ("ada",)
    assert [(each.presence, each.cuts_in) for each in play.speeches()] == [
        ("voice_over", False),
        ("on_stage", False),
        ("off_screen", True),
        ("voice_over", False),
    ]
    assert [each.to for each in play.speeches()][:3] == ["", "theo", "ada"]


def test_several_speak_at_once_and_silence_is_a_pause():
    play = play_of("ADA\nA.\n\nTHEO\nB.\n\nBOTH\nC.\n\nTHEO & ADA\nD.\n\nADA\n(nods)\n...")
    assert said(play)[2:] == [("ada", "C."), ("theo", "C."), ("theo", "D."), ("ada", "D.")]
    assert [each.dual for each in play.speeches()][2:] == [False, True, False, True]
    assert moves(play) == ["ada gesture nod", "pause"]


def test_the_word_lists_name_only_what_the_stage_has():
    verbs, manner, library = word_lists("verbs"), word_lists("manner"), built_in_library()
    suggestions = word_lists("speech")["suggestions"]
    acts = {*manner["acts"], *verbs["events"], *word_lists("backstory")["events"]}
    assert acts | {each["act"] for each in suggestions if "act" in each} <= library.event.keys()
    feelings = {*manner["feelings"], *verbs["feelings"]}
    assert feelings | {each["feeling"] for each in suggestions if "feeling" in each} <= set(EMOTIONS)
    assert verbs["gestures"].keys() <= library.gesture.keys()
