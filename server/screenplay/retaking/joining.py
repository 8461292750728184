"""Carry a take on from an old one's frames into a stage's, with no seam."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np

from server.screenplay.retaking.recorded_speech import RecordedSpeech
from server.stage.frame import Cast, CastMember, Event, Frame, Thing, pose_values
from server.takes.crossfade import Crossfade, identity, subjects_of
from server.takes.ongoing import ENDS, NAMING_KEYS

SAME_WITHIN = 1e-4  # a take's own rounding is a third of this


class TakeJoin:
    """`old` and `new` are the last frames before the line. They are blended only if they differ."""

    def __init__(self, old: Frame, new: Frame, blend_ticks: int) -> None:
        earlier = {identity(subject): subject for subject in subjects_of(old.cast)}
        # Whatever is in both casts stays one track.
        self._continued: dict[CastMember | Thing, Any] = {
            subject: earlier.get(identity(subject), subject) for subject in subjects_of(new.cast)
        }
        self.is_exact = are_alike(old, new)
        self.blend_ticks = 0 if self.is_exact else blend_ticks
        self._fade = Crossfade(self.blend_ticks)

    def carried(self, new: Frame, old: Frame | None) -> Frame:
        members = tuple(self._continued.get(member, member) for member in new.cast.members)
        things = tuple(self._continued.get(thing, thing) for thing in new.cast.things)
        new = new._replace(cast=Cast(0, members, things))
        if not (old and self.blend_ticks):
            return new
        self.blend_ticks -= 1
        mixed = self._fade.mix(old, new)
        return new._replace(cast=mixed.cast, poses=mixed.poses, places=mixed.places, cut=mixed.cut)


class OpenActions:
    """What the old take and the stage each have under way. Only the stage's will get their ends."""

    def __init__(self, locked: Collection[str]) -> None:
        self._locked, self._old, self._new = locked, dict[object, Event](), dict[object, Event]()

    def hear_old(self, events: Iterable[Event]) -> None:
        self._hear(events, self._old)

    def hear_new(self, events: Iterable[Event]) -> None:
        self._hear(events, self._new)

    def handed_over(self, time: float) -> Iterator[Event]:
        """An end for each that only the old has, and a start for each that only the stage has."""
        for key in (key for key in self._old if key not in self._new):
            yield {"time": time, "event": "cue.done"} | {
                k: v for k, v in self._old[key].items() if k in NAMING_KEYS
            }
        yield from (start | {"time": time} for key, start in self._new.items() if key not in self._old)

    def _hear(self, events: Iterable[Event], starts: dict[object, Event]) -> None:
        for event in events:
            if "action" in event and event.get("actor") not in self._locked:
                key = event["actor"], event["action"], event["cue"]
                if event["event"] == "cue.started":
                    starts[key] = event
                elif event["event"] in ENDS:
                    starts.pop(key, None)


def with_kept_happenings(
    new: Frame, old: Frame | None, recorded_speech: RecordedSpeech, locked: Collection[str]
) -> Frame:
    """Kept lines, and all that locked actors do, sound and are told of as in the old take."""

    def is_kept(event: Event, utterances: set[str]) -> bool:
        return event.get("utterance") in utterances or event.get("actor") in locked

    events = [
        _renamed(event, recorded_speech)
        for event in new.events
        if not is_kept(event, recorded_speech.stand_ins)
    ]
    clips = [
        clip._replace(utterance=name_for(clip.utterance, recorded_speech))
        for clip in new.clips
        if clip.utterance not in recorded_speech.stand_ins
    ]
    silenced = [
        name_for(its, recorded_speech) for its in new.silenced if its not in recorded_speech.stand_ins
    ]
    if old:
        events = [event for event in old.events if is_kept(event, recorded_speech.kept)] + events
        clips = [clip for clip in old.clips if clip.utterance in recorded_speech.kept] + clips
        silenced += [utterance for utterance in old.silenced if utterance in recorded_speech.kept]
    return new._replace(events=events, clips=clips, silenced=silenced)


def name_for(utterance: str, recorded_speech: RecordedSpeech) -> str:
    """After a jump the two takes count their utterances differently, and no name may be used twice."""
    while utterance in recorded_speech.kept:
        utterance += "r"
    return utterance


def _renamed(event: Event, recorded_speech: RecordedSpeech) -> Event:
    return (
        event | {"utterance": name_for(event["utterance"], recorded_speech)}
        if "utterance" in event
        else event
    )


def are_alike(old: Frame, new: Frame) -> bool:
    olds, news = (
        dict(zip(map(identity, frame.cast.members), pose_values(frame.poses), strict=True))
        for frame in (old, new)
    )
    return olds.keys() == news.keys() and all(
        np.abs(olds[who] - news[who]).max() < SAME_WITHIN for who in olds
    )
