"""Clips on a running server: uploaded, listed, edited on disk, and cued by each kind of client."""

import json
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from typer.testing import CliRunner

import offbook
from server.cli.app import app
from server.clips.limits import MAX_CLIP_FILE_BYTES
from tests.acting import cue
from tests.clip_files import saved
from tests.raised_arm import clip_file, raised_s, raising
from tests.server.live.osc.test_query import url_of
from tests.server.live.serving import PATIENCE_S, eventually, serving
from tests.server.live.test_notes import retaken
from tests.server.shows.test_clips_in_shows import SCRIPT, ada_in
from tests.server.test_mcp import hosted

SHOW = 'clips = ["moves"]\nlibrary = ["lib/own.toml"]\n[cast.ada]'


def upload(server, name, data, **query):
    return server.request("POST", f"/api/clips?{urlencode({'name': name, **query})}", data)


def started(server, give):
    """The fields of the clip that starts."""
    with offbook.connect(server.url) as stage:
        starts = stage.events("cue.started", timeout=PATIENCE_S)
        give()
        return next(event["fields"] for event in starts if event["cue"] == "clip")


def refusal(server, **fields):
    response = server.request("POST", "/api/cues", json.dumps(cue("clip", **fields)))
    assert response.status == 400
    return response.json["error"]


def test_an_upload_is_played_by_its_id_or_by_its_latest_file(server):
    (first,) = upload(server, "My Wave.bvh", raising().bvh()).json["clips"]
    assert (first["name"], first["seconds"], first["uses"]) == ("my_wave", 1.5, ["right_arm"])
    (second,) = upload(server, "My Wave.bvh", raising("left").bvh()).json["clips"]
    listed = server.get("/api/clips")["uploaded"]
    assert second in listed and first not in listed
    for file, played in ((first["id"], first), ("my wave.BVH", second)):
        assert started(server, lambda file=file: server.cue(cue("clip", file=file)))["file"] == played["id"]


def test_a_cue_chooses_among_the_animations_and_excerpts_that_were_uploaded(server):
    pack = bytes(raising().gltf("Hail", "Salute"))
    _, salute = upload(server, "pack.glb", pack).json["clips"]
    chosen = cue("clip", file="pack.glb", animation="salute")
    assert started(server, lambda: server.cue(chosen))["file"] == salute["id"]
    assert "Choose one of: Hail, Salute" in refusal(server, file="pack.glb")
    assert "Upload it again" in refusal(server, file="pack.glb", animation="Hail", end=1)
    (part,) = upload(server, "pack.glb", pack, animation="Hail", end=1).json["clips"]
    assert part["seconds"] == 1
    assert started(server, lambda: server.cue(cue("clip", file="pack.glb", end=1)))["file"] == part["id"]
    assert started(server, lambda: server.cue(chosen))["file"] == salute["id"]


def test_what_is_wrong_is_refused_by_name_and_the_frames_go_on(server, tmp_path):
    text = raising().bvh()
    for response, words in (
        (upload(server, "torn.bvh", text[:500]), "torn.bvh"),
        (upload(server, "empty.fbx", b""), "empty.fbx cannot be imported"),
        (upload(server, "wave.txt", text), "ends in one of"),
        (upload(server, "wave.bvh", text, start="soon"), "start"),
        (upload(server, "wave.bvh", text, strat=1), 'Did you mean "start"'),
        (server.request("POST", "/api/clips", text), "name"),
    ):
        assert response.status == 400 and words in response.json["error"]
    vast = {"Content-Length": str(MAX_CLIP_FILE_BYTES + 1)}
    assert server.request("POST", "/api/clips?name=a.bvh", headers=vast).status == 413
    foreign = {"Origin": "https://elsewhere.example"}
    assert server.request("POST", "/api/clips?name=a.bvh", text, foreign).status == 403
    for file in ("torn.bvh", str(clip_file(tmp_path / "local.bvh"))):
        assert "has not been uploaded" in refusal(server, file=file)
    server.run_for(0.1)


