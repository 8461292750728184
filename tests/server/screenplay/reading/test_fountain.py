import io
import random

import pytest
from screenplain.parsers.fountain import parse
from screenplain.types import Dialog, DualDialog

from common.names import actor_id
from server.cues.parsing import parse_cue
from server.screenplay.production import open_production
from server.screenplay.reading.elements import ScriptError
from server.screenplay.reading.source import script_text
from tests.scripts import play_of, said, samples, unclear
from voice.markup import plain, read_words


def said_by_screenplain(text):
    """It keeps the mark of a lyric, and takes a heading with no blank line after it for a speaker."""
    speeches = []
    for part in parse(io.StringIO(text)):
        for speech in (part.left, part.right) if isinstance(part, DualDialog) else [part]:
            if isinstance(speech, Dialog) and not str(speech.character).startswith("INT. "):
                lines = (str(line).removeprefix("~") for aside, line in speech.blocks if not aside)
                name = str(speech.character).partition("(")[0]
                speeches.append((actor_id(name), " ".join(" ".join(lines).split())))
    return speeches


def test_every_sample_has_the_speeches_that_screenplain_finds_or_says_that_it_has_nothing():
    count = 0
    for path in samples("*.fountain"):
        expected = said_by_screenplain(script_text(path))
        try:
            assert said(open_production(path).play) == expected, path
        except ScriptError as error:
            assert "nothing to perform" in str(error) and not expected, path
        count += len(expected)
    assert count > 60


def test_random_scripts_agree_with_screenplain():
    chance = random.Random(9)
    names = [
        "ADA",
        "ÉLISE",
        "ЮЛИЯ",
        "COP #2",
        "R2D2 (V.O.)",
        "@McCoy",
        "MRS. HALE (CONT'D)",
        "  HALE",
        "KIM ^",
    ]
    lines = [
        "Well, *no*.",
        "_Never_ again!",
        "It is 3 \\* 4.",
        "Go /* not */ now.",
        "So [[hm]] be it.",
        "WHY?",
    ]
    others = [
        "INT. HALL - DAY",
        "Ada sits.",
        "CUT TO:",
        "# Act",
        "===",
        "!BANG\nBANG",
        "/* A\n\nB\nC */",
        "> END <",
    ]
    for _ in range(15):
        blocks = []
        for _ in range(12):
            body = chance.choices([*lines, "(sadly)", "(with a flourish)"], k=2)
            speech = "\n".join([chance.choice(names), *body, chance.choice(lines)])
            blocks.append(speech if chance.random() < 0.6 else chance.choice(others))
        text = "\n\n".join(blocks)
        assert said(play_of(text)) == said_by_screenplain(text), text


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_are_counted_through_the_title_page_boneyards_and_notes(ending):
    text = "Title:\n  _The Key_\nAuthor: Me\n\n/* a\n\nb */\n\nINT. HALL #1#\n\n"
    text += "[[one\ntwo]]\n\nADA\nHi.\n\nAda sits\nand juggles."
    play = play_of(text.replace("\n", ending))
    assert (play.title, play.scenes[0].heading, play.scenes[0].line) == ("The Key", "INT. HALL", 9)
    assert [speech.line for speech in play.speeches()] == [14]
    assert unclear(play) == [(11, "one two"), (18, "juggles")]
    assert [(line.line, line.speaker, line.number) for line in play.lines if line.number] == [
        (14, "ada", 1),
        (15, "ada", 1),
    ]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("[[angrily]]\nGo.", "Go."),
        ("Go.\n/* cut */\nNow.", "Go. Now."),
        ("Go.\n  \nNow.", "Go. Now."),
        ("(picking up the\ncup)\nGo.", "Go."),
        ("(softly) Go. (beat)", "Go."),
        ("Go. [in French] Now. [sighs]", "Go. Now."),
        ("I told you (twice) to go.", "I told you (twice) to go."),
        ("Row [B], seat 3*4*5, f**k.", "Row [B], seat 3*4*5, f**k."),
        ("The code is **\\*97\\***", "The code is *97*"),
        ("**Bold *and italic***, un*believ*able.", "Bold and italic, unbelievable."),
        ("C:\\[1] a_b_c", "C:\\[1] a_b_c"),
    ],
)
def test_just_the_words_are_spoken(written, words):
    (speech,) = play_of(f"ADA\n{written}").speeches()
    assert speech.words == plain(read_words(speech.text)) == words


def test_emphasis_is_stress_unless_it_is_a_whole_passage():
    play = play_of("ADA\nYou _knew it_ then.\n\nADA\n*Je ne sais pas ce que vous voulez.*")
    stressed = [[word.text for word in read_words(each.text) if word.emphasis] for each in play.speeches()]
    assert stressed == [["knew", "it"], []]


def test_a_heading_or_a_boneyard_with_no_blank_line_does_not_put_action_in_a_mouth():
    play = play_of("FADE IN:\nINT. HALL\nAda sits.\n\nADA\nHi.\n/* x */\nTHEO\nBye.\n[[y]]\nEXT. YARD")
    assert said(play) == [("ada", "Hi."), ("theo", "Bye.")]


def test_a_name_with_blank_lines_in_the_wrong_places_is_pointed_out():
    play = play_of("ADA\nHi.\nTHEO\nHello.\n\nTHEO\nWell?\n\nADA\n\nNothing.")
    assert unclear(play) == [(3, "THEO"), (9, "ADA")]


def test_a_speech_too_long_for_a_cue_goes_on_as_others():
    words = " ".join(f"This is sentence {number}." for number in range(600))
    speeches = list(play_of(f"ADA\n{words} (shrugs) So.").speeches())
    assert len(speeches) > 2 and " ".join(speech.words for speech in speeches) == f"{words} So."
    assert speeches[-1].text.endswith("[shrug] So.")
    for speech in speeches:
        assert parse_cue({"cue": "say", "actor": "ada", "text": speech.text}).text.endswith(".")
