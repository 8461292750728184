"""What the layers below the stage need of it, and what it needs of a director."""

from typing import Any, Protocol

from server.cues import Cue, Go, Hold, Jump
from server.stage.frame import Event
from server.stage.state.action import Action
from server.stage.state.taste import Situation
from server.stage.state.voice_queue import VoiceQueue


class Director(Protocol):
    """Runs a script on a stage, by giving it ordinary cues."""

    def direct(self) -> None:
        """Called once a tick, before the actors think."""

    def check(self, cue: Go | Hold | Jump) -> None:
        """Raise UserError if it cannot be obeyed."""

    def before(self, cue: Cue) -> None:
        """Called for each cue that takes no time, just before the stage carries it out."""

    def greet(self, who: str) -> None:
        """An actor has just entered."""

    def hear(self, event: Event) -> None:
        """A cue or a line has started, finished or failed."""

    def note_gesture(self, who: str, gesture: str, situation: Situation) -> None:
        """An actor has chosen a gesture for itself."""


class Host(Protocol):
    tick: int
    rate: float
    paused: bool
    speed: float
    acted_ticks: float
    cut: bool
    waiting: list[tuple[int, Cue]]
    voice_queue: VoiceQueue
    director: Director | None

    def check(self, cue: Cue) -> None: ...
    def apply(self, cue: Cue) -> None: ...
    def report(self, event: str, cue: Cue, **details: Any) -> None: ...
    def witness(self, who: str, action: Action) -> None: ...
    def excuse(self, cue: Cue, fault: Exception) -> str: ...
