import os
import random
import shutil
import subprocess
import sys
from importlib.util import find_spec
from itertools import combinations, pairwise

import numpy as np
import pytest

from tests.voice.speaking import need, say, semitones
from voice.casting import CAST, check_voice, first_start_note, voice_named
from voice.engines import espeak
from voice.orders import VoiceError

PIPER = pytest.param("piper", marks=pytest.mark.slow)


@pytest.fixture(params=["espeak", PIPER])
def voice(request, monkeypatch):
    need(request.param, monkeypatch)
    return request.param


def spoken(speech):
    """The IPA of each word, after checking that all times are in order."""
    for timed in speech.words, speech.phonemes:
        edges_s = [0, *(at_s for item in timed for at_s in (item.start_s, item.end_s)), speech.seconds]
        assert all(early <= late + 1e-4 for early, late in pairwise(edges_s))
    assert all(phoneme.end_s > phoneme.start_s for phoneme in speech.phonemes)
    assert speech.lips
    return [
        "".join(p.symbol for p in speech.phonemes if w.start_s <= p.start_s < w.end_s) for w in speech.words
    ]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("on the top of a hill", ["n", "ð", "t", "v", "ə", "hɪl"]),
        ("No, no no — no!", ["n", "n", "n", "", "n"]),
        ("$42 3.14 1999", ["tuːd", "pɔɪnt", "tiːnnaɪn"]),
        ("I ❤️ it 😀", ["aɪ", "hɑː", "ɪ", "feɪs"]),
        ("<speak>hi</speak> <b> &amp;", ["spiːkhaɪ", "biː", "mp"]),
        ("say [[b]] now", ["seɪ", "biː", "naʊ"]),
        ("one\x00two \x0190S \ud800six", ["tuː", "naɪn", "sɪks"]),
        ("Привет, мир!", ["vʲet", "mʲir"]),
        ("你好，世界。", ["tɕ"]),
        ("こんにちは", ["tɕi"]),
    ],
    ids=ascii,
)
def test_each_written_word_gets_its_own_sounds(voice, text, parts):
    speech = say(text, voice)
    assert [word.text for word in speech.words] == text.split()
    for ipa, part in zip(spoken(speech), parts, strict=True):
        assert part in ipa if part else not ipa


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "nothing"),
        ("... ?! —", "nothing"),
        ("\x00\x07", "nothing"),
        ("こんにちは世界", "kanji"),
        ("word " * 400, "full stops"),
        ("😀 " * 300, "full stops"),
    ],
    ids=range(6),
)
def test_what_cannot_be_said_is_explained(voice, text, cause):
    with pytest.raises(VoiceError, match=cause):
        say(text, voice)


def test_any_text_gives_speech_or_a_voice_error():
    chance = random.Random(4)
    pieces = [*"aeioustp    .,?!-'\"$%&<>[]()09éßж中😀\u0301\u200b\u202e\n", "the ", "ssh"]
    said = 0
    for _ in range(40):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 10)))
        try:
            speech = say(text, chance.choice(list(CAST)), chance.choice(["fear", "distress"]), 1)
        except VoiceError:
            continue
        said += 1
        assert len(spoken(speech)) == len(text.split())
    assert said > 25


def test_a_language_changes_the_reading_and_keeps_the_character(voice):
    ada, kofi = (say("Bonjour mes amis.", name, language="fr-FR") for name in ("ada", "kofi"))
    assert "ʒuʁ" in spoken(ada)[0]
    assert np.median(semitones(ada)) > np.median(semitones(kofi)) + 10
    with pytest.raises(VoiceError, match="no language 'zz'"):
        say("Hello.", "ada", language="zz")


def test_the_cast_sound_unlike_each_other(voice):
    assert {voice_named(name).engine for name in CAST} == {voice}
    assert (first_start_note() is None) == (voice == "piper")
    pitches = {name: np.median(semitones(say(voice=name))) for name in CAST}
    assert sorted(pitches, key=pitches.get) == ["kofi", "theo", "mei", "ada"]
    assert all(abs(one - other) > 2 for one, other in combinations(pitches.values(), 2))
    assert say(voice="theo").seconds > 1.1 * say(voice="ada").seconds


