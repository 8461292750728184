"""Carry a take on from an old one's frames into a stage's, with no seam."""

from collections.abc import Collection, Iterator

import numpy as np

from server.screenplay.retaking.recorded_speech import RecordedSpeech
from server.stage.frame import Event, Frame, pose_values
from server.takes.crossfade import Crossfade, continuing, identity
from server.takes.ongoing import NAMING_KEYS, Ongoing

SAME_WITHIN = 1e-4  # a take's own rounding is a third of this


class TakeJoin:
    """`old` and `new` are the last frames before the line. They are blended only if they differ."""

    def __init__(self, old: Frame, new: Frame, blend_ticks: int) -> None:
        self._recast = continuing(old.cast, new.cast)
        self.is_exact = are_alike(old, new)
        self.blend_ticks = 0 if self.is_exact else blend_ticks
        self._fade = Crossfade(self.blend_ticks)

    def carried(self, new: Frame, old: Frame | None) -> Frame:
        new = self._recast(new)
        if not (old and self.blend_ticks):
            return new
        self.blend_ticks -= 1
        mixed = self._fade.mix(old, new)
        return new._replace(cast=mixed.cast, poses=mixed.poses, places=mixed.places, cut=mixed.cut)


def handed_over(old: Ongoing, new: Ongoing, locked: Collection[str], time: float) -> Iterator[Event]:
    """An end for each action that only the old take has under way, and a start for each that only the new."""

    def actions_of(ongoing: Ongoing) -> dict[object, Event]:
        starts = (it for it in ongoing.starts.values() if it["event"] == "cue.started" and "action" in it)
        return {(it["actor"], it["action"], it["cue"]): it for it in starts if it["actor"] not in locked}

    were, are = actions_of(old), actions_of(new)
    for start in (start for key, start in were.items() if key not in are):
        yield {"time": time, "event": "cue.done"} | {k: v for k, v in start.items() if k in NAMING_KEYS}
    yield from (start | {"time": time} for key, start in are.items() if key not in were)


def with_kept_happenings(
    new: Frame, old: Frame | None, recorded_speech: RecordedSpeech, locked: Collection[str]
) -> Frame:
    """Kept lines, and all that locked actors do, sound and are told of as in the old take."""

    def is_kept(event: Event, utterances: set[str]) -> bool:
        return event.get("utterance") in utterances or event.get("actor") in locked

    def renamed(event: Event) -> Event:
        return event | {"utterance": name_for(event["utterance"])} if "utterance" in event else event

    name_for, stand_ins = recorded_speech.name_for, recorded_speech.stand_ins
    events = [renamed(event) for event in new.events if not is_kept(event, stand_ins)]
    clips = [
        it._replace(utterance=name_for(it.utterance)) for it in new.clips if it.utterance not in stand_ins
    ]
    silenced = [name_for(utterance) for utterance in new.silenced if utterance not in stand_ins]
    if old:
        events = [event for event in old.events if is_kept(event, recorded_speech.kept)] + events
        clips = [clip for clip in old.clips if clip.utterance in recorded_speech.kept] + clips
        silenced += [utterance for utterance in old.silenced if utterance in recorded_speech.kept]
    return new._replace(events=events, clips=clips, silenced=silenced)


def are_alike(old: Frame, new: Frame) -> bool:
    olds, news = (
        dict(zip(map(identity, frame.cast.members), pose_values(frame.poses), strict=True))
        for frame in (old, new)
    )
    return olds.keys() == news.keys() and all(
        np.abs(olds[who] - news[who]).max() < SAME_WITHIN for who in olds
    )
