"""Version 1 of a save's `stage.json`, which every later version must read.

Each `Saved` struct has the attributes of the inner one that it stores. When one of those is renamed, rename
it here and keep its stored name with `field(name=...)`. A new field needs a default.
"""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from server import cues
from server.screenplay.directing.performance import State
from server.screenplay.play import LineKind, Presence, SetPiece, Verb

SAVE_VERSION = 1
LARGEST_NUMBER = 10**12  # no clock or measure comes near it, and its square is finite

Speed = Annotated[float, Meta(ge=cues.SLOWEST, le=cues.FASTEST)]


class SavedHappening(Struct, omit_defaults=True):
    name: str
    by: str = ""
    to: str = ""
    topic: str = ""
    text: str = ""
    strength: float = 1.0
    likelihood: float | None = None
    good: float | None = None
    praise: float | None = None


class SavedPercept(Struct):
    happening: SavedHappening
    how: str
    spot: tuple[float, float] | None = None


class SavedSighting(Struct):
    spot: tuple[float, float]
    source: str
    seen_s: float = -1e9
    is_person: bool = False
    kind: str = ""
    busy: bool = False
    waiting: bool = False
    carried: bool = False
    noted: dict[str, float] = {}


class SavedProspect(Struct):
    happening: SavedHappening
    stake: float


class SavedEpisode(Struct):
    event: str
    other: str
    spot: tuple[float, float]
    emotion: str
    intensity: float
    text: str
    last_s: float
    strength: float
    count: int = 1
    vivid: bool = False
    away: bool = False


class SavedIntention(Struct):
    goal: str
    target: str
    wish: float
    text: str
    why: tuple[str, ...]
    since_s: float
    resumed: bool = False
    plan: int = 0
    outcome: str = ""


class SavedRecent(Struct):
    at_s: float
    why: tuple[str, ...]


class SavedMind(Struct):
    autonomy: float = 0.0
    home: tuple[float, float] | None = None
    motives: dict[str, float] = {}
    standards: dict[str, float] = {}
    sight_m: float = 20.0
    field_of_view_deg: float = 170.0
    hearing_m: float = 8.0
    known: dict[str, SavedSighting] = {}
    prospects: list[SavedProspect] = []
    recent: dict[str, dict[str, SavedRecent]] = {}
    episodes: list[SavedEpisode] = []
    reasons: dict[str, tuple[str, ...]] = {}
    needs: dict[str, float] = {}
    wishes: dict[str, float] = {}
    done_s: dict[str, float] = {}
    failed_s: dict[str, float] = {}
    intention: SavedIntention | None = None
    suspended: list[SavedIntention] = []
    past: list[SavedIntention] = []
    inbox: list[SavedPercept] = []
    thought_s: float = 0.0
    wake_tick: int = 2**62
    directed_until_s: float = -1e9


class SavedMove(Struct, tag="move", tag_field="beat", omit_defaults=True):
    line: int
    who: str
    verb: Verb
    target: str = ""
    prop: str = ""
    name: str = ""
    amount: float = 0.0
    together: bool = False
    word: int = 0
    beat = "move"  # for `convert`, which reads the tag as an attribute


class SavedScriptedMask(Struct, omit_defaults=True):
    emotion: str = ""
    behind: str = ""


class SavedSpeech(Struct, tag="speech", tag_field="beat", omit_defaults=True):
    number: int
    line: int
    speaker: str
    text: str
    words: str
    to: str = ""
    act: str = ""
    topic: str = ""
    feeling: str = ""
    intensity: float = 0.0
    written_feeling: bool = False
    mask: SavedScriptedMask | None = None
    presence: Presence = "on_stage"
    dual: bool = False
    cuts_in: bool = False
    aside: bool = False
    pace: float = 1.0
    size: float = 1.0
    moves: tuple[SavedMove, ...] = ()
    notes: tuple[str, ...] = ()
    beat = "speech"


class SavedCharacter(Struct, omit_defaults=True):
    id: str
    name: str
    body: str
    voice: str
    style: str
    entrance: cues.Enter


