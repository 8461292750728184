"""The gestures that actors chose at each line, which are what a verdict on that line is about."""

from collections.abc import Iterable

from common.errors import UserError
from server.screenplay.notes.change import Setting, known
from server.screenplay.notes.renumbering import renumbered
from server.screenplay.notes.verdicts import Opinion, Verdict
from server.screenplay.play import PLAIN_ACT, Play
from server.stage.frame import Event, Frame
from server.stage.state.taste import NEUTRAL
from server.takes.reader import TakeReader


class Choices:
    """Of the last time that each line was played."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.by_number: dict[int, tuple[Event, ...]] = {}  # replaced whole, so that any thread may read one
        self._hear(events)

    @classmethod
    def in_take(cls, take: TakeReader, play: Play) -> "Choices":
        return cls(event for _, event in renumbered(take.timed_events(0, take.ticks), play))

    def follow(self, frame: Frame) -> None:
        if any(event["event"] == "script.reloaded" for event in frame.events):
            self.by_number = {}  # its numbers may mean other lines now
        self._hear(frame.events)

    def verdicts(
        self, setting: Setting, opinion: Opinion, actor: str | None, gesture: str | None
    ) -> list[Verdict]:
        """On one gesture, or else on each that was chosen, in the situation in which it was."""
        speech = setting.speech
        who = known(actor or speech.speaker, setting.actors(), "character")
        made = {
            event["gesture"]: event
            for event in self.by_number.get(speech.number, ())
            if event["actor"] == who
        }
        if gesture:
            gesture = known(gesture, {name: name for name in setting.library.gesture}, "gesture")
            as_written = {
                "act": speech.act or PLAIN_ACT,
                "feeling": (who == speech.speaker and speech.feeling) or NEUTRAL,
            }
            made = {gesture: made.get(gesture) or next(iter(made.values()), as_written)}
        if not made:
            raise UserError(
                f'"{who}" has been seen to choose no gesture at line {speech.number}.'
                " Name the gesture, or a take in which one was made."
            )
        return [
            Verdict(actor=who, gesture=name, verdict=opinion, act=event["act"], feeling=event["feeling"])
            for name, event in made.items()
        ]

    def _hear(self, events: Iterable[Event]) -> None:
        for event in events:
            if event["event"] == "script.beat":
                self.by_number[event["number"]] = ()
            elif event["event"] == "script.gesture":
                self.by_number[event["number"]] = (*self.by_number.get(event["number"], ()), event)
