"""A sentence of action as clauses, each with who does what."""

from collections.abc import Iterator
from typing import NamedTuple

from server.screenplay.interpreting.dressing import Unclear
from server.screenplay.interpreting.people import ROLES
from server.screenplay.interpreting.scene_state import SceneState
from server.screenplay.interpreting.sentences import fragments
from server.screenplay.words.lexicon import (
    APPEARANCE,
    COPULAS,
    DEGREES,
    DENIALS,
    DETERMINERS,
    FEELINGS,
    FILLERS,
    GRAMMAR,
    PREPOSITIONS,
    STATES,
    WAYS,
    VerbMeaning,
)
from server.screenplay.words.phrases import Found, Phrases, TextWord, Words, by_name

_PRONOUNS = ("he", "she", "he's", "she's")
_EVERYONE = ("they", "they're", "everyone", "everyone's", "everybody", "both", "all", "exeunt")
_INVERTING = ("enter", "re-enter", "exit", "exeunt", "in")  # "Enter Ada", "in walks Ada"
_PURPOSES = ("pick_up", "take", "put", "look", "turn", "sit", "touch", "open", "hand", "give")
_FRAMING, _PAIRS = Phrases([(GRAMMAR["framing"], True)]), by_name(GRAMMAR["pairs"])
_AUXILIARIES = ("is", "are", "has", "have", "been")


class Clause(NamedTuple):
    words: Words  # all of it
    subjects: tuple[str, ...] = ()  # none if it is not about a character
    predicate: Words = ()
    verb: Found[VerbMeaning] | None = None  # within the predicate
    problem: str = ""
    aside: bool = False  # it only qualifies its subject, as in "Ada, thirty, enters"
    leads: bool = False  # it comes before the main verb, as "smiling" does in "Smiling, Ada enters"
    main: bool = False  # it is the main verb, parted from its subject as in "Ada, thirty, juggles"

    @property
    def rest(self) -> Words:
        return [*self.verb.skipped, *self.predicate[self.verb.end :]] if self.verb else ()


def clauses(sentence: Words, state: SceneState, subjects: tuple[str, ...] = ()) -> Iterator[Clause]:
    """An entrance comes before what leads up to it, which would otherwise find its subject on stage."""
    leading: list[Clause] = []
    for clause in _as_written(sentence, state, subjects):
        if clause.verb and clause.verb.meaning == ("move", "enter"):
            leading.insert(0, clause)
        else:
            leading.append(clause)
        if not clause.leads:
            yield from leading
            leading.clear()
    yield from leading


def _as_written(sentence: Words, state: SceneState, subjects: tuple[str, ...]) -> Iterator[Clause]:
    """Each is worked out only once the one before has been acted on, so that pronouns follow the action."""
    waiting, early = False, list[Words]()  # a subject with no verb yet; and "Smiling," with no subject yet
    parts = list(_with_purposes(sentence, state))
    for index, (joint, words) in enumerate(parts):
        try:
            named, predicate = _subject(words, state)
        except Unclear as problem:
            subjects = ()
            yield Clause(words, problem=str(problem) if _is_doing(words[1:], state) else "")
            continue
        if named:
            subjects = tuple(dict.fromkeys(subjects + named)) if waiting and joint in ("and", ",") else named
            waiting = not predicate
            if predicate:
                state.subjects = subjects
                for who in subjects:
                    state.notice(who)
                yield from (_clause(it, subjects, it, state)._replace(leads=True) for it in early)
                early.clear()
                yield _clause(words, subjects, predicate, state)
        elif waiting and _is_main_verb(words, state, len(subjects) > 1, is_last=index == len(parts) - 1):
            waiting = False
            yield _clause(words, subjects, words, state)._replace(main=True)
        elif subjects and (_is_doing(words, state) or FEELINGS.at(words, _skip(words))):
            clause = _clause(words, subjects, words, state)
            yield clause._replace(aside=waiting and not clause.verb, leads=waiting)
        elif waiting:
            yield Clause(words, subjects, words, aside=True, leads=True)
        elif index == 0 and _carries_on(words, state):
            subjects = state.subjects
            yield _clause(words, subjects, words, state)
        elif not subjects and (FEELINGS.at(words) or words[0].text.endswith("ing")):
            early.append(words)
        else:
            # "Ada sits, and the lamp falls and rolls": the lamp is the subject now.
            if len(words) > 1 and words[0].text not in PREPOSITIONS and not _is_absolute(words):
                subjects = ()
            yield Clause(words, problem=_stranger(words, state))


