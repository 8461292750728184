"""Doors, and things to do with a prop or a fist."""

from typing import Annotated

from msgspec import Meta

from server.cues.base import ActorCue, AnyHand, Name, Place, about

_Held = Annotated[Name | None, about("It is fetched if need be. By default one that the actor holds.")]


class _ByTheHandle(ActorCue, frozen=True):
    thing: Annotated[Name, about("An obstacle whose shape is `door` or `cupboard`.")]


class Open(_ByTheHandle, frozen=True):
    """Goes to a door or a cupboard, and opens it by its handle."""


class Close(_ByTheHandle, frozen=True):
    """Shuts a door or a cupboard. An angry actor slams it."""


class Throw(ActorCue, frozen=True):
    """Throws a prop. Another actor catches a gentle throw, if it has a hand free."""

    target: Annotated[Place, about("Where it goes.")]
    prop: _Held = None
    hard: Annotated[bool | None, about("Overarm, to hit. By default the mood decides.")] = None


class Drop(ActorCue, frozen=True):
    """Lets a prop fall."""

    prop: Annotated[Name | None, about("Which prop, if it holds two.")] = None


class Pour(ActorCue, frozen=True):
    """Pours from a bottle, can or cup."""

    into: Annotated[Name, about("A cup. Whoever holds it holds it out.")]
    prop: _Held = None
    seconds: Annotated[float, Meta(ge=0.2, le=60), about("How long it flows.")] = 1.6


class Strike(ActorCue, frozen=True):
    """Brings a fist down on a table or a counter. What stands there jumps."""

    on: Annotated[Name, about("The obstacle.")]
    hand: AnyHand = None
