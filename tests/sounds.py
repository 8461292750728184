"""Sounds whose every sample is known, and frames that carry them."""

import io
import wave

import numpy as np

from server.stage.frame import PLACE, POSE, Cast, Clip, Frame
from voice.speech import LIP_CHANNELS, SpeechAudio, to_pcm

EMPTY = Frame(0, 0.0, False, Cast(0, ()), np.zeros(0, POSE), np.zeros(0, PLACE), [], [])


def tone(seconds, rate, hertz=440, level=0.5):
    return level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def clip_of(samples, rate, start_s, utterance="ada-1-1", actor="ada"):
    return Clip(utterance, actor, start_s, SpeechAudio(to_pcm(samples), rate))


def frame_at(time_s, *clips, silenced=()):
    return EMPTY._replace(time=time_s, clips=clips, silenced=silenced)


def wav_of(samples, rate):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, rate, 0, "NONE", ""))
        writer.writeframes(to_pcm(samples))
    return file.getvalue()


def lip_curves(speech):
    return np.frombuffer(speech.lips, np.uint8).reshape(-1, len(LIP_CHANNELS)) / 255.0
