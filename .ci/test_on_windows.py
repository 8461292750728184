"""The installed offbook.exe, from a folder whose name is not ASCII. `.ci/run` runs this under Wine."""

import os
import shutil
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest

from tests.server.live.serving import eventually, serving

OFFBOOK = Path(sys.prefix, "Scripts", "offbook.exe")
RECORDING = Path(__file__).parent.parent / "tests/fixtures/audio/browser.webm"
AUDIBLE = 1000  # of 16 bits


@pytest.fixture
def folder(tmp_path, monkeypatch):
    assert not any(str(path).isascii() for path in (OFFBOOK, tmp_path))
    monkeypatch.setenv(
        "OFFBOOK_VOICES", str(shutil.copytree(os.environ["OFFBOOK_TEST_VOICES"], tmp_path / "voices"))
    )
    monkeypatch.chdir(tmp_path)
    return tmp_path


def offbook(*words):
    done = subprocess.run(
        [OFFBOOK, *words], capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_it_serves_speaks_records_and_exports(folder):
    shutil.copy(RECORDING, "mémo.webm")
    with serving(program=[OFFBOOK]) as server:
        assert b"stage.js" in server.request("GET", "/").body
        for cue in (
            ["record", "name=scene"],
            ["say", "ada", "Voilà, José.", "voice=espeak:fr+f3"],
            ["say", "theo", "You knew.", "voice=piper"],
            ["enter", "mei"],
            ["say", "mei", "audio=mémo.webm"],
            ["record", "on=false"],
        ):
            offbook("send", *cue, "--wait", "--url", server.url)
        eventually(lambda: not server.get("/api/status")["recording"]["on"])
        assert "Traceback" not in server.output

    offbook("export", "takes/scene.take", "-o", "scène", "--format", "all", "--fps", "30")
    for actor in "ada", "theo", "mei":
        with wave.open(f"scène/{actor}.wav") as sound:
            assert np.frombuffer(sound.readframes(sound.getnframes()), "<i2").max() > AUDIBLE
    assert "Voilà, José." in Path("scène/take.srt").read_text(encoding="utf-8")
    assert Path("scène/ada.fbx").read_bytes().startswith(b"Kaydara FBX Binary")
    assert Path("scène/ada.glb").read_bytes().startswith(b"glTF")
