"""A mind as plain data. Saves store it through `server/saves/format.py`."""

from typing import NamedTuple

from msgspec import Struct, field

Spot = tuple[float, float]  # x and z
Why = tuple[str, ...]  # plain sentences, from an effect back to its cause
LONG_AGO_S = -1e9
USUAL_STANDARD = 0.6


class Happening(Struct, frozen=True, omit_defaults=True):
    """Something that took place, or may. `by`, `to` and `topic` are ids, and need not be on stage."""

    name: str
    by: str = ""
    to: str = ""
    topic: str = ""
    text: str = ""
    strength: float = 1.0
    # Each of these overrides the event's rule.
    likelihood: float | None = None
    good: float | None = None
    praise: float | None = None


class Percept(Struct, frozen=True):
    happening: Happening
    how: str  # the actor knows of it: "saw", "heard" and so on
    spot: Spot | None = None


class Sighting(Struct):
    """What is believed of a person or a thing, as of when it was last perceived."""

    spot: Spot
    source: str  # how the actor came to know of it
    seen_s: float = LONG_AGO_S
    is_person: bool = False
    kind: str = ""
    busy: bool = False  # of a thing, that it has no room
    waiting: bool = False  # of a thing, that someone is at it with room beside; of a person, sitting so
    carried: bool = False  # off, so that it is no use to look for it where it was
    noted: dict[str, float] = {}  # when each thing about it last struck the actor, so that it does only once


class Stir(Struct, frozen=True):
    """An emotion that a mind has just come to."""

    emotion: str
    intensity: float  # below 0, it takes away from the one with the same target and cause
    target: str
    cause: str
    why: Why


class Prospect(Struct):
    happening: Happening
    stake: float


class Episode(Struct):
    """A cluster of like moments."""

    event: str
    other: str  # whom or what it involved
    spot: Spot
    emotion: str
    intensity: float
    text: str
    last_s: float
    strength: float  # as it was at `last_s`
    count: int = 1
    vivid: bool = False
    away: bool = False  # the actor has left the place since


class Intention(Struct):
    goal: str
    target: str
    wish: float
    text: str
    why: Why
    since_s: float
    resumed: bool = False
    plan: int = 0  # the serial of the action that carries it out
    outcome: str = ""  # "done", or the reason that its plan failed


class Recent(Struct, frozen=True):
    """What someone has just done to the actor."""

    at_s: float
    why: Why


class FeltEmotion(NamedTuple):
    """One that the actor has now, from whatever source."""

    emotion: str
    intensity: float
    target: str
    cause: str


class Mind(Struct):
    autonomy: float = 0.0
    home: Spot | None = None  # where its own life began
    # Character
    motives: dict[str, float] = {}
    standards: dict[str, float] = {}
    sight_m: float = 20.0
    field_of_view_deg: float = 170.0
    hearing_m: float = 8.0
    # Beliefs
    known: dict[str, Sighting] = {}
    prospects: list[Prospect] = []
    recent: dict[str, dict[str, Recent]] = {}  # by who did it, then by event
    episodes: list[Episode] = []
    reasons: dict[str, Why] = {}  # for its feelings, by `feeling_key`
    # Desires
    needs: dict[str, float] = field(
        default_factory=lambda: {
            "energy": 0.8,
            "hunger": 0.15,
            "thirst": 0.15,
            "anxiety": 0.1,
            "shyness": 0.3,
        }
    )
    wishes: dict[str, float] = {}
    done_s: dict[str, float] = {}  # when each goal was last reached, by `goal_key`
    failed_s: dict[str, float] = {}
    # Intentions
    intention: Intention | None = None
    suspended: list[Intention] = []
    past: list[Intention] = []
    # Since the last cycle
    inbox: list[Percept] = []
    thought_s: float = 0.0
    wake_tick: int = 2**62
    directed_until_s: float = LONG_AGO_S


class ThingNature(Struct, frozen=True):
    """What a thing of the set really is."""

    kind: str = ""
    features: tuple[str, ...] = ()
    smell: float | None = None
    taste: float | None = None
    touch: float | None = None


def feeling_key(emotion: str, target: str, cause: str) -> str:
    return f"{emotion} {target} {cause}"


def goal_key(goal: str, target: str) -> str:
    return f"{goal} {target}"