class SavedScene(Struct, omit_defaults=True):
    heading: str
    line: int
    story: cues.Story
    set: tuple[SetPiece, ...]
    present: tuple[str, ...]
    beats: tuple[SavedSpeech | SavedMove, ...]
    seated: dict[str, str] = {}
    holding: dict[str, tuple[str, ...]] = {}


class SavedRemark(Struct):
    line: int
    text: str
    why: str


class SavedScriptLine(Struct, omit_defaults=True):
    line: int
    kind: LineKind
    text: str
    speaker: str | None = None
    number: int | None = None


class SavedPlay(Struct, omit_defaults=True):
    title: str
    characters: tuple[SavedCharacter, ...]
    scenes: tuple[SavedScene, ...]
    backstory: tuple[cues.AnyCue, ...] = ()
    not_understood: tuple[SavedRemark, ...] = ()
    description: tuple[SavedRemark, ...] = ()
    lines: tuple[SavedScriptLine, ...] = ()


class SavedAdjustment(Struct, omit_defaults=True):
    size: float = 1.0
    pace: float = 1.0
    wait_s: float = 0.0
    look_at: str = ""
    look_away: bool = False
    feeling: str = ""
    intensity: float = 0.7
    distance: float = 1.0
    gestures: tuple[str, ...] = ()
    still: bool = False
    moves: tuple[SavedMove, ...] = ()
    to: str = ""
    mask: SavedScriptedMask | None = None
    unmask: bool = False
    beliefs: tuple[cues.Event, ...] = ()


class SavedPlace(Struct):
    scene: int = 0
    beat: int = 0


class SavedAffect(Struct):
    emotion: list[float] = []
    intensity: list[float] = []
    held: list[float] = []
    felt: list[float] = []
    shown: list[float] = []
    hidden: list[float] = []
    hiding: list[float] = []
    feigned: list[float] = []
    shown_mood: list[float] = []
    mood: list[float] = []
    mood_held: list[float] = []
    traits: list[float] = []
    resting_mood: list[float] = []


class SavedOffstage(Struct):
    mind: SavedMind
    liking: dict[str, float]
    abouts: dict[int, tuple[str, ...]]  # each a target and a cause
    affect: SavedAffect
    left_s: float


class SavedRole(Struct):
    offstage: SavedOffstage | None = None
    has_entered: bool = False
    mask: cues.Mask | None = None
    mask_given: cues.Mask | None = None
    pressure: dict[str, float] = {}
    placed_until: int = 0
    eyes_until: int = 0
    averted: bool = False
    moved_s: float = -1e9
    steps_taken: int = 0
    touched_s: float = -1e9
    touching: bool = False
    scaled_for: int = 0


class SavedTimetable(Struct):
    beats_s: dict[int, dict[int, float]] = {}
    speeches_s: dict[int, float] = {}


class SavedPerformance(Struct):
    play: SavedPlay
    adjustments: dict[int, dict[str, SavedAdjustment]] = {}
    tastes: dict[str, dict[str, dict[str, float]]] = {}
    timetable: SavedTimetable = field(default_factory=SavedTimetable)
    state: State = "running"
    next: SavedPlace = field(default_factory=SavedPlace)
    open_scene: int = -1
    wait_until_s: float = 0.0
    closing: bool = False
    line: int = 0
    number: int = 0
    told: set[int] = set()
    understood: set[int] = set()
    last_speakers: list[str] = []
    last_end_s: float = -1e9
    roles: dict[str, SavedRole] = {}
    serial: int = 0


class Version(Struct):
    version: int


class Heading(Version):
    build: str
    bodies: list[str]  # the users' own


class Contents(Heading):
    seed: int
    rate: Annotated[float, Meta(ge=1, le=1000)]
    tick: Annotated[int, Meta(ge=0, le=LARGEST_NUMBER)]
    acted_ticks: Annotated[float, Meta(ge=0, le=LARGEST_NUMBER)]
    library: dict[str, dict[str, Any]]  # the entries that are not built in
    stage: list[cues.AnyCue]  # rebuilds how things stand
    under_way: list[cues.AnyCue]
    waiting: list[tuple[int, cues.AnyCue]]
    minds: dict[str, SavedMind]
    performance: SavedPerformance | None = None  # of a screenplay
    speed: Speed | None = None  # the first saves have it only in their exact part
