"""A play in the course of being performed, as plain data. Times are stage seconds."""

import math
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from affect.direction import About
from affect.mind.state import Mind
from server import cues
from server.screenplay.adjustments import Adjustment, Adjustments, Tastes
from server.screenplay.directing.places import Place
from server.screenplay.play import ID_PREFIX, PLAIN_ACT, Move, Play, Speech
from server.stage.frame import Event
from voice.markup import Token

AS_REHEARSED = Adjustment()

State = Literal["running", "held", "ended"]


class Unseen(Struct):
    """What is left of a speech that has no mouth on stage."""

    utterance: str
    sentences: list[list[Token]]
    next_s: float
    feeling: tuple[str, float]
    words: list[tuple[float, str]] = []  # those placed, with the time of each
    words_out: int = 0


class SpeechTurn(Struct, eq=False):
    """A speech, from the start of its preparation to its end."""

    place: Place
    speech: Speech
    partner: str  # whom it is played to, if anyone
    adjustments: dict[str, Adjustment]
    start_s: float = math.inf
    end_s: float = math.inf  # once all of its sound is placed
    understood_s: float = math.inf  # when its hearers got the point
    started: bool = False
    moves: list[Move] = []  # still to be made
    unseen: Unseen | None = None
    kept_id: str = ""  # if an edit of the script has changed its number while it is spoken

    @property
    def id(self) -> str:
        return self.kept_id or f"{ID_PREFIX}{self.speech.number}"

    @property
    def act(self) -> str:
        return self.speech.act or PLAIN_ACT

    @property
    def pace(self) -> float:
        pace = self.speech.pace * self.adjustment(self.speech.speaker).pace
        return min(max(pace, cues.SLOWEST_PACE), cues.FASTEST_PACE)

    @property
    def size(self) -> float:
        size = self.speech.size * self.adjustment(self.speech.speaker).size
        return min(max(size, cues.SMALLEST_LINE), cues.LARGEST_LINE)

    def adjustment(self, who: str) -> Adjustment:
        return self.adjustments.get(who, AS_REHEARSED)


class RunningMove(Struct, eq=False):
    """A move under way. Each of its cues is given once the one before is done."""

    who: str
    line: int
    id: str
    steps: list[cues.AnyCue]
    holds_until_s: float  # the next speech waits no longer than this
    give_up_s: float
    place: Place | None = None  # if it is a beat of its own
    waiting: bool = False  # for a step that has been given


class Offstage(Struct):
    """What a character keeps while it is off stage."""

    mind: Mind
    liking: dict[str, float]
    abouts: dict[int, About]
    affect: dict[str, list[float]]  # its record, by field
    left_s: float


class Role(Struct):
    """What the director keeps in mind about one character."""

    offstage: Offstage | None = None
    has_entered: bool = False
    mask: cues.Mask | None = None  # which it keeps up to people's faces
    mask_given: cues.Mask | None = None  # as the director last left it, to tell an operator's change
    pressure: dict[str, float] = {}  # that the lines of this scene have built up, by the other
    placed_until: int = 0  # the script has said where to be, up to the speech of this number
    eyes_until: int = 0  # likewise, where to look
    averted: bool = False  # it has turned its back
    moved_s: float = -1e9
    steps_taken: int = 0  # of its own accord, in this scene
    touched_s: float = -1e9
    touching: bool = False
    scaled_for: int = 0  # the speech for which its layers are scaled


class Timetable(Struct):
    """Times that a retake keeps from the take before it, whatever the actors would choose."""

    beats_s: dict[int, dict[int, float]] = {}  # by scene and beat. One past the last is the cut
    speeches_s: dict[int, float] = {}  # by number


class Performance(Struct):
    play: Play
    adjustments: Adjustments = {}
    tastes: Tastes = {}
    timetable: Timetable = field(default_factory=Timetable)
    state: State = "running"
    next: Place = Place()  # to be prepared
    open_scene: int = -1
    wait_until_s: float = 0.0
    closing: bool = False  # the scene's last moment is being held
    # The latest beat.
    line: int = 0
    number: int = 0
    # So that a speech that is taken again is not news again.
    told: set[int] = set()
    understood: set[int] = set()
    last_speakers: list[str] = []  # the latest first
    last_end_s: float = -1e9
    roles: dict[str, Role] = {}
    turns: list[SpeechTurn] = []
    running_moves: list[RunningMove] = []
    serial: int = 0  # of running moves and unseen speeches
    events: list[Event] = []  # of its own cues, since it last woke

    def between_beats(self) -> "Performance":
        """As it would be if the beats under way had yet to start."""
        begun = [*(turn.place for turn in self.turns), *(it.place for it in self.running_moves if it.place)]
        return replace(self, next=min([self.next, *begun]), turns=[], running_moves=[], events=[])

    def is_moving(self, who: str) -> bool:
        return any(running.who == who for running in self.running_moves)

    def role(self, who: str) -> Role:
        return self.roles.setdefault(who, Role())
