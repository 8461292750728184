import json
import os
import re
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from common.errors import UserError
from motion.clips.preparing import prepare
from motion.clips.store import STORE
from server.cli.app import app
from server.clips import registry
from server.clips.errors import ClipError
from server.clips.format import CHECKSUM, HEADER, decode_clip, digest_of, encode_clip
from server.clips.importer import IMPORTER, ClipImporter
from server.clips.orders import ImportOrder
from server.clips.registry import Excerpt, admit, admit_all, admit_every, admit_file, clip_with_id, readmit
from server.importing.reading import read_animation
from tests.clip_files import FRAMES, Acted, saved
from tests.server.exports.scene import exported

ACTED = Acted("cmu")
VERSION_1 = Path(__file__).parents[2] / "fixtures" / "version_1.clip"


def resealed(data):
    return data[: -CHECKSUM.size] + CHECKSUM.pack(zlib.crc32(data[: -CHECKSUM.size]))


def test_a_file_is_stored_as_its_data_prepares(tmp_path):
    clip = admit_file(saved(tmp_path / "Big Wave.BVH", ACTED.bvh()))
    assert re.fullmatch(r"big_wave\.[0-9a-f]{16}\.clip", clip.id) and clip_with_id(clip.id) is clip
    assert max(ACTED.errors(decode_clip(clip.data))) < 0.01
    frames, facts = prepare(decode_clip(clip.data))
    assert STORE.frames_of(clip.stored).tobytes() == frames[1:-1].tobytes() and clip.stored.facts == facts
    assert admit("Big Wave.BVH", ACTED.bvh().encode()) is clip and clip_with_id("wave") is None


def test_a_file_is_imported_again_only_when_it_or_its_data_changes(tmp_path, monkeypatch):
    file = ACTED.gltf()
    path, keys = (
        saved(tmp_path / "a.gltf", file.as_text("a.bin")),
        saved(tmp_path / "a.bin", file.data.getvalue()),
    )
    first = admit_file(path)
    with monkeypatch.context() as patch:
        patch.setattr(registry, "IMPORTER", None)
        assert admit_file(path) is first
    saved(keys, ACTED.gltf(times_s=np.arange(FRAMES) / 24).data.getvalue())
    os.utime(keys, (1, 1))
    assert admit_file(path).stored.facts.rate == 24


def test_every_animation_of_a_file(tmp_path):
    data = bytes(ACTED.gltf("Walk", "Run"))
    every = admit_all(path := saved(tmp_path / "pack.glb", data))
    assert list(every) == ["Walk", "Run"] and every == admit_every("pack.glb", data)
    assert admit_file(path, Excerpt("run")) is every["Run"] and every["Run"].id.startswith("run.")
    assert list(admit_every("one.glb", bytes(ACTED.gltf("Walk")))) == [""]


def test_a_clip_of_the_first_release_is_read_and_keeps_its_id(tmp_path):
    data = VERSION_1.read_bytes()
    animation = decode_clip(data)
    assert animation.rate == 30 and animation.has_bone.sum() == 22 and animation.face[-1].sum() == 1
    assert animation.hips[-1] - animation.hips[0] == pytest.approx([0.5, 0.15, 1.0], abs=1e-5)
    clip = readmit(id := f"old.{digest_of(data)}.clip", data)
    assert (clip.id, clip.data) == (id, data) and admit_file(saved(tmp_path / id, data)) is clip
    assert admit_file(tmp_path / id, Excerpt("", 0, 0.1)).stored.facts.frames == 4
    with pytest.raises(UserError, match="damaged"):
        readmit(id, data + b"\0")


def test_a_damaged_clip_is_refused():
    data = VERSION_1.read_bytes()
    flipped = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in range(0, len(data), 7)]
    animation = decode_clip(data)
    unsound = [
        encode_clip(animation._replace(**{field: getattr(animation, field) * factor}))
        for field, factor in (("rest", 0), ("hips", np.nan), ("rotations", 2), ("face", -1), ("rate", 0))
    ]
    for damaged in (*flipped, *unsound, data[:-1], data[:50], resealed(data[: HEADER.size + 40])):
        with pytest.raises(ClipError):
            decode_clip(damaged)
    with pytest.raises(UserError, match="A later Offbook"):
        read_animation(Path("new.clip"), data=resealed(data[:8] + b"\2" + data[9:]))


def test_a_full_server_refuses_more(monkeypatch):
    monkeypatch.setattr(registry, "MAX_HELD_FRAMES", STORE.used_frames + FRAMES + 5)
    with pytest.raises(UserError, match=r'full.glb \("Two"\).* A server holds'):
        admit_every("full.glb", bytes(ACTED.gltf("One", "Two")))


def test_a_refusal_keeps_the_process_and_a_lost_one_is_replaced(tmp_path):
    with pytest.raises(UserError, match=r"Cannot read .*lost\.bvh"):
        admit_file(tmp_path / "lost.bvh")
    child = IMPORTER._child
    with pytest.raises(UserError, match=r"bad\.bvh, line 1"):
        admit("bad.bvh", b"words")
    assert IMPORTER._child is child
    child.kill()
    child.wait()
    assert admit("after.bvh", ACTED.bvh().encode()).stored.facts.frames == FRAMES


@pytest.mark.parametrize(
    ("fault", "limit_s", "cause"),
    [("os._exit(1)", 60, "crashed"), ("time.sleep(60)", 0.3, "more than 0.3 s")],
)
def test_a_crash_or_a_hang_is_a_refusal(fault, limit_s, cause, tmp_path, monkeypatch):
    saved(tmp_path / "faulty.py", f"import os, time\ndef main(parent): parent.receive(); {fault}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with (
        closing(ClipImporter("faulty", limit_s)) as importer,
        pytest.raises(UserError, match=f"a.fbx .*{cause}"),
    ):
        importer.fulfil(ImportOrder("a.fbx", None, None, 100), b"words")


def inspected(path, *options):
    return CliRunner().invoke(app, ["inspect", str(path), *options]).output


def test_inspect_describes_a_clip(tmp_path):
    path = saved(tmp_path / "walk.bvh", Acted("biovision", "A", lead={}).bvh())
    words = " ".join(inspected(path, "--bones").split())
    for said in (
        "BVH, in centimetres, with +Y up.",
        "Rest pose: an A",
        "leftLowerArm LeftLowArm",
        "Fingers: none",
    ):
        assert said in words
    assert "0.67 s at 30 frames a second. A T-pose before it is dropped." in words and "on one joint" in words
    (report,) = json.loads(inspected(path, "--json"))["animations"]
    assert report["frames"] == FRAMES and "neck" in report["missing_bones"] and report["face"] == []


def test_inspect_describes_a_glb_as_all_that_it_is(take, tmp_path):
    exported(take, tmp_path, "glb", end_s=0.2)
    both = json.loads(inspected(tmp_path / "ada.glb", "--json"))
    assert both["eye_height_m"] > 1 and both["animations"][0]["frames"] == 12
    words = inspected(saved(tmp_path / "pack.glb", ACTED.gltf("Walk", "Run")))
    assert "2 animations:" in words and "Run: 0.63 s" in words and "no mesh" in " ".join(words.split())


def test_inspect_says_why_a_file_is_neither(tmp_path):
    (file := ACTED.gltf()).json.pop("animations")
    result = CliRunner().invoke(app, ["inspect", str(saved(tmp_path / "still.gltf", file.as_text()))])
    assert "cannot be worn" in str(result.exception) and "no animation" in str(result.exception)
