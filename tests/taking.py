"""Takes with lines made by hand, whose every sample is known."""

import numpy as np

from server.stage.frame import Clip
from server.takes.writer import TakeWriter
from tests.acting import run, stage_with
from voice.speech import LIP_CHANNELS, LIP_MARGIN_S, LIP_RATE, Accent, Phoneme, SpeechAudio, Word

WORD_S = 0.25


def speech_of(text, sample_rate=22050, seed=0):
    """Noise, which matches itself at one offset only."""
    texts, dice = text.split(" "), np.random.default_rng(seed)
    seconds = len(texts) * WORD_S
    lip_rows = round((seconds + 2 * LIP_MARGIN_S) * LIP_RATE)
    return SpeechAudio(
        dice.integers(-9000, 9000, round(seconds * sample_rate)).astype("<i2").tobytes(),
        sample_rate,
        tuple(Word(word, n * WORD_S, (n + 0.9) * WORD_S) for n, word in enumerate(texts)),
        tuple(Phoneme("æ", n * WORD_S, (n + 0.5) * WORD_S, n == 0) for n in range(len(texts))),
        (Accent(seconds - WORD_S, 0.7, len(texts) - 1),),
        dice.bytes(lip_rows * len(LIP_CHANNELS)),
    )


def samples_of(speech):
    return np.frombuffer(speech.pcm, "<i2")


def with_line(frames, utterance, actor, start_s, *speeches, cut_s=None, rate=60):
    """Lays clips back to back into the frames, each announced half a second ahead, with their events."""

    def tell(at_s, event, **details):
        if (tick := round(at_s * rate)) < len(frames):
            about = {"time": tick / rate, "event": event, "actor": actor, "utterance": utterance}
            frames[tick] = frames[tick]._replace(events=[*frames[tick].events, about | details])

    text = " ".join(word.text for speech in speeches for word in speech.words)
    tell(start_s, "speech.started", text=text)
    for speech in speeches:
        tick = max(0, round((start_s - 0.5) * rate))
        if cut_s is None or tick / rate < cut_s:
            clip = Clip(utterance, actor, start_s, speech)
            frames[tick] = frames[tick]._replace(clips=[*frames[tick].clips, clip])
        start_s += speech.seconds
    if cut_s is not None:
        frames[round(cut_s * rate)] = frames[round(cut_s * rate)]._replace(silenced=[utterance])
    tell(cut_s or start_s, "speech.cancelled" if cut_s else "speech.finished")
    return frames


def silent(share):
    pass


def events_of(take, *kinds):
    return [event for _, event in take.timed_events(0, take.ticks) if event["event"].startswith(kinds)]


def frames_of(*cues, seconds, **settings):
    return run(stage_with(*cues, **settings), seconds)


def written(path, frames, rate=60, seed=0):
    with TakeWriter(path, rate, seed) as writer:
        for frame in frames:
            writer.add(frame)
    return path
