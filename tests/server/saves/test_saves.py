import json
import random
import zipfile
from pathlib import Path

import msgspec
import pytest

from common.errors import UserError
from server.avatars.registry import admit, built_in_avatar
from server.cues.parsing import parse_cues
from server.library.catalogue import built_in_library, extend
from server.live.live_stage import LiveStage
from server.saves import save_file, seals, snapshot
from server.shows.show import read_show
from server.stage.stage import Stage
from tests.acting import contents, cue, held, piece, run, stage_with
from tests.minds import RATE, after, event, goals
from tests.server.saves.saving import opened
from tests.server.screenplay.directing.rehearsing import TALK, Run

FIXTURE = Path(__file__).parents[2] / "fixtures" / "version_1.save"
MY_LIBRARY = Path(__file__).parents[3] / "examples" / "my_library.toml"
RULE = '[event.unveil]\ntext = "{by} unveils {topic}"\ngood = 0.4\n'


def afternoon(folder):
    """The stage of the fixture."""
    (folder / "rules.toml").write_text(RULE, encoding="utf-8")
    stage = Stage(3, RATE, extend(built_in_library(), [MY_LIBRARY, folder / "rules.toml"]))
    cues = [
        piece("obstacle", "arcade", position=[0, 3], facing=180, shape="machine"),
        piece("seat", "bench", position=[4, 0], shape="bench"),
        piece("prop", "mug", position=[4, 1]),
        piece("nature", "mug", taste=-0.5),
        {"cue": "story", "time": "night"},
        cue("enter"),
        cue("enter", "Guard #2", seat="bench", right_hand="mug"),
        cue("enter", "theo", position=[-3, 0]),
        cue("autonomy"),
        cue("motive", name="curiosity", value=0.7),
        held("anger", "guard_2", target="theo"),
        cue("mask", "guard_2", emotion="anger", behind="joy"),
        event("betray", by="theo", to="ada", witnesses=["ada"], at=1),
        event("win", to="guard_2", likelihood=0.8, witnesses=["guard_2"], at=2),
        cue("walk", "theo", to=[-3, 9], at=5),
        event("lose", to="guard_2", witnesses=["guard_2"], at=12),
    ]
    stage.take(parse_cues(cues))
    run(stage, 8)
    return stage


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saves")
    stage = afternoon(folder)
    save_file.write_save(save_file.pack(stage), folder / "afternoon.save")
    return stage, folder / "afternoon.save"


def repacked(path, folder, changes):
    """With sound checksums, as an archiver would leave it. A member changed to None is left out."""
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(folder / "repacked.save", "w") as new:
        for name, data in ({name: old.read(name) for name in old.namelist()} | changes).items():
            if data is not None:
                new.writestr(name, data)
    return folder / "repacked.save"


def member(path, name):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name)


def test_a_save_runs_on_as_if_it_had_never_stopped(saved):
    stage, exact = opened(saved[1])
    assert exact
    assert contents(run(stage, 20)) == contents(run(saved[0], 20))


def test_a_version_1_save_from_another_build_opens_whole():
    stage, exact = opened(FIXTURE)
    ada, guard = stage.describe("ada"), stage.describe("guard_2")
    assert (exact, stage.time, stage.seed, stage.world.story) == (False, 8, 3, {"time": "night"})
    assert (ada["autonomy"], ada["motives"]["curiosity"], ada["knows"]["arcade"]) == (1, 0.7, "machine")
    assert [memory["text"] for memory in ada["memories"]] == ["Theo betrays Ada"]
    assert ada["liking"]["theo"] < -0.2
    assert stage.why("ada", "anger")[-1] == "At 1 s, Ada was told this: Theo betrays Ada."
    assert (guard["name"], guard["seat"], guard["holding"]) == ("Guard #2", "bench", {"right": "mug"})
    assert guard["mask"] == {"emotion": "anger", "behind": "joy", "effort": 1}
    assert stage.world.natures["mug"].taste == -0.5

    events = after(stage, event("unveil", by="theo", topic="mug"), seconds=12)
    assert "play" in goals(events, "ada")
    assert stage.describe("theo")["position"] == pytest.approx([-3, 0, 9], abs=0.1)
    assert "disappointment" in stage.describe("guard_2")["emotions"]


