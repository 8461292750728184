"""A line in the course of being spoken, as plain data. Times are stage seconds."""

import bisect
import math

from msgspec import Struct, field

from motion.api import Phrase, TalkPlan
from server.cues import Say
from voice.markup import Token
from voice.orders import Order, Timing


class LinePiece(Struct):
    """What goes to the voice as one order: a sentence, a recording, or a stretch of a stream."""

    words: list[Token]
    audio: bytes = b""
    timings: tuple[Timing, ...] = ()
    streamed: bool = False


class _LineMark(Struct, tag=True):
    """Something to do when its time comes."""

    at_s: float


class Start(_LineMark):
    pass


class WordStart(_LineMark):
    index: int


class FeelingChange(_LineMark):
    """An inline change of feeling."""

    emotion: str  # or none, to end the last
    intensity: float


class Stroke(_LineMark):
    """The time to begin a gesture whose stroke is to land at `apex_s`."""

    apex_s: float
    name: str  # or none, for a beat
    strength: float
    asked: bool  # by the writer, so it does not depend on mood
    habit: float  # the same for each stroke of a phrase
    next_apex_s: float = math.inf
    stresses_s: list[float] = []  # that follow in its phrase, and that a hand could strike too


class PhraseEnd(_LineMark):
    """A phrase is ending, which is when people blink and listeners answer."""


class Glance(_LineMark):
    away: bool


LineMark = Start | WordStart | FeelingChange | Stroke | PhraseEnd | Glance


class Line(Struct, eq=False):
    utterance: str
    number: int  # among its actor's lines
    cue: Say
    due_tick: int
    partner: str = ""
    # A scheduled line is under way before its cue is due. Any other waits until it has the voice.
    early: bool = False
    has_voice: bool = False
    order_tick: int = 0  # its first order waits for the feelings that were cued with it to show
    # What has yet to be placed.
    open: bool = False
    fed_s: float = 0.0
    unread: str = ""
    pieces: list[LinePiece] = []
    order: Order | None = None  # for the first of them
    stream_tail: bytes = b""
    error: str = ""
    # What has been placed.
    words: list[Token] = []  # all that have been fed
    middles_s: list[float] = []  # of those placed
    start_s: float = math.inf
    end_s: float = -math.inf
    over_s: float = -math.inf  # with a closing pause
    next_s: float = -math.inf  # when another piece may start
    hands_free_s: float = -math.inf
    talk: TalkPlan = field(default_factory=TalkPlan)
    marks: list[LineMark] = []
    # How far it has got.
    started: bool = False
    handed_over: bool = False  # its closing look is planned
    voiced: tuple[str, float] = ("", 0.0)  # the inline feeling as far as it is ordered
    felt: tuple[str, float] = ("", 0.0)  # and as far as it is spoken
    strokes_passed: int = 0  # since the last that was made
    throws: int = 0  # of its dice. Times would not do as keys, since an engine's vary by a millisecond.
    last_gesture: str = ""  # that acted out a word, drew a picture or had no wind-up
    seen_through_s: float = 0.0  # no stroke begins until then, unless the writer asked for it
    thought: int = 0  # the key of the last to be acted out
    beats: int = 0  # that it has had
    listeners: list[str] = []

    @property
    def is_placed(self) -> bool:
        return self.start_s < math.inf

    @property
    def turn_ends_s(self) -> float:
        """It is not known until the last piece is placed."""
        return self.end_s if self.handed_over else math.inf

    def phrase_at(self, time_s: float) -> Phrase:
        """The last to have begun, breath and all."""
        begun = (phrase for phrase in reversed(self.talk.phrases) if phrase.breath_s <= time_s)
        return next(begun, Phrase(time_s, time_s, time_s, 0.0, 0.0))

    def give_up(self, error: str) -> None:
        """What has been placed is still spoken."""
        self.error = error
        self.open = False
        self.unread = ""
        self.pieces = []

    def next_throw(self) -> tuple[str, int, int]:
        self.throws += 1
        return "line", self.number, self.throws

    def mark(self, mark: LineMark) -> None:
        bisect.insort_right(self.marks, mark, key=lambda other: other.at_s)
