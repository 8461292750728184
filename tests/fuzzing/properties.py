"""What must hold of every input: a clear refusal, or a result that the rest of the product can use."""

import json
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import numpy as np

from server.saves import save_file, snapshot
from server.stage.frame import pose_values

RATE = 10  # the lowest that a stage runs at, so that a few ticks go a long way
LONGEST_MESSAGE = 2000


class Reader(NamedTuple):
    suffix: str
    make: Callable  # from a random.Random, the bytes of an input
    use: Callable  # takes the path of one, and a Tally


@dataclass
class Tally:
    tried: int = 0
    accepted: int = 0
    kinds: set = field(default_factory=set)  # of the cues that ran

    @contextmanager
    def attempt(self, error_type, naming=""):
        """The only way out of this, but for its end, is the reader's own error, in words fit to show."""
        self.tried += 1
        try:
            yield
        except error_type as error:
            words = str(error)
            assert len(words.split()) >= 3 and naming in words, f"A refusal does not say enough: {words}"
            assert len(words.encode().decode()) <= LONGEST_MESSAGE, (
                f"A refusal is too long to read: {words[:200]}"
            )
        else:
            self.accepted += 1


def check_frame(frame):
    values = pose_values(frame.poses)
    assert np.isfinite(values).all(), "A pose is not finite."
    assert (abs(values[:, 3:]) <= 1.0001).all(), "A pose has a unit value beyond 1."
    assert np.isfinite(frame.places.view(np.float32)).all(), "A thing's place is not finite."
    msgspec.json.encode(frame.events)


def run(stage, ticks):
    """An offline stage raises whatever fault a cue meets, though that be a UserError."""
    try:
        for _ in range(ticks):
            check_frame(frame := stage.step())
            assert (abs(np.linalg.norm(frame.poses["rotations"], axis=2) - 1) < 1e-3).all()
            assert (frame.poses["face"] >= 0).all()
    except ValueError as error:
        raise AssertionError("A stage could not go on with what it had accepted.") from error


def check_stage(stage):
    """It can be asked about, and saved."""
    try:
        for who in stage.world.actors:
            json.dumps([stage.describe(who), stage.why(who)], allow_nan=False)
        packed = save_file.pack(stage)
        snapshot.decode(packed.exact)
        msgspec.json.decode(packed.contents, type=save_file.Contents)
    except ValueError as error:
        raise AssertionError("A stage could not be described or saved.") from error
