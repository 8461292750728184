"""The things that a scene turns out to need. `layout.py` finds them places."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from common.names import actor_id, numbered_names
from server.cues import cue_name
from server.screenplay.play import DOOR, SetPiece
from server.screenplay.words.lexicon import DETERMINERS, GRAMMAR, JOINTS, PREPOSITIONS, word_lists
from server.screenplay.words.phrases import Found, Phrases, Words, listed
from server.stage.set.furniture import FIRST_SHAPES

MOST_FURNITURE, MOST_PROPS = 12, 12  # that one scene is given
MOST_ADJECTIVES = 3


class Unclear(Exception):
    """A direction cannot be followed. The message says why."""


class Noun(NamedTuple):
    name: str
    kind: str
    shape: Any = None
    size: list[float] | None = None


@dataclass
class NeededThing:
    noun: Noun
    on: str = ""  # what a prop first rests on
    used: bool = False  # if not, it is only mentioned
    given: SetPiece | None = None  # by a show

    @property
    def is_surface(self) -> bool:
        noun = self.noun
        return noun.shape == "table" or (noun.kind == "obstacle" and bool(noun.size and noun.size[1] < 1.2))


def _plurals(word: str) -> list[str]:
    return [word] if word == "glass" else [word, f"{word}es" if word.endswith(("ch", "x")) else f"{word}s"]


_LISTS = word_lists("things")
_NOUNS = {
    name: Noun(actor_id(name), entry["kind"], entry.get("shape"), entry.get("size"))
    for entry in _LISTS["things"]
    for name in listed(entry["words"])
}
_DOORS = (_LISTS["doors"], Noun(DOOR, "mark"))
NOUNS = Phrases([_DOORS, *_NOUNS.items()], _plurals)
CHAIR, TABLE, CUP = (_NOUNS[name] for name in ("chair", "table", "cup"))


class Dressing:
    def __init__(self, given: Iterable[SetPiece], actors: Collection[str]) -> None:
        self.actors = actors
        self.things = {
            actor_id(piece.name): NeededThing(_noun_of(piece), used=True, given=piece) for piece in given
        }
        self.furnished = bool(self.things)
        self._own = Phrases((name.replace("_", " "), thing.noun) for name, thing in self.things.items())
        self.things.setdefault(DOOR, NeededThing(Noun(DOOR, "mark"), used=True))

    def nouns(self, words: Words) -> Iterator[Found[Noun]]:
        """Of "a cup of tea" just the cup, and of "the coffee table" just the table."""
        at = 0
        last = -2
        while at < len(words):
            found = self._noun_at(words, at)
            is_contents = at == last + 1 and words[last].text == "of"
            following = self._noun_at(words, found.end) if found else None
            qualifies = following and not words[following.end - 1].text.endswith("s")
            if found and not (is_contents or qualifies or at == last):
                yield found
                last = found.end
            at = found.end if found else at + 1

    def _noun_at(self, words: Words, at: int) -> Found[Noun] | None:
        return self._own.at(words, at) or NOUNS.at(words, at)

    def mention(self, sentence: Words) -> Iterator[str]:
        """Adds what a sentence speaks of, as far as there is room, and gives the ids."""
        surface = ""
        props = []
        for found in self.nouns(sentence):
            before = sentence[max(found.start - 1 - MOST_ADJECTIVES, 0) : found.start]
            if not _leads_to_noun(before):
                continue
            if not (self.like(found.meaning) or self._has_room(found.meaning, spare=MOST_FURNITURE // 3)):
                continue
            name = next(iter(self.like(found.meaning)), "") or self.add(found.meaning, used=False)
            wanted = GRAMMAR["numbers"].get(before[-1].text, 1) if found.meaning.kind == "seat" else 1
            while len(self.like(found.meaning)) < wanted and self._has_room(found.meaning):
                self.add(found.meaning, used=False)
            surface = name if self.things[name].is_surface else surface
            if found.meaning.kind == "prop":
                props.append(name)
            yield name
        for name in props:
            if not self.things[name].used:
                self.things[name].on = self.things[name].on or surface

    def like(self, noun: Noun) -> list[str]:
        """The things of that name, or failing that a show's furniture of that shape."""
        things = self.things.items()
        return [name for name, thing in things if thing.noun.name == noun.name] or [
            name
            for name, thing in things
            if thing.given and noun.shape in ("stool", "bench", "table") and thing.noun.shape == noun.shape
        ]

    def is_prop(self, name: str) -> bool:
        return name in self.things and self.things[name].noun.kind == "prop"

    def use(self, noun: Noun) -> str:
        name = next(iter(self.like(noun)), "") or self.add(noun)
        self.things[name].used = True
        return name

    def add(self, noun: Noun, used: bool = True, beyond_limit: bool = False) -> str:
        if not (beyond_limit or self._has_room(noun)):
            raise Unclear(f"The plain set has no room for the {noun.name}. Put it in a show's set.")
        names = numbered_names(noun.name, "_")
        name = next(name for name in names if name not in self.things and name not in self.actors)
        self.things[name] = NeededThing(noun, used=used)
        return name

    def _has_room(self, noun: Noun, spare: int = 0) -> bool:
        is_prop = noun.kind == "prop"
        others = sum(
            not thing.given and (thing.noun.kind == "prop") == is_prop for thing in self.things.values()
        )
        return others + spare < (MOST_PROPS if is_prop else MOST_FURNITURE)


def _leads_to_noun(words: Words) -> bool:
    """ "A dented tin" is a thing, and "the men who can" are not."""
    for word in reversed(words):
        if word.text in DETERMINERS or word.owner:
            return True
        if word.who or word.is_mark or word.text in PREPOSITIONS | JOINTS | {"who", "which", "he", "she"}:
            break
    return False


def _noun_of(piece: SetPiece) -> Noun:
    kind = cue_name(piece)
    shape = getattr(piece, "shape", None) or FIRST_SHAPES[kind]
    return Noun(actor_id(piece.name), kind, shape, getattr(piece, "size", None))
