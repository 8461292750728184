"""Open a save as a stage."""

from server.saves import save_file, snapshot
from server.stage.stage import Stage


def opened(path):
    saved = save_file.open_save(path)
    snapshot.load(stage := Stage(rate=saved.snapshot.rate), saved.snapshot)
    return stage, saved.exact
