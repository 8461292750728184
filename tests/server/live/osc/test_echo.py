import json
import subprocess
from pathlib import Path

from pythonosc.osc_bundle import OscBundle

from affect.emotions import EMOTIONS
from server.live.osc.addresses import cues_of
from server.live.osc.packets import read_message
from server.live.osc.surface import ControlSurface, level_message
from tests.acting import cue, held
from tests.programs import require_program
from tests.server.live.serving import eventually, osc_message, receiver

CONTROLLERS = Path(__file__).parents[4] / "examples/controllers"
FEAR = "/offbook/ada/feel/fear"


def heard_until(port, address, level, each=lambda message: None):
    heard = []
    while (address, level) not in heard:
        for message in OscBundle(port.recv(2048)):
            heard.append((message.address, round(message.params[0], 3)))
            each(message)
    return heard


def feelings(server, who="ada"):
    return {f["emotion"]: (f["intensity"], f["held"]) for f in server.get(f"/api/actors/{who}")["feelings"]}


def test_a_surface_is_told_everything_once_and_then_only_changes(server, echoing):
    with receiver() as port, echoing(port.getsockname()[1], "ada="):
        first = dict(heard_until(port, f"/offbook/ada/mask/{EMOTIONS[-1]}", 0))
        assert first[FEAR] == first["/offbook/stage/record"] == 0 and first["/offbook/ada/gain/noise"] == 1
        assert first["/offbook/ada/condition/drunk"] == 0
        server.cue(held("fear", intensity=0.4), held("joy", "theo"))
        news = {address.split("/", 2)[2] for address, _ in heard_until(port, FEAR, 0.4)}
        assert {end for end in news if not end.startswith("ada/mood/")} == {"ada/feel/fear"}
        server.cue(cue("mask", emotion="fear", effort=0.5))
        heard_until(port, "/offbook/ada/mask/fear", 0.5)
        server.osc("/offbook/refresh")
        heard_until(port, "/offbook/ada/gain/noise", 1)


def test_a_surface_that_sends_back_what_it_is_shown_holds_nothing(server, echoing):
    with receiver() as port, echoing(port.getsockname()[1]):
        server.cue(cue("feel", emotion="fear"))
        for gain in (0.5, 0.25):
            server.cue(cue("gain", layer="noise", value=gain))
            heard_until(port, "/offbook/ada/gain/noise", gain, lambda message: server.datagram(message.dgram))
        server.osc("/offbook/theo/feel/joy", 0.5)
        eventually(lambda: "joy" in feelings(server, "theo"))
        assert not feelings(server)["fear"][1] and not server.get("/api/actors/ada")["mood_held"]


def test_a_fader_under_a_finger_is_left_alone_and_then_corrected():
    surface = ControlSurface("127.0.0.1")
    assert surface.changes({FEAR: 0.0}) == {FEAR: 0.0}
    surface.touch(FEAR)
    assert surface.changes({FEAR: 0.3}) == {}
    assert not surface.reflects(level_message(FEAR, 0.0), FEAR), "The hand may pull it back to where it was."
    assert eventually(lambda: surface.changes({FEAR: 0.0})) == {FEAR: 0.0}


def test_pure_data_runs_the_patch_that_ships(server, echoing, tmp_path):
    pd, log = require_program("pd", "Pure Data (puredata-core on Debian)"), tmp_path / "pd.log"
    with receiver() as free:
        port = free.getsockname()[1]
    # The patch itself, with a hand that clicks its message boxes and an eye on one slider.
    lines = (CONTROLLERS / "offbook.pd").read_text(encoding="ascii").splitlines()
    boxes = [line for line in lines if line.startswith(("#X obj", "#X msg", "#X text"))]
    clicked = [n for n, box in enumerate(boxes) if box.endswith((" along.;", " wave;", " 0.6;", " 1 2;"))]
    lines += ["#X obj 0 0 r click;", "#X obj 0 0 r ada-fear;", "#X obj 0 0 print fear;"]
    lines += [f"#X connect {len(boxes)} 0 {n} 0;" for n in clicked]
    lines += [f"#X connect {len(boxes) + 1} 0 {len(boxes) + 2} 0;"]
    (patch := tmp_path / "played.pd").write_text("\n".join(lines) + "\n", encoding="ascii")
    # With no loadbang, it keeps away from the usual ports.
    command = [
        pd,
        "-nogui",
        "-nosound",
        "-nomidi",
        "-noprefs",
        "-nrt",
        "-noloadbang",
        "-open",
        patch,
        "-send",
    ]
    command += [f"offbook-ports {server.osc_port} {port}; ada-anger 0.8; click bang"]

    with log.open("wb") as file, subprocess.Popen(command, stderr=file) as running, echoing(port):
        try:
            eventually(
                lambda: (
                    server.get("/api/actors/ada")["speaking"]
                    or "say" in server.get("/api/actors/ada")["actions"]
                )
            )
            eventually(lambda: feelings(server) == {"anger": (0.8, True), "joy": (0.6, True)})
            assert feelings(server, "theo") == {"joy": (0.6, True)}
            eventually(lambda: "walk" in server.get("/api/actors/ada")["actions"])
            server.cue(held("fear", intensity=0.4))
            eventually(lambda: "fear: set 0.4" in log.read_text(encoding="utf-8"))
        finally:
            running.kill()
    assert len(clicked) == 4 and "error" not in log.read_text(encoding="utf-8")


def widgets(widget):
    return [widget, *(each for child in widget.get("widgets", []) for each in widgets(child))]


def test_each_widget_of_the_open_stage_control_layout_makes_a_cue():
    layout = json.loads((CONTROLLERS / "open_stage_control.json").read_text(encoding="utf-8"))
    sends = {"button": [[1.0]], "input": [["Hello there."]], "xy": [[-3.0, 3.0]], "fader": None}
    senders = [widget for widget in widgets(layout["content"]) if widget["type"] in sends]
    for widget in senders:
        for arguments in sends[widget["type"]] or [[end] for end in widget["range"].values()]:
            message = osc_message(widget["address"].replace("@{actor}", "ada"), *arguments)
            assert len(cues_of(read_message(message.dgram))) == 1
    assert len(senders) == 19
