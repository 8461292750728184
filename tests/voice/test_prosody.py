from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from affect.emotions import EMOTIONS
from tests.voice.speaking import level_db, need, order, say, semitones
from voice.orders import Directed, Tone, VoiceError
from voice.performing import perform
from voice.prosody.pauses import pause_after_s
from voice.tone import TONES, tone_of


@pytest.fixture(
    params=[
        "espeak",
        "system",
        pytest.param("piper", marks=pytest.mark.slow),
        pytest.param("piper:en_US-john-medium", marks=pytest.mark.slow),
    ]
)
def voice(request, monkeypatch):
    need(request.param, monkeypatch)
    return request.param


def measured(speech):
    low, pitch, high = np.percentile(semitones(speech), [10, 50, 90])
    assert np.abs(speech.samples()).max() < 0.96
    return SimpleNamespace(pitch=pitch, range=high - low, seconds=speech.seconds, db=level_db(speech))


@pytest.mark.parametrize("intensity", [0.7, 1.0])
def test_emotions_move_the_voice_in_the_published_directions(voice, intensity):
    calm, joy, anger, fear, distress = (
        measured(say(voice=voice, emotion=emotion, intensity=intensity))
        for emotion in (None, "joy", "anger", "fear", "distress")
    )
    for roused in joy, anger, fear:
        assert roused.pitch > calm.pitch + 1
        assert roused.range > calm.range * 1.1
        assert roused.seconds < calm.seconds * 0.97
        assert roused.db > calm.db + 2
    assert distress.pitch < calm.pitch - 1
    assert distress.range < calm.range * 0.85
    assert distress.seconds > calm.seconds * 1.08
    assert distress.db < calm.db - 2
    assert fear.pitch > joy.pitch + 0.5 > anger.pitch + 1
    assert fear.seconds < min(joy.seconds, anger.seconds) * 0.97
    assert anger.db > max(joy.db, fear.db) + 1
    assert joy.pitch > distress.pitch + 3
    assert distress.seconds > joy.seconds * 1.2


@pytest.mark.parametrize("emotion", [None, "anger", "distress"])
def test_a_question_ends_higher_than_a_statement(voice, emotion):
    told, asked = (semitones(say(f"You sold the piano{mark}", voice, emotion)) for mark in ".?")
    assert np.median(asked[-16:]) > np.median(asked) + 1
    assert np.median(asked[-16:]) - np.median(asked) > np.median(told[-16:]) - np.median(told) + 3


def test_emphasis_makes_its_word_higher_louder_and_longer(voice):
    def never(speech):
        start_s, end_s = speech.words[1].start_s, speech.words[1].end_s
        top = np.percentile(semitones(speech, start_s, end_s), 75)
        return top, level_db(speech, start_s, end_s), end_s - start_s

    plain, marked = (say(f"I {word} said she took it.", voice) for word in ("never", "*never*"))
    assert (np.subtract(never(marked), never(plain)) > (1.5, 1.5, 0.04)).all()
    assert [accent.word for accent in marked.accents if accent.strength == 1] == [1]


def test_the_tone_can_change_within_a_sentence():
    sad, glad, calm = (order(emotion=emotion, intensity=1) for emotion in ("distress", "joy", None))
    turned = perform(replace(sad, words=sad.words[:7] + glad.words[7:]))
    plain = perform(calm)

    def halves(speech):
        turn_s = speech.words[7].start_s
        return np.array([np.median(semitones(speech, 0, turn_s)), np.median(semitones(speech, turn_s))])

    first, second = halves(turned) - halves(plain)
    assert first < -1.5 and second > 2.5


@pytest.mark.parametrize("at", [0, 3])
def test_a_pause_is_silence_just_before_its_word(at):
    plain = order()
    words = list(plain.words)
    words[at] = replace(words[at], pause_s=0.8)
    before, after = perform(plain), perform(replace(plain, words=tuple(words)))
    start_s = after.words[at].start_s
    assert after.seconds - before.seconds == pytest.approx(0.8, abs=0.01)
    assert start_s - before.words[at].start_s == pytest.approx(0.8, abs=0.01)
    assert level_db(after, start_s - 0.77, start_s - 0.03) < -90
    assert level_db(after, start_s, after.words[at].end_s) > -30


@pytest.mark.parametrize("pause_s", [1e9, float("nan")])
def test_an_endless_pause_is_refused(pause_s):
    with pytest.raises(VoiceError, match="pauses"):
        perform(replace(order(), words=(Directed("Wait", pause_s=pause_s),)))


@pytest.mark.parametrize("emotion", ["fear", "distress"])
def test_the_times_follow_the_sound(voice, emotion):
    speech = say("Papa put a cup upon a paper map.", voice, emotion, 1)
    loud = np.flatnonzero(np.abs(speech.samples()) > 0.004) / speech.sample_rate
    assert loud[0] < 0.06 and speech.seconds - loud[-1] < 0.12
    closures = [p for p in speech.phonemes if p.symbol == "p"]
    quietest = [
        min(level_db(speech, at_s, at_s + 0.01) for at_s in np.arange(p.start_s, p.end_s - 0.005, 0.005))
        for p in closures[1:]
    ]
    assert len(closures) == 8
    assert np.mean(np.array(quietest) < level_db(speech) - 15) > 0.8


def test_accents_fall_on_the_stressed_vowels_of_content_words():
    speech = say()
    assert [speech.words[accent.word].text for accent in speech.accents] == [
        "big",
        "table",
        "maybe",
        "find",
        "home.",
    ]
    assert {accent.at_s for accent in speech.accents} <= {p.start_s for p in speech.phonemes if p.stressed}
    assert max(speech.accents, key=lambda accent: accent.strength) == speech.accents[-1]


def test_pauses_between_sentences_follow_the_punctuation_and_the_tone():
    cut, comma, stop, trailing = (pause_after_s(Directed(text)) for text in ("so", "so,", 'so."', "so..."))
    assert cut < comma < stop < trailing
    assert pause_after_s(Directed("好。")) == stop
    assert pause_after_s(Directed("so.", tone=Tone(1))) < stop < pause_after_s(Directed("so.", tone=Tone(-1)))


def test_every_emotion_has_a_tone_of_its_own():
    assert set(TONES.emotions) == set(EMOTIONS)
    assert len({tone_of((0, 0, 0), {emotion: 1}) for emotion in EMOTIONS}) == len(EMOTIONS)


def test_a_mood_colours_the_tone_until_an_emotion_takes_over():
    gloom = (-0.8, -0.5, 0)
    assert tone_of(gloom, {}) == tone_of((-0.801, -0.502, 0.01), {"joy": 0}) == Tone(-0.3, -0.5, 0)
    assert tone_of(gloom, {"joy": 1}) == tone_of((0, 0, 0), {"joy": 1})


def test_a_voice_near_tears_cracks_on_its_last_accent():
    def leap_st(intensity):
        speech = say("I only wanted to go home.", emotion="distress", intensity=intensity)
        at_s = speech.accents[-1].at_s
        return semitones(speech, at_s + 0.03, at_s + 0.11).max() - np.median(semitones(speech, at_s + 0.15))

    assert leap_st(1.0) > leap_st(0.55) + 2
