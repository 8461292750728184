"""What the writer has left unsaid of a speech: to whom it is said, and what its words suggest."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from server.screenplay.interpreting.scene_state import SceneState
from server.screenplay.interpreting.sentences import STOPS
from server.screenplay.play import Speech
from server.screenplay.words.lexicon import DENIALS, word_lists
from server.screenplay.words.phrases import Phrases, TextWord, Words

_LISTS = word_lists("speech")
_SUGGESTIONS = _LISTS["suggestions"]
_PHRASES = Phrases((entry["phrases"], rank) for rank, entry in enumerate(_SUGGESTIONS))
_CALLS = (
    "hey",
    "oh",
    "hi",
    "hello",
    "dear",
    "thanks",
    "goodbye",
    "bye",
    "morning",
    "please",
    "sorry",
    "poor",
)
_BROKEN_OFF = ("--", "\u2014", "\u2013", " -")
_PLEASANT = ("joy", "love", "gratitude", "admiration", "happy_for", "relief", "hope")
_HOSTILE_ACTS = ("insult", "attack", "scare", "rebuff", "reproach", "chide")
_KIND_ACTS = ("thank", "praise", "congratulate", "delight", "flirt", "excuse", "confirm")


class Heard(NamedTuple):
    speech: Speech
    addressed: bool  # the writer has said to whom
    on_stage: frozenset[str]  # as far as was known then
    gone: frozenset[str]


def infer(scene: list[Heard], state: SceneState) -> Iterator[Speech]:
    before: Speech | None = None
    partners: dict[str, str] = {}
    for index, (written, addressed, on_stage, gone) in enumerate(scene):
        speech = written
        neighbours = (heard.speech for heard in scene[max(index - 1, 0) : index + 2])
        unseen = (other.speaker for other in neighbours if _converses_unseen(other))
        hearers = tuple(sorted({*on_stage, *(set(state.present) - gone), *unseen}))
        words = state.read(speech.words)
        if not addressed:
            following = scene[index + 1].speech if index + 1 < len(scene) else None
            seen = on_stage - {speech.speaker}
            if len(seen) == 1:
                partners[speech.speaker] = next(iter(seen))
            called = _called(words, speech.speaker)
            to = called or _partner(speech, before, following, hearers, partners)
            speech = replace(speech, to=to if to in hearers else "")
        interrupts = bool(before and before.speaker != speech.speaker and before.words.endswith(_BROKEN_OFF))
        answers = bool(before and before.words.endswith("?"))
        before = replace(
            _nudged(speech, words, answers), cuts_in=(speech.cuts_in or interrupts) and not speech.dual
        )
        partners[speech.speaker] = speech.to or partners.get(speech.speaker, "")
        yield before


def _converses_unseen(speech: Speech) -> bool:
    """From the next room, or on the telephone."""
    return speech.presence == "off_screen" or (
        speech.presence == "voice_over" and speech.speaker != "narrator"
    )


def _called(words: Words, speaker: str) -> str:
    """A name that stands apart, as in "Theo, wait" and "Is it, Mrs. Hale?"."""
    for at, word in enumerate(words):
        if word.who and word.who != speaker and not word.owner:
            opens = not at or words[at - 1].is_mark or words[at - 1].text in _CALLS
            if opens and all(following.is_mark for following in words[at + 1 : at + 2]):
                return word.who
    return ""


def _partner(
    speech: Speech,
    before: Speech | None,
    after: Speech | None,
    hearers: tuple[str, ...],
    partners: dict[str, str],
) -> str:
    """Whoever is being answered, or else was last spoken to, or else answers, or else is the only other."""
    others = [who for who in hearers if who != speech.speaker]
    if speech.presence == "voice_over":
        return before.speaker if before and before.to == speech.speaker else ""
    answered = before.to if before and speech.dual else before.speaker if before and not before.aside else ""
    for who in (answered, partners.get(speech.speaker), after and not after.dual and after.speaker):
        if who and who in others:
            return who
    return others[0] if len(others) == 1 else ""


def _nudged(speech: Speech, words: Words, answers: bool) -> Speech:
    ranks = list(_suggested(words))
    entry = _SUGGESTIONS[min(ranks)] if ranks else {}
    act, feeling = entry.get("act", ""), entry.get("feeling", "")
    if answers and act in ("confirm", "disconfirm"):
        act = ""  # to say "no" to a question contradicts nobody
    if speech.act:
        feeling = feeling if act == speech.act else ""
    elif speech.feeling in _PLEASANT and act in _HOSTILE_ACTS:
        act = "tease"  # "(fondly) You idiot."
    elif speech.feeling in ("anger", "contempt", "resentment", "hate") and act in _KIND_ACTS:
        act = ""  # "(bitterly) Thank you."
    speech = replace(speech, act=speech.act or (act if speech.to else ""))
    if speech.written_feeling or not feeling:
        return speech
    return replace(speech, feeling=feeling, intensity=_LISTS["exclaimed" if "!" in speech.words else "nudge"])


def _suggested(words: Words) -> Iterator[int]:
    marked = [TextWord("^", "", 0, 0)]
    for word in words:
        marked += [TextWord("$", "", 0, 0)] if word.is_mark else [word._replace(who="")]
        if word.text[0] in STOPS:
            marked.append(TextWord("^", "", 0, 0))
    marked.append(TextWord("$", "", 0, 0))
    for at in range(len(marked)):
        found = _PHRASES.at(marked, at)
        if found and DENIALS.isdisjoint(word.text for word in (*marked[max(at - 1, 0) : at], *found.skipped)):
            yield found.meaning
