"""A script's lines in their groups: scenes, and in those speeches and paragraphs."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from server.screenplay.reading.elements import Element

Block = list[Element]  # its first line says what it is


class SceneText(NamedTuple):
    heading: Element | None
    blocks: list[Block]


class Paragraph:
    """Lines of action as one text, since a sentence may be wrapped over several."""

    def __init__(self, block: Block) -> None:
        texts = [element.text for element in block]
        for at, (text, following) in enumerate(pairwise(texts)):
            # A short line with no stop, before a capital, is a sentence of its own.
            is_whole = text[-1:].isalnum() and following[:1].isupper() and len(text.split()) < 5
            texts[at] += "." if is_whole else ""
        self.text = " ".join(texts)
        self._block = block
        self._ends = list(accumulate(len(text) + 1 for text in texts))

    def line_at(self, offset: int) -> int:
        return self._block[bisect_right(self._ends, offset)].line


def scene_texts(elements: list[Element]) -> Iterator[SceneText]:
    scene = SceneText(None, [])
    for element in elements:
        last = scene.blocks[-1][0].kind if scene.blocks else None
        in_speech = element.kind in ("dialogue", "parenthetical") or (
            element.kind == "note" and element.continues
        )
        if element.kind == "heading":
            yield scene
            scene = SceneText(element, [])
        elif (last == "character" and in_speech) or (last == element.kind == "action" and element.continues):
            scene.blocks[-1].append(element)
        else:
            scene.blocks.append([element])
    yield scene
