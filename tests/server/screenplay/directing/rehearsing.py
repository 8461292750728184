"""Perform a screenplay from its text, and read back what happened."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from server.cues.parsing import parse_cues
from server.screenplay.directing.director import ScreenplayDirector
from server.screenplay.directing.performance import Performance
from server.screenplay.interpreting.reader import play_from
from server.shows.show import read_show
from server.stage.stage import Stage

RATE = 15
SHOWCASE = Path(__file__).parents[4] / "examples" / "showcase"
TALK = """INT. ROOM - DAY

ADA and THEO stand together.

ADA
The kettle is on the stove.

THEO
The cups are on the shelf.

ADA
The milk is in the jug.
"""


class Run:
    def __init__(self, text, show=None, adjustments=None, stage=None):
        self.play, self.frames = play_from(text, "scene.fountain", show), []
        self.stage = stage or Stage(rate=RATE)
        self.stage.director = ScreenplayDirector(self.stage, Performance(self.play, adjustments or {}))

    def cue(self, name, /, **fields):
        self.stage.take(parse_cues([{"cue": name, **fields}]))
        return self

    def wait(self, seconds):
        self.frames += [self.stage.step() for _ in range(round(seconds * self.stage.rate))]
        return self

    def until(self, event="script.ended", within_s=300, **fields):
        for _ in range(round(within_s * self.stage.rate)):
            self.frames.append(frame := self.stage.step())
            if any(it["event"] == event and fields.items() <= it.items() for it in frame.events):
                return self
        raise AssertionError(f"There was no {event} with {fields}.")

    def events(self, name):
        return [event for frame in self.frames for event in frame.events if event["event"] == name]

    def given(self, kind):
        return [cue for frame in self.frames for cue in frame.cues if isinstance(cue, kind)]

    def heard(self):
        """Who was heard to the end, and saying what, in order of starting."""
        whole = {event["utterance"] for event in self.events("speech.finished")}
        return [(it["actor"], it["text"]) for it in self.events("speech.started") if it["utterance"] in whole]

    def written(self):
        return [(speech.speaker, speech.words) for speech in self.play.speeches()]

    def spans_s(self):
        """Of each line's sound, by the clips."""
        spans = {}
        for clip in (clip for frame in self.frames for clip in frame.clips):
            spans.setdefault(clip.utterance, [clip.start_s, 0])[1] = clip.start_s + clip.speech.seconds
        return np.array(sorted(spans.values()))

    def gaps_s(self):
        return self.spans_s()[1:, 0] - self.spans_s()[:-1, 1]

    def poses_at(self, seconds):
        frame = self.frames[min(round(seconds * self.stage.rate), len(self.frames) - 1)]
        return {member.id: pose for member, pose in zip(frame.cast.members, frame.poses, strict=True)}

    def apart_m(self, seconds=1e6):
        poses = self.poses_at(seconds)
        return math.dist(poses["ada"]["hips"][::2], poses["theo"]["hips"][::2])


def showcase(version, adjustments=None):
    text = (SHOWCASE / "last_train.fountain").read_text(encoding="utf-8")
    return Run(text, read_show(SHOWCASE / f"{version}.toml"), adjustments)


@cache
def performed(version):
    return showcase(version).until()


def contents(frames):
    return [(f.cut, f.cast, f.poses.tobytes(), f.places.tobytes(), f.cues, f.events, f.clips) for f in frames]


TWO_SCENES = """[[Kofi hates Theo.]]

INT. KITCHEN - DAY

ADA sits at the table. THEO and KOFI stand nearby.

NARRATOR (V.O.)
It began with tea. Nobody drank it.

KOFI
(to Theo)
You fool. [[insult]]

THEO
I am not!

ADA ^
He is not!

ADA (V.O.)
Perhaps he is, a little.

Kofi exits.

KOFI (O.S.)
Goodbye.

EXT. GARDEN - NIGHT

THEO and KOFI stand near a bench.

THEO
Well?
"""
