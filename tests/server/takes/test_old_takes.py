"""Takes from earlier versions keep opening, and files that are not takes are explained."""

import hashlib
import json
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from server.cli import app
from server.exports.export import export
from server.exports.options import Options
from server.live import stopping
from server.takes.lines import spoken_lines
from server.takes.reader import TakeReader
from server.takes.replay import Replay
from tests.acting import run
from tests.fixtures.make_take import FOLDER, digest, digests, plain_clip
from tests.taking import silent

FIRST = FOLDER / "version_1.take"
every_fixture = pytest.mark.parametrize("path", sorted(FOLDER.glob("*.take")), ids=lambda path: path.stem)


@pytest.fixture
def offbook(monkeypatch, capsys):
    """Runs a command in this process, and gives its exit code and all that it printed."""
    monkeypatch.setattr(stopping, "leave_at_once_on_signal", lambda: None)
    monkeypatch.setattr("gc.disable", lambda: None)

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["offbook", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            app.main()
        return stopped.value.code, "".join(capsys.readouterr())

    return run_command


@every_fixture
def test_a_fixture_holds_exactly_what_it_held(path):
    before, wanted = path.read_bytes(), json.loads(path.with_suffix(".json").read_bytes())
    with TakeReader(path) as take:
        tracks = {
            track.id: {
                "ticks": (ticks := [track.first_tick, track.end_tick]),
                "frames": digests(take.poses(track, *ticks)),
                "name": track.name,
                "avatar": hashlib.sha256(take.avatar_file(track)).hexdigest(),
                "offsets": digest(take.offsets(track).tobytes()),
            }
            for track in take.tracks
        }
        for track in take.thing_tracks:
            ticks, thing = [track.first_tick, track.end_tick], track.thing
            shape = {"kind": thing.kind, "shape": thing.shape, "size": thing.size}
            tracks[thing.id] = {"ticks": ticks, "frames": digests(take.places(track, *ticks)), **shape}
        found = {
            "facts": {"rate": take.rate, "seed": take.seed, "ticks": take.ticks},
            "tracks": tracks,
            "cuts": take.cuts(),
            "cues": list(take.timed_cues(0, take.ticks)),
            "events": list(take.timed_events(0, take.ticks)),
            "clips": [(stored.tick, plain_clip(take.clip(stored))) for stored in take.clips()],
            "silences": take.silences(),
        }
    assert json.loads(json.dumps(found)) == wanted
    assert path.read_bytes() == before


@every_fixture
def test_a_fixture_replays_and_exports_the_words_that_the_stage_said_were_spoken(path, tmp_path):
    with TakeReader(path) as take:
        events = [event for frame in run(Replay(take), take.seconds) for event in frame.events]
        finished, cancelled = (event["spoken"] for event in events if "spoken" in event)
        assert [(line.text, line.cut) for line in spoken_lines(take)] == [
            (finished, False),
            (cancelled, True),
        ]
        written = export(take, tmp_path, ["all"], Options(), silent).paths
    assert {"ada.wav", "theo_2.csv", "ada.bvh", "take.otio"} <= {file.name for file in written}
    assert f"Théo #2: {cancelled}\n" in (tmp_path / "take.srt").read_text(encoding="utf-8")


def test_info_trim_and_splice_from_the_command_line(offbook, tmp_path):
    code, text = offbook("info", FIRST)
    assert (
        code == 0 and "5 s at 30 frames a second" in text and "ada: You knew." in text and "(cut off)" in text
    )
    part, both = tmp_path / "part [1].take", tmp_path / "new" / "both.take"
    assert offbook("trim", FIRST, "-o", part, "--start", 1, "--end", 3)[0] == 0
    assert offbook("splice", FIRST, part, "-o", both, "--blend", 0.2)[0] == 0
    facts = json.loads(offbook("info", both, "--json")[1])
    assert facts["seconds"] == 6.8 and [actor["id"] for actor in facts["actors"]] == [
        "ada",
        "theo_2",
        "theo_2",
    ]

    before = both.read_bytes()
    assert "--overwrite" in offbook("trim", part, "-o", both)[1]
    assert "--overwrite" in offbook("splice", part, part, "-o", both)[1]
    assert "is being read" in offbook("trim", both, "-o", both, "--overwrite")[1]
    assert both.read_bytes() == before
    assert f"Wrote {both}: 2 s." in offbook("trim", part, "-o", both, "--overwrite")[1]


def test_a_crashs_journal_does_not_spoil_the_take_that_replaces_its_own(offbook, tmp_path):
    (tmp_path / "empty.jsonl").write_text(
        '{"cue": "mark", "name": "door", "position": [0, 0]}', encoding="utf-8"
    )
    with closing(sqlite3.connect(shutil.copy(FIRST, tmp_path / "crash.take"))) as db:
        db.executescript("PRAGMA synchronous = OFF; BEGIN; DELETE FROM blocks")
        for name in ("kept.take-journal", "moved.take-journal"):
            shutil.copy(tmp_path / "crash.take-journal", tmp_path / name)
    for path in (shutil.copy(FIRST, tmp_path / "kept.take"), tmp_path / "moved.take"):
        assert offbook("perform", tmp_path / "empty.jsonl", "-o", path, "--seconds", 1, "--overwrite")[0] == 0
        with TakeReader(path) as take:
            assert (take.seconds, take.tracks, len(take.thing_tracks)) == (1, [], 1)


def test_every_command_names_what_is_wrong_with_a_file(offbook, tmp_path):
    whole, bad, out = FIRST.read_bytes(), tmp_path / "bad.take", tmp_path / "out"
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE meta (key, value)")
    with closing(sqlite3.connect(shutil.copy(FIRST, tmp_path / "hurt.db"))) as db, db:
        db.execute("UPDATE meta SET value = '0' WHERE key = 'rate'")
    files = {
        whole[: len(whole) // 2]: "cut short",
        whole[:-1]: "cut short",
        b"RIFF" * 999: "not an Offbook take",
        (tmp_path / "other.db").read_bytes(): "not an Offbook take",
        (tmp_path / "hurt.db").read_bytes(): "damaged",
        whole[:60] + (2).to_bytes(4) + whole[64:]: "format version 2",
    }
    commands = (
        ("info",),
        ("play", "--port", 0, "--osc-port", 0, "--no-browser"),
        ("trim", "-o", out),
        ("splice", FIRST, "-o", out),
        ("export", "-o", out, "--format", "all"),
        ("filmstrip", "-o", out),
    )
    for data, cause in files.items():
        bad.write_bytes(data)
        for name, *options in commands:
            code, text = offbook(name, bad, *options)
            assert code == 1 and cause in text and str(bad) in text, (name, text)
        assert bad.read_bytes() == data and not out.exists()
