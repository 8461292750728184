"""What the characters bring with them, from notes at the top of a script, as the mind's cues."""

from collections.abc import Iterator
from functools import lru_cache

from affect.mind.rules import MOTIVES
from server import cues
from server.screenplay.interpreting.dressing import Unclear
from server.screenplay.interpreting.feelings import feeling_in, mask_in
from server.screenplay.interpreting.objects import after, direct_object, person_in, unlisted_noun
from server.screenplay.interpreting.scene_state import SceneState
from server.screenplay.interpreting.sentences import sentences
from server.screenplay.play import Remark
from server.screenplay.words.lexicon import COPULAS, DENIALS, PREPOSITIONS, word_lists
from server.screenplay.words.phrases import Phrases, Words, by_name, by_number, verb_forms

STRONG_WISH = 0.8
MOST_WORDS = 60  # in one statement
HOW = 'Backstory is such as "Ada loves Theo", "Theo secretly betrayed Ada" or "Ada wants revenge".'

_LISTS = word_lists("backstory")
_SECRECY = Phrases([(_LISTS["secrecy"], True)])
_KNOWING, _WANTING = (Phrases([(_LISTS[name], True)], verb_forms) for name in ("knowing", "wanting"))
_LIKINGS, _BONDS = by_number(_LISTS["likings"], verb_forms), by_number(_LISTS["bonds"])
_MOTIVES = Phrases(
    [*((name.replace("_", " "), name) for name in MOTIVES), *((v, k) for k, v in _LISTS["motives"].items())]
)


def backstory_in(note: str, line: int, state: SceneState) -> Iterator[cues.AnyCue]:
    for written in note.replace(";", "\n").splitlines():
        for sentence in sentences(state.read(written)):
            try:
                if len(sentence) > MOST_WORDS:
                    raise Unclear(HOW)
                yield from _statement([word for word in sentence if not word.is_mark], state)
            except Unclear as problem:
                state.not_understood.append(
                    Remark(line, written[sentence[0].start : sentence[-1].end], str(problem))
                )


def _statement(words: Words, state: SceneState, knowers: tuple[str, ...] = ()) -> list[cues.AnyCue]:
    secret = bool(_SECRECY.first(words))
    while words and (
        words[0].text in ("backstory", "secret", "secretly", "that", "the") and not words[0].who
    ):
        words = words[1:]
    subjects, words = _subjects(words, state)
    if not subjects or not words or any(word.text in DENIALS for word in words[:3]):
        raise Unclear(HOW)
    state.subjects = subjects
    if knowing := _KNOWING.at(words):
        return _statement(words[knowing.end :], state, subjects)
    # "Ada loves Theo and hates Kofi"
    joint = next(
        (at for at, word in enumerate(words[:-1]) if word.text in ("and", "but") and not words[at + 1].who),
        None,
    )
    if joint is not None:
        subject = [words[0]._replace(who=who, text="") for who in subjects]
        following = words[joint + 1 :]
        named = following[0].text in ("he", "she")
        first = _statement([*subject, *words[:joint]], state, knowers)
        return first + _statement(following if named else [*subject, *following], state, knowers)
    if len(subjects) > 1 and (bond := _BONDS.first(words)):
        return [cues.Like(who, other, bond.meaning) for who in subjects for other in subjects if other != who]
    return [cue for who in subjects for cue in _fact(who, words, state, secret, knowers)]


def _subjects(words: Words, state: SceneState) -> tuple[tuple[str, ...], Words]:
    if words and words[0].text in ("he", "she"):
        return (state.meant_by(words[0]),), words[1:]
    end = next((at for at, w in enumerate(words) if w.owner or not (w.who or w.text == "and")), len(words))
    subjects = tuple(word.who for word in words[:end] if word.who)
    for who in subjects:
        state.notice(who)
    return subjects, words[end:]


def _fact(
    who: str, words: Words, state: SceneState, secret: bool, knowers: tuple[str, ...]
) -> list[cues.AnyCue]:
    library, head = state.lexicon.library, words[:4]
    if mask := mask_in(words, state.lexicon):
        return [cues.Mask(who, mask.emotion or None, mask.behind or None)]
    if wanting := _WANTING.first(head):
        standards = {name for rule in library.event.values() for name in rule.standards}
        if standard := next((word.text for word in words[wanting.end :] if word.text in standards), ""):
            return [cues.Standard(who, standard, 1.0)]
        if motive := _MOTIVES.first(words[wanting.end :]):
            return [cues.Motive(who, motive.meaning, STRONG_WISH)]
    other = person_in(words, state, who)
    if (liking := _LIKINGS.first(words[:5])) and other:
        others = dict.fromkeys([other, *(word.who for word in words if word.who and not word.owner)])
        hidden = [cues.Mask(who, "love" if liking.meaning > 0 else "hate")] if secret else []
        return [*(cues.Like(who, each, liking.meaning) for each in others), *hidden]
    if words[0].text in COPULAS and (feeling := feeling_in(words)):
        felt = cues.Feel(who, feeling.emotion, feeling.intensity, hold=True, target=other or None)
        return [felt, *([cues.Mask(who, feeling.emotion)] if secret else [])]
    if event := _event_phrases(tuple(library.event)).first(head):
        return [_event(event.meaning, who, other, words[event.end :], state, secret, knowers)]
    raise Unclear(HOW)


@lru_cache(maxsize=1)
def _event_phrases(events: tuple[str, ...]) -> Phrases[str]:
    names = {name: f"{name.replace('_', ' ')}, {_LISTS['events'].get(name, '')}" for name in events}
    return by_name(names, lambda verb: {*verb_forms(verb), f"{verb.removesuffix('e')}ed"})


def _event(
    name: str, who: str, other: str, rest: Words, state: SceneState, secret: bool, knowers: tuple[str, ...]
) -> cues.Event:
    """Both parties witness it, but only the doer a secret, and only the knower what someone "knows"."""
    phrase = after(rest, "about") or [word for word in direct_object(rest) if word.text not in PREPOSITIONS]
    topic = unlisted_noun(phrase[1:] if phrase and phrase[0].who and not phrase[0].owner else phrase, "prop")
    is_deed = "{by}" in state.lexicon.library.event[name].text
    by, to = (who, other or None) if is_deed else (None, who)
    witnesses = knowers or ((who,) if secret or not other else (who, other))
    return cues.Event(name, by, to, topic.name if topic else None, witnesses=list(witnesses))
