from pathlib import Path

import numpy as np
import pytest

from common.errors import UserError
from motion.humanoid.limbs.stances import hands_file
from server.cues.parsing import parse_cues
from server.library.catalogue import BUILT_IN, Library, built_in_library, extend
from server.shows.show import read_show
from server.stage.stage import Stage
from tests.acting import RATE, Performance, act, cue, run, stage_with

ROOT = Path(__file__).parents[3]
EXAMPLE = (ROOT / "examples" / "my_library.toml").read_text(encoding="utf-8")
HAND = 'on = "heart", at = [0, 0, 0.3], fingers = [0, 1, 0], palm = [0, 0, 1], elbow = [1, -1, 0]'


def show_with(tmp_path, library):
    (tmp_path / "mine.toml").write_text(library, encoding="utf-8")
    (tmp_path / "show.toml").write_text('library = ["mine.toml"]', encoding="utf-8")
    return read_show(tmp_path / "show.toml")


def play(tmp_path, library, *cues, seconds, **entrance):
    stage = Stage(library=show_with(tmp_path, library).library)
    stage.take(parse_cues([cue("enter", **entrance), *cues]))
    return Performance(run(stage, seconds), "ada")


def routine(name="r", **fields):
    return cue("routine", name=name, id="routine", **fields)


def steps(*lines):
    return f"routine.r.steps = [{', '.join(lines)}]"


def ending(performance):
    (event,) = [event for event in performance.events if event.get("id") == "routine"]
    return event


def test_the_built_in_files_pass_the_checks_that_a_users_must():
    library = extend(Library(hands_file().shapes), sorted(BUILT_IN.glob("*.toml")), checked=True)
    assert library == built_in_library()
    assert len(library.gesture) >= 26


def test_the_manual_lists_every_built_in():
    manual, library = (ROOT / "docs" / "library.md").read_text(encoding="utf-8"), built_in_library()
    assert [
        name for name in (*library.gesture, *library.routine, *library.shape) if f"`{name}`" not in manual
    ] == []


def test_a_shows_library_adds_a_gesture_and_a_style(tmp_path):
    performance = play(tmp_path, EXAMPLE, cue("gesture", name="salute"), seconds=1.1, style="guard")
    # The guard is left-handed, though Ada is not.
    assert (
        np.linalg.norm(performance.place("leftMiddleDistal") - performance.place("leftEye"), axis=1)[-1]
        < 0.12
    )
    assert performance.place("rightHand")[-1, 1] < 1.0
    assert "salute" not in built_in_library().gesture


def test_names_may_have_capitals(tmp_path):
    typed = EXAMPLE.replace("blade", "Blade").replace("salute", "Salute").replace('"left"', '"Left"')
    capitals, plain = show_with(tmp_path, typed).library, show_with(tmp_path, EXAMPLE).library
    assert (capitals.shape, capitals.gesture, capitals.style) == (plain.shape, plain.gesture, plain.style)


def test_a_routine_goes_to_its_target(tmp_path):
    post = {"cue": "mark", "name": "post", "position": [1, 2]}
    performance = play(tmp_path, EXAMPLE, post, routine("report", target="post"), seconds=8)
    assert ending(performance)["event"] == "cue.done"
    assert performance.place("hips")[-1, [0, 2]] == pytest.approx([1, 2], abs=0.12)


@pytest.mark.parametrize("name", sorted(built_in_library().routine))
def test_every_built_in_routine_finishes(name):
    cast, target = (
        (cue("enter"), cue("enter", "theo", position=[3, 1])),
        "theo" if name == "welcome" else [3, 1],
    )
    assert ending(act(*cast, routine(name, target=target), seconds=16))["event"] == "cue.done"


def test_choices_come_up_in_proportion(tmp_path):
    choice = '{ choose = [{ cue = "wait", seconds = 0.05, chance = 3 }, { cue = "wait", seconds = 0.1 }] }'
    performance = play(tmp_path, steps(choice), routine(times=300), seconds=24)
    share_of_long = (ending(performance)["time"] / 300 - 0.05) / 0.05
    assert share_of_long == pytest.approx(0.25, abs=0.07)


@pytest.mark.parametrize(
    ("meanwhile", "times", "seconds"), [("false", 1, 1.5), ("true", 1, 1.0), ("false", 2, 3.0)]
)
def test_steps_take_turns_or_overlap_and_repeat(tmp_path, meanwhile, times, seconds):
    library = steps(
        f'{{ cue = "wait", seconds = 1, meanwhile = {meanwhile} }}', '{ cue = "wait", seconds = 0.5 }'
    )
    performance = play(tmp_path, library, routine(times=times), seconds=3.2)
    assert ending(performance)["time"] == pytest.approx(seconds, abs=2 / RATE)


