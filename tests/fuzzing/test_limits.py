"""`python -m benchmarks.limits` measures what these refusals cost."""

from contextlib import closing

import pytest

from benchmarks.limits.excesses import EXCESSES
from benchmarks.limits.reading import refusal
from common.errors import UserError
from server.avatars import registry
from server.live.network.ports import AddressError
from server.live.osc.patterns import expand
from server.live.output_manager import OutputManager
from tests.acting import cue, stage_with
from tests.fuzzing.made_files import forgetting_avatars, small_avatar
from tests.server.live.serving import receiver

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("excess", EXCESSES, ids=lambda excess: f"{excess.reader}: {excess.what}")
def test_input_past_a_limit_is_refused_in_words_that_name_it(excess, tmp_path):
    path = excess.write(tmp_path)
    words = refusal(excess.reader, path)
    path.unlink()  # some are large
    assert excess.words in words


def test_a_server_holds_only_so_many_avatars():
    with forgetting_avatars(), pytest.raises(UserError, match="200 avatars"):
        one = registry.admit("one.vrm", small_avatar())
        registry._own_by_name.update({f"copy_{n}": one for n in range(199)})
        registry.admit("another.vrm", small_avatar() + bytes(4))


def test_only_so_many_outputs_are_open():
    with closing(OutputManager(60)) as board, closing(receiver()) as listener:
        port = listener.getsockname()[1]
        with pytest.raises(AddressError, match="At most 256 outputs"):
            for n in range(257):
                board.add("livelink", f"actor_{n}=127.0.0.1:{port}", None)
        assert len(board.open) == 256


def test_an_osc_pattern_matches_only_so_many_addresses():
    cast = stage_with(*(cue("enter", f"actor_{n}") for n in range(40))).world.cast
    with pytest.raises(UserError, match="at most 2,000 addresses"):
        expand("/offbook/*/*/*", cast)