@pytest.mark.parametrize("show", ["mall", "park"])
def test_whatever_is_saved_can_be_rebuilt_by_another_build(show, tmp_path, monkeypatch):
    stage = Stage(0, RATE)
    stage.take(read_show(MY_LIBRARY.with_name(f"{show}.toml")).cues)
    wordy = event("betray", by="b" * 64, topic="t" * 64, text="x" * 200, good=-1, witnesses=["ada"])
    for _ in range(3):
        after(stage, wordy, seconds=6)
        save_file.write_save(save_file.pack(stage), tmp_path / "day.save")
        with monkeypatch.context() as later:
            later.setattr(snapshot, "BUILD_ID", "another")
            rebuilt, exact = opened(tmp_path / "day.save")
        assert not exact
        run(rebuilt, 0.05)
        run(stage, 0.05)
        for who in stage.world.actors:
            was, now = stage.describe(who), rebuilt.describe(who)
            beside = was["goal"] == "ride the seesaw"  # a rider is stood beside it
            assert now["position"] == pytest.approx(was["position"], abs=1.0 if beside else 0.1)
            assert (now["knows"].keys(), now["liking"]) == (was["knows"].keys(), was["liking"])


def test_any_number_of_live_restores_ends_what_was_under_way_and_fits_the_wire():
    stage, revisions = LiveStage(rate=RATE), []
    stage.take(parse_cues([cue("enter"), piece("prop", "cup", position=[1, 1])]))
    for _ in range(40):
        saved = snapshot.decode(snapshot.save(stage))
        after(stage, cue("walk", to=[0, 9], id="going"), cue("calm", at=99, id="later"), seconds=0.1)
        stage.go_back_to(saved)
        frame = stage.step()
        ends = {e["id"]: e["reason"] for e in frame.events if "id" in e}
        assert (frame.cut, ends) == (True, {"going": "interrupted", "later": "interrupted"})
        revisions.append(frame.cast.revision)
    assert revisions == sorted(set(revisions))
    assert revisions[-1] < 200  # the wire has 32 bits for it


def test_a_later_version_is_refused_by_name(tmp_path):
    with zipfile.ZipFile(tmp_path / "later.save", "w") as archive:
        archive.writestr("stage.json", json.dumps({"version": 2, "cast": "otherwise"}))
    with pytest.raises(UserError, match=r"later\.save is a version 2 save"):
        save_file.open_save(tmp_path / "later.save")


def test_a_damaged_save_gives_a_clear_error_or_the_same_stage(saved, tmp_path):
    dice, whole, refused, opens = random.Random(1), saved[1].read_bytes(), 0, 0
    rebuilt = save_file.open_save(repacked(saved[1], tmp_path, {save_file.EXACT: None})).snapshot.records
    good = save_file.open_save(saved[1]).snapshot.records
    for n in range(60):
        at = dice.choice([dice.randrange(len(whole)), len(whole) - dice.randint(1, 140)])
        damaged = whole[:at] if n % 3 == 0 else whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]
        (tmp_path / "hurt.save").write_bytes(damaged)
        try:
            hurt = save_file.open_save(tmp_path / "hurt.save")
            assert hurt.snapshot.records == (good if hurt.exact else rebuilt)
            opens += 1
        except UserError as error:
            refused += "hurt.save" in str(error)
    assert refused + opens == 60 and refused > 20 and opens > 10


