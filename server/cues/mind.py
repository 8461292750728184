"""What an actor knows, wants and hides."""

from typing import Annotated, Literal

from msgspec import Meta

from affect.mind.rules import MOTIVES, NEEDS
from server.cues.base import (
    ActorCue,
    Emotion,
    Label,
    Name,
    Place,
    SetCue,
    Share,
    Signed,
    StageCue,
    about,
    one_of,
)

_Metres = Annotated[float, Meta(ge=0, le=3000)]
_Arc = Annotated[float, Meta(ge=0, le=360)]
_Strength = Annotated[float, Meta(ge=0, le=2)]
_Actors = Annotated[list[Name], Meta(max_length=2000)]
_Features = Annotated[list[Name], Meta(max_length=16)]
_Pleasantness = Annotated[Signed | None, about("From foul to lovely. By default that of its kind.")]


class Autonomy(ActorCue, frozen=True):
    """Sets how much life of its own an actor has. Direction always wins, and its life resumes afterwards."""

    level: Annotated[
        Share, about("At 0 it does only as it is told. Below 0.5 it reacts, but stays where it was put.")
    ] = 1.0


class Event(StageCue, frozen=True):
    """Tells the stage that something has happened, or may. Each witness takes it in their own way."""

    name: Annotated[Name, about("An event of the library, or any name with `good` or `praise`.")]
    by: Annotated[Name | None, about("Who did it, on stage or not.")] = None
    to: Annotated[Name | None, about("To whom it happened. By default, to whoever witnesses it.")] = None
    topic: Annotated[Name | None, about("What it is about, such as the thing that was stolen.")] = None
    likelihood: Annotated[
        Share | None,
        about("Below 1, it may yet happen. Send it again with 1 if it does, or 0 if it never will."),
    ] = None
    strength: Annotated[_Strength, about("Scales all that it does.")] = 1.0
    good: Annotated[Signed | None, about("How good it is for `to`, in place of the library's.")] = None
    praise: Annotated[Signed | None, about("How praiseworthy `by` is, in place of the library's.")] = None
    text: Annotated[Label, about("In your own words, for explanations.")] = ""
    position: Annotated[
        Place | None,
        about("Where. By default at `by`, `topic` or `to`; if none is on stage, everyone learns of it."),
    ] = None
    sense: Annotated[Literal["sight", "hearing"] | None, about("How it is noticed.")] = None
    witnesses: Annotated[_Actors | None, about("Just these learn of it, wherever they are.")] = None


class Story(StageCue, frozen=True):
    """Sets what all believe of the story. A goal's wish can depend on it."""

    theme: Annotated[Name | None, about("Such as `conversation`.")] = None
    time: Annotated[Name | None, about("Such as `day` or `night`.")] = None
    place: Annotated[Name | None, about("Such as `outdoors`.")] = None


class Mask(ActorCue, frozen=True):
    """Hides a feeling. It still leaks, through flashes in the face, the hands, the breath and the eyes."""

    emotion: Annotated[
        Emotion | None, about("It is hidden with all that are as pleasant or unpleasant. By default, all.")
    ] = None
    behind: Annotated[Emotion | None, about("What is shown instead. By default, nothing.")] = None
    effort: Annotated[Share, about("How much is held back. 0 drops the mask.")] = 1.0


class Motive(ActorCue, frozen=True):
    """Sets how much an actor cares for one of Reiss's 16 basic desires."""

    name: Annotated[Name, one_of(MOTIVES), about("Which.")]
    value: Annotated[Signed, about("0 is as most people do.")]


class Need(ActorCue, frozen=True):
    """Sets a need, which runs on from there while the actor has autonomy."""

    name: Annotated[Name, one_of(NEEDS), about("Which.")]
    value: Annotated[Share, about("Its level.")]


class Standard(ActorCue, frozen=True):
    """Sets how firmly an actor holds to a standard, by which it judges its own and others' acts."""

    name: Annotated[Name, about("One that an event of the library uses, such as `honesty`.")]
    value: Annotated[Signed, about("Most people have 0.6. Below 0, the actor admires a breach.")]


class Senses(ActorCue, frozen=True):
    """Sets how far an actor perceives."""

    sight: Annotated[_Metres | None, about("In metres. It starts at 20.")] = None
    field_of_view: Annotated[_Arc | None, about("In degrees, about its line of sight. It starts at 170.")] = (
        None
    )
    hearing: Annotated[_Metres | None, about("In metres, for a speaking voice. It starts at 8.")] = None


class Pursue(ActorCue, frozen=True):
    """Carries out the plan of a goal. This is the cue that an autonomous actor gives itself."""

    goal: Annotated[Name, about("A goal of the library.")]
    target: Annotated[Place | None, about("What its plan means by `$target`.")] = None


class Nature(SetCue, frozen=True):
    """Says what a thing on the set is to those who notice it. By default its name or its shape says."""

    kind: Annotated[Name | None, about("A kind of the library.")] = None
    features: Annotated[
        _Features | None, about("From general to particular. It is taken for the nearest known kind.")
    ] = None
    smell: _Pleasantness = None
    taste: _Pleasantness = None
    touch: _Pleasantness = None