def _with_purposes(sentence: Words, state: SceneState) -> Iterator[tuple[str, Words]]:
    """ "Jumps up to grab it" is two clauses, but "tries to grab it" is not."""
    verbs = state.lexicon.verbs
    for joint, words in fragments(sentence):
        first = verbs.first(words)
        later = range(first.end, len(words)) if first and first.meaning.kind == "move" else ()
        purposes = (verbs.at(words, at + 1) for at in later if words[at].text == "to")
        purpose = next((found for found in purposes if found and found.meaning.name in _PURPOSES), None)
        if purpose and purpose.end < len(words):
            yield from ((joint, words[: purpose.start - 1]), ("to", words[purpose.start :]))
        else:
            yield joint, words


def _subject(words: Words, state: SceneState) -> tuple[tuple[str, ...], Words]:
    """Who the words are about, and what is said of them."""
    at = _skip(words, also=())
    if (framing := _FRAMING.at(words)) and any(word.who for word in words[framing.end :][:3]):
        return _subject(words[framing.end :], state)
    if several := _PAIRS.at(words):
        pair = [who for who in state.world() if several.meaning in ("any", state.people.by_id[who].sex)]
        return (tuple(pair), words[several.end :]) if len(pair) == 2 else ((), words)
    first = words[min(at, len(words) - 1)]
    verb = state.lexicon.verbs.at(words)
    if verb and words[0].text in _INVERTING and any(word.who for word in words[verb.end :][:2]):
        return (next(word.who for word in words[verb.end :] if word.who),), words[: verb.end]
    if first.text in _PRONOUNS:
        copula = [first._replace(text="is")] if first.text.endswith("'s") else []
        return (state.meant_by(first),), [*copula, *words[at + 1 :]]
    if first.text == "who" and state.recent:
        return (state.recent[-1],), words[at + 1 :]
    for lead in (0, at):
        if lead < len(words) and words[lead].text in _EVERYONE and not words[lead].who:
            rest = words[lead:] if words[lead].text == "exeunt" else words[lead + 1 :]
            if words[lead].text in ("both", "all") and not _is_doing(rest, state):
                continue
            return state.subjects if len(state.subjects) > 1 else tuple(state.world()), rest
    for index, word in enumerate(words):
        if word.who and not word.owner:
            before, after = words[at:index], words[index + 1 :]
            is_title = len(before) < 3 and all(_is_part_of_a_name(each, state) for each in before)
            if is_title or (before[0].text in DETERMINERS and _are_adjectives(before[1:])):
                return (word.who,), _past_qualifier(after, state)
            is_fronted = before[0].text in PREPOSITIONS and before[-1].text not in PREPOSITIONS
            if is_fronted and _is_doing(after, state):  # "Across the room Ada stands"
                return (word.who,), after
            break
        if word.text in _PRONOUNS and words[0].text in PREPOSITIONS:
            return (state.meant_by(word),), words[index + 1 :]
    return (), words


def _is_part_of_a_name(word: TextWord, state: SceneState) -> bool:
    """As in "GUNNER ROOK", where the speeches are ROOK's."""
    is_small = word.text in PREPOSITIONS or word.text in DENIALS or word.text.endswith("s")
    is_capital = word.written.isupper() or (word.written.istitle() and word.text in ROLES)
    return is_capital and not (is_small or word.who or state.lexicon.verbs.at([word]))


def _is_main_verb(words: Words, state: SceneState, plural: bool, is_last: bool) -> bool:
    """Whether what follows "Ada, a thief," is what she does, and not more of what she is."""
    first, *rest = words[min(_skip(words, also=()), len(words) - 1) :]
    if verb := _verb(words, state):
        is_body = first.text in APPEARANCE and len(rest) == 1 and not rest[0].who  # "eyes wide"
        return not (is_body or words[verb.start].text.endswith(("ing", "ed")))
    if first.text in APPEARANCE or first.text in PREPOSITIONS | DETERMINERS or first.text[0].isdigit():
        return False
    if FEELINGS.at([first]):
        return False
    if first.text.endswith("s"):
        return not first.text.endswith(("ous", "ss"))
    stems = (first._replace(text=first.text[:-cut]) for cut in (1, 2, 3) if first.text.endswith("ed"))
    is_past = any(state.lexicon.verbs.at([stem, *rest]) for stem in stems)
    return is_last and (plural or is_past or bool(rest and rest[-1].text in WAYS))


