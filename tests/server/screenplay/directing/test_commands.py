import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest

from server.screenplay.production import is_screenplay
from server.screenplay.reading.elements import ScriptError
from server.screenplay.reading.source import script_text
from server.takes.reader import TakeReader
from tests.server.live.serving import OFFBOOK, eventually, serving
from tests.server.screenplay.directing.rehearsing import SHOWCASE, TALK, Run

SAMPLES = Path(__file__).parents[5] / "shared" / "data" / "screenplays"
NARRATED = TALK + "\nNARRATOR (V.O.)\nAnd so it was.\n"


def offbook(*arguments):
    return subprocess.run([*OFFBOOK, *map(str, arguments)], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [(TALK, True), ("[[Ada loves Theo]]\n", True), ('# Cues\n{"cue": "enter"}', False), ("", False)],
)
def test_a_text_file_is_told_by_how_it_starts(tmp_path, text, expected):
    (path := tmp_path / "scene.txt").write_text(text, encoding="utf-8")
    assert is_screenplay(path) == expected


@pytest.mark.slow
def test_perform_writes_a_take_that_holds_its_script_and_exports_a_narrator(tmp_path):
    (script := tmp_path / "tea.fountain").write_text(NARRATED, encoding="utf-8")
    path, show = tmp_path / "tea.take", SHOWCASE / "lovers.toml"
    done = offbook("perform", script, "-o", path, "--show", show, "--rate", 10, "--seed", 4)
    assert done.returncode == 0, done.stderr
    with TakeReader(path) as take:
        held = take.facts.screenplay
        assert (held.name, held.text, held.show_name, take.seed) == (script.name, NARRATED, show.name, 4)
        assert list(take.timed_events(0, take.ticks))[-1][1]["event"] == "script.ended"
    assert offbook("export", path, "-o", tmp_path, "--format", "wav,srt,otio").returncode == 0
    assert "Narrator: And so it was." in (tmp_path / "take.srt").read_text(encoding="utf-8")
    assert "narrator.wav" in (tmp_path / "take.otio").read_text(encoding="utf-8")
    with wave.open(str(tmp_path / "narrator.wav")) as sound:
        assert np.frombuffer(sound.readframes(10**7), np.int16).max() > 1000


@pytest.mark.slow
def test_serve_holds_goes_and_tells_where_it_is(tmp_path):
    (script := tmp_path / "tea.fountain").write_text(TALK, encoding="utf-8")
    with serving(script, "--hold", "--rate", 20, "--record", tmp_path / "tea.take") as server:
        server.run_for(1.5)
        told = server.get("/api/script")
        assert told["position"] == {"line": 1, "number": 0, "state": "held"}
        assert {"line": 8, "kind": "character", "text": "THEO", "speaker": "theo", "number": 2} in told[
            "lines"
        ]
        assert server.request("POST", "/api/cues", '{"cue": "jump", "scene": 2}').status == 400
        server.cue({"cue": "jump", "number": 3})
        server.osc("/offbook/stage/go")
        eventually(
            lambda: server.get("/api/script")["position"] == {"line": 11, "number": 3, "state": "ended"}
        )
        server.stop()
        assert "Traceback" not in server.output
    with TakeReader(tmp_path / "tea.take") as take:
        assert take.facts.screenplay.text == TALK
        assert [clip.actor for clip in take.clips()] == ["ada"]


@pytest.mark.slow
@pytest.mark.skipif(not SAMPLES.is_dir(), reason="The sample screenplays are not at hand.")
def test_every_sample_performs_or_has_nothing_to_perform():
    performed = 0
    for path in sorted(path for path in SAMPLES.rglob("*") if path.suffix in (".fountain", ".fdx")):
        try:
            run = Run(script_text(path))
        except ScriptError as error:
            assert "nothing to perform" in str(error), path
            continue
        run.until()
        numbers = {speech.number: (speech.speaker, speech.words) for speech in run.play.speeches()}
        starts = [(int(it["id"].removeprefix("script.")), it) for it in run.events("speech.started")]
        # Those of dual dialogue start on one tick.
        starts.sort(key=lambda start: (start[1]["time"], start[0]))
        assert [(n, (it["actor"], it["text"])) for n, it in starts] == list(numbers.items()), path
        assert len(run.events("speech.finished")) == len(numbers), path
        assert not run.events("script.failed"), path
        performed += 1
    assert performed > 30
