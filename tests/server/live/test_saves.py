import json
import shutil
from urllib.parse import quote

import pytest

from server.avatars.registry import admit, built_in_avatar
from server.stage.kernel.compiler import ROOT
from tests.acting import cue
from tests.minds import event
from tests.server.live.serving import eventually, serving


def post(server, path, body=None):
    return server.request("POST", path, json.dumps(body))


@pytest.mark.slow
def test_a_live_stage_is_explained_saved_restored_and_served_again(tmp_path):
    with serving("--takes", tmp_path / "takes") as server:
        body = server.request("POST", "/api/avatars?name=twin.vrm", built_in_avatar("mei").vrm).json["body"]
        server.cue(cue("enter", "twin", body=body), event("hit", by="player", to="ada"))
        eventually(lambda: server.get("/api/actors/ada")["memories"])
        because = server.get("/api/actors/ada/why?about=anger")["because"]
        assert because[0].startswith("Ada feels anger towards the player")
        assert because[-1].endswith("the player hits Ada.")
        assert server.request("GET", "/api/actors/nobody/why").status == 404
        assert (
            'Did you mean "anger"' in server.request("GET", "/api/actors/ada/why?about=angre").json["error"]
        )

        saved = post(server, "/api/saves", {"name": "Act 1"}).json
        assert (
            server.request("POST", "/api/saves", b'\xef\xbb\xbf{"name": "../up"}')
            .json["error"]
            .startswith("A save")
        )
        assert server.get("/api/saves") == [{"save": "act_1"}]
        server.cue(cue("exit", "twin"), cue("exit", "ada"), {"cue": "record"})
        server.run_for(1)
        assert "Stop recording" in post(server, "/api/saves/act_1/restore").json["error"]
        server.cue({"cue": "record", "on": False})
        eventually(lambda: not server.get("/api/status")["recording"]["on"])
        before_s = server.get("/api/status")["time"]
        assert post(server, "/api/saves/Act%201/restore").json == saved | {"exact": True}
        assert server.get("/api/status")["time"] < before_s
        assert {"ada", "twin"} <= {actor["id"] for actor in server.get("/api/actors")}

        for name in ("../up", "..\\up", "C:up", ".hidden"):
            assert post(server, "/api/saves", {"name": name}).status == 400
        for name in ("..%2Ftakes%2Fact_1", "act_2"):
            assert post(server, f"/api/saves/{name}/restore").status == 404

    with serving("--restore", tmp_path / "takes" / "act_1.save") as server:
        assert server.get("/api/status")["time"] >= saved["time"]
        assert server.get("/api/actors/twin")["body"] == body
        assert server.get("/api/actors/ada")["memories"][0]["text"] == "the player hits Ada"


@pytest.mark.slow
def test_a_save_replaces_only_an_unedited_save_of_the_very_same_name(tmp_path):
    (tmp_path / "mine.save").write_bytes(b"another program's")
    with serving("--takes", tmp_path) as server:
        times = {}
        for name in ("Act 1", "act-1", "ACT 1", "Act 1", "Mine"):
            server.run_for(0.05)
            times[name] = post(server, "/api/saves", {"name": name}).json
        assert [it["save"] for it in times.values()] == ["act_1", "act_1-2", "act_1-3", "mine-2"]
        for name, saved in times.items():
            for asked in (name, saved["save"]):
                assert post(server, f"/api/saves/{quote(asked)}/restore").json["time"] == saved["time"]
        assert 'is the save "Act 1"' in post(server, "/api/saves", {"name": "act_1"}).json["error"]
        assert "is not a save" in post(server, "/api/saves", {"name": "mine"}).json["error"]
    assert (tmp_path / "mine.save").read_bytes() == b"another program's"


@pytest.mark.slow
def test_a_save_opens_after_the_installed_files_changed_under_its_server(tmp_path):
    for package in ("common", "affect", "motion", "voice", "server"):
        shutil.copytree(ROOT / package, tmp_path / package)
    with serving(cwd=tmp_path) as server:
        with (tmp_path / "server/stage/state/world.py").open("a", encoding="utf-8") as file:
            file.write("# An upgrade.\n")
        saved = post(server, "/api/saves", {"name": "a"}).json
        assert post(server, "/api/saves/a/restore").json == saved | {"exact": True}
    with serving(cwd=tmp_path) as server:
        assert post(server, "/api/saves/a/restore").json == saved | {"exact": False}


@pytest.mark.slow
def test_a_saved_show_keeps_an_uploaded_avatar_wherever_it_is_put(tmp_path):
    def has_it(server):
        return server.request("GET", f"/avatars/{admit('hero.vrm', upload).sha256}.vrm").status == 200

    upload = built_in_avatar("kofi").vrm
    (show := tmp_path / "show.toml").write_text("[cast.ada]", encoding="utf-8")
    with serving(show) as server:
        body = server.request("POST", "/api/avatars?name=hero.vrm", upload).json["body"]
        server.cue(cue("wear", body=body))
        text = server.request("GET", "/api/show").body
        show.write_bytes(text + b"[marks.reloaded]\nposition = [0, 0]\n")
        eventually(lambda: b"reloaded" in server.request("GET", "/api/show").body)
        assert server.get("/api/actors/ada")["body"] == body
    (elsewhere := tmp_path / "downloads").mkdir()
    (elsewhere / "show.toml").write_bytes(text)
    with serving("show.toml", cwd=elsewhere) as server:
        assert has_it(server) and server.get("/api/actors/ada")["body"] == body
