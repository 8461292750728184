"""Find a note's line again after the script has been edited. In doubt, it finds none."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Annotated

from msgspec import Meta, Struct

from common.errors import UserError
from common.names import actor_id
from server.cues import Text
from server.screenplay.play import Speech

CONTEXT_LINES, CONTEXT_LENGTH = 2, 48
NEARBY_LINES = 5  # how far lines that were put in between may have pushed a neighbour
DISTINCTIVE_WORDS = 5  # a line of this length is taken for the same wherever it has moved
LEAST_SUPPORT = 2
SMALL_EDIT = 0.7  # the least likeness of a line to what it was

_Count = Annotated[int, Meta(ge=1)]
_Context = Annotated[tuple[Text, ...], Meta(max_length=NEARBY_LINES)]


class Anchor(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A line as it was when the note was given. One that is written by hand needs only some of its words."""

    number: _Count | None = None
    speaker: Text = ""
    words: Text
    before: _Context = ()  # the nearest last
    after: _Context = ()
    repeat: tuple[_Count, _Count] = (1, 1)  # which it was, of how many with the same speaker and words
    twinned: bool = False  # another of those had the same neighbours too


def anchor_of(index: int, speeches: Sequence[Speech]) -> Anchor:
    speech = speeches[index]
    same = _same(speech.speaker, speech.words, speeches)
    neighbours = [_neighbours(other, speeches) for other in same]
    return Anchor(
        number=speech.number,
        speaker=speech.speaker,
        words=speech.words,
        before=tuple(map(_opening, speeches[max(index - CONTEXT_LINES, 0) : index])),
        after=tuple(map(_opening, speeches[index + 1 : index + 1 + CONTEXT_LINES])),
        repeat=(same.index(index) + 1, len(same)),
        twinned=neighbours.count(_neighbours(index, speeches)) > 1,
    )


def find(anchor: Anchor, speeches: Sequence[Speech]) -> int:
    """The index of its line. Raises UserError, which says why there is none."""
    if not (anchor.before or anchor.after):
        found = _quoted(anchor, speeches)
    else:
        found = _unchanged(anchor, speeches) or _edited(anchor, speeches)
    if not found:
        raise UserError(f'Its line, "{anchor.words:.{CONTEXT_LENGTH}}", is no longer in the script.')
    if len(found) > 1:
        numbers = " or ".join(str(speeches[index].number) for index in found[:NEARBY_LINES])
        raise UserError(f'Its line, "{anchor.words:.{CONTEXT_LENGTH}}", could be number {numbers}.')
    return found[0]


def _quoted(anchor: Anchor, speeches: Sequence[Speech]) -> list[int]:
    found = [
        index
        for index, speech in enumerate(speeches)
        if f" {_bare(anchor.words)} " in f" {_bare(speech.words)} "
        and (not anchor.speaker or actor_id(anchor.speaker) == speech.speaker)
    ]
    return [index for index in found if speeches[index].number == anchor.number] or found


def _unchanged(anchor: Anchor, speeches: Sequence[Speech]) -> list[int]:
    nth, count = anchor.repeat
    same = _same(anchor.speaker, anchor.words, speeches)
    if len(same) < count:  # the one that has gone may be this one
        return []
    if len(same) == 1 and len(anchor.words.split()) >= DISTINCTIVE_WORDS:
        return same
    scores = {index: _support(anchor, index, speeches) for index in same}
    best = [index for index, score in scores.items() if score and score == max(scores.values())]
    if len(same) == count and same[nth - 1] in best:
        return [same[nth - 1]]
    return [index for index in best if _is_no_chance(anchor, index, speeches)]


def _edited(anchor: Anchor, speeches: Sequence[Speech]) -> list[int]:
    """A line that is much as it was, and where it was. Its speaker may have been renamed."""
    if anchor.twinned:
        return []
    speakers = {speech.speaker for speech in speeches}
    found = []
    for index, speech in enumerate(speeches):
        if speech.speaker != actor_id(anchor.speaker) and actor_id(anchor.speaker) in speakers:
            continue
        if _neighbours(index, speeches) == _recorded_neighbours(anchor):
            in_place = True
        else:
            in_place = anchor.repeat[1] == 1 and _support(anchor, index, speeches) > 0
        if in_place and _is_small_edit(anchor.words, speech.words) and _is_no_chance(anchor, index, speeches):
            found.append(index)
    return found


def _is_no_chance(anchor: Anchor, index: int, speeches: Sequence[Speech]) -> bool:
    """A neighbour such as "Yes." is found all over a script, so it vouches only at the old number."""
    earlier, later = _around(index, speeches)
    near = set(map(_bare, (*anchor.before, *anchor.after))) & {*earlier, *later}
    return any(_is_unique(line, speeches) for line in near) or speeches[index].number == anchor.number


def _is_unique(line: str, speeches: Sequence[Speech]) -> bool:
    return sum(_bare(_opening(speech)) == line for speech in speeches) == 1


def _is_small_edit(old: str, new: str) -> bool:
    old_words, new_words = _bare(old).split(), _bare(new).split()
    shorter, longer = sorted((old_words, new_words), key=len)
    if len(longer) - len(shorter) <= 2 and f" {' '.join(shorter)} " in f" {' '.join(longer)} ":
        return True
    return SequenceMatcher(None, _bare(old), _bare(new), autojunk=False).ratio() >= SMALL_EDIT


def _support(anchor: Anchor, index: int, speeches: Sequence[Speech]) -> int:
    """One for each neighbour that is still near, and one more if it is just where it was.

    None if that is too little, or if a neighbour has changed sides, as it has for a like line close by.
    """
    earlier, later = _around(index, speeches)
    own = _bare(_opening(speeches[index]))
    support = 0
    for recorded, side, other_side in ((anchor.before[::-1], earlier, later), (anchor.after, later, earlier)):
        for place, line in enumerate(map(_bare, recorded)):
            if line not in side and line in (own, *other_side) and _is_unique(line, speeches):
                return 0
            support += sum((line in side, [line] == side[place : place + 1]))
    return support if support >= LEAST_SUPPORT else 0


def _around(index: int, speeches: Sequence[Speech]) -> tuple[list[str], list[str]]:
    """The lines before and after, each with the nearest first."""
    earlier = speeches[max(index - NEARBY_LINES, 0) : index]
    later = speeches[index + 1 : index + 1 + NEARBY_LINES]
    return [_bare(_opening(speech)) for speech in earlier[::-1]], [
        _bare(_opening(speech)) for speech in later
    ]


def _neighbours(index: int, speeches: Sequence[Speech]) -> tuple[list[str], list[str]]:
    earlier, later = _around(index, speeches)
    return earlier[:1], later[:1]


def _recorded_neighbours(anchor: Anchor) -> tuple[list[str], list[str]]:
    return list(map(_bare, anchor.before[-1:])), list(map(_bare, anchor.after[:1]))


def _same(speaker: str, words: str, speeches: Sequence[Speech]) -> list[int]:
    wanted = actor_id(speaker), _bare(words)
    return [index for index, speech in enumerate(speeches) if (speech.speaker, _bare(speech.words)) == wanted]


def _opening(speech: Speech) -> str:
    return speech.words[:CONTEXT_LENGTH]


@lru_cache(maxsize=20_000)
def _bare(words: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", words.casefold())))
