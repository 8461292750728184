"""Inputs that once gave a fault, or were accepted and spoilt what came after."""

import json
import zipfile

import msgspec
import numpy as np
import pytest

from benchmarks.limits.making import changed_take
from common.errors import UserError
from motion.rig.proportions import measure
from motion.rig.skeleton import BONE_INDEX
from server.avatars.errors import AvatarError
from server.avatars.normalise import normalise
from server.avatars.registry import built_in_avatar
from server.avatars.surface import shape_of
from server.cues.parsing import parse_cues
from server.exports.export import export
from server.exports.options import Options
from server.library.catalogue import built_in_library, extend
from server.library.rules import STANDARDS, standards_of
from server.saves import save_file, snapshot
from server.shows.show import read_show
from server.stage.frame import POSE
from server.stage.stage import Stage
from server.takes.format import TakeError, encode_block
from server.takes.reader import TakeReader
from tests.acting import cue, outcome_events, piece, run, stage_with
from tests.avatars import Remade
from tests.fuzzing.made_files import FIXTURES, small_avatar, use_whole_take
from tests.taking import silent
from voice.engines import espeak
from voice.orders import VoiceError


def library_of(text, folder):
    (folder / "own.toml").write_text(text, encoding="utf-8")
    return extend(built_in_library(), [folder / "own.toml"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f'"{"x " * 3000}" = 1', r"line 1: A show has no .* \.\.\. .*Choose from"),
        (f'library = ["{"x" * 300}"]', "line 1, library: There is no file"),
        ('library = [""]', "line 1, library: There is no file"),
    ],
    ids=["a vast key", "a name too long for a file", "a folder"],
)
def test_shows(text, words, tmp_path):
    (tmp_path / "show.toml").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=words):
        read_show(tmp_path / "show.toml")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("event.fib.standards = { honetsy = -1 }", 'Did you mean "honesty"'),
        ("event.fib.standards = { Thrift = -1 }", 'Write it as "thrift"'),
        ("goal.nap = { plan = [{ cue = 'calm' }], wish = { time_nigth = 1 } }", 'Did you mean "night"'),
        ("goal.nap = { plan = [{ cue = 'calm' }], wish = { time = 1 } }", "as in time_night"),
    ],
)
def test_a_slip_in_a_standard_or_a_story_term_is_refused(text, words, tmp_path):
    with pytest.raises(UserError, match=words):
        library_of(text, tmp_path)


def test_standards_and_story_terms_may_be_invented(tmp_path):
    text = "event.fib.standards = { dishonesty = 1, thrift = 1 }\n"
    text += "goal.nap = { plan = [{ cue = 'calm' }], wish = { time_winter = 1 } }"
    assert standards_of(library_of(text, tmp_path)) == {*STANDARDS, "dishonesty", "thrift"}


def test_steps_that_are_not_waited_for_cannot_pile_up(tmp_path):
    steps = "{ cue = 'say', text = 'Oh.', interrupt = false, meanwhile = true }," * 50
    stage = Stage(library=library_of(f"routine.babble.steps = [{steps}]", tmp_path))
    stage.take(parse_cues([cue("enter"), cue("routine", name="babble", times=100)]))
    (failure,) = [event for event in outcome_events(run(stage, 0.2)) if event["event"] == "cue.failed"]
    assert "200 steps going at once" in failure["error"]


