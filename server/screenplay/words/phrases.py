"""Text as words, and finding listed phrases among them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

MOST_SKIPPED_WORDS = 4  # by the * of a phrase

Meaning = TypeVar("Meaning")
Forms = Callable[[str], Iterable[str]]

_WORD = re.compile(r"\d+\.\d+|[^\W_]+(?:['\u2019-][^\W_]+)*|--+|\.\.+|[^\w\s#]")


class TextWord(NamedTuple):
    text: str  # in lower case, with no accents
    written: str
    start: int
    end: int
    who: str = ""  # the character that it names. It then covers the whole name
    owner: bool = False  # "Ada's"

    @property
    def is_mark(self) -> bool:
        return not self.text[:1].isalnum()


Words = Sequence[TextWord]


def words_of(text: str) -> list[TextWord]:
    return [TextWord(_folded(found[0]), found[0], *found.span()) for found in _WORD.finditer(text)]


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold().replace("\u2019", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) or word


def listed(entries: str) -> list[str]:
    return [" ".join(entry.split()) for entry in entries.split(",") if entry.strip()]


def as_written(word: str) -> list[str]:
    return [word]


def verb_forms(verb: str) -> set[str]:
    """Some are not English, which does no harm."""
    stem = verb.removesuffix("e")
    return {
        verb,
        f"{verb}s",
        f"{verb}es",
        f"{verb[:-1]}ies",
        f"{verb}ing",
        f"{stem}ing",
        f"{verb}{verb[-1]}ing",
    }


def adverb_forms(word: str) -> set[str]:
    return {word, f"{word}ly", f"{word[:-1]}ily", f"{word}ally", f"{word.removesuffix('le')}ly"}


class Found(NamedTuple, Generic[Meaning]):
    meaning: Meaning
    start: int
    end: int
    skipped: list[TextWord]  # what its * stood for


class Phrases(Generic[Meaning]):
    """Phrases with their meanings. The longest that fits is found, and of equals the first given."""

    def __init__(self, entries: Iterable[tuple[str, Meaning]], forms: Forms = as_written) -> None:
        self._by_first: dict[str, list[tuple[list[str], Meaning]]] = defaultdict(list)
        for phrases, meaning in entries:
            for first, *rest in (phrase.split() for phrase in listed(phrases)):
                for form in forms(first):
                    self._by_first[form].append((rest, meaning))
        for options in self._by_first.values():
            options.sort(key=lambda option: option[0].count("*") / 2 - len(option[0]))

    def at(self, words: Words, start: int = 0) -> Found[Meaning] | None:
        if start < len(words) and not words[start].who:
            for rest, meaning in self._by_first.get(words[start].text, ()):
                if fit := _fit(rest, words, start + 1):
                    return Found(meaning, start, *fit)
        return None

    def within(self, words: Words) -> Iterator[Found[Meaning]]:
        start = 0
        while start < len(words):
            if found := self.at(words, start):
                yield found
            start = found.end if found else start + 1

    def first(self, words: Words) -> Found[Meaning] | None:
        return next(self.within(words), None)


def by_name(table: Mapping[str, str], forms: Forms = as_written) -> Phrases[str]:
    return Phrases(((phrases, name) for name, phrases in table.items()), forms)


def by_number(table: Mapping[str, str], forms: Forms = as_written) -> Phrases[float]:
    return Phrases(((phrases, float(number)) for number, phrases in table.items()), forms)


def _fit(pattern: list[str], words: Words, at: int) -> tuple[int, list[TextWord]] | None:
    if not pattern:
        return at, []
    if pattern[0] != "*":
        if at < len(words) and words[at].text != pattern[0] and words[at].written.islower():
            at += words[at].text.endswith("ly")  # "sneaks quietly in"
        fits = at < len(words) and words[at].text == pattern[0]
        return _fit(pattern[1:], words, at + 1) if fits else None
    for end in range(at, min(at + MOST_SKIPPED_WORDS, len(words)) + 1):
        if end > at and not words[end - 1].text[0].isalnum():
            break
        if fit := _fit(pattern[1:], words, end):
            return fit[0], [*words[at:end], *fit[1]]
    return None
