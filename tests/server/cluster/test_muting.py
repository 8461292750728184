import sys
import time
from unittest.mock import MagicMock

import numpy as np

from server.live.output_manager import OutputManager
from tests.sounds import clip_of, frame_at, tone

RATE, BLOCK = 48_000, 960


def test_a_line_falls_silent_in_the_middle_and_goes_on_afterwards(monkeypatch):
    device = {"index": 0, "name": "Wall", "hostapi": 0, "max_output_channels": 1, "default_samplerate": RATE}
    library = MagicMock(query_devices=lambda: [device])
    library.OutputStream.return_value.latency = 0.0
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    monkeypatch.setattr(time, "perf_counter", lambda: now_s)
    now_s, outputs, heard = 0.0, OutputManager(RATE / BLOCK), []
    outputs.add("sound", "wall", None)
    for number, is_muted in enumerate([False, False, True, True, False]):
        now_s, outputs.is_muted = number * BLOCK / RATE, lambda is_muted=is_muted: is_muted
        outputs.send(frame_at(now_s, *[clip_of(tone(1, RATE), RATE, 0.0)] * (number == 0)))
        library.OutputStream.call_args.kwargs["callback"](block := np.ones((BLOCK, 1), np.float32), BLOCK)
        heard.append(bool(block.any()))
    assert heard == [True, True, False, False, True]
