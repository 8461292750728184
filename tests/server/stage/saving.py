"""Open a save as a stage."""

from server.stage import saves, snapshot
from server.stage.stage import Stage


def opened(path):
    saved = saves.open_save(path)
    snapshot.load(stage := Stage(rate=saved.snapshot.rate), saved.snapshot)
    return stage, saved.exact
