"""Perform a script, give notes, retake it, and measure the takes with SciPy and NumPy."""

from itertools import count

import numpy as np

from benchmarks.kinematics import world_pose
from motion.rig.arkit import CHANNEL_INDEX
from motion.rig.skeleton import BONE_INDEX
from server.exports.tracks import describe_tracks
from server.screenplay.notes.notebook import Notebook
from server.screenplay.perform import perform_play
from server.screenplay.production import open_production
from server.screenplay.retaking.retake import Retake
from server.stage.stage import Stage
from server.takes.reader import TakeReader
from server.takes.splicing import splice
from server.takes.trimming import trim
from tests.taking import silent

RATE = 20
SCRIPT = """INT. KITCHEN - NIGHT

ADA and THEO stand by a chair.

ADA
You are late.

THEO
The train.

ADA
Again?

THEO
Again.

ADA
I see.

THEO
(angry)
I told you the whole truth about that night, and you never believed a single word.

ADA
Then tell me once more.

THEO
No.
"""


class Rehearsal:
    def __init__(self, folder, text=SCRIPT, show=None):
        self.script, self._numbers = folder / "scene.fountain", count()
        self._show = show
        self.script.write_text(text, encoding="utf-8")
        self.remarks = []

    def notebook(self):
        return Notebook(open_production(self.script, self._show).play, self.script)

    def forget_notes(self):
        self.script.with_suffix(".notes.toml").unlink(missing_ok=True)

    def perform(self, *cues):
        production, path = open_production(self.script, self._show), self._new_path()
        production.put_on(stage := Stage(rate=RATE))
        stage.take(cues)
        assert not perform_play(stage, production.screenplay, None, path, silent)
        return Seen(path)

    def retake(self, old, number, note="", lock=()):
        if note:
            self.notebook().add(number, {"text": note})
        with TakeReader(old.path) as take:
            again = Retake(open_production(self.script, self._show), take, number, lock)
            again.write(path := self._new_path(), silent)
        self.remarks = again.remarks
        return Seen(path)

    def trim(self, old, start_tick, end_tick=None):
        with TakeReader(old.path) as take:
            trim(take, start_tick / RATE, end_tick and end_tick / RATE, path := self._new_path(), silent)
        return Seen(path)

    def splice(self, one, other):
        with TakeReader(one.path) as first, TakeReader(other.path) as second:
            _, self.remarks = splice([first, second], 0.5, path := self._new_path(), silent)
        return Seen(path)

    def _new_path(self):
        return self.script.with_name(f"{next(self._numbers)}.take")


class Seen:
    """A take, in memory."""

    def __init__(self, path):
        self.path = path
        with TakeReader(path) as take:
            self.tracks, self.cuts = take.tracks, take.cuts()
            self.facts, self.script = take.facts, describe_tracks(take).get("script")
            self.poses = {t.id: take.poses(t, t.first_tick, t.end_tick) for t in take.tracks}
            self._offsets = {track.id: take.offsets(track) for track in take.tracks}
            self.events = [event for _, event in take.timed_events(0, take.ticks)]
            self.clips = [take.clip(clip) for clip in take.clips()]

    def stays(self, who):
        """The first tick and the frames of each."""
        with TakeReader(self.path) as take:
            return [
                (t.first_tick, take.poses(t, t.first_tick, t.end_tick).tobytes()) for t in take.tracks_of(who)
            ]

    def event(self, name, number):
        own = (e for e in self.events if e.get("number") == number or e.get("id") == f"script.{number}")
        return [event for event in own if event["event"] == name][-1]

    def prepared(self, number):
        return round(RATE * self.event("script.beat", number)["time"])

    def span(self, number):
        return slice(
            *(round(RATE * self.event(f"speech.{edge}", number)["time"]) for edge in ("started", "finished"))
        )

    def sound(self, number):
        utterance = self.event("speech.started", number)["utterance"]
        return [clip for clip in self.clips if clip.utterance == utterance]

    def seconds(self, number):
        return sum(clip.speech.seconds for clip in self.sound(number))

    def loudness_db(self, number):
        samples = np.frombuffer(b"".join(clip.speech.pcm for clip in self.sound(number)), "<i2").astype(float)
        return 10 * np.log10(np.mean(samples**2))

    def during(self, number, who):
        return self.poses[who][self.span(number)]

    def face(self, number, who, channel):
        return self.during(number, who)["face"][:, CHANNEL_INDEX[channel]]

    def bone(self, number, who, bone):
        """Its places, and its rotations."""
        places, turns = world_pose(self.during(number, who), self._offsets[who])
        return places[:, BONE_INDEX[bone]], turns[BONE_INDEX[bone]]

    def gaze_off_deg(self, number, who, other):
        """The median angle between its line of sight and the way to the other's eye."""
        (eye, turn), (their_eye, _) = (self.bone(number, it, "leftEye") for it in (who, other))
        towards = (their_eye - eye) / np.linalg.norm(their_eye - eye, axis=1, keepdims=True)
        return np.degrees(np.median(np.arccos(np.sum(turn.apply([0, 0, 1]) * towards, axis=1).clip(-1, 1))))
