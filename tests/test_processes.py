import asyncio
import os
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from common.processes import ChildEnded, ChildProcess

WAIT_S = 60
CHILD = """
import os, signal, sys, time

def main(parent):
    while True:
        parent.send(eval(parent.receive()))
"""


@pytest.fixture(autouse=True)
def child_module(tmp_path, monkeypatch):
    (tmp_path / "evaluating.py").write_text(CHILD, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)


def test_printing_and_reading_standard_input_leave_the_messages_alone():
    with closing(ChildProcess("evaluating")) as child:
        child.send("os.write(1, b'noise'), os.read(0, 1), bytes(1_000_000)")
        assert child.receive() == (5, b"", bytes(1_000_000))


def test_a_deadline_ends_a_wait():
    child = ChildProcess("evaluating")
    child.send("time.sleep(600)")
    with pytest.raises(ChildEnded), child.deadline(0.5):
        child.receive()
    assert child.returncode


def test_a_busy_child_ends_with_a_parent_that_is_killed():
    script = (
        "from common.processes import ChildProcess; child = ChildProcess('evaluating', stderr=None);"
        "child.send('parent.send(os.getpid()), time.sleep(600)'); print(child.receive(), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        assert psutil.pid_exists(int(parent.stdout.readline()))
        parent.kill()
        parent.communicate(timeout=WAIT_S)  # which waits for the child too, as it holds the output open


@pytest.mark.parametrize(
    ("handler", "is_killed"), [("lambda *_: sys.exit(7)", False), ("signal.SIG_IGN", True)]
)
async def test_cancelling_asks_the_child_to_stop_and_then_kills_it(handler, is_killed):
    child = ChildProcess("evaluating")
    child.send(f"signal.signal(signal.SIGTERM, {handler}) and None")
    child.receive()
    child.send("[time.sleep(0.01) for _ in range(60_000)]")
    attending = asyncio.create_task(child.attend(lambda: list(child.messages()), patience_s=3))
    await asyncio.sleep(0)
    attending.cancel()
    await asyncio.wait([attending], timeout=WAIT_S)
    assert attending.cancelled() and child.returncode and (child.returncode != 7) == is_killed
