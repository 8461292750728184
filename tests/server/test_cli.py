import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from server.cli.app import app
from tests.server.live.serving import OFFBOOK


def test_it_tells_its_version():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    result = CliRunner().invoke(app, ["--version"])
    assert (result.exit_code, result.output.strip()) == (0, f"Offbook {project['version']}")


@pytest.mark.slow
@pytest.mark.parametrize("show", ["mall", "park"])
@pytest.mark.parametrize("seed", range(16))
def test_a_show_whose_actors_give_up_goals_is_performed(show, seed, tmp_path):
    source = Path(__file__).parents[2] / "examples" / f"{show}.toml"
    words = ["perform", source, "--seed", seed, "--seconds", 60, "-o", tmp_path / "a.take"]
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (0, f"Wrote {tmp_path / 'a.take'}: 60 s.\n")


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    (tmp_path / "a.fountain").write_text("INT. DOM - DAY\n\nADA\nDzień dobry.\n", encoding="utf-8")
    settings = {"cwd": tmp_path, "env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "capture_output": True}
    assert "Dzień".encode() in subprocess.run([*OFFBOOK, "note", "a.fountain"], check=True, **settings).stdout