@pytest.mark.parametrize(("name", "code"), [("French", "fr"), ("german", "de"), ("English", "en")])
def test_a_language_by_name_suggests_its_code(name, code):
    with pytest.raises(VoiceError, match=f"Did you mean '{code}'"):
        espeak.read(("Oh.",), name, 1.0)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda file: file["meshes"][0]["primitives"][0].update(material=9), "damaged"),
        (lambda file: file["materials"][0]["normalTexture"].update(index=3), "damaged"),
        (lambda file: file["extensions"]["VRMC_vrm"]["meta"].update(authors=7), "damaged"),
        (lambda file: file["nodes"][52].update(translation=[-255, 0, 0]), "over 10 m from its hips"),
        (lambda file: file["materials"][0].update(emissiveFactor="red"), "emissiveFactor"),
        (
            lambda file: file["materials"][0].update(pbrMetallicRoughness={"baseColorTexture": {"index": 3}}),
            "damaged",
        ),
        (lambda file: file["meshes"][0]["primitives"][0]["attributes"].update(TEXCOORD_0=0), "TEXCOORD_0"),
    ],
)
def test_an_avatar_that_could_not_be_exported_is_not_worn(change, words):
    change((file := Remade(small_avatar())).json)
    with pytest.raises(AvatarError, match=words):
        normalise(bytes(file))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (["UPDATE blocks SET ticks = 9e18"], "<= 1000"),
        (
            ["UPDATE blocks SET ticks = 1, data = ? WHERE track = 0", encode_block(np.zeros(1, POSE))],
            "missing|range",
        ),
        (["UPDATE tracks SET end_tick = 1e9"], "outside the take"),
        (["UPDATE tracks SET size = '[1, 1, NaN]' WHERE size IS NOT NULL"], "malformed"),
        (["UPDATE tracks SET shape = 'ring' WHERE shape IS NOT NULL"], 'the shape "ring"'),
        (["REPLACE INTO meta VALUES ('wall_clock', '1e300')"], "wall_clock"),
        (["UPDATE avatars SET offsets = '[[0, 0, 0]]'"], "length"),
        (["UPDATE avatars SET file = 9000000000"], "Expected `bytes`"),
        (["DELETE FROM avatars"], "avatar .* is missing"),
        (["UPDATE clips SET end_s = 9e999"], "<= 1"),
        (["UPDATE clips SET sample_rate = 0"], ">= 1000"),
        (["UPDATE cuts SET tick = -1"], ">= 0"),
        (["UPDATE events SET event = json_remove(event, '$.time')"], "`time`"),
        (["UPDATE events SET event = json_remove(event, '$.fields')"], 'has no "fields"'),
        (["UPDATE cues SET cue = json_remove(cue, '$.actor')"], 'has no "actor"'),
    ],
)
def test_takes(change, words, tmp_path):
    (path := tmp_path / "odd.take").write_bytes(changed_take(*change))
    with pytest.raises(TakeError, match=rf"odd\.take is damaged.*({words})"):
        use_whole_take(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda file: file.json["materials"][0].update(alphaCutoff=np.nan),
        lambda file: file.vrm["expressions"]["custom"]["eyeWideRight"]["morphTargetBinds"][0].update(
            weight=1e300
        ),
        lambda file: file.array(file.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"], 3).fill(
            np.nan
        ),
    ],
)
def test_a_stored_avatar_with_a_number_that_is_not_finite_is_not_exported(change, tmp_path):
    change(file := Remade(small_avatar()))
    (path := tmp_path / "odd.take").write_bytes(changed_take("UPDATE avatars SET file = ?", bytes(file)))
    with TakeReader(path) as take, pytest.raises(TakeError, match=r"cannot be read\. It is damaged"):
        export(take, tmp_path, ["glb"], Options(), silent)


def reopened(stage, change, folder):
    """As by another build."""
    contents = json.loads(save_file.pack(stage).contents) | {"build": "another"}
    change(contents)
    with zipfile.ZipFile(folder / "odd.save", "w") as archive:
        archive.writestr(save_file.CONTENTS, msgspec.json.encode(contents))
    return save_file.open_save(folder / "odd.save").snapshot


def test_a_prop_that_is_held_beyond_the_floors_edge_is_restored(tmp_path):
    edge = cue("enter", position=[1000, 1000], facing=45, left_hand="cup")
    run(stage := stage_with(piece("prop", "cup", position=[0, 0]), edge), 0.2)
    assert max(stage.world.set.position("cup")) > 1000
    assert reopened(stage, lambda contents: None, tmp_path).actors["ada"].holding[0] == "cup"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda save: save.update(seed=2**64), "damaged"),
        (lambda save: save["minds"]["ada"].update(thought_s=1e300), "out of range"),
        (lambda save: save["minds"]["ada"].update(motives={"power": 9}), "from -1 to 1"),
        (
            lambda save: save["library"].update(routine={"a": {"steps": [{"cue": "routine", "name": "a"}]}}),
            "circle",
        ),
    ],
)
def test_saves(change, words, tmp_path):
    with pytest.raises(UserError, match=rf"odd\.save .*{words}"):
        reopened(stage_with(cue("enter")), change, tmp_path)


def test_a_hand_with_no_palm_is_refused():
    file = Remade(small_avatar())
    file.nodes[file.bones["leftMiddleProximal"]]["translation"] = [0, 0, 0]
    with pytest.raises(AvatarError, match="starts at the wrist"):
        normalise(bytes(file))


def test_a_body_with_short_thighs_and_no_skin_below_them_is_measured():
    joints = built_in_avatar("ada").rig.rest.copy()
    knees = [BONE_INDEX[f"{side}LowerLeg"] for side in ("left", "right")]
    joints[knees, 1] = joints[BONE_INDEX["leftUpperLeg"], 1] - 0.05
    rig = measure(shape_of(joints, np.zeros((0, 3)), np.zeros(0, int)))
    assert (rig.girth.radius > 0).all()


def test_an_actor_with_a_blank_name_can_be_saved():
    packed = save_file.pack(stage_with(cue("enter", " ")))
    assert msgspec.json.decode(packed.contents, type=save_file.Contents).stage[0].name


def test_a_cue_that_slow_motion_put_off_past_the_latest_time_survives_two_restores(tmp_path):
    stage = stage_with(cue("enter"), cue("calm", at=9e6), {"cue": "speed", "value": 0.05})
    [(_, waiting)] = reopened(stage, lambda contents: None, tmp_path).waiting
    assert waiting.at == 1e7


def test_a_play_whose_next_line_is_due_past_the_latest_time_can_still_be_saved():
    opened = save_file.open_save(FIXTURES / "version_1_mid_play.save").snapshot
    opened.performance.last_end_s = 2.0**31
    snapshot.load(stage := Stage(rate=opened.rate), opened)
    run(stage, 3)
    assert [waiting.at for _, waiting in snapshot.decode(snapshot.save(stage)).waiting] == [1e7]
