"""Find the lines of a take, or of an earlier draft, in the script as it now is."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from common.errors import UserError
from server.screenplay.notes.anchors import anchor_of, find
from server.screenplay.play import ID_PREFIX, Play, Speech
from server.stage.frame import Event

CUT = 0  # the number of a line that is no longer in the script


def new_numbers(old: Sequence[Speech], new: Sequence[Speech]) -> dict[int, int]:
    """For a run of consecutive lines. One that was rewritten is known by its place between the others."""
    spoken = [speech for speech in old if speech.words]
    found: dict[int, int] = {}
    if not all(it.number <= len(new) and _is_same(it, new[it.number - 1]) for it in spoken):
        for index, speech in enumerate(spoken):
            with suppress(UserError):
                found[speech.number] = new[find(anchor_of(index, spoken), new)].number
    if not found:  # none has moved, or none can be recognised
        return {it.number: it.number if it.number <= len(new) else CUT for it in old}
    # Each of the rest follows the line before it, or at the start leads up to the first that was found.
    numbers = dict(found)
    taken = set(found.values())
    first = min(found)
    for speech in old:
        if (number := speech.number) not in found:
            before = (numbers[its] for its in range(number - 1, old[0].number - 1, -1) if numbers[its])
            guess = found[first] - (first - number) if number < first else next(before) + 1
            numbers[number] = guess if guess not in taken and 1 <= guess <= len(new) else CUT
            taken.add(guess)
    return numbers


def renumbered(events: Iterable[tuple[int, Event]], play: Play) -> list[tuple[int, Event]]:
    """A take's events or cues, with the script's present numbers. Each beat gets its old one as `was`."""
    timed, speeches = list(events), list(play.speeches())
    by_beat: dict[int, int] = {}
    for run in _runs(timed):
        numbers = new_numbers(list(run.values()), speeches)
        by_beat |= {index: numbers[speech.number] for index, speech in run.items()}
    now = dict[int, int]()
    lines_moved = 0
    result = []
    for index, (tick, event) in enumerate(timed):
        changes: Event = {}
        if index in by_beat:
            now[event["number"]] = number = by_beat[index]
            lines_moved = speeches[number - 1].line - event["line"] if number else lines_moved
            changes["was"] = event["number"]
        if str(event.get("event")).startswith("script."):
            changes |= {"number": now[event["number"]]} if event.get("number") in now else {}
            changes |= {"line": event["line"] + lines_moved} if "line" in event else {}
        elif (number := number_of(event)) in now:
            changes["id"] = f"{ID_PREFIX}{now[number]}"
        result.append((tick, event | changes if changes else event))
    return result


def number_of(event: Event) -> int:
    """Of the line that a cue or its event belongs to, or 0."""
    id = str(event.get("id"))
    return int(rest) if id.startswith(ID_PREFIX) and (rest := id.removeprefix(ID_PREFIX)).isdecimal() else 0


def _runs(timed: list[tuple[int, Event]]) -> Iterator[dict[int, Speech]]:
    """Unbroken runs of lines, each by the index of its beat. One that was never begun has no words."""
    lines: dict[int, Speech] = {}
    beat_of: dict[int, int] = {}
    for index, (_, event) in enumerate(timed):
        if event.get("event") == "script.beat":
            beat_of[event["number"]] = index
            lines[index] = Speech(event["number"], event["line"], event.get("speaker", ""), "", "")
        elif event.get("event") == "speech.started" and (at := beat_of.get(number_of(event))) is not None:
            lines[at] = Speech(lines[at].number, lines[at].line, event["actor"], "", event["text"])
    run = dict(list(lines.items())[:1])
    for before, index in pairwise(lines):
        if lines[index].number != lines[before].number + 1:
            yield run
            run = {}
        run[index] = lines[index]
    if run:
        yield run


def _is_same(one: Speech, other: Speech) -> bool:
    return (one.speaker, one.words) == (other.speaker, other.words)
