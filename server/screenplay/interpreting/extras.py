"""Characters who never speak, found where the action brings them in: "A WAITER enters"."""

from collections.abc import Iterator

from server.screenplay.interpreting.people import ROLES, SEX_OF_NAME, SEX_OF_WORD, TITLES
from server.screenplay.words.lexicon import Lexicon, VerbMeaning
from server.screenplay.words.phrases import Words

_ARTICLES = ("a", "an", "the")
_NOBODY = ("he", "she", "it", "we", "they", "all", "both", "everyone", "someone", "nobody")
_ARRIVALS = ("enter", "sit")
_MOVES_OF_A_PERSON = (*_ARRIVALS, "exit", "stand", "rise", "walk", "look", "pick_up", "hand", "drink", "pace")


def silent_names(sentence: Words, lexicon: Lexicon) -> Iterator[str]:
    opening = lexicon.verbs.at(sentence) if sentence[0].text in ("enter", "in") else None
    inverted = opening is not None  # "In walks BORIS"
    names = []
    at = opening.end if opening else 0
    while at < len(sentence):
        article = sentence[at].text in _ARTICLES
        start = at = at + 1 if article else at
        while at < len(sentence) and sentence[at].written[0].isupper() and not lexicon.verbs.at(sentence, at):
            at += 1
        names.append((sentence[start:at], article))
        if at == start or at == len(sentence) or sentence[at].text != "and":
            break
        at += 1
    # Past an introduction, as in "BORIS, forty, enters".
    pasts = (end + 1 for end in range(at + 1, len(sentence)) if sentence[end].text in ",)")
    introduced = at < len(sentence) and sentence[at].text in ",("
    verb = next(
        filter(None, (lexicon.verbs.at(sentence, it) for it in (pasts if introduced else [at]))), None
    )
    meaning = VerbMeaning("move", "enter") if inverted else verb.meaning if verb else None
    for name, article in names:
        if name and meaning and _is_person(name, article, meaning):
            yield " ".join(word.written for word in name)


def _is_person(name: Words, article: bool, meaning: VerbMeaning) -> bool:
    """Sounds and props are in capitals too, so an unknown name must come in or sit down."""
    if any(word.who or "'" in word.text for word in name):
        return False
    capitals = all(word.written.isupper() for word in name)
    titled = len(name) > 1 and name[0].text in TITLES & SEX_OF_WORD.keys()
    if titled or name[0].text in SEX_OF_NAME or (capitals and name[-1].text in ROLES):
        return meaning.name in _MOVES_OF_A_PERSON or meaning.kind == "gesture"
    return capitals and not article and meaning.name in _ARRIVALS and name[0].text not in _NOBODY
