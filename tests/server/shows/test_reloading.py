"""A stage written as a show, and an edited show carried on to a running stage."""

import math
from pathlib import Path

import numpy as np
import pytest

from common.errors import UserError
from server.avatars.registry import CAST_FOLDER
from server.cues.parsing import parse_cues
from server.shows.reloading import revise
from server.shows.show import check_show, read_show
from server.shows.writing import write_show
from server.stage.rebuilding import cues_that_rebuild
from server.stage.stage import Stage
from tests.acting import Performance, cue, held, piece, run
from tests.speaking import events

LIBRARY = (Path(__file__).parents[3] / "examples/my_library.toml").read_text(encoding="utf-8")
SHOW = """library = ["own.toml"]
cues = [
    { cue = "feel", actor = "ada", emotion = "fear", at = 3 },
    { cue = "calm", actor = "theo" },
]

[obstacles.table]
shape = "table"
position = [-1.5, 1]

[seats.stool]
position = [2, 0]
facing = -70

[props.cup]
position = [-1.3, 0.9]

[cast.ada]
position = [-0.6, 0]
style = "guard"
temperament = { openness = 0.5 }

[cast.theo]
position = [1, 1]
"""
KEPT = (
    "name",
    "body",
    "style",
    "voice",
    "holding",
    "seat",
    "liking",
    "temperament",
    "gains",
    "mood_held",
    "tracking",
)


class House:
    """A stage and the files that it came from."""

    def __init__(self, folder, show=SHOW):
        self.folder = folder
        self.show = self.read(show, LIBRARY)
        self.stage = Stage(self.show.seed, library=self.show.library)
        self.stage.take(self.show.cues)

    def read(self, show, library):
        (self.folder / "own.toml").write_text(library, encoding="utf-8")
        (self.folder / "show.toml").write_text(show, encoding="utf-8")
        check_show(read := read_show(self.folder / "show.toml"))
        return read

    def edit(self, show=SHOW, library=LIBRARY):
        revise(self.stage, self.show, new := self.read(show, library))
        self.show = new

    def direct(self, *cues, seconds):
        self.stage.take(parse_cues(list(cues)))
        return run(self.stage, seconds)

    def saved(self, *outputs):
        return write_show(cues_that_rebuild(self.stage.world), self.stage.seed, outputs, self.show)


@pytest.fixture
def house(tmp_path):
    return House(tmp_path)


def mid_scene(house):
    return house.direct(
        cue("enter", 'Guard "2" <b>\\', body="kofi", voice="espeak:fr", position=[0, -2], facing=135),
        piece("mark", "door", position=[0, 4], facing=20),
        piece("mark", "spot", position=[1, 4]),
        piece("prop", "book", shape="book", position="table"),
        cue("take", prop="cup", hand="left"),
        cue("sit", "theo", on="stool"),
        cue("like", target="theo", value=-0.4),
        cue("temperament", "theo", neuroticism=0.7),
        cue("gain", layer="noise", value=0.3),
        cue("mood", "theo", arousal=0.5, hold=True),
        held("anger", "theo", target="ada", cause="the tea"),
        cue("track", region="left_hand", weight=0.5, only=True),
        cue("look", "theo", target="ada"),
        seconds=9,
    )


def test_a_saved_show_gives_the_same_stage(house, tmp_path):
    last = mid_scene(house)[-1]
    assert house.stage.describe("theo")["seat"] and house.stage.describe("ada")["holding"]
    assert "[marks.door]\nposition = [0.0, 4.0]\nfacing = 20.0\n\n" in house.saved()
    again = House(tmp_path, house.saved())
    first, *_ = frames = run(again.stage, 1)
    assert not events(frames, "cue.failed")
    for member in last.cast.members:
        was, now = house.stage.describe(member.id), again.stage.describe(member.id)
        assert {key: now[key] for key in KEPT} == {key: was[key] for key in KEPT}
        assert now["feelings"] == [feeling for feeling in was["feelings"] if feeling["held"]]
        assert now["position"] == pytest.approx(was["position"], abs=0.03)
        assert now["facing"] == pytest.approx(was["facing"], abs=2)
        hips = [Performance([frame], member.id).place("hips")[0, 1] for frame in (last, first)]
        assert hips[0] == pytest.approx(hips[1], abs=0.02), "A sitter is seated from the first frame."
    assert {thing[:4] for thing in first.cast.things} == {thing[:4] for thing in last.cast.things}
    for thing in last.cast.things:
        was, now = (Performance([frame], "ada").thing(thing.id)[0] for frame in (last, first))
        assert math.dist(was["position"], now["position"]) < (0.15 if thing.id == "cup" else 1e-3)
        assert thing.id == "cup" or abs(was["rotation"] @ now["rotation"]) == pytest.approx(1)


