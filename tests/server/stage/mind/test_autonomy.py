import math

import numpy as np
import pytest

from common.errors import UserError
from server.cues.parsing import parse_cues
from server.library.catalogue import built_in_library, extend
from server.stage.stage import Stage
from tests.acting import Performance, angle_deg, cue, piece, run, stage_with
from tests.minds import RATE, after, event, goals, in_order, trio

FREE = cue("autonomy")
MACHINE = piece("obstacle", "machine", position=[0, 3], facing=180, shape="machine")
VENDING = piece("obstacle", "vending", position=[3, 3], facing=180, shape="vending")


def alone(*cues):
    return stage_with(cue("enter"), *cues, rate=RATE)


def need(name, value, actor="ada"):
    return cue("need", actor, name=name, value=value)


def test_the_rainbow_is_admired_stared_at_pointed_at_and_smiled_at():
    stage = stage_with(
        cue("enter"),
        cue("enter", "theo", position=[1.5, 0], facing=-150),
        *(cue("autonomy", who, level=0.2) for who in ("ada", "theo")),
        cue("motive", name="curiosity", value=0.6),
        cue("look", "theo", target=[0, -5], steady=True),
        {"cue": "story", "theme": "conversation", "place": "outdoors", "time": "day"},
        piece("mark", "rainbow", position=[20, 25, 60], at=1),
    )
    frames = run(stage, 3.5)
    assert stage.why("ada", "point")[:2] == [
        'Ada is doing "point": the rainbow.',
        stage.why("ada", "marvel")[0],
    ]
    assert stage.why("ada", "point")[-1].endswith("Ada saw this: Ada catches sight of the rainbow.")
    frames += run(stage, 5)
    ada = Performance(frames, "ada")
    assert {"admiration", "joy"} <= {e.get("emotion") for e in ada.events}
    assert goals(ada.events, "ada")[0] == "marvel"

    def aims_at_it(start, direction):
        return angle_deg(direction, np.array([20, 25, 60]) - start) < 8

    stares = aims_at_it(ada.place("leftEye"), ada.turn("leftEye").apply([0, 0, 1]))
    arms = ((ada.place(f"{side}UpperArm"), ada.place(f"{side}Hand")) for side in ("left", "right"))
    points = np.any([aims_at_it(shoulder, hand - shoulder) for shoulder, hand in arms], axis=0)
    smile = ada.face("mouthSmileLeft")
    assert 60 < stares.argmax() < points.argmax() < smile.argmax()
    assert smile.max() > 0.6

    # Theo faces away, so he knows nothing of it until he is told.
    assert "rainbow" not in stage.describe("theo")["knows"]
    events = after(stage, cue("say", text="Look, Theo!", to="theo", act="admire", topic="rainbow"), seconds=4)
    assert "marvel" in goals(events, "theo")
    after(stage, seconds=10)
    assert stage.why("theo", "look")[-1] == "Theo was directed to."


@pytest.mark.parametrize("liking", [0.8, -0.8])
def test_a_friend_who_runs_up_with_a_camera_is_posed_for_and_an_enemy_is_fled(liking):
    stage = stage_with(
        cue("enter", "kofi", facing=0),
        cue("enter", "mei", position=[0, 14], facing=180),
        piece("prop", "camera", position=[0, 13.6], shape="camera"),
        cue("take", "mei", prop="camera"),
        cue("like", "kofi", target="mei", value=liking),
        cue("look", "kofi", target="mei", steady=True),
        cue("run", "mei", to=[0, 2], queue=True),
        cue("autonomy", "kofi", at=4),
        cue("need", "kofi", name="anxiety", value=0),
        cue("motive", "kofi", name="curiosity", value=-1),
        rate=RATE,
    )
    events = after(stage, seconds=14)
    came_to = {e["emotion"]: e["intensity"] for e in reversed(events) if e["event"] == "emotion.stirred"}
    if liking > 0:
        # As in the paper: glad for her, hopeful, and only a little afraid.
        assert came_to["happy_for"] > came_to["hope"] > came_to["fear"] > 0
        assert "pose" in goals(events, "kofi")
        assert "flee" not in goals(events, "kofi")
    else:
        assert "hope" not in came_to
        assert "flee" in goals(events, "kofi")
        assert math.hypot(*stage.describe("kofi")["position"]) > 3


