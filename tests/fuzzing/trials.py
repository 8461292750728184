"""What the long run asks of its child process."""

import logging
import traceback
import warnings

from server.cli.console import compile_with_progress
from tests.fuzzing.properties import Tally
from tests.fuzzing.readers import READERS


def warm_up():
    compile_with_progress()
    logging.disable(logging.WARNING)
    warnings.simplefilter("error", RuntimeWarning)  # NumPy's, of an overflow or a NaN
    return list(READERS)


def trial(name, path):
    """Its tally, and if it failed, the place of the fault and the whole account."""
    tally = Tally()
    try:
        READERS[name].use(path, tally)
    except Exception as fault:
        cause = fault.__cause__ or fault
        frames = [f for f in traceback.extract_tb(cause.__traceback__) if "site-packages" not in f.filename]
        place = f"{type(cause).__name__} in {frames[-1].name}, line {frames[-1].lineno}"
        return tally, place, traceback.format_exc()
    return tally, None, ""
