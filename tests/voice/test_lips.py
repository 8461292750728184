import numpy as np
import pytest

from tests.sounds import lip_curves
from voice.lips import with_lips
from voice.speech import LIP_CHANNELS, LIP_MARGIN_S, LIP_RATE, Phoneme, SpeechAudio, to_pcm

RATE = 16000


def lips_for(symbols, each_s=0.1, gain=0.3, stressed=True):
    """The times, and each channel by name, for phonemes of one length over a steady tone. "_" is a pause."""
    symbols = symbols.split()
    phonemes = [Phoneme(s, n * each_s, (n + 1) * each_s, stressed) for n, s in enumerate(symbols) if s != "_"]
    tone = gain * np.sin(np.arange(round(len(symbols) * each_s * RATE)) / 10)
    curves = lip_curves(with_lips(SpeechAudio(to_pcm(tone), RATE, phonemes=tuple(phonemes))))
    return np.arange(len(curves)) / LIP_RATE - LIP_MARGIN_S, dict(zip(LIP_CHANNELS, curves.T, strict=True))


def at(time_s, channel, symbols, **options):
    times, lips = lips_for(symbols, **options)
    return np.interp(time_s, times, lips[channel])


@pytest.mark.parametrize("each_s", [0.005, 0.03, 0.15])
@pytest.mark.parametrize("symbols", ["a p a", "b a", "a m", "u pʰ u", "a bʲ i", "a mː a", "a k͡p a"])
def test_a_closure_is_whole_for_40_ms_however_short_the_sound(symbols, each_s):
    times, lips = lips_for(symbols, each_s)
    shut = times[lips["seal"] * lips["presence"] > 0.99]
    assert np.ptp(shut) > 0.0399


def test_the_lips_part_between_closures_and_before_the_vowel_is_heard():
    assert at(0.1, "seal", "m a m a") < 0.3
    assert at(0.12, "seal", "m a m a") == 0
    assert at(0.22, "seal", "m a m a") == 1


@pytest.mark.parametrize(
    ("symbol", "channel"),
    [("f", "bite"), ("v", "bite"), ("θ", "tongue"), ("s", "teeth"), ("ɕ", "teeth"), ("yː", "pucker"),
     ("kʷ", "pucker"), ("õ", "funnel"), ("tʃ", "funnel"), ("i", "spread"), ("ä", "jaw")],
)  # fmt: skip
def test_each_sound_has_its_shape(symbol, channel):
    peak, plain = (lips_for(f"ə {middle} ə", 0.15)[1][channel].max() for middle in (symbol, "ə"))
    assert peak > plain + 0.45


def test_rounding_spreads_through_the_tongue_s_sounds_and_comes_early():
    assert at(0.12, "pucker", "u k u") > 0.9
    assert at(0.12, "pucker", "ə t u") > 0.5


def test_a_hiss_narrows_the_jaw_more_than_a_k():
    assert at(0.12, "jaw", "a s a") < 0.15 < 0.35 < at(0.12, "jaw", "a k a")


def test_a_diphthong_moves():
    assert at(0.05, "jaw", "aʊ", each_s=0.3) > 0.9
    assert at(0.27, "jaw", "aʊ", each_s=0.3) < 0.4 < at(0.27, "pucker", "aʊ", each_s=0.3)


def test_the_jaw_follows_loudness_and_stress():
    shout, talk, mumble, nothing = (at(0.05, "jaw", "ʌ", gain=gain) for gain in (0.6, 0.2, 0.02, 0))
    assert shout > talk + 0.1 > mumble + 0.2 > 0.5
    assert nothing == 0
    assert at(0.05, "jaw", "ʌ", gain=0.2, stressed=False) < 0.8 * talk


def test_margins_hold_their_shapes_while_presence_fades():
    times, lips = lips_for("u t a", 0.2)
    assert times[-1] == pytest.approx(0.6 + LIP_MARGIN_S)
    assert min(lips["pucker"][0], lips["jaw"][-1]) > 0.9
    assert lips["presence"][0] == lips["presence"][-1] == 0
    assert ((lips["presence"] == 1) == (np.abs(times - 0.3) < 0.301)).all()


def test_a_long_pause_gives_the_mouth_back():
    assert [at(1.2, channel, "u _ _ _ _ a", each_s=0.4) for channel in LIP_CHANNELS] == [0] * len(
        LIP_CHANNELS
    )


def test_any_symbols_give_curves_that_do_not_jump():
    chance = np.random.default_rng(0)
    symbols = ["_", "?", "5", "漢", "aɪ", *"pmfθsʃtkwaiuoəʔǃ"]
    for _ in range(20):
        _, lips = lips_for(" ".join(chance.choice(symbols, 30)), chance.uniform(0.02, 0.2))
        assert max(np.abs(np.diff(curve)).max() for curve in lips.values()) < 0.36


def test_no_sound_is_a_shut_mouth():
    assert not lip_curves(with_lips(SpeechAudio(b"", RATE))).any()
