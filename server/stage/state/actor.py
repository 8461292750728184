"""What is known of an actor outside its compiled record, as plain data."""

import msgspec

from affect.direction import About
from affect.mind.state import Mind
from motion.api import SILENT
from server.cues import Look, Mask, PostureCue
from server.stage.state.action import NEVER, Action
from server.stage.state.line import Line
from server.stage.state.taste import Taste


class Focus(msgspec.Struct, frozen=True):
    """Whom or what the eyes attend to, if it has a name, and the actor's role in a conversation."""

    target: str = ""
    role: int = SILENT


class ActorState(msgspec.Struct):
    name: str
    body: str
    style: str
    slot: int
    entrance: int
    look: Look  # as it was last told
    look_tick: int = -1
    focus: Focus = Focus()
    conversing: bool = False
    abouts: dict[int, About] = {}
    liking: dict[str, float] = {}
    tracking: dict[str, float] = {}  # how far each zone obeys a tracker; 1 unless listed
    actions: list[Action] = []
    actions_given: int = 0
    wake_tick: int = 0
    quirk_tick: int = 0
    holding: list[str] = msgspec.field(default_factory=lambda: ["", ""])  # the prop in each hand
    seat: str = ""
    heading_for: str = ""  # a seat or a machine, which nobody else may then choose
    place: int = 0  # which of that seat's
    posture: PostureCue | None = None  # that put its weight on the floor or a support
    support: str = ""  # that it leans or lies on
    group: str = ""
    voice: str = ""
    language: str = ""
    lines: list[Line] = []
    lines_given: int = 0
    redraw_tick: int = NEVER  # of the curves of its speech
    mind: Mind = msgspec.field(default_factory=Mind)
    mask: Mask | None = None
    taste: Taste = {}
    missed: str = ""  # the latest event, if it passed this actor by

    @property
    def is_speaking(self) -> bool:
        """Or has a line whose start is fixed."""
        return any(line.is_placed for line in self.lines)
