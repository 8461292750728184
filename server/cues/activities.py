"""Things to do with the set, and in company."""

from typing import Annotated

from msgspec import Meta

from server.cues.base import ActorCue, Name, Place, Seconds, about

_Lasting = Annotated[Seconds | None, about("How long, once it has begun. By default a natural while.")]


class _Consume(ActorCue, frozen=True):
    target: Annotated[Name, about("A prop, which is fetched and then kept; or a `vending` obstacle.")]
    seconds: _Lasting = None


class Drink(_Consume, frozen=True):
    """Drinks in sips. A can from a vending machine is gone afterwards."""


class Eat(_Consume, frozen=True):
    """Eats, with bites and chewing. A snack from a vending machine is gone afterwards."""


class Operate(ActorCue, frozen=True):
    """Goes to a machine and plays it."""

    target: Annotated[Name, about("An obstacle whose shape is `machine`.")]
    seconds: _Lasting = None


class Ride(ActorCue, frozen=True):
    """Gets on a seesaw, waits for a partner, rides it, and gets off."""

    on: Annotated[Name, about("A seat whose shape is `seesaw`.")]
    seconds: _Lasting = None


class Join(ActorCue, frozen=True):
    """Joins a group. Members who are going to the same place keep together."""

    group: Annotated[Name | None, about("Any name. Without one, the actor leaves its group.")] = None


class Flee(ActorCue, frozen=True):
    """Runs away, round obstacles, and turns to look back. Those who flee the same thing keep together."""

    target: Annotated[Place, about("What to run from.")]
    distance: Annotated[float, Meta(ge=1, le=200), about("Metres from it at which to stop.")] = 8.0
