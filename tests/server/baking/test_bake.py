import hashlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import msgspec
import numpy as np
import opentimelineio as otio
import psutil
import pytest
import soundfile
from typer.testing import CliRunner

from common.errors import UserError
from server.baking import batch, workers
from server.baking.folder import claimed
from server.baking.job import BakeJob
from server.base.overwriting import OutputGuard
from server.cli.app import app

HEADER = "id,actor,text,feeling,audio\n"


@pytest.fixture
def bake(tmp_path, monkeypatch):
    """Bakes in this process. Each job goes through bytes, as it would to another machine."""

    def run_here(function, tasks, *_):
        for key, job in tasks:
            yield (
                key,
                workers._attempt(function, msgspec.msgpack.decode(msgspec.msgpack.encode(job), type=BakeJob)),
            )

    def bake(rows, *options, out="out"):
        (tmp_path / "lines.csv").write_text(HEADER + rows, encoding="utf-8")
        words = ["bake", "lines.csv", "-o", out, "--format", "wav", *options]
        return CliRunner().invoke(app, words, catch_exceptions=False)

    monkeypatch.setattr(batch, "run_all", run_here)
    monkeypatch.chdir(tmp_path)
    return bake


def manifest_in(folder):
    return json.loads((folder / "manifest.json").read_text(encoding="utf-8"))


def record(path, pitch_hz):
    soundfile.write(path, 0.3 * np.sin(np.arange(4000) * 2 * np.pi * pitch_hz / 16_000), 16_000)


def test_a_clip_leaves_rest_speaks_in_sync_and_comes_back(bake, tmp_path):
    result = bake(
        "Halt 1,Ada,[shrug] Halt! Who goes *there*?,Angry,\n", "--format", "bvh,csv,otio", "--fps", "30"
    )
    out = tmp_path / "out"
    (line,) = manifest_in(out)["lines"]
    assert result.exit_code == 0 and (line["text"], line["feelings"]) == (
        "Halt! Who goes there?",
        {"anger": 0.8},
    )

    frames = np.loadtxt((out / "Halt 1.bvh").read_text().partition("Frame Time")[2].splitlines()[1:])
    assert not frames[:, :6].any(), "the root stays at the origin"
    assert abs(frames - frames[0]).max() > 40 and abs(frames[-1] - frames[0]).max() < 12

    sound, rate = soundfile.read(out / "Halt 1.wav")
    timing, loud_s = line["timing"], np.flatnonzero(abs(sound) > 0.02) / rate
    assert [len(sound) / rate, len(frames) / 30] == pytest.approx([timing["seconds"]] * 2, abs=1 / 30)
    assert 0.5 == timing["speech_start"] <= loud_s[0] < 0.7 and loud_s[-1] <= timing["speech_end"]
    face = np.genfromtxt(out / "Halt 1.csv", delimiter=",", names=True)
    assert 0.4 < np.flatnonzero(face["JawOpen"] > 0.2)[0] / 30 < timing["words"][0]["end"]

    clips = otio.adapters.read_from_file(str(out / "Halt 1.otio")).audio_tracks()[0].find_clips()
    assert [clip.media_reference.target_url for clip in clips] == ["Halt%201.wav"]


def test_only_what_has_changed_is_baked_again(bake, tmp_path):
    out, show = tmp_path / "out", tmp_path / "show.toml"
    record(tmp_path / "hum.wav", 120)
    show.write_text('[cast.guard]\nname = "Old Tom"\nposition = [3, 3]\n', encoding="utf-8")
    a, b, c = "a,ada,No.,,\n", "b,Old Tom,No.,,\n", "c,ada,,,hum.wav\n"

    def counts(rows, *options):
        return bake(rows, "--show", "show.toml", *options).stdout.split(": ")[1].split(", 0 failed")[0]

    assert counts(a + b + c) == "3 baked, 0 unchanged"
    show.write_text(show.read_text().replace("3, 3", "1, 1") + "[cast.other]\n")
    assert counts(c + "\n" + b + a) == "0 baked, 3 unchanged"
    assert [(line["id"], line["row"]) for line in manifest_in(out)["lines"]] == [("c", 2), ("b", 4), ("a", 5)]

    record(tmp_path / "hum.wav", 150)
    show.write_text(show.read_text().replace("[cast.other]", 'voice = "espeak:fr"'))
    assert counts(a + b + c) == "2 baked, 1 unchanged"
    whole = (out / "a.wav").read_bytes()
    (out / "a.wav").write_bytes(edited := whole[:-100] + b"\x01" * 100)
    assert counts(a + b + c).startswith("0 baked, 2 unchanged, 1 failed")
    assert (out / "a.wav").read_bytes() == edited
    assert counts(a + b + c, "--overwrite") == "1 baked, 2 unchanged"

    (out / "mine.wav").write_bytes(b"mine")
    assert counts("a,ada,No.,sad,\n") == "1 baked, 0 unchanged"
    assert (out / "a.wav").read_bytes() != whole, "the feeling is heard"
    assert counts(b) == "0 baked, 1 unchanged", "a row that comes back still has its files"
    assert counts(b, "--lead", "0.2", "--prune") == "1 baked, 0 unchanged"
    assert sorted(path.name for path in out.glob("*.wav")) == ["b.wav", "mine.wav"]


