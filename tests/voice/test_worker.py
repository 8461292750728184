import io
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile

from tests.voice.speaking import LINE, natural_voices, order
from voice.casting import DEFAULT_PIPER
from voice.orders import Recording, VoiceError
from voice.worker import VoiceWorker

WAIT_S = 90
LONG = " ".join([LINE] * 18)
posix = pytest.mark.skipif(os.name != "posix", reason="It needs POSIX signals.")


@pytest.fixture
def worker():
    with VoiceWorker() as worker:
        yield worker


def until(condition):
    due_s = time.monotonic() + WAIT_S
    while not condition():
        assert time.monotonic() < due_s
        time.sleep(0.005)


def test_orders_are_answered_cached_and_skipped(worker, capfd):
    assert worker.pid is None
    wav = io.BytesIO()
    soundfile.write(wav, 0.3 * np.sin(np.arange(8000) / 10), 16000, format="WAV")
    worker.prepare(order("..."))
    first, dropped, empty, corrupt, heard = map(
        worker.submit,
        (order(), order("Never mind."), order(""), Recording(b"RIFFnonsense"), Recording(wav.getvalue())),
    )
    assert dropped.cancel()
    assert len(first.result(WAIT_S).words) == len(LINE.split())
    assert heard.result(WAIT_S).seconds == pytest.approx(0.5) and heard.result().lips
    assert isinstance(empty.exception(), VoiceError) and isinstance(corrupt.exception(), VoiceError)
    assert worker.submit(order()).result(timeout=0) is first.result()
    assert capfd.readouterr() == ("", "")


def test_closing_fails_what_is_unfinished(worker):
    futures = [worker.submit(order(LONG)), worker.submit(order())]
    worker.close()
    futures.append(worker.submit(order("Too late.")))
    assert all(isinstance(future.exception(timeout=0), VoiceError) for future in futures)
    assert worker.pid is None


@posix
def test_a_death_fails_only_the_order_in_progress(worker):
    worker.submit(order("Ready.")).result(WAIT_S)
    os.kill(worker.pid, signal.SIGINT)
    pid = worker.pid
    worker.submit(order("Still here.")).result(WAIT_S)
    assert worker.pid == pid

    doomed, behind = worker.submit(order(LONG)), worker.submit(order())
    until(doomed.running)
    time.sleep(0.15)  # it takes about a second
    os.kill(pid, signal.SIGKILL)
    assert "stopped" in str(doomed.exception(WAIT_S))
    assert behind.result(WAIT_S).seconds > 2

    os.kill(worker.pid, signal.SIGKILL)
    assert worker.submit(order("A death while idle costs nothing.")).result(WAIT_S).seconds > 1

    restarts = worker.restarts
    os.kill(pid := worker.pid, signal.SIGKILL)
    until(lambda: worker.pid not in (None, pid))  # with no order to prompt it
    assert worker.restarts == restarts + 1


@posix
@pytest.mark.slow
def test_a_hang_fails_only_the_order_in_progress():
    with VoiceWorker(patience_s=10) as worker:
        worker.submit(order("Ready.")).result(WAIT_S)
        os.kill(worker.pid, signal.SIGSTOP)
        stuck, behind = worker.submit(order("Stuck.")), worker.submit(order())
        assert "no answer" in str(stuck.exception(WAIT_S))
        assert behind.result(WAIT_S).seconds > 2


@posix
@pytest.mark.slow
def test_the_process_dies_with_its_parent(tmp_path):
    (tmp_path / "voice.py").write_text("raise SystemExit", encoding="utf-8")  # the user's own, to be ignored
    script = (
        "from voice.worker import *; w = VoiceWorker(); "
        "w.submit(Sentence((Directed('Hi'),), 'ada')).result(); print(w.pid, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", "-c", script], cwd=tmp_path, **pipes) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()

    def gone():
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, check=False).stdout
        return state.strip()[:1] in (b"", b"Z")

    until(gone)


@pytest.mark.slow
def test_a_new_model_is_used_without_a_restart_and_repeats_exactly(worker, tmp_path, monkeypatch):
    models = natural_voices()
    monkeypatch.setenv("OFFBOOK_VOICES", str(tmp_path))
    line = order(voice="ada", emotion="joy")
    robotic = worker.submit(line).result(WAIT_S)
    pid = worker.pid
    for file in sorted(models.glob(f"{DEFAULT_PIPER}.*")):
        shutil.copy(file, tmp_path)
    until(lambda: worker.submit(line).result(WAIT_S) != robotic)
    assert worker.pid == pid
    with VoiceWorker() as other:
        other.submit(order("Something else first.", "ada"))
        assert other.submit(line).result(WAIT_S) == worker.submit(line).result(WAIT_S)


def test_what_an_import_does_with_standard_input_does_not_touch_the_orders(tmp_path, monkeypatch):
    """Loading one of SciPy's DLLs does so, and on Windows it would wait behind the reading of a pipe."""
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, about: event == 'import' and about[0] == 'voice.hearing.decoding'"
        " and os.read(0, 1))"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with VoiceWorker() as worker:
        assert worker.submit(Recording(bytes(16000), 16000)).result(WAIT_S).seconds == 0.5
