"""What the generated cue methods rest on."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from offbook._types import Cue

Handle = TypeVar("Handle")


class Sender(Generic[Handle]):
    def _cue(self, name: str, arguments: Mapping[str, Any]) -> Handle:
        """`arguments` are a method's locals. One that would be a Python keyword ends in an underscore."""
        own = {key.removesuffix("_"): v for key, v in arguments.items() if key not in ("self", "common")}
        return self._send({"cue": name, **own, **arguments["common"]})

    def _send(self, cue: Cue) -> Handle:
        raise NotImplementedError