def _is_absolute(words: Words) -> bool:
    """As in "Ada enters, gun raised, and sits"."""
    return words[-1].text.endswith("ed") or (len(words) == 2 and not words[-1].text.endswith("s"))


def _are_adjectives(words: Words) -> bool:
    return len(words) < 4 and not any(w.text in PREPOSITIONS or w.text.endswith("s") for w in words)


def _past_qualifier(words: Words, state: SceneState) -> Words:
    """ "In a grey suit sits" gives "sits"."""
    if words and words[0].text in PREPOSITIONS:
        for found in state.lexicon.verbs.within(words):
            if words[found.start].text.endswith("s"):
                return words[found.start :]
    return words


def _skip(words: Words, also: tuple[str, ...] = _AUXILIARIES) -> int:
    """How many adverbs and the like come first."""
    for at, word in enumerate(words):
        infinitive = (
            word.text == "to" and at and words[at - 1].text.startswith(("beg", "start", "continu", "proc"))
        )
        is_filler = word.text in FILLERS or word.text in also or word.text.endswith("ly")
        if word.who or word.text in DENIALS or not (is_filler or infinitive):
            return at
    return len(words)


def _verb(words: Words, state: SceneState) -> Found[VerbMeaning] | None:
    at = _skip(words)
    found = (state.lexicon.verbs.at(words, start) for start in range(at + 1))
    verb = next(filter(None, found), None)
    how = state.lexicon.verbs.at(words, verb.end) if verb and verb.meaning.name == "walk" else None
    if how and how.meaning.name in ("enter", "exit") and words[how.start].text.endswith("ing"):
        return how  # "comes running in"
    if verb and words[verb.start].text in COPULAS and verb.end == verb.start + 1:
        following = [word for word in words[verb.end :] if word.text not in (*DEGREES, "a")]
        if (
            following
            and following[0].text not in PREPOSITIONS - {"like"}
            and not following[0].text.endswith("ly")
        ):
            return verb if following[0].text in ("back", *DETERMINERS) else None  # "looks tired"
    return verb


def _clause(words: Words, subjects: tuple[str, ...], predicate: Words, state: SceneState) -> Clause:
    return Clause(words, subjects, predicate, _verb(predicate, state))


def _is_doing(words: Words, state: SceneState) -> bool:
    """Whether they start with something like a verb."""
    first = words[min(_skip(words, also=()), len(words) - 1)].text if words else ""
    if first == "without":
        return bool(_verb(words, state))
    if first in DETERMINERS or first in PREPOSITIONS or first.endswith(("'s", "ss", "thing")):
        return False
    return bool(_verb(words, state)) or first in STATES or first in DENIALS or first.endswith(("s", "ing"))


def _carries_on(words: Words, state: SceneState) -> bool:
    """As in "Ada hangs up. Looks at the card." """
    verb = _verb(words, state)
    first = words[min(_skip(words), len(words) - 1)]
    if not (state.subjects and first.text.endswith("s") and _is_doing(words, state)):
        return False
    if not verb:
        return any(word.text in ("it", "him", "the", "his", "her") for word in words[1:2])
    following = words[verb.end : verb.end + 1]
    return all(word.who or word.text in PREPOSITIONS | DETERMINERS | {"it", "him"} for word in following)


def _stranger(words: Words, state: SceneState) -> str:
    """What to say if somebody who is not in the cast seems to be acting."""
    for at, word in enumerate(words[:4]):
        is_name = (
            at == 0 and word.written.istitle() and not word.owner and word.text not in ("it", *DETERMINERS)
        )
        verb = state.lexicon.verbs.at(_past_qualifier(words[at + 1 :], state))
        if verb and (word.text in ROLES or (is_name and verb.meaning.name in ("enter", "exit", "sit"))):
            return f'"{word.written}" is not a character. Write the name in capitals, or cast it in a show.'
    return ""
