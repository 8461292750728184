"""The set."""

from typing import Annotated, Literal

from msgspec import Meta

from motion.world.props import PropShape
from server.cues.base import Coordinates, Degrees, Place, SetCue, Size, about

_Base = Annotated[Coordinates, about("The middle of its base.")]
_Facing = Annotated[Degrees | None, about("Which way it faces.")]
_Clear = Annotated[bool, about("If furniture or an actor is in the way, take the nearest place with room.")]
_Height = Annotated[float, Meta(ge=0.3, le=0.85)]
_HandSize = Annotated[list[Annotated[float, Meta(ge=0.01, le=2.5)]], Meta(min_length=2, max_length=3)]


class Mark(SetCue, frozen=True):
    """Names a place."""

    position: Annotated[Coordinates, about("Where it is.")]
    facing: Annotated[Degrees | None, about("An actor who walks to it, or enters on it, faces so.")] = None
    clear: _Clear = False


class Obstacle(SetCue, frozen=True):
    """Adds or moves something to walk round and to put props on."""

    position: _Base
    size: Annotated[Size | None, about("By default its shape's.")] = None
    facing: _Facing = None
    shape: Annotated[
        Literal["box", "table", "counter", "door", "cupboard", "machine", "vending"] | None,
        about("A new one is a `box`."),
    ] = None
    clear: _Clear = False
    open: Annotated[bool | None, about("Of a door or a cupboard. A new one is shut.")] = None


class Seat(SetCue, frozen=True):
    """Adds or moves a seat. It needs 0.7 m clear in front of each place, or a seesaw beyond each end.

    A chair may be tucked in at a table.
    """

    position: _Base
    facing: _Facing = None
    height: Annotated[_Height | None, about("In metres. By default its shape's, which for most is 0.45.")] = (
        None
    )
    shape: Annotated[
        Literal["stool", "chair", "bar_stool", "bench", "sofa", "bed", "seesaw"] | None,
        about("A new one is a `stool`."),
    ] = None
    clear: _Clear = False


class Prop(SetCue, frozen=True):
    """Adds or moves something to hold."""

    position: Annotated[Place, about("At `[x, z]` or a name, it rests on whatever is there.")]
    shape: Annotated[PropShape | None, about("A new one is a `cup`.")] = None
    size: Annotated[
        _HandSize | None, about("By default its shape's. Only a `crate`, `broom` or `pole` may pass 0.5 m.")
    ] = None
    facing: _Facing = None


class Remove(SetCue, frozen=True):
    """Takes a mark, obstacle, seat or prop away."""
