"""Orders for the tests, the outside engines that they need, and Praat as the judge of pitch."""

import os
from ctypes.util import find_library
from pathlib import Path
from sys import platform

import numpy as np
import parselmouth

from tests.programs import missing
from voice.casting import CAST
from voice.orders import Directed, Sentence
from voice.performing import perform
from voice.tone import tone_of

LINE = "Put the big map on the table and maybe we can find a way home."


def order(text=LINE, voice="espeak", emotion=None, intensity=0.7, language=""):
    """A word between stars is emphasised."""
    tone = tone_of((0, 0, 0), {emotion: intensity} if emotion else {})
    words = tuple(Directed(word.strip("*"), word.startswith("*"), tone=tone) for word in text.split())
    return Sentence(words, voice, language)


def say(*arguments, **options):
    return perform(order(*arguments, **options))


def natural_voices():
    folder = os.environ.get("OFFBOOK_TEST_VOICES", "")
    if not all(Path(folder, f"{member.piper.name}.onnx").exists() for member in CAST.values()):
        missing("Run `offbook voices install`, and set OFFBOOK_TEST_VOICES to the folder of the models.")
    return Path(folder)


def need(engine, monkeypatch):
    if engine.startswith("piper"):
        monkeypatch.setenv("OFFBOOK_VOICES", str(natural_voices()))
    if engine == "system" and platform == "linux" and not find_library("espeak-ng"):
        missing("pyttsx3 needs the system's eSpeak library. It comes with libespeak-ng1.")


def semitones(speech, start_s=0.0, end_s=np.inf):
    """Above 100 Hz, every 5 ms of voice."""
    pitch = parselmouth.Sound(speech.samples().astype(float), speech.sample_rate).to_pitch(0.005, 60, 600)
    hz = pitch.selected_array["frequency"]
    return 12 * np.log2(hz[(hz > 0) & (pitch.xs() >= start_s) & (pitch.xs() <= end_s)] / 100)


def level_db(speech, start_s=0.0, end_s=None):
    part = speech.samples()[round(start_s * speech.sample_rate) : end_s and round(end_s * speech.sample_rate)]
    return 10 * np.log10(np.mean(part**2) + 1e-12)
