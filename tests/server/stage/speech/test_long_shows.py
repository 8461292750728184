import numpy as np
import pytest

from motion.rig.arkit import FACE_CHANNELS
from server.cues.parsing import parse_cues
from server.stage.stage import Stage
from tests.acting import cue


def line_after(hours):
    """When its sound starts, from the cue, and the jaw in each frame."""
    stage = Stage()
    stage.acted_ticks = stage.tick = round(hours * 3600 * stage.rate)
    stage.take(parse_cues([cue("enter"), cue("say", text="Mother bought apples.")]))
    frames = [stage.step() for _ in range(120)]
    (clip,) = (clip for frame in frames for clip in frame.clips)
    jaw = np.array([frame.poses["face"][0, FACE_CHANNELS.index("jawOpen")] for frame in frames])
    return clip.start_s - frames[0].time, jaw


@pytest.mark.parametrize("hours", [8, 24 * 30])
def test_the_lips_keep_to_the_sound_late_in_a_show(hours):
    (early_s, early_jaw), (late_s, late_jaw) = line_after(0), line_after(hours)
    assert late_s == pytest.approx(early_s, abs=1e-6)
    assert late_jaw == pytest.approx(early_jaw, abs=1e-3) and early_jaw.max() > 0.1