def test_it_knows_only_of_what_it_has_seen():
    behind = VENDING | {"position": [0, -4], "facing": 0}
    stage = alone(
        behind, cue("autonomy", level=0.5), need("thirst", 1), cue("look", target=[0, 9], steady=True)
    )
    assert goals(after(stage, seconds=6), "ada") == []
    events = after(stage, cue("look", target="vending"), seconds=36)
    assert goals(events, "ada", "finished")[0] == "drink"
    assert stage.describe("ada")["needs"]["thirst"] < 0.3
    assert "Ada is thirsty (1.00)." in stage.why("ada", "drink")


def test_direction_wins_at_once_and_its_own_life_resumes_afterwards():
    stage = alone(MACHINE, FREE, need("energy", 1))
    assert goals(after(stage, seconds=10), "ada") == ["play"]
    events = after(stage, cue("walk", to=[-4, 0]), cue("wait", seconds=10, queue=True), seconds=14)
    assert (goals(events, "ada", "suspended"), goals(events, "ada")) == (["play"], [])
    assert stage.describe("ada")["position"] == pytest.approx([-4, 0, 0], abs=0.1)
    assert stage.why("ada") == ['Ada is doing "wait".', "Ada was directed to by the operator."]
    events = after(stage, seconds=16)
    assert [(e["goal"], e["resumed"]) for e in events if e["event"] == "goal.started"] == [("play", True)]
    assert math.dist(stage.describe("ada")["position"], [0, 0, 3]) < 1.2


@pytest.mark.parametrize("ending", [cue("autonomy", level=0), {"cue": "panic"}], ids=["the dial", "panic"])
def test_autonomy_can_be_turned_off(ending):
    stage = alone(MACHINE, FREE, need("energy", 1))
    after(stage, seconds=8)
    events = after(stage, ending, seconds=12)
    assert (goals(events, "ada"), stage.describe("ada")["goal"], stage.describe("ada")["autonomy"]) == (
        [],
        None,
        0,
    )
    assert stage.why("ada", "operate")[0].startswith("At 0 s, Ada chose to play")


def test_two_nearly_equal_wishes_do_not_take_turns():
    stage = alone(VENDING, FREE, need("thirst", 0.7), need("hunger", 0.76))
    events = after(stage, seconds=60)
    assert set(goals(events, "ada", "finished")[:2]) == {"drink", "eat"}
    assert goals(events, "ada", "suspended") == []


def test_a_thing_that_is_taken_away_is_forgotten():
    stage = alone(MACHINE, FREE, need("energy", 1))
    after(stage, seconds=8)
    events = after(stage, piece("remove", "machine"), seconds=40)
    assert goals(events, "ada", "failed") == ["play"]
    assert "play" not in goals(events, "ada")
    assert "machine" not in stage.describe("ada")["knows"]


def test_what_tastes_foul_disgusts_and_is_not_tried_again():
    fruit = piece("prop", "durian", position=[0, 0.75, 0.8], shape="snack")
    nature = piece("nature", "durian", features=["grown", "food", "spiky"], smell=0, taste=-1)
    table = piece("obstacle", "table", position=[0, 1], shape="table")
    stage = alone(table, fruit, nature, FREE, need("hunger", 0.7))
    events = after(stage, seconds=70)
    assert goals(events, "ada").count("nibble") == 1
    assert goals(events, "ada", "failed")[0] == "nibble"
    assert "disgust" in {e.get("emotion") for e in events}
    assert "It is unfamiliar, and most like a snack." in " ".join(stage.why("ada", "nibble"))


