"""The truth here is eSpeak's own account of when each word and phoneme sounds."""

import io
from functools import cache

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from tests.sounds import lip_curves
from voice.hearing.listen import hear
from voice.lips import MARGIN, with_lips
from voice.orders import Directed, Recording, Sentence, Timing, VoiceError
from voice.performing import perform
from voice.speech import LIP_CHANNELS, LIP_RATE, to_pcm

LINE = "Maybe my brother put the map back, in the blue box."
SEAL, JAW, PRESENCE = (LIP_CHANNELS.index(name) for name in ("seal", "jaw", "presence"))


def words_of(text):
    return tuple(Directed(word.strip("*"), word.startswith("*")) for word in text.split())


@cache
def spoken(text=LINE, voice="espeak:en-us+f2"):
    return perform(Sentence(words_of(text), voice))


def file_of(samples, rate, kind="WAV", subtype=None):
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format=kind)
    return file.getvalue()


def heard(text="", truth=None, **fields):
    truth = truth or spoken()
    return with_lips(hear(Recording(truth.pcm, truth.sample_rate, words_of(text), **fields)))


def share_shut(curves, truth):
    closures = [each for each in truth.phonemes if each.symbol in "pbm"]
    rows = [
        (MARGIN + round(each.start_s * LIP_RATE) - 4, MARGIN + round(each.end_s * LIP_RATE))
        for each in closures
    ]
    return np.mean([curves[first:after, SEAL].max() > 0.95 for first, after in rows])


def word_errors_s(speech, truth):
    return np.abs([ours.start_s - true.start_s for ours, true in zip(speech.words, truth.words, strict=True)])


@pytest.mark.parametrize(
    ("kind", "rate", "kept"),
    [
        ("WAV", 8000, 8000),
        ("WAV", 192000, 48000),
        ("FLAC", 88200, 44100),
        ("OGG", 32000, 32000),
        ("MP3", 44100, 44100),
    ],
)
def test_each_format_and_rate_aligns(kind, rate, kept):
    truth = spoken()
    samples = resample_poly(truth.samples(), rate, truth.sample_rate)
    speech = hear(Recording(file_of(np.c_[samples, samples], rate, kind), words=words_of(LINE)))
    assert (speech.sample_rate, speech.seconds) == (kept, pytest.approx(truth.seconds, abs=0.01))
    # "map" and "back" share one closure, so nothing in the sound says where they meet.
    assert np.delete(word_errors_s(speech, truth), LINE.split().index("back,")).max() < 0.07


@pytest.mark.parametrize("gains", [(1,), (1, 1), (1, -1), (0, 1)])
def test_the_sound_is_kept_through_a_dead_or_reversed_channel(gains):
    truth = spoken()
    speech = hear(Recording(file_of(np.outer(truth.samples(), gains), truth.sample_rate, subtype="FLOAT")))
    assert speech.pcm == truth.pcm


