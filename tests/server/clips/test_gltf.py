from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline

from common.errors import UserError
from motion.rig.arkit import CHANNEL_INDEX
from server.clips.excerpt import WHOLE, Excerpt
from server.clips.readers.keys import KeyedCurve, rate_of
from server.importing.reading import read_animation, read_animations
from tests.clip_files import FRAMES, Z_UP, Acted, saved

ACTED = Acted("cmu")


def read(file, excerpt=WHOLE):
    return read_animation(Path("pack.glb"), excerpt, bytes(file))


@pytest.mark.parametrize("acted", [Acted(), Acted("rigify"), Acted("biped", up=Z_UP, unit_m=1)])
def test_a_glb_gives_back_its_motion(acted):
    animation = read(acted.gltf())
    assert max(acted.errors(animation)) < 0.1 and animation.rate == 30


def test_the_bind_pose_serves_where_the_default_pose_is_none():
    file = ACTED.gltf()
    joints = list(range(1, len(ACTED.names) + 1))
    places = {None: np.zeros(3)}
    for bone, node in zip(ACTED.names, joints, strict=True):
        places[bone] = places[ACTED.parents[bone]] + ACTED.offset(bone)
        file.json["nodes"][node]["rotation"] = [0.5, 0.5, 0.5, 0.5]
    binds = np.tile(np.eye(4, dtype="<f4"), (len(joints), 1, 1))
    binds[:, 3, :3] = [-places[bone] for bone in ACTED.names]
    file.add("skins", {"joints": joints, "inverseBindMatrices": file.accessor(binds.reshape(-1, 16))})
    assert max(ACTED.errors(read(file))) < 0.1


def test_several_animations_go_by_name():
    file = ACTED.gltf("Armature|Slow Walk", "Run_Fast", "Run_Fast")
    every = read_animations(Path("pack.glb"), bytes(file))
    assert {name: len(it.hips) for name, it in every.items()} == {
        "Armature|Slow Walk": FRAMES,
        "Run_Fast": FRAMES - 1,
        "Run_Fast 2": FRAMES - 2,
    }
    assert [len(read(file, Excerpt(name)).hips) for name in ("slow-walk", "runfast")] == [FRAMES, FRAMES - 1]
    with pytest.raises(UserError, match=r"pack.glb .* Choose one of: Armature\|Slow Walk, Run_Fast"):
        read(file)
    with pytest.raises(UserError, match='Did you mean "Run_Fast"'):
        read(file, Excerpt("Run_Fest"))


def test_arkit_morphs_become_the_face():
    rising = np.linspace(0, 1, FRAMES)
    animation = read(ACTED.gltf(morphs={"tail": rising, "JawOpen": rising, "eyeBlink_L": 2 * rising}))
    assert animation.has_channel.sum() == 2
    assert np.allclose(animation.face[:, CHANNEL_INDEX["jawOpen"]], rising, atol=1e-5)
    assert np.allclose(animation.face[:, CHANNEL_INDEX["eyeBlinkLeft"]], (2 * rising).clip(0, 1), atol=1e-5)
    assert not read(ACTED.gltf(morphs={"jawOpen": 0 * rising})).has_channel.any()


def test_uneven_keys_are_resampled():
    times_s = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.2, FRAMES))
    animation = read(ACTED.gltf(times_s=times_s))
    at_s = times_s[0] + np.arange(len(animation.hips)) / 60
    assert animation.rate == 60
    assert np.allclose(animation.hips[:, 2], np.interp(at_s, times_s, ACTED.truth.places[:, 0, 2]), atol=1e-5)


@pytest.mark.parametrize("rate", [12, 24, 25, 30 / 1.001, 60, 72, 120])
def test_the_rate_is_found_from_keys_with_gaps(rate):
    frames = np.flatnonzero(np.random.default_rng(1).random(400) < 0.7)
    assert rate_of(((frames - frames[0]) / rate).astype(np.float32).astype(float)) == rate


def test_splines_and_steps():
    keys_s, at_s = np.array([0, 0.4, 1.5]), np.linspace(0, 1.5, 16)
    values, slopes = np.random.default_rng(2).normal(size=(2, 3, 2))
    spline = KeyedCurve(keys_s, np.stack([slopes, values, slopes], axis=1).reshape(-1, 2), "CUBICSPLINE")
    assert np.allclose(spline.at(at_s), CubicHermiteSpline(keys_s, values, slopes)(at_s))
    assert (KeyedCurve(keys_s, values, "STEP").at(at_s) == values[[0] * 4 + [1] * 11 + [2]]).all()


def test_a_gltf_has_its_data_inside_or_beside_it(tmp_path):
    file = ACTED.gltf()
    saved(tmp_path / "my keys.bin", file.data.getvalue())
    for uri in (None, "my%20keys.bin"):
        assert max(ACTED.errors(read_animation(saved(tmp_path / "walk.gltf", file.as_text(uri))))) < 0.1
    with pytest.raises(UserError, match="in another file"):
        read_animation(Path("walk.gltf"), data=file.as_text("my%20keys.bin").encode())
    with pytest.raises(UserError, match=r'walk.gltf .*"lost.bin", which is not beside it'):
        read_animation(saved(tmp_path / "walk.gltf", file.as_text("lost.bin")))


@pytest.mark.parametrize(
    "uri", ["../keys.bin", "..%2Fkeys.bin", "..\\keys.bin", "{}", "file://{}", "link.bin"]
)
def test_a_gltf_reads_nothing_outside_its_folder(uri, tmp_path):
    file = ACTED.gltf()
    outside = saved(tmp_path / "keys.bin", file.data.getvalue())
    (folder := tmp_path / "clips").mkdir()
    if uri == "link.bin":
        try:
            (folder / uri).symlink_to(outside)
        except OSError:
            pytest.skip("This account may not make links.")
    with pytest.raises(UserError, match="outside its folder"):
        read_animation(saved(folder / "walk.gltf", file.as_text(uri.format(outside))))


def _spoil(file, accessor, value):
    view = file.json["bufferViews"][file.json["accessors"][accessor]["bufferView"]]
    file.data.getbuffer()[view["byteOffset"] + 16 :][:4] = np.float32(value).tobytes()


REFUSALS = {
    "no animation": lambda file: file.json.pop("animations"),
    "more than 1,000 animations": lambda file: file.json.update(animations=[{}] * 1001),
    "more than 10,000 joints": lambda file: file.json["nodes"].extend([{}] * 10_000),
    "do not form a tree": lambda file: file.json["nodes"][3].update(children=[0]),
    "not a humanoid": lambda file: [node.update(name="bone") for node in file.json["nodes"]],
    "keys hold more than": lambda file: file.json["accessors"][0].update(count=10**12),
    "out of order": lambda file: _spoil(file, 0, -1),
    '"Hips" has a value that is not a number': lambda file: _spoil(file, 2, np.nan),
    "meshopt": lambda file: file.json["bufferViews"][0].update(extensions={"EXT_meshopt_compression": {}}),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(cause):
    REFUSALS[cause](file := ACTED.gltf())
    with pytest.raises(UserError, match=f"^pack.glb .*{cause}"):
        read(file)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.glb", bytes(ACTED.gltf())[:-9], "cut short"),
        ("a.gltf", b"words", "not glTF"),
        ("a.fbx", b"words", "not FBX"),
        ("a.take", b"words", "take"),
        ("a.amc", b"words", "ends in one of"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_file_that_is_not_what_its_name_says(name, data, cause):
    with pytest.raises(UserError, match=f"^{name} cannot be imported.*{cause}"):
        read_animation(Path(name), data=data)
