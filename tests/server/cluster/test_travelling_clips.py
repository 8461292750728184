"""Clips reach workers that share no folder with the user."""

import os
import shutil
from unittest import mock

import msgspec
import pytest

from common.errors import UserError
from server.cluster.stages.bundle import Bundle, BundledFile, gather, unpack
from server.shows.show import read_show
from tests.acting import cue
from tests.clip_files import saved
from tests.raised_arm import clip_file, raising
from tests.server.baking.test_baked_clips import ROWS, bake, with_clips
from tests.server.cluster.clustering import local_cluster
from tests.server.cluster.test_cluster import PATIENCE_S, TOKEN, Gateway, command
from tests.server.live.serving import eventually
from tests.server.live.test_clip_uploads import upload

SHOW = """clips = ["moves"]
library = ["lib/own.toml"]
cues = [{cue = "clip", actor = "ada", file = "one.bvh", end = 1.2, loop = true}]
cast = { ada = {}, theo.position = [2, 0] }
"""
LIBRARY = """clips = ["pack.gltf"]
clip.other.file = "one.bvh"
routine.tidy.steps = [{cue = "clip", file = "../one.bvh", start = 0.1}]
"""


def show_with_clips(folder):
    folder.mkdir()
    clip_file(folder / "moves/Big Wave.bvh")
    clip_file(folder / "one.bvh")
    clip_file(folder / "lib/one.bvh", "left")
    pack = raising().gltf("Hail", "Salute")
    saved(folder / "lib/pack.gltf", pack.as_text("pack.bin"))
    saved(folder / "lib/pack.bin", pack.data.getvalue())
    saved(folder / "lib/own.toml", LIBRARY)
    return saved(folder / "show.toml", SHOW)


def test_a_bundle_holds_every_clip_that_its_show_and_libraries_name(tmp_path):
    before = read_show(show := show_with_clips(tmp_path / "here"))
    travelled = msgspec.msgpack.decode(msgspec.msgpack.encode(gather(show, None)[0]), type=Bundle)
    shutil.rmtree(tmp_path / "here")
    (there := tmp_path / "there").mkdir()
    after = read_show(unpack(travelled, there).source)
    assert (after.cues, after.library) == (before.cues, before.library)
    assert [file.name for file in travelled.named] == ["lib/own.toml"], "and no source of a clip"


@pytest.mark.parametrize("naming", ["clips = ['{}']", "clip.a.file = '{}'"])
def test_a_bundled_library_reads_no_clip_from_the_workers_disk(tmp_path, naming):
    library = BundledFile("own.toml", naming.format(clip_file(tmp_path / "outside.bvh")).encode())
    (there := tmp_path / "there").mkdir()
    files = unpack(Bundle(BundledFile("show.toml", b'library = ["own.toml"]'), None, None, [library]), there)
    with pytest.raises(UserError, match="did not come with the show"):
        read_show(files.source)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("travelling")) as cluster:
        yield cluster
        for log in cluster.folder.glob("*.log"):
            assert "Traceback" not in (output := log.read_text(encoding="utf-8")), output


def start_worker(cluster, name):
    with mock.patch.dict(os.environ, XDG_DATA_HOME=str(cluster.folder / f"{name}_data")):
        worker = cluster.start_worker("--name", name, "--takes", cluster.folder / name, "--max-rows", 1)
    worker.wait_for("is ready")
    return worker


@pytest.mark.slow
def test_a_stage_keeps_its_clips_and_uploads_through_a_move(cluster, tmp_path):
    gateway = Gateway(cluster.start_offbook("gateway", "--port", 0, "--token", TOKEN))
    first = start_worker(cluster, "first")
    opened = command(cluster, "stages", "open", "main", show_with_clips(tmp_path / "here"), "--rate", 15)
    assert opened.exit_code == 0, opened.exception
    shutil.rmtree(tmp_path / "here")
    (sent,) = upload(gateway, "sent.bvh", raising(seconds=1.1).bvh()).json["clips"]
    upload(gateway, "spare.bvh", raising(seconds=1.3).bvh())
    gateway.cue(cue("clip", "theo", file="sent.bvh", loop=True))
    listed = gateway.get("/api/clips")
    assert [clip["name"] for clip in listed["library"]] == ["big_wave", "hail", "other", "salute"]

    start_worker(cluster, "second")
    first.stop()
    eventually(
        lambda: (gateway.where()["state"], gateway.where()["worker"]) == ("live", "second"), PATIENCE_S
    )
    assert gateway.get("/api/clips") == listed
    assert [gateway.get(f"/api/actors/{who}")["actions"] for who in ("ada", "theo")] == [["clip"]] * 2
    gateway.cue(cue("clip", file="spare.bvh"))

    assert f"uploaded/{sent['id']}" in gateway.request("GET", "/api/show").body.decode()
    closed = command(cluster, "stages", "close", "main", "--takes", tmp_path)
    assert "A clip that a saved show names" in closed.output and sent["id"] in closed.output


@pytest.mark.slow
def test_a_spread_bake_has_its_clips(cluster, tmp_path):
    start_worker(cluster, "baker")
    options = with_clips(tmp_path)
    result, spread = bake(tmp_path, ROWS, *options, "--nats", cluster.url)
    assert "4 baked" in result.output, result.output
    assert spread == bake(tmp_path, ROWS, *options, out="here")[1]
