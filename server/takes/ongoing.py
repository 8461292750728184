"""What is under way on a stage, for when a take begins or breaks off in the middle of it."""

from collections.abc import Sequence

from server.stage.frame import Clip, Event, Frame
from server.takes.clips import end_of, rest_of

STARTS = "cue.started", "speech.started"
ENDS = "cue.done", "cue.failed", "speech.finished", "speech.cancelled"
NAMING_KEYS = "cue", "actor", "id", "action", "utterance"
TIME_DECIMALS = 9  # enough to hide what a subtraction adds


class Ongoing:
    """The actions and lines that have started and not ended, and the clips that are not yet over."""

    def __init__(self) -> None:
        self.clips: list[Clip] = []
        self.starts: dict[object, Event] = {}
        self._spoken: dict[object, list[str]] = {}

    def follow(self, frame: Frame) -> None:
        for event in frame.events:
            self.hear(event)
        if self.clips or frame.clips:
            uncut = (clip for clip in (*self.clips, *frame.clips) if clip.utterance not in frame.silenced)
            self.clips = [clip for clip in uncut if end_of(clip) > frame.time]

    def hear(self, event: Event) -> None:
        kind = event.get("event")
        subject = subject_of(event)
        if kind in STARTS:
            self.starts[subject], self._spoken[subject] = event, []
        elif kind == "speech.word" and subject in self._spoken:
            self._spoken[subject].append(event["word"])
        elif kind in ENDS and subject in self.starts:
            del self.starts[subject], self._spoken[subject]

    def carried_into(self, frame: Frame) -> Frame:
        """The next frame as the first of a take, with the earlier starts and the rest of the sound."""
        starts = [start | {"time": frame.time} for start in self.starts.values()]
        clips = [rest_of(clip, frame.time) for clip in self.clips if end_of(clip) > frame.time]
        return frame._replace(events=[*starts, *frame.events], clips=[*clips, *frame.clips])

    def break_off(self, time: float, why: str) -> list[Event]:
        """An end for each action and line."""
        ends: list[Event] = []
        for subject, start in self.starts.items():
            kept = {key: value for key, value in start.items() if key in NAMING_KEYS}
            if start["event"] == "speech.started":
                heard = {"spoken": " ".join(self._spoken[subject]), "seconds": round(time - start["time"], 3)}
                ending = {"event": "speech.cancelled", **heard}
            else:
                ending = {
                    "event": "cue.failed",
                    "reason": "interrupted",
                    "error": f"It was interrupted by {why}.",
                }
            ends.append({"time": time, **ending, **kept})
        self.starts, self._spoken = {}, {}
        return ends

    def silence(self) -> Sequence[str]:
        """The utterances that a frame must silence for all sound to stop."""
        clips = self.clips
        self.clips = []
        return list(dict.fromkeys(clip.utterance for clip in clips))


def subject_of(event: Event) -> object:
    """What a start and its end have in common."""
    if str(event.get("event")).startswith("speech."):
        return event.get("utterance")
    return event.get("actor"), event.get("action")


def shifted(frame: Frame, ticks: int, rate: float) -> Frame:
    """The frame on a clock that reads `ticks` more."""
    if not ticks:
        return frame
    seconds = ticks / rate
    return frame._replace(
        tick=frame.tick + ticks,
        time=(frame.tick + ticks) / rate,
        events=[
            event | {"time": round(event["time"] + seconds, TIME_DECIMALS) + 0.0} for event in frame.events
        ],
        clips=[clip._replace(start_s=clip.start_s + seconds) for clip in frame.clips],
    )