def test_a_saved_show_keeps_each_place_on_a_bench_and_a_seesaw(tmp_path):
    seats = "[seats]\nbench = { shape = 'bench', position = [4, 0] }\n"
    seats += "seesaw = { shape = 'seesaw', position = [0, 0] }"
    house = House(tmp_path, seats)
    sitters = cue("enter", seat="bench", position=[3, 1]), cue("enter", "theo", seat="bench", position=[3, 1])
    house.direct(*sitters, cue("enter", "mei", position=[0, -2]), cue("ride", "mei", on="seesaw"), seconds=5)
    again = House(tmp_path, house.saved())
    assert {t[:4] for t in run(again.stage, 5)[-1].cast.things} == {
        t[:4] for t in house.stage.step().cast.things
    }
    for who, seat in (("ada", "bench"), ("theo", "bench"), ("mei", "seesaw")):
        was, now = house.stage.describe(who), again.stage.describe(who)
        assert now["seat"] == seat and now["position"] == pytest.approx(was["position"], abs=0.1)


def test_a_saved_show_names_only_the_files_that_its_show_did(tmp_path):
    (tmp_path / "own_body.vrm").write_bytes((CAST_FOLDER / "mei.vrm").read_bytes())
    own = "ada=127.0.0.1:1,avatar=own_body.vrm"
    house = House(tmp_path, f'{SHOW}body = "own_body.vrm"\n[outputs]\nvmc = ["{own}"]\ntakes = "kept"')
    body, by_option = (
        house.stage.describe("theo")["body"],
        f"theo=127.0.0.1:2,avatar={tmp_path}/a,b.vrm,rate=30",
    )
    text = house.saved(("vmc", own, body), ("vmc", by_option, body))
    again = House(tmp_path, text)
    assert tmp_path.name not in text and again.show.takes == tmp_path / "kept"
    assert again.show.outputs == (("vmc", own), ("vmc", "theo=127.0.0.1:2,rate=30,avatar=own_body.vrm"))
    assert again.stage.describe("theo")["body"] == house.stage.describe("theo")["body"] != "theo"


def test_saving_over_the_running_show_disturbs_nobody(house):
    mid_scene(house)
    house.edit(house.saved())
    frames = run(house.stage, 1)
    assert {event["cue"] for event in events(frames, "cue.started")} <= {"turn"}
    assert house.stage.describe("theo")["seat"] and house.stage.describe("ada")["holding"]
    assert not any(frame.cut for frame in frames) and not events(frames, "cue.failed")


def test_only_the_edits_are_applied(house):
    moved = piece("obstacle", "table", position=[-3, 1])
    house.direct(cue("cut", position=[0, 3]), held("joy"), held("pride", "theo"), moved, seconds=1)
    edited = (
        SHOW.replace("openness = 0.5", "extraversion = 0.2")
        .replace('"fear"', '"hope"')
        .replace('shape = "table"', 'shape = "table"\nsize = [2, 1]')
        .replace("[props.cup]", "[props.mug]")
        .replace("position = [1, 1]", 'position = [1, 2]\nname = "Theodore"\nvoice = "mei"')
    )
    house.edit(edited + "[cast.mei]")
    frames = run(house.stage, 4)
    ada, theo, things = *map(house.stage.describe, ("ada", "theo")), house.stage.world.set
    assert ada["position"] == pytest.approx([0, 0, 3], abs=0.01) and set(ada["emotions"]) == {"joy", "hope"}
    assert {trait: value for trait, value in ada["temperament"].items() if value} == {"extraversion": 0.2}
    assert theo["position"] == pytest.approx([1, 0, 2], abs=0.1) and not any(frame.cut for frame in frames)
    assert (theo["voice"], list(theo["emotions"])) == ("mei", ["pride"])
    assert [member.name for member in frames[0].cast.members] == ["Ada", "Theodore", "Mei"]
    assert set(things.things) == {"table", "stool", "mug"}
    assert (things.things["table"].size[0], things.position("table").x) == (2, -3)


