"""A script as it is laid out, whichever format it came in."""

from typing import Literal, NamedTuple

from common.errors import UserError
from server.screenplay.play import LineKind


class ScriptError(UserError):
    """A screenplay cannot be read or performed. The message says why, and how to mend it."""


class TextRun(NamedTuple):
    text: str
    style: Literal["plain", "stress", "note"] = "plain"


class Element(NamedTuple):
    line: int
    kind: LineKind
    runs: tuple[TextRun, ...]
    continues: bool = False  # action in the same paragraph as the line before, or a note within a speech
    dual: bool = False  # a character who speaks at the same time as the one before

    @property
    def text(self) -> str:
        return " ".join("".join(run.text for run in self.runs if run.style != "note").split())

    @property
    def notes(self) -> list[str]:
        return [run.text for run in self.runs if run.style == "note"]


class Script(NamedTuple):
    title: str
    elements: list[Element]
