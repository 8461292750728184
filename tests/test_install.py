"""Offbook works when it is installed, far from its checkout. Both installs are of the last commit.

They use the tick that the suite has compiled: the same hash means the same sources, and Numba is the same.
"""

import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from server.stage.kernel.compiler import kernel_hash
from tests.programs import require_program
from tests.server.live.serving import serving

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parent.parent
SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"
SAME_NUMBA = f"numba=={version('numba')}"
CLIENT = """
import importlib.resources, offbook, sys
from server.stage.kernel.compiler import kernel_hash

assert importlib.resources.files(offbook).joinpath("py.typed").is_file()
with offbook.connect(sys.argv[1]) as stage:
    print(stage["ada"].calm().wait()["event"], stage.frame().rotations.shape[1], kernel_hash())
"""


def run(*command, cwd):
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_wheel(folder):
    """By way of the source distribution, so that a file missing from either one shows."""
    uv = require_program("uv", "the package of that name")
    run(require_program("git", "Git"), "clone", CHECKOUT, "source", cwd=folder)
    run(uv, "build", "source", "--out-dir", "dist", cwd=folder)
    run(uv, "venv", "--python", sys.executable, "env", cwd=folder)
    [wheel] = folder.glob("dist/*.whl")
    run(uv, "pip", "install", "--python", "env", wheel, SAME_NUMBA, cwd=folder)


def from_git_url(folder):
    require_program("git", "Git")
    run(sys.executable, "-m", "venv", "env", cwd=folder)
    # Byte-compiling every dependency is slow, and proves nothing of ours.
    pip = folder / "env" / SCRIPTS / "pip"
    run(pip, "install", "--no-compile", f"git+{CHECKOUT.as_uri()}", SAME_NUMBA, cwd=folder)


@pytest.mark.parametrize("install", [from_wheel, from_git_url])
def test_an_installed_offbook_serves_and_performs(install, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each command compiles its imports again
    install(tmp_path)
    offbook = tmp_path / "env" / SCRIPTS / "offbook"

    with serving(program=[offbook], cwd=tmp_path) as server:
        assert b"stage.js" in server.request("GET", "/").body
        assert b"WebSocket" in server.request("GET", "/stage.js").body
        assert server.request("GET", server.get("/api/actors")[0]["avatar"]).body.startswith(b"glTF")
        *heard, sources = run(offbook.with_name("python"), "-c", CLIENT, server.url, cwd=tmp_path).split()
        assert heard == ["cue.done", "55"]
        # The hashes differ only while a kernel has changes that are not committed.
        assert "Compiling" not in server.output or sources != kernel_hash()
        assert server.stop() == 0

    (tmp_path / "scene.jsonl").write_text('{"cue": "enter", "actor": "mei"}', encoding="utf-8")
    run(offbook, "perform", "scene.jsonl", "-o", "scene.take", "--seconds", "1", cwd=tmp_path)
    run(offbook, "export", "scene.take", "-o", "out", "--format", "bvh,events", cwd=tmp_path)
    assert "Frames: 60" in (tmp_path / "out" / "mei.bvh").read_text(encoding="utf-8")
    events = (tmp_path / "out" / "events.jsonl").read_text(encoding="utf-8").splitlines()
    assert json.loads(events[0])["event"] == "cue.done"

    run(offbook, "plugins", "plugins", cwd=tmp_path)
    assert (tmp_path / "plugins/maya/offbook/scripts/offbook_maya/core/wire.py").exists()