def test_an_edit_that_the_stage_refuses_changes_nothing(house):
    house.direct(piece("mark", "mei", position=[0, 0]), seconds=0.1)
    with pytest.raises(UserError, match=r'show\.toml, line 26, cast\.mei: "mei" is already on stage'):
        house.edit(SHOW + "[cast.kofi]\n[cast.mei]", LIBRARY.replace("salute", "hail"))
    assert "kofi" not in house.stage.world.actors and "salute" in house.stage.world.library.gesture


def test_a_gesture_survives_its_own_removal(house, tmp_path):
    undisturbed = House(tmp_path)
    for each in (house, undisturbed):
        each.direct(cue("gesture", name="salute", id="running"), seconds=0.4)
    house.direct(cue("gesture", name="salute", queue=True, id="queued"), seconds=0)
    house.edit(library=LIBRARY.replace("salute", "hail"))
    frames, expected = run(house.stage, 2.5), run(undisturbed.stage, 2.5)
    assert Performance(frames, "ada").outcomes("gesture") == ["interrupted", "done"]
    assert [frame.poses.tobytes() for frame in frames] == [frame.poses.tobytes() for frame in expected]


def test_a_style_changes_softly_and_keeps_the_directors_gains(house):
    before = house.direct(cue("gain", layer="noise", value=0), cue("gain", layer="hands", value=0), seconds=1)
    house.edit(
        library=LIBRARY.replace("chest_lift = -4 }\ngait", "chest_lift = 25 }\nlayers = { sway = 0 }\ngait")
    )
    ada = Performance(before[-10:] + run(house.stage, 1.5), "ada")
    pitch = ada.angles_deg("upperChest")[1]
    assert pitch[-1] - pitch[0] > 5 and abs(np.diff(pitch)).max() < 1.5
    assert house.stage.describe("ada")["gains"].items() >= {"noise": 0, "sway": 0, "face": 1}.items()


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("facing = -70", "facing = = 70"),
        ("facing = -70", "facng = -70"),
        ("facing = -70", 'facing = "far"'),
        ('style = "guard"', 'style = "gaurd"'),
        ("openness", "opennes"),
        ('actor = "theo"', 'actor = "teo"'),
        ('"fear"', '"feer"'),
        ("[props.cup]", "[propz.cup]"),
        ("[props.cup]", "[props.cup.x]"),
        ('"own.toml"', '"lost.toml"'),
        ("[cast.theo]\nposition = [1, 1]", "[outputs]\nvmc = 7"),
        ("[cast.theo]\nposition = [1, 1]", "[cast.theo]\nposition = [1, 1"),
        ("hold_s = 0.8", "hold_s = -1"),
        ("seconds = 0.2", "secnds = 0.2"),
        ("seconds = 0.2", 'seconds = "quick"'),
        ("lip_presser", "lip_preser"),
        ('shape = "blade"', 'shape = "blaid"'),
        ('to = "$target"', 'too = "$target"'),
        ('name = "nod"', 'name = "nood"'),
        ("arm_swing", "arm_swnig"),
        ("arm_swing = 1.4", "arm_swing = 9"),
        ('"left"', '"lefty"'),
        ("roll_shoulders", "roll"),
    ],
)
def test_a_mistake_is_told_with_its_file_and_line(house, right, wrong):
    name, text = ("show", SHOW) if right in SHOW else ("own", LIBRARY)
    line = text[: text.index(right)].count("\n") + 1 + wrong.count("\n")
    with pytest.raises(UserError, match=rf"{name}\.toml.*line {line}\b"):
        house.edit(SHOW.replace(right, wrong), LIBRARY.replace(right, wrong))


def test_lines_are_counted_through_any_way_of_writing_toml(house):
    text = """# [cast.ada] = "
[CAST]
'Guard ]#2'.name = '''A ' " [
cast.ada]'''
"a\\"=".voice = \"\"\"ada\"\"\"  # {
[[cues]]
cue = "calm"
actor = "a"
[[ cues ]]
cue = "feel"
actor = "a"
emotion = "feel"
"""
    with pytest.raises(UserError, match="line 12, cue 2: There is no emotion"):
        house.edit(text)
