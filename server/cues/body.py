"""Attention, and the layers of the body."""

from typing import Annotated

from msgspec import Meta, field

from motion.api import Gains, resting
from server.cues.base import (
    MAX_GAIN,
    ActorCue,
    Coordinates,
    Degrees,
    Hand,
    Name,
    Place,
    Quaternion,
    Share,
    about,
    one_of,
)


class Look(ActorCue, frozen=True):
    """Attends to a place, stepping round if it is behind, unless told since which way to face."""

    target: Annotated[Place | None, about("`[x, z]` is at eye level. With none, the look ends.")] = None
    steady: Annotated[bool, about("Do not glance away, as the mood would otherwise have it.")] = False


class Release(ActorCue, frozen=True):
    """Lets go of a held reach, point or gesture. A carried prop stays in the hand."""

    hand: Annotated[Hand | None, about("By default both.")] = None


class Stop(ActorCue, frozen=True):
    """Ends the actions, speech and queue up to its own `priority`, the look and any outside pose.

    Feelings stay.
    """


class Gain(ActorCue, frozen=True):
    """Turns a layer of the body's own motion down or up."""

    layer: Annotated[Name, one_of(Gains.index), about("The layer.")]
    value: Annotated[float, Meta(ge=0, le=MAX_GAIN), about("1 is as tuned.")]


class Condition(ActorCue, frozen=True):
    """Puts the body in a state that is not a mood, until it is set to 0. Several can combine."""

    name: Annotated[Name, one_of(resting.CUED_CONDITIONS), about("The condition.")]
    amount: Annotated[Share, about("0 ends it.")] = 0.8


class Pose(ActorCue, frozen=True):
    """Poses the actor from outside.

    With `position` or `facing`, the sender owns the root until `stop` or a `pose` with only `"weight": 0`,
    and the feet step to keep up. A jump of over 2.5 m, or from a seat, is a cut.
    """

    bones: Annotated[dict[Name, Quaternion], about("VRM bone names and normalised rotations.")] = field(
        default_factory=dict
    )
    weight: Annotated[Share, about("How far those bones and channels obey. 0 hands them back.")] = 1.0
    position: Annotated[Coordinates | None, about("Where the root is.")] = None
    facing: Annotated[Degrees | None, about("Which way the root faces.")] = None
    face: Annotated[
        dict[Name, Share], about("ARKit channel names and values. Speech keeps the jaw and lips.")
    ] = field(default_factory=dict)
