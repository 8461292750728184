"""A short run of each reader, from one seed. `python -m tests.fuzzing` is the long one."""

import os
import time
from contextlib import closing

import pytest

from benchmarks.watching import Stopped, Watched
from server.cues import CUES
from tests.fuzzing.properties import Tally
from tests.fuzzing.readers import READERS, write_input

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

EVERYDAY = {
    **{"cues": 30, "cue-sheets": 20, "markup": 2, "osc": 5, "vmc": 2, "livelink": 3, "shows": 15},
    **{"libraries": 20, "fountain": 1, "final-draft": 1, "notes": 2, "bake-sheets": 30},
    **{"avatars": 3, "takes": 8, "recordings": 1, "saves": 8},
    **{"bvh": 12, "glb-clips": 20, "vrma": 4, "fbx": 20, "take-clips": 4, "clips": 12},
}
MORE_IN_CI = 6  # times as many


def tally_of(name, seed, inputs, folder):
    tally = Tally()
    for number in range(inputs):
        READERS[name].use(write_input(name, seed, number, folder), tally)
    return tally


@pytest.mark.parametrize("name", READERS)
def test_each_input_gives_a_result_or_a_clear_error(name, tmp_path):
    assert tally_of(name, 0, EVERYDAY[name], tmp_path).accepted


@pytest.mark.slow
@pytest.mark.parametrize("name", READERS)
def test_more_inputs(name, tmp_path):
    tally = tally_of(name, 1, MORE_IN_CI * EVERYDAY[name], tmp_path)
    assert tally.accepted
    if name == "cues":
        assert tally.kinds == set(CUES) - {"seek", "loop", "go", "hold", "jump"}  # for a replay, or a play


@pytest.mark.slow
def test_the_long_run_sees_a_crash_a_hang_and_too_much_memory():
    for most_mb, call, within_s, words in (
        (1000, (os._exit, 3), 60, "crashed, with the exit code 3"),
        (1000, (time.sleep, 60), 0.1, "more than 0.1 s"),
        (1, (time.sleep, 60), 60, "more than 1 MB"),
    ):
        with closing(Watched(most_mb)) as child, pytest.raises(Stopped, match=words):
            child.call(*call, within_s=within_s)
