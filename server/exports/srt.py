"""Subtitles of the words that were really spoken."""

import re
import textwrap
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from server.exports.plan import Plan
from server.takes.clips import middle_of
from server.takes.lines import spoken_lines
from voice.markup import joined
from voice.speech import Word

ROW_CHARACTERS, ROWS = 42, 2
SHORTEST_S, LONGEST_S = 1.0, 6.0
READ_CHARACTERS_PER_S = 17
PARTING_PAUSE_S = 0.8
SENTENCE_END = re.compile(r"[.!?…。]\W*$")
# SRT has no escapes, and players take these for tags or times. So they give way to others that look alike.
LOOKALIKES = str.maketrans("<>{}\\", "\u2039\u203a\uff5b\uff5d\u29f5")


class Caption(NamedTuple):
    start_s: float
    end_s: float  # of its last word
    text: str


def write_srt(plan: Plan) -> None:
    captions = shown_captions(plan)
    with (plan.folder / "take.srt").open("w", encoding="utf-8", newline="\n") as file:
        for number, (start_ms, end_ms, text) in enumerate(captions, 1):
            file.write(f"{number}\n{_time(start_ms)} --> {_time(end_ms)}\n{text}\n\n")
    if not captions:
        plan.notes.append("take.srt is empty, since no known words are spoken in that time.")


def shown_captions(plan: Plan) -> list[tuple[int, int, str]]:
    """Each text, after the milliseconds at which it appears and goes."""
    captions = sorted(_captions(plan))
    shown = []
    starts = [*(caption.start_s for caption in captions), float(plan.end_s)]
    offset_s = float(plan.clock.first_frame / plan.fps - plan.start_s)
    for number, (start_s, end_s, text) in enumerate(captions, 1):
        # It stays until it can have been read, unless another is due.
        read_s = start_s + min(max(SHORTEST_S, len(text) / READ_CHARACTERS_PER_S), LONGEST_S)
        gone_s = max(end_s, min(read_s, starts[bisect_left(starts, end_s, number)]))
        shown.append((round((start_s + offset_s) * 1000), round((gone_s + offset_s) * 1000), text))
    return shown


def _captions(plan: Plan) -> Iterator[Caption]:
    start_s, end_s = float(plan.start_s), float(plan.end_s)
    for line in spoken_lines(plan.take):
        if line.actor not in plan.voices:
            continue
        tracks = plan.actors.get(line.actor, [])
        entered = [track for track in tracks if track.first_tick <= plan.take.tick_at(line.start_s)]
        speaker = (entered or tracks)[-1].name if tracks else plan.voices[line.actor]
        for words in _groups(speaker, [word for word in line.words if start_s <= middle_of(word) <= end_s]):
            span = max(words[0].start_s, start_s), min(words[-1].end_s, end_s)
            yield Caption(*span, "\n".join(_rows(speaker, words)))


def _groups(speaker: str, words: list[Word]) -> Iterator[list[Word]]:
    """A caption for each sentence. A long one is halved, at a comma or the like if one is near its middle."""
    first = 0
    for end, word in enumerate(words, 1):
        sentence = SENTENCE_END.search(word.text) and word.end_s - words[first].start_s >= SHORTEST_S
        if end == len(words) or sentence or words[end].start_s - word.end_s > PARTING_PAUSE_S:
            yield from _halved(speaker, words[first:end])
            first = end


def _halved(speaker: str, words: list[Word]) -> Iterator[list[Word]]:
    fits = words[-1].end_s - words[0].start_s <= LONGEST_S and len(_rows(speaker, words)) <= ROWS
    if fits or len(words) == 1:
        yield words
        return

    def awkwardness(at: int) -> float:
        return abs(at / len(words) - 0.5) + (0.25 if words[at - 1].text[-1:].isalnum() else 0.0)

    at = min(range(1, len(words)), key=awkwardness)
    yield from _halved(speaker, words[:at])
    yield from _halved(speaker, words[at:])


def _rows(speaker: str, words: list[Word]) -> list[str]:
    text = f"{speaker}: {joined(word.text for word in words)}".translate(LOOKALIKES)
    text = " ".join("".join(" " if unicodedata.category(c) == "Cc" else c for c in text).split())
    rows = textwrap.wrap(text, ROW_CHARACTERS, break_on_hyphens=False)
    # Rows of even length are easier to read.
    for width in range(len(text) // len(rows), ROW_CHARACTERS):
        even = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
        if len(even) == len(rows):
            return even
    return rows


def _time(milliseconds: int) -> str:
    minutes, ms = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{ms // 1000:02},{ms % 1000:03}"