def test_a_wav_from_a_pipe_is_not_taken_for_one_cut_short():
    wav = file_of(np.zeros(8000), 8000)
    assert hear(Recording(wav[:40] + b"\xff" * 4 + wav[44:])).seconds == 1


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "OGG", "MP3"])
def test_a_file_cut_short_is_refused(kind):
    whole = file_of(spoken().samples(), spoken().sample_rate, kind)
    with pytest.raises(VoiceError, match=r"cut short|damaged"):
        hear(Recording(whole[: len(whole) * 2 // 3]))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: Recording(b""), "empty"),
        (lambda: Recording(b"<html>Not found</html>"), "not audio"),
        (lambda: Recording(file_of(np.zeros(0), 8000)), "no sound"),
        (lambda: Recording(file_of(np.array([0, np.nan]), 8000, subtype="FLOAT")), "not numbers"),
        (lambda: Recording(file_of(np.zeros(601 * 8000, np.int16), 8000, "FLAC")), "10 minutes"),
        (lambda: Recording(file_of(np.zeros(9), 4000)), "4000 Hz"),
        (lambda: Recording(b"abc", 16000), "odd number"),
    ],
)
def test_bad_audio_is_refused_with_its_reason(make, reason):
    with pytest.raises(VoiceError, match=reason):
        hear(make())


@pytest.mark.parametrize("text", ["", "Hello there"])
@pytest.mark.parametrize("samples", [1, 100, 16000])
@pytest.mark.parametrize("streamed", [False, True])
def test_silence_is_a_shut_mouth(text, samples, streamed):
    speech = with_lips(hear(Recording(bytes(2 * samples), 16000, words_of(text), streamed=streamed)))
    assert not lip_curves(speech).any()
    assert (len(speech.words), speech.accents) == (len(text.split()), ())


@pytest.mark.parametrize(
    ("text", "language"),
    [(LINE, "en-us"), ("Мама мыла раму, а папа был дома.", "ru"), ("Mon père a bu un peu de bière.", "fr")],
)
def test_a_transcript_finds_the_words_and_closures(text, language):
    truth = spoken(text, f"espeak:{language}")
    speech = heard(text, truth, language=language)
    assert np.median(word_errors_s(speech, truth)) < 0.025
    assert share_shut(lip_curves(speech), truth) == 1


def test_a_long_noisy_recording_does_not_drift():
    truth, times = spoken(), 12
    once = np.pad(truth.samples(), (0, truth.sample_rate))
    samples = np.tile(once, times) + np.random.default_rng(0).normal(0, 0.003, times * len(once))
    speech = hear(Recording(to_pcm(samples), truth.sample_rate, words_of(LINE) * times))
    starts_s = [n * (truth.seconds + 1) + word.start_s for n in range(times) for word in truth.words]
    assert [word.start_s for word in speech.words] == pytest.approx(starts_s, abs=0.12)


@pytest.mark.parametrize(
    "text", ["Zxqv $42 — 😀 <b> 你好 a\0b ...", "... —", "私は元気です", "so " * 30, "so " * 5000, "x" * 3000]
)
def test_a_transcript_of_something_else_leaves_the_lips_to_the_sound(text):
    speech = heard(text)
    times = [time_s for word in speech.words for time_s in (word.start_s, word.end_s)]
    assert [word.text for word in speech.words] == text.split()
    assert times == sorted(times) and times[-1] <= speech.seconds + 0.01
    assert speech.phonemes == heard().phonemes


def test_accents_are_few_and_emphasis_is_the_strongest():
    accents = heard(LINE.replace("map", "*map*")).accents
    assert 3 <= len(accents) <= 6
    assert [accent.word for accent in accents if accent.strength == 1] == [5]


def test_the_syllable_that_stands_out_is_the_accent():
    truth = spoken("bob bob bob bob bob")
    samples, word = 0.3 * truth.samples(), truth.words[2]
    samples[round(word.start_s * truth.sample_rate) : round(word.end_s * truth.sample_rate)] *= 3
    accents = hear(Recording(to_pcm(samples), truth.sample_rate, words_of("bob " * 5))).accents
    assert max(accents, key=lambda accent: accent.strength).word == 2


def test_word_timings_are_trusted_and_filled_with_phonemes():
    truth = spoken()
    speech = heard(timings=tuple(Timing(word.start_s, word.end_s, word.text) for word in truth.words))
    assert speech.words == truth.words
    assert share_shut(lip_curves(speech), truth) == 1


def test_timed_words_that_cannot_be_read_still_move_the_lips():
    assert lip_curves(heard(timings=(Timing(0, spoken().seconds, "私は元気です"),)))[:, JAW].max() > 0.5


def test_a_transcript_takes_its_times_from_another_reading_of_it():
    said = ["pay", "forty", "two", "now"]
    speech = heard(
        "Pay 42 — now!", timings=tuple(Timing(n / 2, n / 2 + 0.5, word) for n, word in enumerate(said))
    )
    assert [speech.words[n].start_s for n in (0, 1, 3)] == [0, 0.5, 1.5]


@pytest.mark.parametrize("names", ["sil Y AH0 M AA1", "pau y ax m aa", "_ j ə ˈm ɑ"])
def test_phoneme_timings_are_trusted_in_either_alphabet(names):
    speech = heard(
        timings=tuple(Timing(n / 4, n / 4 + 0.25, phoneme=name) for n, name in enumerate(names.split()))
    )
    assert [(each.symbol, each.start_s, each.stressed) for each in speech.phonemes] == [
        ("j", 0.25, False),
        ("ə", 0.5, False),
        ("m", 0.75, False),
        ("ɑ", 1, True),
    ]


@pytest.mark.parametrize(
    ("timings", "reason"),
    [
        ([Timing(100, 400, "ms")], "in seconds"),
        ([Timing(1, 0.5, "back")], "its start and then its end"),
        ([Timing(float("nan"), 1, "nan")], "Timing 1"),
        ([Timing(1, 2, "b"), Timing(0, 1, "a")], "Timing 2 .* in order"),
        ([Timing(0, 1)], "either"),
    ],
)
def test_bad_timings_are_refused(timings, reason):
    with pytest.raises(VoiceError, match=reason):
        heard(timings=tuple(timings))


def test_the_sound_alone_gives_most_closures_and_the_jaw():
    curves = lip_curves(heard())
    assert share_shut(curves, spoken()) >= 0.7
    assert np.corrcoef(curves[:, JAW], lip_curves(spoken())[:, JAW])[0, 1] > 0.7


def streamed_curves(pcm, rate):
    """Pieces of 200 ms, joined as the stage joins them."""
    size = 2 * rate // 5
    joined = np.zeros((len(pcm) * LIP_RATE // (2 * rate) + 3 * MARGIN, len(LIP_CHANNELS)))
    for n, first in enumerate(range(0, len(pcm), size)):
        order = Recording(pcm[first : first + size], rate, streamed=True, before=pcm[:first])
        curves = lip_curves(with_lips(hear(order)))
        place = joined[n * LIP_RATE // 5 :][: len(curves)]
        wins = curves[:, PRESENCE] >= place[:, PRESENCE]
        place[wins] = curves[wins]
    return joined * joined[:, [PRESENCE]]


def test_a_stream_joins_smoothly_and_closes_the_lips():
    truth = spoken()
    curves = streamed_curves(truth.pcm, truth.sample_rate)
    assert np.abs(np.diff(curves[:, JAW])).max() < 0.2
    assert share_shut(curves, truth) >= 0.7


def test_a_stream_ignores_an_empty_room():
    hiss = np.random.default_rng(0).normal(0, 0.005, 32000)
    hum = 0.005 * np.sin(2 * np.pi * 50 * np.arange(32000) / 16000)
    assert streamed_curves(to_pcm(hiss + hum), 16000)[:, JAW].max() < 0.05
