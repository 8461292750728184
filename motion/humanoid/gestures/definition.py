"""Gestures as authors write them."""

from typing import Annotated

from msgspec import Meta, Struct

from common.names import actor_id
from motion.humanoid.gestures.timing import MAX_KEYS
from motion.world.props import PropShape

ECHOED_FROM_ROAMS = 0.6
Seconds = Annotated[float, Meta(ge=0.08, le=60)]
Coordinate = Annotated[float, Meta(ge=-2, le=2)]
Triple = tuple[Coordinate, Coordinate, Coordinate]
Pull = Annotated[float, Meta(ge=-150, le=150)]
Repeats = Annotated[int, Meta(ge=1, le=MAX_KEYS)]


class HandChange(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A HandEntry in which whatever is left out stays as it was at the key before."""

    on: str | None = None
    at: Triple | None = None
    fingers: Triple | None = None
    palm: Triple | None = None
    elbow: Triple | None = None
    shape: str | None = None
    drift: Annotated[float, Meta(ge=0, le=0.2)] | None = None

    def __post_init__(self) -> None:
        if self.shape:
            self.shape = actor_id(self.shape)  # as the library spells its entries


class KeyEntry(Struct, forbid_unknown_fields=True):
    seconds: Seconds
    lead: HandChange | None = None
    other: HandChange | None = None
    both: HandChange | None = None
    pulls: dict[str, Pull] = {}
    impact: bool = False


class ClipOutline(Struct, forbid_unknown_fields=True):
    """What speech needs to know of a gesture that is played from the clip of the same name."""

    apex_s: float
    seconds: float
    hands: Annotated[int, Meta(ge=0, le=2)]


class GestureDefinition(Struct, forbid_unknown_fields=True):
    stroke: list[KeyEntry] = []
    clip: ClipOutline | None = None
    preparation: list[KeyEntry] = []
    repeats: tuple[Repeats, Repeats] = (1, 1)
    hold_s: Annotated[float, Meta(ge=0, le=60)] = 0.0
    retraction_s: Seconds = 0.6
    needs_both_hands: bool = False
    needs_legs: bool = False
    props: list[PropShape] = []  # that it is made with; the first is mimed if none is held
    # Its part in speech.
    words: list[str] = []
    as_beat: dict[str, float] = {}
    as_answer: dict[str, float] = {}
    roams: Annotated[float, Meta(ge=0, le=1)] = 0.0
    aimed: Annotated[float, Meta(ge=0, le=1)] = 0.0
    silence_s: Annotated[float, Meta(ge=0, le=10)] = 0.0

    def __post_init__(self) -> None:
        if not (self.stroke or self.clip):
            raise ValueError("A gesture needs a `stroke` of at least one key")
        self.words = [" ".join(text.lower().split()) for text in self.words]

    @property
    def lead_s(self) -> float:
        """From its start to its apex, which is the first key of its stroke."""
        if self.clip:
            return self.clip.apex_s
        return sum(key.seconds for key in (*self.preparation, self.stroke[0]))

    @property
    def follow_through_s(self) -> float:
        if self.clip:
            return self.clip.seconds - self.clip.apex_s
        return (
            sum(key.seconds for key in self.stroke * min(self.repeats)) - self.stroke[0].seconds + self.hold_s
        )

    @property
    def can_be_echoed(self) -> bool:
        """Whether it is of one hand, and free enough for the other to go along with it."""
        return not self.clip and self.roams >= ECHOED_FROM_ROAMS and self.roles() == [0]

    def roles(self) -> list[int]:
        if self.clip:
            return list(range(self.clip.hands))
        keys = (*self.preparation, *self.stroke)
        return [
            role
            for role, name in enumerate(("lead", "other"))
            if any(k.both or getattr(k, name) for k in keys)
        ]
