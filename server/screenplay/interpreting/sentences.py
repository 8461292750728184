"""Where sentences end, and the parts that commas and joining words cut them into."""

from collections.abc import Iterator

from server.screenplay.words.lexicon import JOINTS
from server.screenplay.words.phrases import TextWord, Words

STOPS = ".!?…"
LONGEST_SENTENCE = 150  # words, after which it is taken as ended
_BREAKS = {",", ";", ":", "(", ")", "-", "\u2013", "\u2014"}
_QUOTES = '"\u201c\u201d'


def sentences(words: Words) -> Iterator[Words]:
    start, quoted = 0, False
    for at, word in enumerate(words):
        quoted ^= word.text in _QUOTES
        closes = word.text in _QUOTES and at > 0 and words[at - 1].text[0] in STOPS
        is_last = at in (len(words) - 1, start + LONGEST_SENTENCE)
        if is_last or (not quoted and (word.text[0] in STOPS or closes)):
            if not all(each.is_mark for each in words[start : at + 1]):
                yield words[start : at + 1]
            start = at + 1


def fragments(words: Words) -> Iterator[tuple[str, list[TextWord]]]:
    """Each with the joint or mark before it. What is in quotation marks is left out."""
    joint, quoted = "", False
    fragment: list[TextWord] = []
    for at, word in enumerate(words):
        quoted ^= word.text in _QUOTES
        idiom = word.text == "and" and [w.text for w in words[at + 1 : at + 2]] in (["down"], ["forth"])
        is_noun = bool(fragment) and fragment[-1].text == "a"  # "for a while"
        if word.text == ":" and [each.text for each in fragment] == ["re"]:
            continue
        then = word.text == "after" and any(w.text in ("he", "she", "they") for w in words[at + 1 : at + 2])
        is_joint = (word.text in JOINTS or then) and not (word.who or idiom or is_noun)
        if not quoted and (is_joint or word.text in _BREAKS or word.text[0] in f"-{STOPS}"):
            if fragment:
                yield joint, fragment
            joint = word.text
            fragment = []
        elif not (quoted or word.is_mark):
            fragment.append(word)
    if fragment:
        yield joint, fragment
