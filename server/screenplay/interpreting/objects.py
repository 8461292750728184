"""Whom or what the words after a verb name."""

from common.names import actor_id
from server.screenplay.interpreting.dressing import Noun, Unclear
from server.screenplay.interpreting.people import ROLES
from server.screenplay.interpreting.scene_state import SEX_OF_PRONOUN, SceneState
from server.screenplay.play import DOOR
from server.screenplay.words.lexicon import ABSTRACTIONS, BODY, DETERMINERS, FILLERS, PREPOSITIONS, ROOMS
from server.screenplay.words.phrases import TextWord, Words

LONGEST_NOUN = 30
_NOT_THINGS = BODY | ABSTRACTIONS | ROOMS | DETERMINERS | ROLES


def person_in(words: Words, state: SceneState, doer: str, by_body: bool = False) -> str:
    """The first who is named. With `by_body`, "her arm" and "Ada's hand" name Ada too."""
    for at, word in enumerate(words):
        following = [each.text for each in words[at + 1 : at + 3]]
        owns = word.owner or word.text == "his" or (word.text == "her" and _is_owned(words[at + 1 :]))
        if word.text in ("each", "one") and following[:1] in (["other"], ["another"]):
            return next((who for who in state.subjects if who != doer), "") or state.partner_of(doer)
        if owns and not (by_body and not BODY.isdisjoint(following)):
            continue
        if owns and not word.who and state.people.by_id[doer].sex in (SEX_OF_PRONOUN[word.text], ""):
            continue
        who = word.who or (state.meant_by(word, but=(doer,)) if word.text in SEX_OF_PRONOUN else "")
        if who and who != doer:
            state.notice(who)
            return who
    return ""


def _is_owned(following: Words) -> bool:
    if not following or following[0].who:
        return False
    text = following[0].text
    return not (text in PREPOSITIONS or text in DETERMINERS or text in FILLERS or text.endswith("ly"))


def noun_in(words: Words, state: SceneState, *kinds: str) -> Noun | None:
    return next(
        (f.meaning for f in state.dressing.nouns(words) if not kinds or f.meaning.kind in kinds), None
    )


def direct_object(words: Words) -> Words:
    """Those before the first preposition, leaving out a particle as in "puts down the cup"."""
    start = next(
        (at for at, word in enumerate(words) if word.text not in ("up", "down", "out", "over", "back")), 0
    )
    end = next((at for at, w in enumerate(words) if at >= start and w.text in PREPOSITIONS), len(words))
    return words[start:end]


def after(words: Words, *prepositions: str) -> Words:
    """The noun phrase that follows the first of them."""
    start = next((at + 1 for at, word in enumerate(words) if word.text in prepositions), len(words))
    words = words[start:]
    while words and words[0].text in PREPOSITIONS:
        words = words[1:]
    return words[: next((at for at, w in enumerate(words) if w.text in PREPOSITIONS - {"of"}), len(words))]


def unlisted_noun(phrase: Words, kind: str) -> Noun | None:
    """ "The old gramophone" is a thing, though no list has it."""
    words = [word for word in phrase if not (word.text.endswith("ly") or word.text in FILLERS)]
    words = words[: next((at for at, word in enumerate(words) if word.text == "of"), len(words))]
    if not 1 < len(words) < 5 or not (
        words[0].text in DETERMINERS or words[0].text.endswith("'s") or words[0].owner
    ):
        return None
    head = words[-1]
    if head.who or head.text in _NOT_THINGS or len(head.text) > LONGEST_NOUN:
        return None
    return Noun(actor_id(head.text), kind, "box" if kind == "prop" else None)


def is_it(words: Words) -> bool:
    return any(word.text == "it" and not word.who for word in words[:2])


def place_in(phrase: Words, state: SceneState, doer: str, by_body: bool = False) -> str:
    """A character who is on stage, or a thing."""
    noun = noun_in(phrase, state)
    if not noun and (who := person_in(phrase, state, doer, by_body)):
        if who in state.gone and who not in state.on_stage:
            return DOOR
        state.need(who)
        return who
    if noun:
        held = [prop for prop in state.held_by(doer) if state.dressing.things[prop].noun == noun]
        state.it = held[0] if held else state.dressing.use(noun)
    elif not (is_it(phrase) and state.it):
        return ""
    state.dressing.things[state.it].used = True
    return state.it


def prop_in(phrase: Words, state: SceneState, doer: str, unlisted: bool = False) -> str:
    things = state.dressing.things
    held = state.held_by(doer)
    if is_it(phrase):
        is_prop = state.dressing.is_prop(state.it)
        if not (is_prop or held):
            raise Unclear('It is not clear what "it" is. Name the thing.')
        return state.it if is_prop else held[-1]
    noun = noun_in(phrase, state)
    if not noun and (guessed := unlisted_noun(phrase, "prop")) and (unlisted or state.dressing.like(guessed)):
        noun = guessed
    if not noun or noun.kind != "prop":
        return ""
    same = state.dressing.like(noun)
    # "Her tea" is the cup that she holds.
    vessels = [prop for prop in held if things[prop].noun.shape == noun.shape == "cup"]
    if own := [prop for prop in held if prop in same] or vessels:
        return own[0]
    free = [prop for prop in same if prop not in state.holders]
    is_another = phrase[0].text in ("a", "an", "another") or _is_doers(phrase[0], state, doer)
    return next(iter(free or ([] if is_another else same)), "") or state.dressing.add(noun)


def _is_doers(word: TextWord, state: SceneState, doer: str) -> bool:
    return word.text in ("his", "her") and state.people.by_id[doer].sex in (SEX_OF_PRONOUN[word.text], "")
