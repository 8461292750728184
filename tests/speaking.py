"""Make sounds for a stage to speak, and read back what it said."""

import io

import soundfile

from server.stage.state.voice_queue import shared_worker
from tests.acting import cue
from voice.orders import Directed, Sentence

PAIR = cue("enter", position=[0, 0]), cue("enter", "theo", position=[0.5, 1.3], facing="ada")


def spoken(text, voice="kofi"):
    return shared_worker().submit(Sentence(tuple(map(Directed, text.split())), voice)).result()


def sound_file(speech, kind="WAV"):
    file = io.BytesIO()
    soundfile.write(file, speech.samples(), speech.sample_rate, format=kind)
    return file.getvalue()


def events(frames, name):
    return [event for frame in frames for event in frame.events if event["event"] == name]


def clips(frames):
    return [clip for frame in frames for clip in frame.clips]


def end_s(clip):
    return clip.start_s + clip.speech.seconds


def gestures_made(stage, seconds):
    """Run on, and give the frames with each actor's unasked gestures, in order."""
    frames, made = [], {}
    for _ in range(round(seconds * stage.rate)):
        frames.append(stage.step())
        for who, state in stage.world.actors.items():
            made |= {(who, a.serial): a for a in state.actions if a.timed}
    return frames, {who: [a for (actor, _), a in made.items() if actor == who] for who in stage.world.actors}