@pytest.mark.parametrize(
    ("step", "reason", "words"),
    [
        ('{ cue = "sit", on = "$target" }', "bad_step", '"on"'),
        ('{ cue = "sit", on = "throne" }', "bad_step", "throne"),
        ('{ cue = "gesture", name = "clap" }', "hands_full", "clap"),
    ],
)
def test_a_step_that_fails_fails_the_routine(tmp_path, step, reason, words):
    cup = {"cue": "prop", "name": "cup", "position": [-0.2, 1.0, 0.4]}
    event = ending(play(tmp_path, steps('{ cue = "take", prop = "cup" }', step), cup, routine(), seconds=4))
    assert (event["event"], event["reason"]) == ("cue.failed", reason)
    assert words in event["error"]


OTHERS = cue("enter", "mei", position=[4, 2]), cue("enter", "theo", position=[-1, 2])


@pytest.mark.parametrize(
    ("cues", "target"),
    [
        ((), [0, 4]),
        (OTHERS, "theo"),
        ((*OTHERS, cue("look", target="mei")), "mei"),
        ((*OTHERS, cue("look", target=[1, 2, 5])), [1, 2, 5]),
        ((*OTHERS, cue("look", target="mei"), cue("exit", "mei")), "theo"),
    ],
)
def test_a_routine_with_no_target_takes_the_likeliest(cues, target):
    stage = stage_with(cue("enter"), *cues, cue("routine", name="greet"))
    assert Performance(run(stage, 6), "ada").outcomes("routine") == ["done"]
    assert stage.world.actors["ada"].look.target == target


@pytest.mark.parametrize("interruption", [cue("stop", at=1), cue("gesture", name="beat", at=1)])
def test_an_interrupted_step_ends_the_routine(tmp_path, interruption):
    library = steps('{ cue = "gesture", name = "wave" }', '{ cue = "walk", to = [0, 3] }')
    performance = play(tmp_path, library, routine(), interruption, seconds=5)
    assert ending(performance)["reason"] == "interrupted"
    assert abs(performance.place("hips")[-1, 2]) < 0.1


def test_a_styles_quirk_comes_out_unasked(tmp_path):
    library = 'style.fussy.quirks = [{ gesture = "tuck_hair", every_s = 2 }]'
    performance = play(tmp_path, library, seconds=5, style="fussy")
    assert (performance.place("rightHand") - performance.place("neck"))[:, 1].max() > 0
    assert not [event for event in performance.events if event.get("cue") == "gesture"]


def one_key(fields):
    return f"gesture.g.stroke = [{{ seconds = 1, {fields} }}]"


@pytest.mark.parametrize(
    ("library", "entry", "words"),
    [
        (one_key("pulls = { head_tlit = 3 }"), "gesture.g", 'Did you mean "head_tilt"?'),
        (one_key(f"lead = {{ {HAND.replace('heart', 'hart')} }}"), "gesture.g", 'Did you mean "heart"?'),
        (one_key(f'lead = {{ {HAND}, shape = "fists" }}'), "gesture.g", 'Did you mean "fist"?'),
        (one_key(f"lead = {{ {HAND.replace('palm', 'palms')} }}"), "gesture.g", 'Did you mean "palm"?'),
        (one_key("pull = {}"), "gesture.g", 'Did you mean "pulls"?'),
        (one_key('lead = { on = "heart", at = [0, 0, 0] }'), "gesture.g", "first key needs"),
        (one_key(f"lead = {{ {HAND.replace('[0, 1, 0]', '[0, 0, 0]')} }}"), "gesture.g", "directions"),
        (one_key("pulls = { lean = nan }"), "gesture.g", "stroke[0].pulls"),
        (one_key(f"lead = {{ {HAND.replace('0.3', 'nan')} }}"), "gesture.g", "lead.at[2]"),
        (one_key("impact = true") + "\ngesture.g.repeats = [1, 32]", "gesture.g", "too many keys"),
        ("shape.s = { curl = [0, 0, 0, 0, nan], spread = 0 }", "shape.s", "curl[4]"),
        (steps('{ cue = "routine", name = "r" }'), "routine.r", "circle"),
        (steps('{ cue = "gesture", name = "wav" }'), "routine.r", 'Did you mean "wave"?'),
        (steps('{ cue = "wait", seconds = 1, chance = nan }'), "routine.r", '"chance"'),
        ("style.s.gesture_sise = 1", "style.s", 'Did you mean "gesture_size"?'),
        ('style.s.quirks = [{ gesture = "nodd", every_s = 9 }]', "style.s", 'Did you mean "nod"?'),
        ('style.s.handedness = "lefty"', "style.s", 'Did you mean "left"?'),
        ("gestures.g = {}", "", 'Did you mean "gesture"?'),
        ("version = 2", "", "version = 2"),
    ],
)
def test_a_broken_library_names_the_file_the_entry_and_the_fault(tmp_path, library, entry, words):
    with pytest.raises(UserError) as raised:
        show_with(tmp_path, library)
    for expected in ("mine.toml", entry, words):
        assert expected in str(raised.value)


def test_an_unknown_field_with_a_line_break_in_its_name_is_refused(tmp_path):
    (path := tmp_path / "odd.toml").write_text('[gesture.odd]\n"a\\nb" = 1\n', encoding="utf-8")
    with pytest.raises(UserError, match="unknown field"):
        extend(built_in_library(), [path])