def test_the_python_client_and_the_shell_upload_a_local_file(server, tmp_path):
    path = clip_file(tmp_path / "local.bvh")
    with offbook.connect(server.url) as stage:
        assert stage["ada"].clip(file=path, start=0.2, end=0.5).wait(PATIENCE_S)["event"] == "cue.done"
        with pytest.raises(offbook.Refused, match="Choose one of"):
            stage["ada"].clip(file=saved(tmp_path / "two.glb", raising().gltf("Hail", "Salute")))
    for word in (str(path), f"file={path}", "local.bvh"):
        words = ["send", "clip", "ada", word, "mirror=true", "--url", server.url]
        fields = started(server, lambda words=words: CliRunner().invoke(app, words, catch_exceptions=False))
        assert fields["file"].startswith("local.") and fields["mirror"]


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live_clips")
    clip_file(folder / "moves/wipe.bvh")
    clip_file(folder / "lib/hail.bvh")
    saved(folder / "lib/own.toml", 'clip.hail.file = "hail.bvh"')
    with serving(saved(folder / "show.toml", SHOW), "--oscquery-port", 0, "--takes", folder) as server:
        server.folder = folder
        yield server
        assert "Traceback" not in server.output


@pytest.mark.slow
def test_osc_lists_and_plays_clips(own_server):
    server = own_server
    with build_opener(ProxyHandler({})).open(f"{url_of(server)}/offbook/ada/clip") as answer:
        assert json.load(answer)["RANGE"] == [{"VALS": ["hail", "wipe"]}]
    (sent,) = upload(server, "sent.bvh", raising("left").bvh()).json["clips"]
    for message, fields in (
        (("/offbook/ada/clip", "wipe", 1), {"name": "wipe", "loop": True}),
        (("/offbook/ada/clip/hail", 1.0), {"name": "hail"}),
        (("/offbook/ada/clip/file", "sent.bvh"), {"file": sent["id"]}),
    ):
        assert started(server, lambda message=message: server.osc(*message)) == fields


@pytest.mark.slow
async def test_a_model_sees_and_plays_clips(own_server):
    (sent,) = upload(own_server, "sent.bvh", raising("left").bvh()).json["clips"]
    async with hosted("--url", own_server.url) as call:
        seen = await call("see_stage")
        assert "Clips: hail, wipe" in seen and sent["id"] in seen
        cues = [cue("clip", name="wipe"), cue("clip", file=sent["id"])]
        assert "All done" in await call("direct", cues=cues, in_turn=True)


@pytest.mark.slow
def test_a_recorded_clip_is_replayed_by_a_server_that_lacks_it(own_server):
    own_server.cue({"cue": "record", "name": "wiping"})
    with offbook.connect(own_server.url) as stage:
        stage["ada"].clip("wipe").wait(PATIENCE_S)
    own_server.cue({"cue": "record", "on": False})
    eventually(lambda: not list(own_server.folder.glob("*.take-*")))
    with serving(own_server.folder / "wiping.take", "--loop", verb="play") as replay:
        assert started(replay, lambda: None)["name"] == "wipe"
        assert upload(replay, "a.bvh", b"").status == 404


@pytest.mark.slow
def test_editing_adding_and_removing_files_reloads_them(own_server):
    def lengths_s():
        return {clip["name"]: clip["seconds"] for clip in own_server.get("/api/clips")["library"]}

    folder = own_server.folder
    clip_file(folder / "lib/hail.bvh", seconds=1)
    eventually(lambda: lengths_s() == {"hail": 1, "wipe": 1.5})
    saved(folder / "moves/new.bvh", "HIERARCHY")
    eventually(lambda: "new.bvh" in own_server.output)
    assert lengths_s() == {"hail": 1, "wipe": 1.5}
    clip_file(folder / "moves/new.bvh", seconds=2)
    eventually(lambda: lengths_s() == {"hail": 1, "new": 2, "wipe": 1.5})
    (folder / "moves/new.bvh").unlink()
    eventually(lambda: lengths_s() == {"hail": 1, "wipe": 1.5})


@pytest.mark.slow
def test_a_retake_in_its_own_process_has_the_shows_clips(tmp_path):
    clip_file(tmp_path / "moves/wipe.bvh")
    show = saved(tmp_path / "show.toml", 'clips = ["moves"]')
    script = saved(tmp_path / "scene.fountain", SCRIPT.format(" She wipes the table."))
    with serving(script, "--show", show, "--hold", "--takes", tmp_path) as server:
        take = retaken(server, number=1)
    assert raised_s(ada_in(tmp_path / take)) > 0.3