def test_a_crowd_flees_an_explosion_together():
    crowd = [f"extra {n}" for n in range(8)]
    entrances = [cue("enter", who, position=[n % 4 * 1.3, n // 4 * 1.3]) for n, who in enumerate(crowd)]
    stage = stage_with(*entrances, *(cue("autonomy", who) for who in crowd), rate=RATE)
    after(stage, event("explosion", position=[2, -5]), seconds=7)
    places = np.array([stage.describe(who)["position"] for who in crowd])
    assert np.linalg.norm(places - [2, 0, -5], axis=1).min() > 10
    assert np.linalg.norm(places - places.mean(axis=0), axis=1).max() < 4


def test_a_gift_is_met_with_thanks():
    stage = trio(cue("autonomy", level=0.4), piece("prop", "cup", position=[2, 0.4]))
    events = after(stage, cue("give", "theo", prop="cup", to="ada"), seconds=18)
    assert "thank" in goals(events, "ada")
    assert stage.describe("ada")["liking"]["theo"] > 0.1
    assert "theo" not in stage.describe("mei")["liking"]  # with no autonomy, she took no notice


MY_RULES = """
[kind.statue]
offers = { study = 1 }

[goal.study]
target = "thing"
wish = { time_night = 0.9 }
plan = [{ cue = "walk", to = "$target" }, { cue = "wait", seconds = 60 }]
during = "wait"
effects = { anxiety = -0.1 }
until = { anxiety = 0.1 }
"""


def test_an_author_can_add_a_kind_and_a_goal_that_depends_on_the_story(tmp_path):
    (path := tmp_path / "mine.toml").write_text(MY_RULES, encoding="utf-8")
    stage = Stage(0, RATE, extend(built_in_library(), [path]))
    stage.take(
        parse_cues([cue("enter"), piece("obstacle", "statue", position=[0, 4]), cue("autonomy", level=0.5)])
    )
    assert goals(after(stage, seconds=4), "ada") == []
    events = after(stage, {"cue": "story", "time": "Night"}, need("anxiety", 0.4), seconds=12)
    assert in_order(
        [e["event"] for e in events if e.get("goal") == "study"], ["goal.started", "goal.finished"]
    )
    assert stage.why("ada", "study")[-1] == "In the story, the time is night."


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("{ study = 1 }", "{ stdy = 1 }", 'line 3.*Did you mean "study"'),
        ("time_night", "curiousity", 'line 7.*Did you mean "curiosity"'),
        ('"walk"', '"wlak"', 'Did you mean "walk"'),
        ('target = "thing"', "", r"needs a \"target\""),
        ('during = "wait"', 'during = "sit"', '"during"'),
        ("until = { anxiety", "until = { thirst", "among the effects"),
        ('"$target"', '"$targt"', r'Did you mean "\$target"'),
        ('cue = "wait", seconds = 60', 'cue = "event", name = "win"', '"event" is not'),
        ('target = "thing"', 'target = "statue"', "Choose from: none, thing"),
        ("wish =", "wishes =", 'Did you mean "wish"'),
    ],
)
def test_a_mistake_in_a_rule_is_named(right, wrong, message, tmp_path):
    (path := tmp_path / "mine.toml").write_text(MY_RULES.replace(right, wrong), encoding="utf-8")
    with pytest.raises(UserError, match=message):
        extend(built_in_library(), [path])


@pytest.mark.parametrize("level", [0, 0.05, 1])
def test_a_directed_look_lasts_until_the_actors_own_life_resumes(level):
    stage = alone(MACHINE, cue("autonomy", level=level), cue("look", target="machine"))
    run(stage, 3.5)
    assert stage.why("ada", "look")[-1] == "Ada was directed to."
    run(stage, 2)
    assert (stage.why("ada", "look")[-1] == "Ada was directed to.") == (level == 0)


def test_a_curious_actor_looks_in_a_cupboard_and_shuts_it_again():
    cupboard = piece("obstacle", "cupboard", shape="cupboard", position=[0, 3], facing=180)
    events = after(alone(cupboard, cue("motive", name="curiosity", value=1), FREE), seconds=40)
    assert "look_inside" in goals(events, "ada", "finished")


@pytest.mark.parametrize(("liking", "goal"), [(1, "embrace"), (0.2, "comfort")])
def test_pity_hugs_a_friend_and_only_speaks_to_anyone_else(liking, goal):
    pities = cue("feel", emotion="pity", intensity=0.9, target="theo")
    events = after(trio(cue("like", target="theo", value=liking), FREE, pities), seconds=4)
    assert goals(events, "ada")[0] == goal
