"""What a parenthetical, an extension or a note asks of a line."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from common.names import actor_id
from server.screenplay.interpreting.blocking import moves_of
from server.screenplay.interpreting.clauses import clauses
from server.screenplay.interpreting.dressing import Unclear
from server.screenplay.interpreting.feelings import feeling_in, mask_in
from server.screenplay.interpreting.objects import after, noun_in, person_in
from server.screenplay.interpreting.scene_state import SceneState
from server.screenplay.interpreting.sentences import fragments
from server.screenplay.play import Move, Presence, ScriptedMask
from server.screenplay.words.lexicon import DEGREES, DENIALS, FEELINGS, FILLERS, MANNER, FeelingWord
from server.screenplay.words.phrases import Phrases, Words, by_name, by_number
from server.stage.speech.directions import LONGEST_PAUSE_S

PAUSES_S, _PACES, _SIZES = (by_number(MANNER[table]) for table in ("pauses_s", "pace", "size"))
_MARKS = by_name(
    {name: MANNER[name] for name in ("blank", "neutral", "aside", "everyone", "cuts_in", "idle")}
)
_PRESENCES = Phrases[Presence]([(MANNER["voice_over"], "voice_over"), (MANNER["off_screen"], "off_screen")])
# These may stand beside a word for a manner without adding to it.
_PADDING = {
    *DEGREES,
    *FILLERS,
    "a",
    "an",
    "the",
    "with",
    "in",
    "of",
    "after",
    "is",
    "he",
    "she",
    "it",
    "this",
}
_PADDING |= {"say", "said", "play", "feeling", "act", "voice", "tone", "him", "her", "s", "seconds"}
_PADDING |= {"suddenly", "almost", "over", "out"}
LONGEST_DIRECTION = 500  # characters
NOT_KNOWN = "It is not a feeling, a manner, a pause, a gesture or a move that is known."


@dataclass
class Delivery:
    to: str | None = None  # empty for everyone
    act: str = ""
    topic: str = ""
    feeling: FeelingWord | None = None  # with no emotion, it is "calmly"
    mask: ScriptedMask | None = None
    presence: Presence | None = None
    aside: bool = False
    cuts_in: bool = False
    pace: float | None = None
    size: float | None = None
    pause_s: float = 0.0
    moves: list[Move] = field(default_factory=list)
    understood: bool = False
    problems: list[tuple[str, str]] = field(default_factory=list)  # words, and why


def presence_in(words: Words) -> Presence | None:
    words = [word for word in words if not word.is_mark]
    found = _PRESENCES.at(words)
    return found.meaning if found and (found.end == len(words) or found.end > 1) else None


def delivery_of(text: str, speaker: str, state: SceneState, line: int, strictly: bool = False) -> Delivery:
    """`strictly` is for notes, which may be a writer's prose, where one known word means nothing."""
    if (strictly and "?" in text) or len(text) > LONGEST_DIRECTION:
        return Delivery(problems=[(text, NOT_KNOWN)])
    delivery = Delivery()
    for _, words in fragments(state.read(text)):
        try:
            if not (
                _read_manner(words, delivery, speaker, state)
                or _read_action(words, delivery, speaker, state, line)
                or (not strictly and _read_manner(words, delivery, speaker, state, loosely=True))
            ):
                raise Unclear(NOT_KNOWN)
            delivery.understood = True
        except Unclear as problem:
            delivery.problems.append((text[words[0].start : words[-1].end], str(problem)))
    return delivery


def _read_manner(
    words: Words, delivery: Delivery, speaker: str, state: SceneState, loosely: bool = False
) -> bool:
    """Whether the words are all of manner. `loosely`, it is enough that they start so."""
    if presence := presence_in(words):
        delivery.presence = presence
        return True
    if mask := mask_in(words, state.lexicon):
        delivery.mask = mask
        return True
    mark = _MARKS.first(words)
    split = next(
        (at for at, w in enumerate(words) if w.text in ("to", "at", "about", "re", "after")), len(words)
    )
    split = len(words) if (mark and mark.start <= split < mark.end) or words[0].text == "after" else split
    manner, aim = words[:split], words[split:]
    known = {at for found in _manners(manner, state) for at in range(*found)}
    unknown = [at for at, word in enumerate(manner) if at not in known and not _is_padding(word.text)]
    denied = any(word.text in DENIALS - {"almost"} for word in manner)
    if denied or (unknown and not (loosely and known and min(known) < unknown[0])):
        return False
    aimed = bool(aim) and _read_aim(aim, delivery, speaker, state)
    if aim and not (aimed or (loosely and known)):
        return False
    _apply(manner, delivery, state)
    return bool(known) or aimed or all(word.text in ("act", "feeling") for word in words)


def _is_padding(word: str) -> bool:
    return word in _PADDING or _number(word) is not None


def _number(word: str) -> float | None:
    digits = word.removesuffix("s")
    return float(digits) if digits.isascii() and digits.replace(".", "", 1).isdigit() else None


def _manners(words: Words, state: SceneState) -> Iterator[tuple[int, int]]:
    for phrases in (PAUSES_S, _PACES, _SIZES, _MARKS, FEELINGS, state.lexicon.acts):
        yield from ((found.start, found.end) for found in phrases.within(words))


def _read_aim(words: Words, delivery: Delivery, speaker: str, state: SceneState) -> bool:
    """ "To Theo", or "about the letter"."""
    phrase = after(words, words[0].text)
    if words[0].text in ("about", "re"):
        noun = noun_in(phrase, state)
        other = phrase[-1].text if 0 < len(phrase) < 4 else ""
        delivery.topic = (
            noun.name if noun else person_in(phrase, state, speaker) or (other and actor_id(other))
        )
        return bool(delivery.topic)
    delivery.to = person_in(phrase, state, speaker) or None
    return bool(delivery.to)


def _apply(words: Words, delivery: Delivery, state: SceneState) -> None:
    amount = next((number for word in words if (number := _number(word.text)) is not None), None)
    if pause := PAUSES_S.first(words):
        delivery.pause_s += min(amount or pause.meaning, LONGEST_PAUSE_S)
    if pace := _PACES.first(words):
        delivery.pace = pace.meaning
    if size := _SIZES.first(words):
        delivery.size = size.meaning
    if act := state.lexicon.acts.first(words):
        delivery.act = act.meaning
    if feeling := feeling_in(words):
        delivery.feeling = feeling._replace(intensity=amount) if amount and amount <= 1 else feeling
    marks = {found.meaning for found in _MARKS.within(words)}
    delivery.mask = ScriptedMask() if "blank" in marks else delivery.mask
    delivery.feeling = delivery.feeling or (FeelingWord("", 0.0) if "neutral" in marks else None)
    delivery.to = "" if marks & {"everyone", "aside"} else delivery.to
    delivery.aside |= "aside" in marks
    delivery.cuts_in |= "cuts_in" in marks


def _read_action(words: Words, delivery: Delivery, speaker: str, state: SceneState, line: int) -> bool:
    if speaker not in state.on_stage:
        return False
    while len(words) > 1 and words[0].text in ("a", "with", "small", "slight", "big", "little", "another"):
        words = words[1:]  # "with a small shrug"
    understood = False
    for clause in clauses(words, state, (speaker,)):
        if clause.verb and (moves := moves_of(clause, state, line)) is not None:
            understood = True
            for move in moves:
                if move.verb == "feel" and move.who == speaker:
                    delivery.feeling = FeelingWord(move.name, move.amount)
                elif move.verb == "pause":
                    delivery.pause_s += move.amount
                else:
                    delivery.moves.append(move)
    state.subjects = (speaker,)
    return understood
