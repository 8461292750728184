"""Who is in a script, and the words that name each of them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from common.names import MAX_NAME_LENGTH, actor_id
from server.screenplay.play import DOOR
from server.screenplay.reading.elements import ScriptError
from server.screenplay.words.lexicon import word_lists
from server.screenplay.words.phrases import TextWord, Words, listed, words_of

MAX_CHARACTERS = 500
MOST_NAME_WORDS = 6
SEXES = ("female", "male")

_LISTS = word_lists("people")
TITLES, OLD, CHORUS, UNSEEN = (
    frozenset(listed(_LISTS[key])) for key in ("titles", "old", "chorus", "unseen")
)
SEX_OF_WORD = {word: sex for sex in SEXES for word in listed(_LISTS[sex]["words"])}
SEX_OF_NAME = {name: sex for sex in SEXES for name in listed(_LISTS[sex]["names"])}
ROLES = frozenset(listed(_LISTS["roles"])) | SEX_OF_WORD.keys()

_HONORIFICS = TITLES - {"the", "of", "old", "young", "little", "big", "first", "second", "third"}
_CONTINUED = re.compile(r"\bCONT(['\u2019]?D|INUED)\b\.?", re.I)
_JOINT = re.compile(r" AND |[&/+,]", re.I)
_BARE_EXTENSION = re.compile(r"\s(V\.O|O\.S|O\.C)\.?\s*$", re.I)


@dataclass
class Person:
    id: str
    name: str
    sex: str = ""  # as far as the script shows
    old: bool = False
    seat: str = ""  # these two from a show's cast
    props: tuple[str, ...] = ()


def split_cue(cue: str) -> tuple[str, list[str]]:
    """A speaker's name, and its extensions such as V.O."""
    name, bracket, rest = _CONTINUED.sub("", cue).partition("(")
    extensions = [part.strip() for part in re.split(r"[()]", rest) if part.strip()] if bracket else []
    if bare := _BARE_EXTENSION.search(name):
        name = name[: bare.start()]
        extensions = [bare[1], *extensions]
    return name.strip().rstrip(":").strip() or cue, extensions


def is_chorus(name: str) -> bool:
    return name.lower() in CHORUS


def may_be_several(name: str) -> bool:
    return is_chorus(name) or bool(_JOINT.search(name))


def _without_abbreviation_stops(words: Words) -> Iterator[TextWord]:
    for at, word in enumerate(words):
        before = words[at - 1] if at else word
        initial = len(before.written) == 1 and before.written.isupper()
        if not (word.text == "." and (initial or (before.text in TITLES and before.written[0].isupper()))):
            yield word


def _key(name: str) -> tuple[str, ...]:
    key = tuple(word.text for word in words_of(name) if not word.is_mark) or (name,)
    return key[1:] if key[0] == "the" and key[1:] else key


class People:
    def __init__(self) -> None:
        self.by_id: dict[str, Person] = {}
        self._names: dict[tuple[str, ...], str] = {}
        self._parts: dict[str, set[str]] = defaultdict(set)

    def add(self, name: str, who: str = "") -> str:
        """Gives the id, which is that of whoever already has the name."""
        key = _key(name)
        who = self._names.get(key) or who or actor_id(name)
        who = f"{who}_actor" if who == DOOR else who
        if who not in self.by_id:
            if len(self.by_id) == MAX_CHARACTERS:
                raise ScriptError(f"The script has over {MAX_CHARACTERS} characters. Split it into parts.")
            shown = re.sub(r"'S\b", "'s", name.title()) if name.isupper() else name
            self.by_id[who] = Person(who, shown[:MAX_NAME_LENGTH])
        self._names[key] = who
        # ADA'S MOTHER is not called Ada, nor is GUARD 2 called 2.
        for part in {key[0], key[-1]} - TITLES:
            if part.isalpha() and len(part) > 1:
                self._parts[part].add(who)
        return who

    def known_as(self, name: str) -> str:
        return self._names.get(_key(name), "")

    def together(self, name: str) -> list[str]:
        """Those of "ADA AND THEO", if all of them are characters."""
        each = [self.known_as(part) for part in _JOINT.split(name)]
        return each if len(each) > 1 and all(each) else []

    def read(self, text: str, at_hand: Collection[str] | None = None) -> list[TextWord]:
        """Its words, with each name as one. "The guard" is GUARD only if he is `at_hand`, or just named."""
        words = list(_without_abbreviation_stops(words_of(text)))
        read = list[TextWord]()
        at = 0
        named: set[str] = set()
        while at < len(words):
            word, end = self._name_at(words, at) or (words[at], at + 1)
            if (
                word.who
                and word.written.islower()
                and not (at_hand is None or word.who in {*at_hand, *named})
            ):
                word = words[at]
                end = at + 1
            at = end
            named.add(word.who)
            if word.who and read and read[-1].who == word.who and not read[-1].owner:
                word = word._replace(start=read.pop().start)
            elif word.who and read and read[-1].text in _HONORIFICS:
                title = read.pop()
                word = word._replace(text=title.text, start=title.start)
            read.append(word)
        return read

    def _name_at(self, words: Words, at: int) -> tuple[TextWord, int] | None:
        first = words[at]
        before = [word.text for word in words[max(at - 2, 0) : at]]
        # "will" and "rose" name nobody, but "the guard" and "to theo" do.
        if first.written.islower() and not (
            before[-1:] in (["to"], ["at"]) or ("the" in before and first.text not in SEX_OF_NAME)
        ):
            return None
        texts = [word.text for word in words[at : at + MOST_NAME_WORDS]]
        for length in range(len(texts), 0, -1):
            *leading, last = texts[:length]
            bare = last.removesuffix("'s")
            who = self._names.get((*leading, bare), "")
            if not who and length == 1 and len(sharers := self._parts.get(bare, set())) == 1:
                (who,) = sharers
            if who and not self._is_namesake(before, who):
                end = at + length
                return first._replace(end=words[end - 1].end, who=who, owner=bare != last), end
        return None

    def _is_namesake(self, before: list[str], who: str) -> bool:
        """Mrs. Hale is not HALE, nor is Mr. Hale MRS. HALE."""
        title = before[-1] if before else ""
        own = who.partition("_")[0]
        if title not in TITLES or title not in SEX_OF_WORD:
            return False
        return SEX_OF_WORD[own] != SEX_OF_WORD[title] if own in SEX_OF_WORD else title == "mrs"
