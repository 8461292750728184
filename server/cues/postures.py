"""Postures that put the weight on the floor or on furniture. Each lasts until the actor must get up."""

from typing import Annotated, Literal

from server.cues.base import ActorCue, Name, about

FLOOR = "floor"


class Sit(ActorCue, frozen=True):
    """Walks to a seat and sits, or sits on the floor."""

    on: Annotated[Name, about("The seat, or `floor`.")]
    against: Annotated[Name | None, about("On the floor, an obstacle to rest the back on.")] = None


class Kneel(ActorCue, frozen=True):
    """Kneels where there is room."""

    knees: Annotated[Literal[1, 2] | None, about("On how many. By default the mood chooses.")] = None


class Crouch(ActorCue, frozen=True):
    """Squats on the balls of the feet."""


class Lie(ActorCue, frozen=True):
    """Lies down, where there is room."""

    on: Annotated[Name, about("A bed, or `floor`.")] = FLOOR


class Lean(ActorCue, frozen=True):
    """Walks to a counter, table or wall, and leans on it."""

    on: Annotated[Name, about("The obstacle.")]
    by: Annotated[
        Literal["hands", "elbows", "hip", "back"] | None,
        about("What takes the weight. By default, whatever suits the mood and the height."),
    ] = None


class Stand(ActorCue, frozen=True):
    """Gets up from any posture. Any action that needs to does this by itself."""


PostureCue = Sit | Kneel | Crouch | Lie | Lean
