"""Actions, which take time and own parts of the body."""

from typing import Annotated, Literal

from msgspec import Meta

from server.cues.base import ActorCue, AnyHand, Degrees, Name, Place, Seconds, about

_Speed = Annotated[float, Meta(ge=0.2, le=6)]
_Distance = Annotated[float, Meta(ge=0.55, le=50)]
_HalfTurn = Annotated[float, Meta(ge=-180, le=180)]
_Hold = Annotated[bool, about("Keep the pose until `release` or `stop`.")]
TouchKind = Literal[
    "handshake", "high_five", "shoulder", "hug", "kiss", "hold_hands", "help_up", "grab", "push", "slap"
]


class _Travel(ActorCue, frozen=True):
    to: Annotated[Place, about("Where to go.")]
    speed: Annotated[_Speed | None, about("In m/s. By default the mood sets it.")] = None
    facing: Annotated[Degrees | Place | None, about("Which way to face on arrival.")] = None
    distance: Annotated[
        _Distance | None, about("Metres to stop short. Of an actor, by default 0.6 to 2.2, by liking.")
    ] = None
    follow: Annotated[bool, about("Keep up with the actor that `to` names, until stopped.")] = False


class Walk(_Travel, frozen=True):
    """Goes to a place, round obstacles and other actors. Above about 2 m/s a walk becomes a run."""


class Run(_Travel, frozen=True):
    """Runs to a place, round obstacles and other actors."""


class Turn(ActorCue, frozen=True):
    """Steps round. Give either `to` or `by`."""

    to: Annotated[Degrees | Place | None, about("Which way to face.")] = None
    by: Annotated[_HalfTurn | None, about("Degrees to the left. Negative is to the right.")] = None


class Reach(ActorCue, frozen=True):
    """Puts a wrist on a target, leaning, crouching or walking as needed.

    The hand then keeps its place and turn until it is released or the actor moves off.
    """

    target: Annotated[Place, about("Where the wrist goes.")]
    hand: AnyHand = None


class Point(ActorCue, frozen=True):
    """Points at a place."""

    target: Annotated[Place, about("What to point at.")]
    hand: AnyHand = None
    seconds: Annotated[Seconds, about("For how long.")] = 1.2
    hold: _Hold = False


class Take(ActorCue, frozen=True):
    """Fetches a prop, and carries it from then on."""

    prop: Annotated[Name, about("The prop.")]
    hand: AnyHand = None


class Put(ActorCue, frozen=True):
    """Puts down what the actor holds."""

    on: Annotated[Place | None, about("Where. By default on the floor ahead.")] = None
    prop: Annotated[Name | None, about("Which prop, if it holds two.")] = None


class Give(ActorCue, frozen=True):
    """Hands a prop to another actor, fetching it first if need be."""

    to: Annotated[Name, about("The other actor.")]
    prop: Annotated[Name | None, about("By default one that the actor holds.")] = None


class Touch(ActorCue, frozen=True):
    """Goes to another actor and touches them. They answer by their mood and liking, and may refuse."""

    to: Annotated[Name, about("The other actor.")]
    how: Annotated[
        TouchKind,
        about("`grab` and `hold_hands` last until `release` or `stop`, or until they are pulled apart."),
    ] = "shoulder"


class Gesture(ActorCue, frozen=True):
    """Performs a gesture from the library, such as `wave`, `nod` or `shrug`."""

    name: Annotated[Name, about("The gesture.")]
    size: Annotated[float, Meta(ge=0.2, le=1.5), about("How large. 1 is as written.")] = 1.0
    hand: AnyHand = None
    hold: _Hold = False


class Routine(ActorCue, frozen=True):
    """Runs a routine from the library: a list of steps."""

    name: Annotated[Name, about("The routine.")]
    target: Annotated[Place | None, about("What `$target` stands for in its steps.")] = None
    times: Annotated[int, Meta(ge=1, le=1_000_000), about("How many times over.")] = 1


class Wait(ActorCue, frozen=True):
    """Takes time in a queue."""

    seconds: Annotated[Seconds, about("How long.")]


class TestPattern(ActorCue, tag="test_pattern", frozen=True):
    """Raises the left arm, shuts the right eye and takes a step forward, for checking an engine.

    The actor holds that until `release` or `stop`.
    """
