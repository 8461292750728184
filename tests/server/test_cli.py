import tomllib
from pathlib import Path

from typer.testing import CliRunner

from server.cli import app


def test_it_tells_its_version():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    result = CliRunner().invoke(app, ["--version"])
    assert (result.exit_code, result.output.strip()) == (0, f"Offbook {project['version']}")
