import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from server.shows.perform import perform
from server.stage.frame import pose_values
from server.takes.format import TakeError
from server.takes.reader import TakeReader
from tests.acting import Performance, cue, held, run, stage_with
from tests.programs import browser_or_skip

SCENE = (
    cue("enter", position=[300, -2], facing=170),
    cue("enter", "Guard #2", body="ada", at=1),
    held("joy", at=0.2, id="ünï"),
    cue("exit", "guard_2", at=2),
    cue("enter", "guard_2", body="ada", position=[5, 5], at=2.5),
    cue("cut", position=[0, 0], at=3.01),
    held("fear", at=3.1),
)
SECONDS = 12


def silent(share):
    pass


def offbook(*arguments):
    command = [sys.executable, "-m", "server.cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("takes") / "scene.take"
    perform(stage_with(*SCENE), SECONDS, path, silent)
    return path


@pytest.fixture(scope="module")
def ada():
    return Performance(run(stage_with(*SCENE), SECONDS), "ada")


def test_a_take_holds_what_was_performed(path, ada):
    with TakeReader(path) as take:
        assert [(t.id, t.name, t.first_tick, t.end_tick) for t in take.tracks] == [
            ("ada", "Ada", 0, 720),
            ("guard_2", "Guard #2", 60, 120),
            ("guard_2", "Guard 2", 150, 720),
        ]
        assert pose_values(take.poses(take.tracks[0], 7, 700)) == pytest.approx(
            pose_values(ada.poses[7:700]), abs=4e-5
        )
        assert [event for _, event in take.timed_events(0, take.ticks)] == ada.events
        assert take.avatar_file(take.tracks[1]) == ada.avatar.vrm
        assert take.cuts() == [181]


def test_a_take_is_one_small_file_with_each_avatar_once(path):
    assert [file.name for file in path.parent.iterdir()] == ["scene.take"]
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT COUNT(*) FROM avatars").fetchone() == (1,)
        assert db.execute("SELECT COUNT(*) FROM cues").fetchone() == (len(SCENE),)
        size, ticks = db.execute("SELECT SUM(LENGTH(data)), SUM(ticks) FROM blocks").fetchone()
    assert size / ticks * 3600 < 1_000_000


def test_foreign_cut_and_newer_files_are_explained(path, tmp_path):
    whole = path.read_bytes()
    newer = whole[:60] + (99).to_bytes(4) + whole[64:]
    cases = {
        b"hello" * 999: "not an Offbook",
        b"": "not an Offbook",
        whole[:90_000]: "cut short",
        newer: "version 99",
    }
    for data, message in cases.items():
        (tmp_path / "bad.take").write_bytes(data)
        with pytest.raises(TakeError, match=message):
            TakeReader(tmp_path / "bad.take")


@pytest.mark.slow
def test_the_commands_perform_and_refuse(tmp_path):
    sheet, take = tmp_path / "scene [1].jsonl", tmp_path / "new" / "scene.take"
    sheet.write_text("\n".join(map(json.dumps, SCENE)), encoding="utf-8")
    assert offbook("perform", sheet, "-o", take, "--seconds", 3).returncode == 0

    assert "--overwrite" in offbook("perform", sheet, "-o", take).stderr
    sheet.write_text(
        json.dumps(cue("enter")) + "\n" + json.dumps(held("joy", "adda", at=2)), encoding="utf-8"
    )
    refusal = offbook("perform", sheet, "-o", take, "--overwrite")
    assert refusal.returncode == 1
    assert 'scene [1].jsonl, line 2: There is no actor "adda"' in refusal.stderr
    with TakeReader(take) as kept:
        assert kept.ticks == 180


@pytest.mark.slow
def test_a_filmstrip_shows_the_actor_changing(path, tmp_path):
    browser_or_skip()
    from PIL import Image

    assert (
        offbook("filmstrip", path, "-o", tmp_path / "strip.png", "--at", "0,2", "--no-labels").returncode == 0
    )
    with Image.open(tmp_path / "strip.png") as image:
        pixels = np.asarray(image, int)
    assert pixels.shape == (1160, 560, 3)
    yellow = (pixels[..., 0] > 150) & (pixels[..., 2] < 90)
    # Her yellow sleeves hang by her sides, and then her hands come up.
    calm, glad = (half[:440] for half in np.hsplit(yellow, 2))
    assert min(calm.sum(), glad.sum()) > 3000 and (calm ^ glad).sum() > 0.3 * calm.sum()
