"""What Fountain allows within and across lines: boneyards, notes and emphasis."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from server.screenplay.reading.elements import TextRun

NOTE = "\0"  # stands in a line's text where a note was. No script holds one

_OPENING = re.compile(r"/\*|\[\[|\n")
# A note may hold [one pair] of brackets, and a line of two spaces, but no blank line.
_NOTE = re.compile(r"\[\[((?:[^\[\]\n]|\[[^\[\]\n]*\]|\n(?! ?\n))*+)\]\]")
_MARK = re.compile(r"(\\[*_]|\*+|_|\0)")


@dataclass
class SourceLine:
    number: int
    marked: str = ""  # with NOTE for each of `notes`
    notes: list[str] = field(default_factory=list)
    cut: bool = False  # a boneyard or a note was taken out of it

    @property
    def text(self) -> str:
        return self.marked.replace(NOTE, "").strip()


def lines_of(text: str) -> Iterator[SourceLine]:
    """A boneyard or note that spans lines joins what is before it to what is after it."""
    number = 1
    at = 0
    last_closing = text.rfind("*/")
    line = SourceLine(1)
    parts = []
    begun = False
    while True:
        found = _OPENING.search(text, at)
        start, end = found.span() if found else (len(text), len(text))
        parts.append(text[at:start])
        if not begun and parts[-1].strip():
            line.number = number
            begun = True
        if not found or found[0] == "\n":
            line.marked = "".join(parts)
            yield line
            if not found:
                return
            line = SourceLine(number + 1)
            parts = []
            begun = False
        elif found[0] == "/*" and last_closing >= end:
            end = text.index("*/", end) + 2
            line.cut = True
        elif note := _NOTE.match(text, start):
            end = note.end()
            line.cut = True
            line.notes.append(note[1].strip())
            parts.append(NOTE)
        else:
            parts.append(found[0])
        number = number + text.count("\n", start, end)
        at = end


def runs_of(marked: str, notes: list[str]) -> tuple[TextRun, ...]:
    """Italics, bold and underlining are all stress. A mark with no partner on its line is text."""
    parts = _MARK.split(marked)
    turns = _pairs(parts)
    waiting = iter(notes)
    runs = []
    depth = 0
    for index, part in enumerate(parts):
        if index in turns:
            depth += turns[index]
        elif part == NOTE:
            runs.append(TextRun(next(waiting), "note"))
        elif part:
            runs.append(
                TextRun(part.removeprefix("\\") if index % 2 else part, "stress" if depth else "plain")
            )
    return tuple(runs)


def _pairs(parts: list[str]) -> dict[int, int]:
    """The marks that open (1) and close (-1) emphasis, by their places among the parts."""
    turns: dict[int, int] = {}
    opened: dict[str, int] = {}
    for index in range(1, len(parts), 2):
        mark = parts[index]
        if mark not in ("_", "*", "**", "***"):
            continue
        before = (parts[index - 1] or ("*" if index > 1 else " "))[-1]
        after = (parts[index + 1] or ("*" if index + 2 < len(parts) else " "))[0]
        closed = [mark] if mark in opened else ["*", "**"] if mark == "***" else []
        # In snake_case, f**k and 3*4, a mark opens nothing.
        is_text = before.isdigit() or (mark != "*" and before.isalpha() and before.isascii())
        if closed and opened.keys() >= set(closed) and not before.isspace():
            turns |= {opened.pop(each): 1 for each in closed} | {index: -len(closed)}
        elif not (after.isspace() or is_text):
            opened[mark] = index
    return turns
