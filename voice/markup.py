"""Read a line as it is typed: its words, *emphasis* and [directions], and where its sentences end."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

# An engine gives no sound until it has done a whole sentence, so a long one is cut, if it can be at a comma.
LONG_WORDS, MOST_WORDS, FEWEST_WORDS = 12, 30, 4
LONGEST_WAIT_CHARACTERS = 400  # of arriving text, for a sentence to end

_EMPHASIS = re.compile(r"(?<![\\\d*])(\*{1,3})(?=[^\s*])([^*]*[^\s*\\])\1")
_PART = re.compile(r"\\(?P<literal>[\[\]*])|\[(?P<tag>[^\[\]]*)\]|(?P<space>\s+)|[^\\\[\s]+|.", re.S)
_LINK = re.compile(r"\[([^\[\]]*)\]\(https?://[^\s()]*\)")  # as a language model writes one
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")
_CLOSERS = "\"')”’»」』）"
_WIDE_STOPS, _WIDE_COMMAS = "。！？", "，、；："
_STOPS, _COMMAS = ".!?…؟।" + _WIDE_STOPS, ",;:—–،" + _WIDE_COMMAS
_AFTER_WIDE_MARK = re.compile(f"(?<=[{_WIDE_STOPS}{_WIDE_COMMAS}])")  # such scripts have no spaces
_ABBREVIATION = re.compile(r"\W*(?i:mr|mrs|ms|dr|prof|st|sr|jr|vs|e\.g|i\.e)\.|[A-HJ-Z]\.")
_TRAILING_WORD = re.compile(rf"(?<!\S)\S+(?=\s)|[{_WIDE_STOPS}]")


class Token(Struct, frozen=True):
    """A word with its punctuation. One with no text only carries the directions that end a line."""

    text: str
    emphasis: bool = False
    tags: tuple[str, ...] = ()  # the directions written before it
    spaced: bool = True  # from the word before


def read_words(text: str) -> list[Token]:
    words: list[Token] = []
    tags: list[str] = []
    spaced = True
    for kind, part, emphasis in _parts(text):
        if kind == "tag":
            tags.append(" ".join(part.lower().split()))
        elif kind == "space":
            spaced = True
        elif words and (_is_punctuation(part) or not (spaced or tags or _ends_wide(words[-1]))):
            last = words[-1]
            gap = " " if spaced and not tags else ""
            words[-1] = replace(last, text=last.text + gap + part, emphasis=last.emphasis or emphasis)
            spaced = False
        else:
            words.append(Token(part, emphasis, tuple(tags), spaced or bool(tags)))
            tags = []
            spaced = False
    return [*words, Token("", tags=tuple(tags))] if tags else words


def plain(words: Sequence[Token]) -> str:
    return "".join((" " if word.spaced else "") + word.text for word in words).strip()


def joined(words: Iterable[str]) -> str:
    """With spaces between, except in the scripts that have none."""
    return re.sub(f"(?<=[{_WIDE_STOPS}{_WIDE_COMMAS}]) ", "", " ".join(words))


def sentences(words: Sequence[Token]) -> list[list[Token]]:
    """Stretches to speak one at a time. What has no letters, such as a closing emoji, joins a neighbour."""
    found: list[list[Token]] = []
    start = 0
    while start < len(words):
        end = _sentence_end(words, start)
        if found and not (_has_letters(found[-1]) and _has_letters(words[start:end])):
            found[-1] += words[start:end]
        else:
            found.append(list(words[start:end]))
        start = end
    return found


def whole_sentences(arriving: str) -> int:
    """How many characters of text that is still arriving can be spoken, whatever comes next."""
    ends = list(_TRAILING_WORD.finditer(arriving))
    overdue = len(arriving) > LONGEST_WAIT_CHARACTERS
    for end in reversed(ends):
        if overdue or ends_sentence(end[0].rstrip("*")):
            before = arriving[: end.end()]
            in_tag = before.rfind("[") > before.rfind("]")
            if not in_tag and (overdue or not re.search(r"(?<![\\\d])\*\w", _EMPHASIS.sub(r"\2", before))):
                return end.end()
    return 0


def ends_sentence(word: str) -> bool:
    return word.rstrip(_CLOSERS).endswith(tuple(_STOPS)) and not _ABBREVIATION.fullmatch(word)


def is_unspeakable(words: Sequence[Token]) -> bool:
    return all(unicodedata.category(character)[0] in "PZ" for word in words for character in word.text)


def _parts(text: str) -> Iterator[tuple[str, str, bool]]:
    """The kind and text of each, and whether it is emphasised."""
    text = _LINK.sub(r"\1", _CONTROL.sub("", text))
    starless = re.sub(r"(?<!\\)\[[^\[\]]*\]", lambda tag: tag[0].replace("*", ""), text)
    for index, span in enumerate(_EMPHASIS.split(starless)):
        if index % 3 == 1:  # the stars
            continue
        for found in _PART.finditer(span):
            kind = found.lastgroup or "text"
            content = found[found.lastgroup or 0]
            for part in [content] if kind == "tag" else filter(None, _AFTER_WIDE_MARK.split(content)):
                yield kind, part, index % 3 == 2


def _sentence_end(words: Sequence[Token], start: int) -> int:
    most = min(start + MOST_WORDS, len(words))
    end = next((i + 1 for i in range(start, most) if ends_sentence(words[i].text)), most)
    if end - start <= LONG_WORDS:
        return end
    clauses = range(start + FEWEST_WORDS, end - FEWEST_WORDS + 1)
    return next((i for i in clauses if words[i - 1].text.rstrip(_CLOSERS).endswith(tuple(_COMMAS))), end)


def _is_punctuation(part: str) -> bool:
    return not part.strip(_STOPS + _COMMAS + "-" + _CLOSERS[2:])


def _ends_wide(word: Token) -> bool:
    return word.text[-1] in _WIDE_STOPS + _WIDE_COMMAS


def _has_letters(words: Sequence[Token]) -> bool:
    return any(character.isalnum() for word in words for character in word.text)
