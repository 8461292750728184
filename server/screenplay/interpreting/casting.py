"""A body and a voice for each character. A show's cast wins."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from hashlib import sha256

from msgspec.structs import replace

from server import cues
from server.screenplay.interpreting.people import (
    OLD,
    ROLES,
    SEX_OF_NAME,
    SEX_OF_WORD,
    TITLES,
    People,
    Person,
)
from server.screenplay.play import Character
from server.screenplay.words.lexicon import BODY, PREPOSITIONS
from server.screenplay.words.phrases import Words, words_of

BODIES = {"female": ("ada", "mei"), "male": ("kofi", "theo"), "": ("ada", "kofi", "mei", "theo")}
OLD_BODY = "theo"
# For one who shares a scene with another in the same body.
SPARE_VOICES = {
    "female": ("espeak:en-gb+f3", "espeak:en-us+f4", "espeak:en-gb+f1"),
    "male": ("espeak:en-gb+m2", "espeak:en-us+m7", "espeak:en-gb-scotland+m4"),
}
# How much each kind of evidence says of a character's sex. "Theo takes her hand" makes a possessive weak.
TITLE, PRONOUN, FIRST_NAME, POSSESSIVE = 100.0, 2.0, 1.5, 0.5
INTRODUCTION_WORDS = 7
_SEX_OF_PRONOUN = {"she": "female", "herself": "female", "he": "male", "himself": "male"}
_SEX_OF_POSSESSIVE = {"her": "female", "his": "male"}


def describe_people(people: People, paragraphs: Iterable[list[Words]]) -> None:
    """Sets each one's sex and age, from their names and from what the action calls them."""
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for person in people.by_id.values():
        parts = [word.text for word in words_of(person.name)]
        person.old = not OLD.isdisjoint(parts)
        if sex := next((SEX_OF_WORD[part] for part in parts if part in SEX_OF_WORD), ""):
            votes[person.id][sex] += TITLE
        elif sex := next((SEX_OF_NAME[part] for part in parts if part in SEX_OF_NAME), ""):
            votes[person.id][sex] += FIRST_NAME
    for paragraph in paragraphs:
        named: set[str] = set()
        for sentence in paragraph:
            for at, word in enumerate(sentence):
                if word.who:
                    named.add(word.who)
                    _read_introduction(people.by_id[word.who], sentence, at, votes[word.who])
                elif len(named) == 1:
                    _count_pronoun(sentence, at, votes[next(iter(named))])
    for who, tally in votes.items():
        if tally["female"] != tally["male"]:
            people.by_id[who].sex = max(tally, key=tally.__getitem__)


def _read_introduction(person: Person, sentence: Words, at: int, tally: dict[str, float]) -> None:
    """As in "Mr. Hale" and "SAM, an old woman"."""
    if sentence[at].text in TITLES & SEX_OF_WORD.keys():
        tally[SEX_OF_WORD[sentence[at].text]] += TITLE
    after = sentence[at + 1 : at + 1 + INTRODUCTION_WORDS]
    if after and after[0].text in ",(" and sentence[at].written.isupper():
        for word in after:
            if word.text in PREPOSITIONS - {"in"} or (word.who and word.text not in ROLES):
                break
            person.old |= word.text in OLD
            if word.text in SEX_OF_WORD:
                tally[SEX_OF_WORD[word.text]] += 2 * PRONOUN


def _count_pronoun(sentence: Words, at: int, tally: dict[str, float]) -> None:
    text = sentence[at].text.removesuffix("'s")
    following = sentence[at + 1 : at + 2]
    if text in _SEX_OF_PRONOUN:
        tally[_SEX_OF_PRONOUN[text]] += PRONOUN
    elif text == "him" or (text == "her" and _ends_phrase(following)):
        # In "Theo looks at her. She smiles." both are somebody else.
        tally["male" if text == "him" else "female"] -= PRONOUN
    elif text in _SEX_OF_POSSESSIVE and following:
        tally[_SEX_OF_POSSESSIVE[text]] += POSSESSIVE / (2 if following[0].text in BODY else 1)


def _ends_phrase(following: Words) -> bool:
    return not following or following[0].is_mark or following[0].text in PREPOSITIONS | {"a", "the", "and"}


def cast(
    people: Iterable[Person], companies: list[set[str]], entrances: Mapping[str, cues.Enter]
) -> tuple[Character, ...]:
    """`companies` holds those of each scene, who should look and sound unlike each other."""
    people = list(people)
    chosen: dict[str, Character] = {}
    for person in sorted(people, key=lambda person: not _own_body(person, entrances)):
        mates = {who for world in companies if person.id in world for who in world}
        others = [character for who, character in chosen.items() if who in mates]
        entrance = entrances.get(person.id, cues.Enter(actor=person.id))
        body = _own_body(person, entrances) or _least_used_body(person, others, chosen.values())
        voice = entrance.voice or _voice(person, body, others)
        style = entrance.style or (body if body in BODIES[""] else "plain")
        name = entrance.name or person.name
        entrance = replace(entrance, actor=person.id, name=name, body=body, voice=voice, style=style)
        chosen[person.id] = Character(person.id, name, body, voice, style, entrance)
    return tuple(chosen[person.id] for person in people)


def _own_body(person: Person, entrances: Mapping[str, cues.Enter]) -> str:
    entrance = entrances.get(person.id)
    return (entrance and entrance.body) or (person.id if person.id in BODIES[person.sex] else "")


def _least_used_body(person: Person, mates: list[Character], everyone: Iterable[Character]) -> str:
    near, anywhere = Counter(mate.body for mate in mates), Counter(other.body for other in everyone)
    return min(
        BODIES[person.sex],
        key=lambda body: (near[body], person.old and body != OLD_BODY, anywhere[body], _hash(person, body)),
    )


def _voice(person: Person, body: str, mates: list[Character]) -> str:
    taken = Counter(mate.voice for mate in mates)
    if body not in BODIES[""]:
        return min(BODIES[person.sex], key=lambda voice: (taken[voice], _hash(person, voice)))
    sex = "female" if body in BODIES["female"] else "male"
    return min((body, *SPARE_VOICES[sex]), key=taken.__getitem__)


def _hash(person: Person, choice: str) -> bytes:
    return sha256(f"{choice} {person.id}".encode()).digest()