@pytest.mark.slow
def test_the_example_bakes_without_a_warning(bake, tmp_path):
    rows = (Path(__file__).parents[3] / "examples/lines.csv").read_text(encoding="utf-8").removeprefix(HEADER)
    assert "8 baked, 0 unchanged, 0 failed" in bake(rows).stdout
    assert not any(line["warnings"] for line in manifest_in(tmp_path / "out")["lines"])


def test_a_change_to_the_library_is_noticed(bake, tmp_path):
    (tmp_path / "show.toml").write_text('library = ["own.toml"]', encoding="utf-8")
    for rate in (1.0, 0.5):
        (tmp_path / "own.toml").write_text(f"[style.ada]\ngesture_rate = {rate}", encoding="utf-8")
        assert "1 baked" in bake("a,ada,No.,,\n", "--show", "show.toml").stdout


def test_bad_rows_are_named_and_cost_no_others(bake, tmp_path):
    (tmp_path / "noise.wav").write_bytes(b"not sound")
    record(tmp_path / "own.wav", 120)
    recording = (tmp_path / "own.wav").read_bytes()
    causes = {
        "a,ada,Again.,,": "Row 2 has the same id",
        ",ada,Hi.,,": "no id",
        "b,adda,Hi.,,": 'Did you mean "ada"',
        "c,ada,Hi.,angery,": 'Did you mean "angry"',
        "d,ada,Hi.,sad 7,": "from 0 to 1",
        "e,ada,,,": "neither text nor audio",
        "f,ada,#NAME?,,": "spreadsheet's error",
        "g,ada,Hi.,,gone.wav": "gone.wav",
        "h,ada,Hi.,,noise.wav": "audio",
        "own,ada,,,own.wav": "own.wav is being read",
    }
    result = bake("\n".join(["a,ada,[juggles] Hi.,,", *causes]), out=".")
    manifest = manifest_in(tmp_path)
    assert result.exit_code == 1 and not manifest["complete"]
    assert [line["id"] for line in manifest["lines"]] == ["a"] and "[juggles] was not" in result.stderr
    for row, (cause, problem) in enumerate(zip(causes.values(), manifest["problems"], strict=True), 3):
        assert problem["row"] == row and cause in problem["error"] and problem["error"] in result.stderr
    assert (tmp_path / "own.wav").read_bytes() == recording


def test_it_keeps_out_of_a_folder_that_is_not_its_own(bake, tmp_path):
    with claimed(tmp_path / "out", OutputGuard()), pytest.raises(UserError, match="Another bake"):
        bake("a,ada,Hi.,,")
    for text, cause in [
        ('{"name": "app"}', "another program's"),
        ('{"format": "offbook-bake", "version": 2}', "Upgrade"),
    ]:
        (tmp_path / "out/manifest.json").write_text(text, encoding="utf-8")
        with pytest.raises(UserError, match=cause):
            bake("a,ada,Hi.,,")


@pytest.mark.slow
def test_workers_share_the_jobs_and_one_that_dies_costs_only_its_own(tmp_path):
    own_id, die = "__import__('os').getpid()", "__import__('os')._exit(1)"
    results = dict(workers.run_all(eval, enumerate([own_id, own_id, die, "3"]), 2, tmp_path))
    assert len({results[0], results[1], os.getpid()}) == 3
    assert (results[2], results[3]) == (workers.Failure(workers.DIED), 3)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows sends Ctrl-C only through a shared console")
def test_it_resumes_after_ctrl_c_and_after_a_kill(tmp_path):
    rows = "".join(f"line{number},ada,This is line {number}.,,\n" for number in range(16))
    (tmp_path / "lines.csv").write_text(HEADER + rows, encoding="utf-8")
    out = tmp_path / "out"

    def start(workers, out=out):
        words = ["bake", tmp_path / "lines.csv", "-o", out, "--format", "vrma", "--workers", workers]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([sys.executable, "-m", "server.cli", *words], start_new_session=True, **pipes)

    def wait_for_two_more(run):
        before = len(list(out.glob("*.wav")))
        while len(list(out.glob("*.wav"))) < before + 2:
            assert run.poll() is None, run.stdout.read()
            time.sleep(0.01)

    with start("1") as run:
        wait_for_two_more(run)
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate()[0]
    assert run.returncode == 130 and "Run it again" in said and "Traceback" not in said
    assert not manifest_in(out)["complete"]

    with start("2") as run:
        wait_for_two_more(run)
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
        run.communicate(timeout=120)  # which waits for the workers too, as they hold its output open
    assert len(children) >= 2
    done = list(out.glob("*.wav"))

    with start("2") as run:
        said = run.communicate()[0]
    manifest = manifest_in(out)
    assert run.returncode == 0 and manifest["complete"] and len(manifest["lines"]) == 16
    assert int(said.split(" unchanged")[0].split()[-1]) >= max(len(done) - 1, 3)
    for file in (file for line in manifest["lines"] for file in line["files"]):
        assert hashlib.sha256((out / file["name"]).read_bytes()).hexdigest() == file["sha256"]
    assert len([path for path in out.rglob("*") if path.is_file() and path.name != "lock"]) == 33

    with start("1", unbroken := tmp_path / "unbroken") as run:
        run.communicate()
    assert manifest_in(unbroken) == manifest
