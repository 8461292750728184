"""Who is on stage."""

from typing import Annotated

from msgspec import Struct

from server.cues.base import ActorCue, Degrees, Label, Name, Place, Signed, about


class Traits(Struct, frozen=True, omit_defaults=True):
    """The five traits of a temperament."""

    openness: Signed | None = None
    conscientiousness: Signed | None = None
    extraversion: Signed | None = None
    agreeableness: Signed | None = None
    neuroticism: Signed | None = None


class Enter(ActorCue, frozen=True):
    """Brings an actor on. `ada`, `kofi`, `mei` and `theo` have their own bodies, styles and voices."""

    position: Annotated[Place | None, about("By default the next free spot.")] = None
    facing: Annotated[Degrees | Place | None, about("Which way to face.")] = None
    name: Annotated[Name | None, about("The display name.")] = None
    body: Annotated[Name | None, about("One of those four or your own. By default one is chosen.")] = None
    temperament: Annotated[Traits, about("As the `temperament` cue sets it.")] = Traits()
    style: Annotated[Name | None, about("From the library. By default its own, or else `plain`.")] = None
    voice: Annotated[Label | None, about("Such as `mei` or `espeak:fr`. By default the body's.")] = None
    language: Annotated[Name | None, about("Of its lines, such as `fr`.")] = None
    seat: Annotated[Name | None, about("A seat that it is already sitting on. Not a seesaw.")] = None
    left_hand: Annotated[Name | None, about("A prop that it is already holding in that hand.")] = None
    right_hand: Annotated[Name | None, about("Likewise.")] = None


class Exit(ActorCue, frozen=True):
    """Takes an actor off. What it held falls."""


class Wear(ActorCue, frozen=True):
    """Changes the body where it is, as a cut.

    The actor keeps its feelings, voice and line, its seat, and what it holds.
    """

    body: Annotated[Name, about("`ada`, `kofi`, `mei`, `theo`, or your own.")]


class Cut(ActorCue, frozen=True):
    """Moves an actor at once, and flags the frame as a cut."""

    position: Annotated[Place | None, about("Where to stand.")] = None
    facing: Annotated[Degrees | Place | None, about("Which way to face.")] = None
