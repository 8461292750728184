import json

import pytest

from server.stage.avatars import built_in_avatar
from tests.acting import cue
from tests.minds import event
from tests.server.net.serving import eventually, serving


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
