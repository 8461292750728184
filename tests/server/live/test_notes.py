import json
from unittest.mock import Mock

import pytest

from server.live.jobs import worker
from server.live.jobs.orders import RetakeOrder
from server.takes.reader import TakeReader
from tests.server.live.listening import next_event
from tests.server.live.serving import eventually, serving
from tests.server.screenplay.retaking.rehearsing import SCRIPT, Seen

pytestmark = pytest.mark.slow
NOTES = "/api/script/notes"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("notes")).joinpath("scene.fountain").write_text(
        SCRIPT, encoding="utf-8"
    )
    return folder


@pytest.fixture(scope="module")
def desk(folder):
    with serving("scene.fountain", "--hold", "--rate", 20, cwd=folder) as server:
        yield server
        assert "Traceback" not in server.output


def post(server, path, **body):
    response = server.request("POST", path, json.dumps(body))
    return response.status, response.json


def retaken(server, **body):
    status, answer = post(server, "/api/script/retake", **body)
    assert status == 202, answer
    eventually(lambda: server.get(f"/api/jobs/{answer['job']}")["state"] != "running", 120)
    job = server.get(f"/api/jobs/{answer['job']}")
    assert job["state"] == "done", job
    return job["take"]


def test_notes_are_given_listed_and_taken_back(desk, folder):
    status, note = post(desk, NOTES, number=6, text="Ada: look away")
    assert (status, note["number"], note["changes"]) == (200, 6, [{"actor": "ada", "look": "away"}])
    assert desk.get(NOTES)["notes"] == [note] and "look away" in (folder / "scene.notes.toml").read_text(
        "utf-8"
    )
    assert [desk.request("DELETE", f"{NOTES}/{note['id']}").status for _ in range(2)] == [200, 404]
    assert desk.get(NOTES)["notes"] == []


@pytest.mark.parametrize(
    ("path", "body", "status", "advice"),
    [
        (NOTES, {"number": 6, "text": "biger"}, 400, 'Did you mean "bigger"'),
        (NOTES, {"number": 9, "text": "bigger"}, 400, "has 8 lines"),
        (NOTES, {"number": 6, "size": 9}, 400, "size"),
        (NOTES, {"text": "bigger"}, 400, "Send an object"),
        ("/api/script/verdicts", {"number": 6, "verdict": "like", "gesture": "shrugg"}, 400, '"shrug"'),
        ("/api/script/retake", {"number": 6, "lock": ["eda"]}, 400, 'Did you mean "ada"'),
        ("/api/script/retake", {"number": 6, "lock": ["ada"]}, 400, "no take yet"),
        ("/api/script/retake", {"number": 6, "take": "../scene"}, 404, "no take"),
    ],
)
def test_a_mistake_is_refused_with_advice(desk, path, body, status, advice):
    refused, answer = post(desk, path, **body)
    assert refused == status and advice in answer["error"] and desk.get(NOTES)["notes"] == []


def test_the_live_stage_plays_by_the_file_and_its_recording_can_be_judged_and_retaken(desk, folder):
    by_hand = "# Mine\n[[note]]\nwords = 'whole truth'\ntext = 'much slower'\n"
    (folder / "scene.notes.toml").write_text(by_hand, encoding="utf-8")
    desk.run_for(1.5)
    desk.cue({"cue": "record", "name": "live"}, {"cue": "jump", "number": 5}, {"cue": "go"})
    eventually(lambda: desk.get("/api/script")["position"]["state"] == "ended", 90)
    desk.cue({"cue": "record", "on": False})
    eventually(lambda: not desk.get("/api/status")["recording"]["on"])
    desk.run_for(0.5)
    with TakeReader(folder / "takes/live.take") as take:
        assert next(c for _, c in take.timed_cues(0, take.ticks) if c.get("id") == "script.6")["pace"] < 0.7

    live = Seen(folder / "takes/live.take")
    made = {
        e["gesture"]
        for e in live.events
        if e["event"] == "script.gesture" and e["number"] == 6 and e["actor"] == "theo"
    }
    for times, where in enumerate(({}, {"take": "live"}), 1):
        _, answer = post(desk, "/api/script/verdicts", number=6, verdict="dislike", **where)
        assert {(it["gesture"], it.get("times", 1)) for it in answer["verdicts"]} == {
            (it, times) for it in made
        }

    post(desk, NOTES, number=6, text="much faster")
    new = Seen(folder / "takes" / retaken(desk, number=6, lock=["ada"]))
    assert new.poses["ada"].tobytes().startswith(live.poses["ada"].tobytes())
    assert new.sound(5) == live.sound(5) and new.seconds(6) < 0.85 * live.seconds(6)


def test_with_no_take_a_retake_performs_the_script(folder, tmp_path):
    script, output = str(folder / "scene.fountain"), tmp_path / "first.take"
    worker._retake(Mock(), RetakeOrder(script, None, None, 6, [], str(output), seed=0, rate=10))
    assert Seen(output).sound(8)


async def test_the_server_follows_its_script_as_it_is_edited(tmp_path, session):
    def lines():
        return [it["text"] for it in server.get("/api/script")["lines"] if it["kind"] == "dialogue"]

    (script := tmp_path / "scene.fountain").write_text(SCRIPT, encoding="utf-8")
    with serving("scene.fountain", "--hold", "--rate", 20, cwd=tmp_path) as server:
        socket = await session.ws_connect(server.ws_url)
        assert post(server, NOTES, number=2, text="slower")[0] == 200
        take = retaken(server, number=1)
        script.write_text(SCRIPT.replace("ADA\nYou", "THEO\nEvening.\n\nADA\nYou"), encoding="utf-8")
        await next_event(socket, "script.reloaded")
        assert lines()[:2] == ["Evening.", "You are late."] and server.get(NOTES)["notes"][0]["number"] == 3
        beats = server.get(f"/api/takes/{take}")["script"]["beats"]
        assert [beat["number"] for beat in beats if "number" in beat] == [*range(2, 10)]
        server.cue({"cue": "go"})
        assert (await next_event(socket, "speech.started"))["text"] == "Evening."

        script.write_bytes(b"%PDF-1.7")
        assert (await next_event(socket, "reload.failed"))["error"].startswith("scene.fountain is a PDF")
        assert lines()[0] == "Evening."
        assert "until it is mended" in post(server, "/api/script/retake", number=1)[1]["error"]
        assert "Traceback" not in server.output
