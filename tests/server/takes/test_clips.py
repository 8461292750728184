import numpy as np
import pytest

from server.stage.frame import Clip
from server.takes.clips import decode_audio, encode_audio, rest_of
from server.takes.reader import TakeReader
from tests.acting import cue
from tests.sounds import lip_curves
from tests.taking import frames_of, samples_of, speech_of, with_line, written
from voice.speech import SpeechAudio


def test_a_take_gives_back_each_clip_exactly_and_when_it_was_cut(tmp_path):
    frames = frames_of(cue("enter"), seconds=3)
    with_line(frames, "a", "ada", 0.1, speech_of("You knew."), SpeechAudio(b"", 16000))
    with_line(frames, "b", "ada", 1.5, speech_of("All along.", 48000), speech_of("Yes."), cut_s=1.75)
    with TakeReader(written(tmp_path / "lines.take", frames)) as take:
        stored = take.clips()
        assert [take.clip(clip) for clip in stored] == [clip for frame in frames for clip in frame.clips]
        assert [(clip.tick, clip.cut_s) for clip in stored] == [(0, None), (6, None), (60, 1.75), (90, 1.75)]
        assert [clip.heard_until_s for clip in stored] == [0.6, 0.6, 1.75, 1.75]
        assert [clip.tick for clip in take.clips(from_s=0.7, end_tick=61)] == [60]


def test_the_rest_of_a_clip_keeps_everything_at_its_time():
    whole = Clip("a", "ada", 2.0, speech_of("one two three four", 16000))
    rest = rest_of(whole, 2.3)
    assert rest_of(whole, 2.0) is whole and rest.start_s == pytest.approx(2.3)
    assert (samples_of(rest.speech)[160:] == samples_of(whole.speech)[4960:]).all()
    assert samples_of(rest.speech)[0] == 0
    assert [word.text for word in rest.speech.words] == ["two", "three", "four"]
    assert [word.start_s for word in rest.speech.words] == pytest.approx([0, 0.2, 0.45])
    assert [(a.at_s, a.word) for a in rest.speech.accents] == [(pytest.approx(0.45), 2)]
    assert (lip_curves(rest.speech) == lip_curves(whole.speech)[30:]).all()


def test_a_clips_sound_that_is_damaged_or_of_another_length_is_refused():
    flac = encode_audio(SpeechAudio(np.random.default_rng(0).bytes(32_000), 16_000))
    flipped = flac[:9000] + bytes([flac[9000] ^ 1]) + flac[9001:]
    for damaged, seconds in (flipped, 1), (flac[:9000], 1), (flac, 0.5), (flac, 2), (b"RIFF", 1):
        with pytest.raises(ValueError, match="not as its row says"):
            decode_audio(damaged, 16_000, seconds)
