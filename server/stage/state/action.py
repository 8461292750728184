"""An action in progress, as plain data."""

import msgspec

from server.cues import AnyCue, Look

LEGS, HEAD, VOICE = "legs", "head", "voice"
HANDS = ("left hand", "right hand")
CLIP = "clip"  # the key in `numbers` of the serial of the clip that an action plays
NEVER = 2**62


class ActionError(Exception):
    """An action cannot go on. `reason` is a word for programs, and the message is for people."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Timed(msgspec.Struct):
    """A gesture that belongs to a moment, in stage seconds. It is made then or not at all."""

    apex_s: float
    poised_until_s: float = 0.0  # the hands wait in the air for the next
    line_size: float = 1.0  # in a big line, a gesture may pass the usual bounds of talk
    thought: int = 0  # as in GestureSpace
    vigour: float = 0.0
    glances: bool = True
    aside_deg: float = 0.0
    echo: float = 0.0
    earlier: int = 0
    again_s: list[float] = []  # when it is struck again


class Action(msgspec.Struct, eq=False):
    cue: AnyCue
    kind: str
    serial: int
    priority: int
    reports: bool = True  # false for what an actor does of its own accord, and for a routine's steps
    parent: int = 0  # the serial of the routine that it is a step of
    optional: bool = False  # a step whose failure is not its parent's
    started: bool = False
    lingering: bool = False  # it is done, but holds its pose until something else wants the limb
    parts: list[str] = []
    side: int = 0
    wake_tick: int = NEVER
    steps: dict[str, bool] = {}  # those begun, and whether each has finished
    # What its steps need to remember.
    numbers: dict[str, float | bool] = {}
    points: dict[str, tuple[float, float, float]] = {}
    partner: str = ""
    prop: str = ""
    thing: str = ""  # of the set, that it uses or is on the way to
    line: str = ""  # the utterance, or the thought, that it belongs to
    look_before: Look | None = None  # which a plan gives back when it ends
    timed: Timed | None = None

    @property
    def sides(self) -> list[int]:
        """Of the hands that it owns, in the order that it took them."""
        return [HANDS.index(part) for part in self.parts if part in HANDS]