@pytest.mark.parametrize("name", ["ada", "espeak", "espeak:en-gb+f3", "piper:mine", "system:Bad News"])
def test_names_that_may_be_voices_pass(name):
    assert check_voice(name) is None


@pytest.mark.parametrize(
    ("name", "help"),
    [
        ("Kofi", "Did you mean 'kofi'"),
        ("espek:fr", "Did you mean 'espeak:fr'"),
        ("", "no voice"),
        ("piper:", "not the name"),
        ("piper:../secret", "not the name"),
        ("piper:C:\\voice", "not the name"),
        ("espeak:en+../../x", "not the name"),
        ("piper:en_US-amy-low", "offbook voices install en_US-amy-low"),
        ("piper", "offbook voices install"),
        ("espeak:en-uss", "Did you mean 'en-us'"),
        ("espeak:en+grandmaa", "Did you mean 'grandma'"),
    ],
)
def test_a_wrong_name_says_how_to_mend_it(name, help):
    with pytest.raises(VoiceError, match=help):
        say("Hello.", name)


def test_a_system_voice_that_is_not_there_is_named(monkeypatch):
    need("system", monkeypatch)
    with pytest.raises(VoiceError, match="no voice 'Nobody At All'"):
        say("Hello.", "system:Nobody At All")


@pytest.mark.slow
def test_a_damaged_model_says_how_to_replace_it(tmp_path, monkeypatch):
    monkeypatch.setenv("OFFBOOK_VOICES", str(tmp_path))
    for suffix in "onnx", "onnx.json":
        (tmp_path / f"mine.{suffix}").write_bytes(b"{}")
    with pytest.raises(VoiceError, match=r"mine\.onnx is not a Piper model"):
        say("Hello.", "piper:mine")


def test_a_voice_speaks_from_a_long_path_with_letters_of_any_code_page(voice, tmp_path):
    site = tmp_path / "José Дом" / ("" if os.name == "nt" else "deep" * 50)  # Windows has its own limit
    for package in "espeakng_loader", "piper":
        shutil.copytree(find_spec(package).submodule_search_locations[0], site / package)
    script = (
        "import sys; sys.path.insert(0, sys.argv[1]); from tests.voice.speaking import say;"
        "print(ascii([phoneme.symbol for phoneme in say('Hello.', sys.argv[2]).phonemes]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, site, voice], text=True)
    assert printed.strip() == ascii([phoneme.symbol for phoneme in say("Hello.", voice).phonemes])


def test_a_windows_system_voice_does_not_wait_for_an_event_that_never_comes(tmp_path):
    """pyttsx3's real SAPI driver, over a mock of COM."""
    script = """
import sys, pyttsx3
from unittest.mock import MagicMock
from voice.engines import system_process

com = MagicMock()
sys.modules |= {"pythoncom": com, "comtypes": com, "comtypes.client": com.client, "comtypes.gen": com.gen}
sapi, zira = com.client.CreateObject(), MagicMock(Id="zira")
zira.GetDescription.return_value, zira.GetAttribute.return_value = "Microsoft Zira Desktop", "409"
sapi.Voice, sapi.GetVoices.return_value = zira, [zira]
pyttsx3.init = lambda: pyttsx3.Engine("sapi5")
parent = MagicMock()
parent.receive.return_value = "Hello.", "Zira", sys.argv[1]
system_process.main(parent)
parent.send.assert_called_once_with(["Microsoft Zira Desktop"])
sapi.Speak.assert_called_once_with("Hello.")
sapi.close.assert_called_once()
"""
    command = [sys.executable, "-c", script, tmp_path / "line.wav"]
    done = subprocess.run(command, capture_output=True, timeout=25, check=False)
    assert done.returncode == 0, done.stderr


def test_espeak_reads_a_line_the_same_whatever_it_read_before():
    readings = []
    for before in "Oh.", "Something longer, and in another voice.":
        espeak.read(tuple(before.split()), "en-gb+m3", 1.2)
        readings.append(espeak.read(("You", "knew."), "en-us+f2", 1.0))
    assert np.array_equal(readings[0].samples, readings[1].samples)
