"""The plain data that goes to and from a server."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

Event: TypeAlias = dict[str, Any]
Cue: TypeAlias = Mapping[str, Any]
Numbers: TypeAlias = "Sequence[float] | NDArray[Any]"
Sound: TypeAlias = bytes | PathLike[str]
ClipFile: TypeAlias = str | PathLike[str]  # a path is uploaded first, and text names what the server has
Others: TypeAlias = Literal["none", "names", "places", "poses"]
Events: TypeAlias = Literal["all", "actors"]

OTHERS_RATE = 10.0
