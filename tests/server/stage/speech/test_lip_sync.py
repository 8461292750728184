"""The final face channels under the widest smile, against the sound itself."""

import numpy as np

from benchmarks.lip_sync import LINES, closed, lateness_ms, play, supplied
from motion.humanoid.talk.curves import FIRST_ACCENT, Talk
from voice.speech import LIP_CHANNELS


def test_lips_close_and_keep_time_with_an_engine_and_with_a_transcript():
    said = [play([{"cue": "say", "at": 1, "text": line}]) for line in LINES[:3]]
    again = [play(supplied(first.speech, text=line)) for first, line in zip(said, LINES, strict=False)]
    for plays in (said, again):
        shut = [closed(played, truth.speech.phonemes) for played, truth in zip(plays, said, strict=True)]
        late_ms = np.concatenate([lateness_ms(played) for played in plays])
        assert np.concatenate(shut).mean() >= 0.95
        assert np.isfinite(late_ms).mean() > 0.8
        assert -40 <= np.nanmedian(late_ms) <= 20
        assert np.nanpercentile(late_ms, 95) <= 70


def test_the_voice_gives_lip_channels_in_the_order_that_the_face_reads_them():
    assert tuple(Talk.index)[:FIRST_ACCENT] == LIP_CHANNELS
