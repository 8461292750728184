"""A script that is edited while it is being played."""

import pytest

from server.screenplay.directing.context import DirectorContext
from server.screenplay.directing.rewriting import Rewrite, take_up
from server.screenplay.interpreting.reader import play_from
from tests.server.screenplay.directing.rehearsing import TALK, Run

KETTLE, CUPS, MILK = "The kettle is on the stove.", "The cups are on the shelf.", "The milk is in the jug."
FIRST, LAST = f"ADA\n{KETTLE}\n\n", f"ADA\n{MILK}\n"
EDITS = {
    "reworded later": (TALK.replace("jug", "pan"), ["The milk is in the pan."]),
    "added earlier": (TALK.replace(FIRST, f"THEO\nHello.\n\n{FIRST}"), [MILK]),
    "cut earlier": (TALK.replace(FIRST, ""), [MILK]),
    "added next": (TALK.replace(LAST, f"ADA\nWait.\n\n{LAST}"), ["Wait.", MILK]),
    "cut later": (TALK.replace(LAST, ""), []),
    "itself rewritten": (TALK.replace(CUPS, "Never mind all of that now."), [MILK]),
    "scene added earlier": (f"EXT. YARD - DAY\n\nTHEO\nHello.\n\n{TALK}", [MILK]),
}


def edited_during_line_2(text):
    run = Run(TALK).until("speech.started", id="script.2")
    rewrite = Rewrite(run.play, play_from(text, "scene.fountain", None))
    take_up(DirectorContext(run.stage, run.stage.director.performance), rewrite, may_cut=True)
    assert not run.until().events("script.failed")
    return run


@pytest.mark.parametrize(("text", "rest"), EDITS.values(), ids=EDITS)
def test_the_line_is_finished_and_the_new_script_goes_on_from_there(text, rest):
    run = edited_during_line_2(text)
    assert [words for _, words in run.heard()] == [KETTLE, CUPS, *rest]
    assert not any(frame.cut for frame in run.frames[1:])


def test_an_edit_that_changes_the_set_or_who_is_there_is_a_cut():
    run = edited_during_line_2(TALK.replace("together.", "together. MEI sits on a bench."))
    assert [words for _, words in run.heard()] == [KETTLE, CUPS, MILK]
    assert run.stage.describe("mei")["seat"] == "bench" and any(frame.cut for frame in run.frames[1:])


def test_a_line_that_is_cut_while_it_is_spoken_is_not_said_again():
    run = edited_during_line_2(TALK.replace(f"THEO\n{CUPS}\n\n", ""))
    assert [event["text"] for event in run.events("speech.started")] == [KETTLE, CUPS, MILK]
