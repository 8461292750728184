"""Read screenplays from text, and tell what came of them in a few words."""

from pathlib import Path

import pytest

from server.screenplay.interpreting.reader import interpret
from server.screenplay.play import Move

SAMPLES = Path(__file__).parent.parent.parent / "shared" / "data" / "screenplays"


def samples(pattern):
    if not SAMPLES.exists():
        pytest.skip("Other people's screenplays are not part of the project.")
    return sorted(SAMPLES.glob(f"*/{pattern}"))


def play_of(text, show=None):
    return interpret(text, "test.fountain", show)


def said(play):
    return [(speech.speaker, speech.words) for speech in play.speeches()]


def told(move):
    return " ".join(filter(None, (move.who, move.verb, move.name, move.prop, move.target)))


def moves(play):
    return [told(beat) for scene in play.scenes for beat in scene.beats if isinstance(beat, Move)]


def unclear(play):
    return [(remark.line, remark.text) for remark in play.not_understood]