def test_raw_memory_is_used_only_under_this_installation_s_seal(saved, tmp_path, monkeypatch):
    exact = msgspec.msgpack.decode(member(saved[1], save_file.EXACT))
    noise = msgspec.msgpack.encode(exact | {"records": random.Random(0).randbytes(len(exact["records"]))})
    assert opened(repacked(saved[1], tmp_path, {}))[1]
    for changes in (
        {save_file.EXACT: noise},
        {save_file.EXACT: b""},
        {save_file.LABEL: None},
        {save_file.LABEL: "{"},
    ):
        stage, is_exact = opened(repacked(saved[1], tmp_path, changes))
        assert not is_exact and len(run(stage, 1)[-1].poses) == 3
    monkeypatch.setattr(seals, "_key_in", lambda folder: b"another installation's")
    assert not opened(saved[1])[1]


def test_an_edit_of_the_contents_is_played(saved, tmp_path):
    contents = json.loads(member(saved[1], save_file.CONTENTS))
    next(cue for cue in contents["stage"] if cue.get("name") == "arcade")["position"] = [7, 7]
    as_notepad_saves = json.dumps(contents, indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    stage, exact = opened(repacked(saved[1], tmp_path, {save_file.CONTENTS: as_notepad_saves}))
    assert not exact and list(stage.world.set.position("arcade")) == [7, 0, 7]


def test_a_rebuilt_save_keeps_speed_tastes_and_what_an_engine_holds(tmp_path):
    play, taste = Run(TALK), {"always": {"shrug": 3.0}}
    play.stage.director.performance.tastes = {"ada": taste}
    arm = {"leftUpperArm": [0.0, 0.0, 0.6, 0.8]}
    play.wait(1).cue("speed", value=0.5).cue("hold")
    play.cue("pose", actor="theo", position=[1, 1], facing=40, bones=arm, face={"jawOpen": 0.5}, weight=0.7)
    save_file.write_save(save_file.pack(play.wait(3).stage), tmp_path / "a.save")
    stage, exact = opened(repacked(tmp_path / "a.save", tmp_path, {save_file.EXACT: None}))
    was, now = (it.world["theo"].body.external for it in (play.stage, stage))
    assert (exact, stage.speed, stage.world.actors["ada"].taste) == (False, 0.5, taste)
    assert now.owns_root and [*now.position, now.heading] == pytest.approx([*was.position, was.heading])
    assert (now.weight == was.weight).all() and (now.face_weight == was.face_weight).all()
    assert now.rotation == pytest.approx(was.rotation) and now.weight.max() == 0.7


def test_the_first_release_s_saves_keep_their_speed():
    stage, exact = opened(FIXTURE.with_name("version_1_slow.save"))
    assert (exact, stage.speed, list(stage.world.actors)) == (False, 0.5, ["ada"])


@pytest.mark.parametrize("changes", [{}, {save_file.EXACT: None}])
def test_a_save_keeps_its_own_avatar_when_the_file_has_since_been_edited(changes, tmp_path, monkeypatch):
    for registry in ("_own_by_name", "_own_by_file"):
        monkeypatch.setattr(f"server.avatars.registry.{registry}", {})
    then, stage = admit("hero.vrm", built_in_avatar("mei").vrm), Stage(rate=RATE)
    stage.take(parse_cues([cue("enter", body="hero"), cue("enter", "theo", body="hero", at=0.1)]))
    save_file.write_save(save_file.pack(stage), tmp_path / "a.save")
    for registry in ("_own_by_name", "_own_by_file"):
        monkeypatch.setattr(f"server.avatars.registry.{registry}", {})
    assert admit("hero.vrm", built_in_avatar("kofi").vrm).name == "hero"
    stage, exact = opened(repacked(tmp_path / "a.save", tmp_path, changes))
    assert exact == (not changes)
    assert [member.avatar.sha256 for member in run(stage, 0.5)[-1].cast.members] == [then.sha256] * 2


def test_a_walk_that_the_stage_gave_itself_at_the_floors_edge_can_be_saved():
    stage = stage_with(cue("enter", position=[1000, 1000]), cue("test_pattern"))
    for _ in range(20):
        run(stage, 1)
        assert snapshot.decode(save_file.pack(stage).exact).tick == stage.tick
