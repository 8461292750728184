"""What authors write of the world: kinds of thing, events and goals. docs/mind.md explains each field."""

from typing import Annotated, Any, Literal, Protocol

from msgspec import Meta, Struct

# Reiss, "Multifaceted Nature of Intrinsic Motivation: The Theory of 16 Basic Desires".
MOTIVES = (
    "power", "independence", "curiosity", "acceptance", "order", "saving", "honour", "idealism",
    "social_contact", "family", "status", "vengeance", "romance", "eating", "exercise", "tranquillity",
)  # fmt: skip
# Iglesias and Luengo, "AI Framework for Decision Modeling in Behavioral Animation of Virtual Avatars".
NEEDS = ("energy", "hunger", "thirst", "anxiety", "shyness")
TARGETS_TERMS = ("liking", "waiting")  # of a wish, beside the emotions and events
STORY = ("theme", "time", "place")

Share = Annotated[float, Meta(ge=0, le=1)]
Signed = Annotated[float, Meta(ge=-1, le=1)]
Weight = Annotated[float, Meta(ge=-5, le=5)]
Metres = Annotated[float, Meta(ge=0, le=3000)]
Seconds = Annotated[float, Meta(ge=0, le=36_000)]
Words = Annotated[str, Meta(max_length=200)]


class ThingKind(Struct, frozen=True, forbid_unknown_fields=True):
    features: tuple[Words, ...] = ()  # from the most general to the most particular
    offers: dict[str, Share] = {}  # goals, and how well it serves each
    appeal: Signed = 0.0
    smell: Signed = 0.0
    taste: Signed = 0.0
    touch: Signed = 0.0
    seen_from_m: Metres = 0.0  # beyond the range of sight
    noticed: str = ""  # the event that it is to whoever first sees it
    carried: str = ""  # the event that it is to see someone come up with it


class EventRule(Struct, frozen=True, forbid_unknown_fields=True):
    text: Words = ""
    good: Signed = 0.0
    by_liking: Weight = 0.0
    motives: dict[str, Weight] = {}
    standards: dict[str, Signed] = {}
    likelihood: Share = 1.0
    stirs: dict[str, Signed] = {}
    needs: dict[str, Signed] = {}
    appeal: Signed = 0.0
    confirms: tuple[str, ...] = ()
    rules_out: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()
    sense: Literal["sight", "hearing", "touch"] = "sight"
    heard_from_m: Metres = 0.0
    gesture: str = ""


class Goal(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    text: Words = ""
    plan: Annotated[list[dict[str, Any]], Meta(min_length=1, max_length=200)]
    wish: dict[str, Weight] = {}
    target: Literal["none", "thing", "person", "sitter", "anything"] = "none"
    when: tuple[str, ...] = ()
    autonomy: Share = 0.5
    during: str = ""
    effects: dict[str, Signed] = {}
    until: dict[str, Share] = {}
    stake: Share = 0.0
    again_s: Seconds = 30.0
    persistence: Share = 0.15
    resumes: bool = True


class Rules(Protocol):
    kind: dict[str, ThingKind]
    event: dict[str, EventRule]
    goal: dict[str, Goal]
