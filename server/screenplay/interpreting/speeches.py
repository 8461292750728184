"""A character's speech: its words with our markup, and what the writer's directions make of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from common.names import actor_id
from server.cues import MAX_TEXT_LENGTH
from server.screenplay.interpreting.delivery import PAUSES_S, Delivery, delivery_of, presence_in
from server.screenplay.interpreting.people import UNSEEN, split_cue
from server.screenplay.interpreting.scene_state import SceneState
from server.screenplay.notes.shorthand import KnownNames, is_shorthand
from server.screenplay.play import Beat, Move, Presence, Remark, Speech
from server.screenplay.reading.elements import Element, TextRun
from server.screenplay.words.lexicon import USUAL_INTENSITY
from server.screenplay.words.phrases import words_of
from voice.markup import ends_sentence, is_unspeakable, plain, read_words

SILENCE_S = 1.0  # of a speech that is only "..."
MOST_STRESSED_WORDS = 6  # more italics than this mark a foreign tongue or a song, and not stress
LONG_SPEECH = MAX_TEXT_LENGTH * 3 // 4  # characters, past which it goes on as another at a sentence's end

_INLINE = re.compile(r"(\[\[?[^\[\]]*\]\]?|\([^()]*\))")
_FIELDS = ("to", "act", "topic", "mask", "aside", "cuts_in", "pace", "size")


def presence_of(block: list[Element]) -> Presence:
    name, extensions = split_cue(block[0].text)
    directions = [*extensions, *(element.text for element in block[1:2] if element.kind == "parenthetical")]
    parts = (part for direction in directions for part in re.split(r"[,;/]", direction))
    if presence := next(filter(None, (presence_in(words_of(part)) for part in parts)), None):
        return presence
    return "voice_over" if any(word.text in UNSEEN for word in words_of(name)[-1:]) else "on_stage"


@dataclass
class _Draft:
    speaker: str
    state: SceneState
    parts: list[str] = field(default_factory=list)  # of the text
    length: int = 0
    words: int = 0
    fields: dict[str, Any] = field(default_factory=dict)
    moves: list[Move] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def start_afresh(self) -> None:
        self.parts, self.moves, self.length, self.words = [], [], 0, 0
        self.fields.pop("cuts_in", None)

    def write(self, part: str) -> None:
        self.parts.append(part)
        self.length += len(part)


def beats_of(block: list[Element], speaker: str, state: SceneState) -> Iterator[tuple[Beat, bool]]:
    """A speech, not yet numbered, and whether the writer has said to whom. It may be only moves."""
    cue = block[0]
    presence = presence_of(block)
    if presence == "on_stage":
        state.need(speaker)
    state.begun = True
    state.subjects = (speaker,)
    state.notice(speaker)
    draft = _Draft(speaker, state)
    dual = cue.dual
    for extension in split_cue(cue.text)[1]:
        _direct(draft, extension, cue.line)
    for element in block:
        for run in _runs(element):
            if run.style == "note":
                if _is_a_directors_note(run.text, state):  # it is played as one from the notes file is
                    draft.notes.append(run.text)
                else:
                    _direct(draft, run.text, element.line, strictly=True)
                continue
            for piece in _pieces(draft, run, element.line):
                if draft.length + len(piece) > MAX_TEXT_LENGTH or _is_long(draft):
                    yield from _finish(draft, cue, presence, dual)
                    draft.start_afresh()
                    dual = False
                draft.write(piece)
                draft.words += len([word for word in piece.split() if any(map(str.isalnum, word))])
        if element.kind == "parenthetical":
            _direct(draft, element.text.removeprefix("(").removesuffix(")"), element.line)
        draft.write(" ")
    yield from _finish(draft, cue, presence, dual)


def _runs(element: Element) -> Iterator[TextRun]:
    """Its notes, and if it is dialogue its words too, with neighbours of one style joined."""
    runs = [run for run in element.runs if run.style == "note" or element.kind == "dialogue"]
    pending: TextRun | None = None
    for run in map(_unstressed_if_long, runs):
        if pending and pending.style == run.style != "note":
            pending = TextRun(pending.text + run.text, run.style)
        else:
            yield from filter(None, [pending])
            pending = run
    yield from filter(None, [pending])


def _unstressed_if_long(run: TextRun) -> TextRun:
    return TextRun(run.text) if run.style == "stress" and len(run.text.split()) > MOST_STRESSED_WORDS else run


def _is_long(draft: _Draft) -> bool:
    return draft.length > LONG_SPEECH and ends_sentence(draft.parts[-1].strip())


def _pieces(draft: _Draft, run: TextRun, line: int) -> Iterator[str]:
    """Its words as markup. Directions in brackets among them are followed as they are met."""
    for index, part in enumerate(_INLINE.split(run.text)):
        if index % 2 and _is_direction(part, "".join(draft.parts[-3:])):
            _direct(draft, part.strip("[]()"), line)
            continue
        for written in re.findall(rf"\s+|\S{{1,{MAX_TEXT_LENGTH // 4}}}", part):
            word = re.sub(r"[\[\]*]", r"\\\g<0>", written)
            stressed = run.style == "stress" and any(map(str.isalnum, word)) and "\\" not in word
            follows_digit = bool(draft.parts) and draft.parts[-1][-1:] in tuple("0123456789*\\")
            yield f"*{word}*" if stressed and not follows_digit else word


def _is_direction(bracketed: str, before: str) -> bool:
    """Square brackets hold one, but for such as [A]. Round ones do if they stand apart from any sentence."""
    inside = bracketed.strip("[]()")
    before = before.rstrip(" *")
    if bracketed[0] == "[":
        return bool(re.search(r"[^\W\d_]{2}", inside))
    is_apart = not before or before[-1] in ".!?…-\u2014]"
    is_sentence = inside[:1].isupper() and inside[-1:] in ".!?"
    pause = PAUSES_S.first(words := words_of(inside))
    return (is_apart and not is_sentence) or bool(pause and pause.end == len(words) < 4)


def _is_a_directors_note(text: str, state: SceneState) -> bool:
    actors = {
        actor_id(name): who for who, person in state.people.by_id.items() for name in (person.name, who)
    }
    return is_shorthand(text, KnownNames(actors, state.dressing.things, state.lexicon.library.gesture))


def _direct(draft: _Draft, text: str, line: int, strictly: bool = False) -> None:
    delivery = delivery_of(text, draft.speaker, draft.state, line, strictly)
    if strictly and delivery.problems and not delivery.understood:
        delivery.problems = [(text, delivery.problems[0][1])]
    draft.state.not_understood += [Remark(line, *problem) for problem in delivery.problems]
    # A note is about the whole speech, wherever in it the writer has put it.
    _take(draft, delivery, line, within=draft.words > 0 and not strictly)


def _take(draft: _Draft, delivery: Delivery, line: int, within: bool) -> None:
    fields = draft.fields
    tags = [f"pause {delivery.pause_s:g}"] if delivery.pause_s else []
    if within and delivery.to and delivery.to in draft.state.on_stage:
        delivery.moves.insert(0, Move(line, draft.speaker, "look", delivery.to))
    for name in _FIELDS:
        value = getattr(delivery, name)
        if (value or (name == "to" and value == "")) and not (
            within and name in ("to", "aside", "pace", "size")
        ):
            fields[name] = value
    feeling = delivery.feeling
    if not feeling and delivery.mask and delivery.mask.emotion and "feeling" not in fields:
        fields |= {"feeling": delivery.mask.emotion, "intensity": USUAL_INTENSITY, "written_feeling": True}
    elif feeling and within:
        tags.append(f"{feeling.emotion} {feeling.intensity:g}" if feeling.emotion else "neutral")
    elif feeling:
        fields |= {"feeling": feeling.emotion, "intensity": feeling.intensity, "written_feeling": True}
    for move in delivery.moves:
        if move.verb == "gesture" and move.who == draft.speaker:
            tags.append(move.name)
        else:
            draft.moves.append(replace(move, word=draft.words))
    for tag in tags:
        if draft.length + len(tag) + 4 <= MAX_TEXT_LENGTH:
            draft.write(f" [{tag}] ")


def _finish(draft: _Draft, cue: Element, presence: Presence, dual: bool) -> Iterator[tuple[Beat, bool]]:
    text = " ".join("".join(draft.parts).split())
    tokens = read_words(text)
    if is_unspeakable(tokens):
        yield from (
            (move, False) for move in _wordless(draft, [t for token in tokens for t in token.tags], cue)
        )
        return
    # Whoever leaves or sits down "as" they speak their last word does so after it.
    later = [move for move in draft.moves if move.verb == "exit" or move.word >= draft.words]
    during = tuple(move for move in draft.moves if move not in later)
    speech = Speech(
        0, cue.line, draft.speaker, text, plain(tokens), presence=presence, dual=dual, moves=during
    )
    yield replace(speech, notes=tuple(draft.notes), **draft.fields), "to" in draft.fields
    yield from ((replace(move, word=0), False) for move in later)


def _wordless(draft: _Draft, tags: list[str], cue: Element) -> Iterator[Move]:
    who, fields = draft.speaker, draft.fields
    if who in draft.state.on_stage:
        if fields.get("feeling"):
            yield Move(cue.line, who, "feel", name=fields["feeling"], amount=fields["intensity"])
        gestures = draft.state.lexicon.library.gesture
        yield from (Move(cue.line, who, "gesture", name=tag) for tag in tags if tag in gestures)
    yield from draft.moves
    yield Move(cue.line, "", "pause", amount=SILENCE_S)
