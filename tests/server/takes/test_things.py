"""The set in takes and filmstrips."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

from server.pictures.filmstrip import PAIR_TILE_WIDTH, TILE_HEIGHTS, filmstrip
from server.shows.perform import perform
from server.takes.reader import TakeReader
from tests.acting import cue, run, stage_with
from tests.programs import browser_or_skip

SCENE = (
    {"cue": "obstacle", "name": "desk", "shape": "table", "position": [0, 0.8]},
    {"cue": "prop", "name": "flask", "shape": "bottle", "position": [0, 0.6]},
    {"cue": "mark", "name": "door", "position": [900, -900], "facing": 30},
    cue("enter", "theo"),
    cue("take", "theo", prop="flask", at=1),
    cue("walk", "theo", to=[3, 0], queue=True, at=1),
    {"cue": "mark", "name": "door", "position": [1, 2], "at": 2.1},
    {"cue": "remove", "name": "door", "at": 5},
    {"cue": "obstacle", "name": "desk", "position": [0, 0.8], "size": [2, 1], "at": 9},
)
SECONDS = 10


def performed(path, cues, seconds):
    perform(stage_with(*cues), seconds, path, lambda share: None)
    return path


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return performed(tmp_path_factory.mktemp("takes") / "set.take", SCENE, SECONDS)


def test_a_take_holds_each_thing_where_the_stage_had_it(path):
    frames = run(stage_with(*SCENE), SECONDS)
    with TakeReader(path) as take:
        assert [track.id for track in take.tracks] == ["theo"]
        stays = [(track.thing.id, track.first_tick, track.end_tick) for track in take.thing_tracks]
        assert stays == [("desk", 0, 540), ("flask", 0, 600), ("door", 0, 300), ("desk", 540, 600)]
        for track in take.thing_tracks:
            start = track.first_tick + 37  # between blocks, for a thing that is still
            places = take.places(track, start, track.end_tick)
            for frame, place in zip(frames[start : track.end_tick], places, strict=True):
                row = [thing._replace(entrance=0) for thing in frame.cast.things].index(track.thing)
                for field in ("position", "rotation"):
                    assert place[field] == pytest.approx(frame.places[row][field], abs=2e-5)
        carried = take.places(take.thing_tracks[1], 0, take.ticks)["position"]
    assert carried[-1, 0] - carried[0, 0] > 2


def test_a_still_thing_costs_one_small_block(path):
    with closing(sqlite3.connect(path)) as db:
        sizes = db.execute("SELECT LENGTH(data) FROM blocks JOIN tracks USING (track) WHERE id = 'desk'")
        assert [size < 100 for (size,) in sizes] == [True, True]  # before and after its new size


@pytest.mark.slow
def test_a_filmstrip_shows_the_set_and_a_partner_but_not_what_hides_the_subject(tmp_path):
    browser_or_skip()
    scene = (
        cue("enter", "theo", position=[0, 0]),
        {"cue": "obstacle", "name": "wall", "position": [0, 1], "size": [0.5, 3, 0.1], "at": 0.1},
        {"cue": "remove", "name": "wall", "at": 0.2},
        cue("enter", "ada", position=[0, 0.8], facing=180, at=0.2),
    )
    with TakeReader(performed(tmp_path / "pair.take", scene, 0.3)) as take:
        sheet = filmstrip(
            take, take.tracks_of("theo"), [5, 6, 12], ["side", "face"], False, lambda share: None
        )
    assert sheet.width == 3 * PAIR_TILE_WIDTH
    sides, faces = (np.hsplit(row, 3) for row in np.vsplit(np.asarray(sheet, int), [TILE_HEIGHTS["side"]]))

    def changed_share(one, other):
        return np.mean(abs(one - other).max(axis=2) > 32)

    assert changed_share(sides[0], sides[1]) > 0.02, "The wall is beside the line of sight."
    adas_yellow = [np.count_nonzero((side[..., 0] > 150) & (side[..., 2] < 60)) for side in sides]
    assert adas_yellow[2] > adas_yellow[0] + 1000
    assert changed_share(faces[0], faces[1]) < 0.1 and changed_share(faces[0], faces[2]) < 0.1
