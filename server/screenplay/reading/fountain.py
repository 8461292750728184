"""Fountain 1.1, with its notes and line numbers. See fountain.io/syntax."""

import re

from server.screenplay.play import LineKind
from server.screenplay.reading.elements import Element, Script
from server.screenplay.reading.inline import NOTE, SourceLine, lines_of, runs_of

MOST_PARENTHETICAL_LINES = 4

_TITLE_KEY = re.compile(
    r"(title|credit|authors?|source|(draft )?date|contact|copyright|notes|revision|format) ?:", re.I
)
_HEADING = re.compile(r"(INT|EXT|EST|INT\.?/EXT|EXT\.?/INT|I\.?/E)[ .]|\.[^\W_]", re.I)
_SCENE_NUMBER = re.compile(r"#[^#\s]+#$")
_TRANSITION = re.compile(r"TO:$|^FADE (IN|OUT|TO \w+)[.:]?$|^CUT TO BLACK[.:]?$")
_OUTLINE = ("#", "=")  # sections, synopses and page breaks
_FORCED = ("!", ">", "~", *_OUTLINE)
_KEEPS_SPEECH_GOING = "  "


def read_fountain(text: str) -> Script:
    lines = list(lines_of(text))
    title, at = _title_page(lines)
    elements = [note for line in lines[:at] for note in _notes_alone(line)]
    starts = True
    while at < len(lines):
        line = lines[at]
        if starts and _is_cue(lines, at):
            at = _read_speech(lines, at, elements)
            continue
        if not line.text or line.text.startswith(_OUTLINE):
            elements += _notes_alone(line)
            starts = True
        else:
            elements.append(_outside_speech(line, starts))
            starts = elements[-1].kind != "action"
        at += 1
    return Script(title, elements)


def _title_page(lines: list[SourceLine]) -> tuple[str, int]:
    """The title, and where the script itself starts."""
    start = next((at for at, line in enumerate(lines) if line.text), len(lines))
    end = next((at for at in range(start, len(lines)) if not (lines[at].text or lines[at].cut)), len(lines))
    page = [line for line in lines[start:end] if line.text]
    if not page or ":" not in page[0].text or not any(_TITLE_KEY.match(line.text) for line in page):
        return "", 0
    key = ""
    title = []
    for line in page:
        value = line.text
        if not line.marked[0].isspace() or _TITLE_KEY.match(value):
            key, _, value = value.partition(":")
        if key.strip().lower() == "title":
            title.append(_element(SourceLine(0), "action", value).text)
    return " ".join(filter(None, title)), end


def _outside_speech(line: SourceLine, starts: bool) -> Element:
    text = line.text
    if text.startswith(("!", "~")):
        return _element(line, "action", line.marked.replace(text[0], "", 1))
    if starts and _HEADING.match(text):
        return _element(line, "heading", _SCENE_NUMBER.sub("", text.removeprefix(".")), notes_last=True)
    # Centred text is a caption, and so, like a transition, is nothing to an actor.
    if text.startswith(">") or (starts and _is_transition(text)):
        return _element(line, "transition", text.removeprefix(">").removesuffix("<"), notes_last=True)
    return _element(line, "action", line.marked)._replace(continues=not starts)


def _is_transition(text: str) -> bool:
    return text.isupper() and bool(_TRANSITION.search(text))


def _is_cue(lines: list[SourceLine], at: int) -> bool:
    text = lines[at].text
    if not text or text.startswith(_FORCED) or _HEADING.match(text) or _is_transition(text):
        return False
    name = text.partition("(")[0]
    if not (name.isupper() or (name.startswith("@") and name.strip("@^ "))):
        return False
    return _next_with_text(lines, at + 1) is not None


def _next_with_text(lines: list[SourceLine], at: int) -> int | None:
    """Unless a truly blank line comes first."""
    while at < len(lines) and not lines[at].text:
        if not (lines[at].cut or lines[at].marked == _KEEPS_SPEECH_GOING):
            return None
        at += 1
    return at if at < len(lines) else None


def _read_speech(lines: list[SourceLine], at: int, elements: list[Element]) -> int:
    """Gives the place of the first line after it."""
    cue = lines[at]
    name = _element(cue, "character", cue.text.removeprefix("@").replace("^", ""), notes_last=True)
    elements.append(name._replace(dual="^" in cue.text))
    first = at = at + 1
    while (following := _next_with_text(lines, at)) is not None:
        if following > at > first and _starts_afresh(lines, following):
            break
        elements += [note for line in lines[at:following] for note in _notes_alone(line, within=True)]
        at = _parenthetical_end(lines, following)
        if at > following:
            wrapped = lines[following:at]
            whole = SourceLine(wrapped[0].number, notes=[note for line in wrapped for note in line.notes])
            elements.append(_element(whole, "parenthetical", " ".join(line.marked for line in wrapped)))
        else:
            line = lines[following]
            at = following + 1
            sung = line.text.startswith("~")
            elements.append(_element(line, "dialogue", line.marked.replace("~", "", sung)))
    while at < len(lines) and lines[at].cut and not lines[at].text:
        elements += _notes_alone(lines[at], within=True)
        at += 1
    return at


def _starts_afresh(lines: list[SourceLine], at: int) -> bool:
    text = lines[at].text
    return bool(_HEADING.match(text)) or _is_transition(text) or _is_cue(lines, at)


def _parenthetical_end(lines: list[SourceLine], start: int) -> int:
    """`start` itself if none starts there. One may be wrapped over a few lines."""
    if lines[start].text.startswith("("):
        for at, line in enumerate(lines[start : start + MOST_PARENTHETICAL_LINES], start):
            if ")" in line.text or not line.text:
                # "(softly) Go. (beat)" has words between its brackets.
                whole = line.text.endswith(")") and not re.search(r"\)[^()\w]*+\w[^()]*+\(", line.text)
                return at + 1 if whole else start
    return start


def _notes_alone(line: SourceLine, within: bool = False) -> list[Element]:
    if not line.notes:
        return []
    return [_element(line, "note", "", notes_last=True)._replace(continues=within)]


def _element(line: SourceLine, kind: LineKind, marked: str, notes_last: bool = False) -> Element:
    return Element(
        line.number, kind, runs_of(marked + (NOTE * len(line.notes) if notes_last else ""), line.notes)
    )
