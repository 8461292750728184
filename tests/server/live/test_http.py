import hashlib
import json

import pytest

ANGER = {"cue": "feel", "actor": "ada", "emotion": "anger", "intensity": 0.8, "hold": True}


def test_status_counts_ticks_and_actors(server):
    before = server.get("/api/status")
    server.cue({"cue": "enter", "actor": "Guard #2"})
    after = server.get("/api/status")
    assert (before["actors"], after["actors"], after["rate"]) == (2, 3, 60)
    assert after["tick"] > before["tick"] and after["late_ticks"] >= before["late_ticks"] >= 0
    assert [actor["id"] for actor in server.get("/api/actors")] == ["ada", "theo", "guard_2"]
    assert server.get("/api/actors/Guard%20%232")["name"] == "Guard #2"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (json.dumps(ANGER).encode(), "application/json"),
        (json.dumps([ANGER]).encode(), "application/x-www-form-urlencoded"),
        (json.dumps(ANGER).encode("utf-8-sig"), "text/plain; charset=latin-1"),
    ],
    ids=["one", "list", "byte order mark"],
)
def test_a_cue_has_been_taken_when_it_is_answered(server, body, content_type):
    response = server.request("POST", "/api/cues", body, {"Content-Type": content_type})
    assert (response.status, response.json) == (200, {"taken": 1})
    assert server.get("/api/actors/ada")["emotions"]["anger"] > 0


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("", "not valid JSON"),
        (b"\xff\xfe{", "not valid JSON"),
        ("[" * 20_000, "not valid JSON"),
        ('{"cue": "mood", "actor": "ada", "pleasure": NaN}', "not valid JSON"),
        (json.dumps(ANGER | {"emotion": "angre"}), "Did you mean"),
        (json.dumps(ANGER | {"actor": "adda"}), 'Did you mean "ada"'),
        (json.dumps([ANGER, {"cue": "stop", "actor": "nobody"}]), "Cue 2 of 2"),
        (json.dumps([ANGER] * 10_001), "at most 10,000"),
    ],
    ids=["empty", "not UTF-8", "deep", "NaN", "emotion", "actor", "second of two", "too many"],
)
def test_a_bad_cue_is_explained_and_changes_nothing(server, body, hint):
    response = server.request("POST", "/api/cues", body)
    assert response.status == 400 and hint in response.json["error"]
    assert server.get("/api/actors/ada")["emotions"] == {}


@pytest.mark.parametrize(
    ("method", "path", "status", "hint"),
    [
        ("GET", "/api/actors/tho", 404, 'Did you mean "theo"'),
        ("GET", "/api/nothing", 404, "/api/status"),
        ("GET", "/api/cues", 405, "POST /api/cues"),
        ("GET", "/avatars/0.vrm", 404, "no such avatar"),
        ("GET", "/../cli.py", 404, "There is no"),
        ("GET", "/ws", 400, "WebSocket"),
    ],
)
def test_every_error_is_json(server, method, path, status, hint):
    response = server.request(method, path)
    assert response.status == status and hint in response.json["error"]


def test_a_large_body_is_refused_before_it_is_sent(server):
    response = server.request("POST", "/api/cues", headers={"Content-Length": "4000001"})
    assert response.status == 413 and "4 MB" in response.json["error"]


def test_a_large_body_of_unstated_length_is_refused(server):
    response = server.request("POST", "/api/cues", iter([b" " * 4_000_001]))
    assert response.status == 413 and "4 MB" in response.json["error"]


def test_an_avatar_is_served_under_its_hash(server):
    path = server.get("/api/actors")[0]["avatar"]
    response = server.request("GET", path)
    assert path == f"/avatars/{hashlib.sha256(response.body).hexdigest()}.vrm"
    assert response.body.startswith(b"glTF") and "immutable" in response.headers["Cache-Control"]


@pytest.mark.parametrize(
    ("path", "content_type"),
    [("/", "text/html"), ("/stage.js", "text/javascript"), ("/stage.css", "text/css")],
)
def test_the_page_is_served(server, path, content_type):
    response = server.request("GET", path)
    assert (response.status, response.headers.get_content_type()) == (200, content_type)
