import json

import numpy as np
import pytest
from typer.testing import CliRunner

from server.cli.app import app
from tests.clip_files import saved
from tests.raised_arm import clip_file

pytestmark = pytest.mark.slow

LONG_S = 9.0  # more than a gesture is given after its line
ROWS = """id,actor,text,clip
within,ada,Look. [wipe],
named,ada,,Wipe
filed,ada,Look at this.,own.bvh
plain,ada,Look.,
"""


def bake(folder, rows, *options, out="out"):
    sheet = saved(folder / "lines.csv", rows)
    words = ["bake", sheet, "-o", folder / out, "--format", "bvh", "--workers", 1, *options]
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    return result, json.loads((folder / out / "manifest.json").read_text(encoding="utf-8"))


def with_clips(folder):
    """The options that bake `ROWS`."""
    clip_file(folder / "moves/wipe.bvh", seconds=LONG_S)
    clip_file(folder / "own.bvh", "left", LONG_S)
    saved(folder / "own.toml", 'clip.wipe = { file = "moves/wipe.bvh", loop = true }')
    return "--show", saved(folder / "show.toml", 'library = ["own.toml"]')


def far_from_rest_s(path):
    frames = np.loadtxt(path.read_text().partition("Frame Time")[2].splitlines()[1:])
    return np.count_nonzero(abs(frames - frames[0]).max(axis=1) > 100) / 60


def test_a_row_plays_its_whole_clip_and_is_baked_again_when_that_changes(tmp_path):
    options = with_clips(tmp_path)
    result, manifest = bake(tmp_path, ROWS, *options)
    assert "4 baked" in result.output, result.output
    lines = {line["id"]: line for line in manifest["lines"]}
    for id in ("within", "named", "filed"):
        assert LONG_S - 1 < lines[id]["timing"]["seconds"] < LONG_S + 5
        assert far_from_rest_s(tmp_path / f"out/{id}.bvh") > LONG_S - 1.5
    assert (lines["named"]["text"], lines["named"]["timing"]["words"]) == ("", [])
    assert lines["filed"]["text"] == "Look at this."

    clip_file(tmp_path / "moves/wipe.bvh", "left")
    assert "2 baked, 2 unchanged" in bake(tmp_path, ROWS, *options)[0].output
    clip_file(tmp_path / "own.bvh")
    assert "1 baked, 3 unchanged" in bake(tmp_path, ROWS, *options)[0].output


def test_a_bad_clip_fails_its_own_row_and_none_is_written_over(tmp_path):
    before = clip_file(tmp_path / "own.bvh").read_bytes()
    saved(tmp_path / "torn.bvh", before[:300])
    rows = "id,actor,clip\nown,ada,own.bvh\na,ada,torn.bvh\nb,ada,wipe\ngood,ada,own.bvh\n"
    _, manifest = bake(tmp_path, rows, "--overwrite", out=".")
    errors = [problem["error"] for problem in manifest["problems"]]
    for error, words in zip(errors, ("is being read", "torn.bvh", 'no clip "wipe"'), strict=True):
        assert words in error
    assert [line["id"] for line in manifest["lines"]] == ["good"]
    assert (tmp_path / "own.bvh").read_bytes() == before
