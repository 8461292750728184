"""`python -m benchmarks.limits` measures what these refusals cost."""

import pytest

from benchmarks.limits.excesses import EXCESSES
from benchmarks.limits.reading import refusal

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("excess", EXCESSES, ids=lambda excess: f"{excess.reader}: {excess.what}")
def test_input_past_a_limit_is_refused_in_words_that_name_it(excess, tmp_path):
    path = excess.write(tmp_path)
    words = refusal(excess.reader, path)
    path.unlink()  # some are large
    assert excess.words in words
