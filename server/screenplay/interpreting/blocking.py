"""A clause as moves."""

from collections.abc import Iterator

from msgspec.structs import replace

from server.screenplay.interpreting import handling, travel
from server.screenplay.interpreting.clauses import Clause
from server.screenplay.interpreting.dressing import Unclear
from server.screenplay.interpreting.feelings import feeling_in, mask_in
from server.screenplay.interpreting.objects import (
    after,
    direct_object,
    noun_in,
    person_in,
    place_in,
    unlisted_noun,
)
from server.screenplay.interpreting.scene_state import SceneState
from server.screenplay.play import Move, Remark
from server.screenplay.words.lexicon import COPULAS, DENIALS, PREPOSITIONS, STATES, USUAL_INTENSITY, WAYS
from server.screenplay.words.phrases import Words

HESITATION_S = 0.8
SHOWN_INTENSITY = 0.8 * USUAL_INTENSITY  # of a smile or a frown
PARTICLES = ("up", "back", "round", "around", "over")
AT = ("at", "to", "toward", "towards", "into", "on", "out", "through", "over")


def moves_of(clause: Clause, state: SceneState, line: int) -> list[Move] | None:
    """None if it only describes. Raises Unclear if it seems to direct, and cannot be followed."""
    if clause.problem:
        raise Unclear(clause.problem)
    if not clause.subjects:
        return None
    moves: list[Move] = []
    understood = False
    for who in clause.subjects:
        try:
            own = _moves_for(who, clause, state, line)
        except Unclear as problem:
            if not moves:
                raise
            # What the others have done stands.
            state.not_understood.append(Remark(line, state.people.by_id[who].name, str(problem)))
            continue
        understood |= own is not None
        state.involved |= {name for move in own or () for name in (move.who, move.target)}
        together = bool(moves and own and len(own) == 1)
        moves += [replace(move, together=together) for move in own or ()]
    return moves if understood else None


def _moves_for(who: str, clause: Clause, state: SceneState, line: int) -> list[Move] | None:
    verb, predicate = clause.verb, clause.predicate
    if any(word.text in DENIALS for word in predicate[: verb.start if verb else 3]):
        return None
    enters = bool(verb and verb.meaning == ("move", "enter"))
    if who in state.gone and who not in state.on_stage and not enters:
        return _after_exit(who, clause, state, line)
    if not enters:
        state.need(who)
    if mask := mask_in(predicate, state.lexicon):
        hidden = [Move(line, who, "feel", name=mask.emotion, amount=USUAL_INTENSITY)] if mask.emotion else []
        return [*hidden, Move(line, who, "mask", mask.behind, name=mask.emotion)]
    feeling = feeling_in(predicate, adverbs_only=bool(verb) or not _describes(clause))
    felt = [Move(line, who, "feel", name=feeling.emotion, amount=feeling.intensity)] if feeling else []
    if verb:
        done = list(_do(who, clause, state, line))
        return [*done, *felt] if enters else [*felt, *done]
    if felt and _describes(clause):
        return felt
    if _describes(clause) or any(word.text in STATES for word in predicate[:2]):
        return _whereabouts(who, predicate, state, line)
    raise Unclear("No move is known for this.")


def _after_exit(who: str, clause: Clause, state: SceneState, line: int) -> list[Move] | None:
    """ "She exits, smiling" does not bring her back, but "She sits" does."""
    if clause.verb and clause.verb.meaning.name in ("sit", "approach", "pick_up", "hand"):
        state.need(who)
        return list(_do(who, clause, state, line))
    if clause.verb and clause.verb.meaning.name == "exit":
        return []
    raise Unclear(f"{state.people.by_id[who].name} has left the stage by then.")


def _describes(clause: Clause) -> bool:
    """As "is angry" and ", angry," do."""
    first = clause.predicate[0].text if clause.predicate else ""
    has_copula = any(word.text in COPULAS for word in clause.predicate[:2])
    is_inflected = first.endswith(("s", "ing", "ly")) and not first.endswith(("ous", "ss"))
    follows_name = len(clause.words) > len(clause.predicate) and first not in PREPOSITIONS
    return has_copula or clause.aside or not (is_inflected or follows_name or clause.main)


def _whereabouts(who: str, predicate: Words, state: SceneState, line: int) -> list[Move] | None:
    """ "Dave is at the window" and "Ada is on the sofa" say how they are found."""
    words = predicate[1:] if predicate and predicate[0].text in ("is", "are") else predicate
    noun = noun_in(words[:5], state, "seat", "obstacle", "mark")
    if noun and words[0].text in travel.BESIDE:
        sits = noun.kind == "seat" and words[0].text in ("on", "in")
        return travel.travel("sit" if sits else "stand", who, words, state, line)
    if words and words[0].text.endswith("ing") and words is not predicate and words[0].text not in STATES:
        raise Unclear("No move is known for this.")
    return None


def _do(who: str, clause: Clause, state: SceneState, line: int) -> Iterator[Move]:
    assert clause.verb
    (kind, name), rest = clause.verb.meaning, clause.rest
    if (
        kind == "move"
        and name in ("enter", "exit")
        and (way := clause.predicate[clause.verb.end - 1].text) in WAYS
    ):
        name = travel.motion_meant(name, way, rest, state)
        if name == "sit":
            state.need(who)
    if kind == "move" and name in travel.VERBS:
        yield from travel.travel(name, who, rest, state, line)
    elif kind == "move" and name in handling.VERBS:
        yield from handling.handle(name, who, rest, state, line)
    elif kind == "move":
        yield from _attend(name, who, rest, state, line)
    elif kind == "event":
        if not (other := person_in(direct_object(rest), state, who, by_body=True)):
            raise Unclear("It does not say to whom.")
        state.need(other)
        yield Move(line, who, "touch", other)
        yield Move(line, who, "event", other, name=name)
    else:
        other = place_in(after(rest, "at", "to"), state, who)
        if other:
            yield Move(line, who, "look", other)
        if kind == "gesture":
            yield Move(line, who, "gesture", name=name)
        else:
            yield Move(line, who, "feel", other, name=name, amount=SHOWN_INTENSITY)


def _attend(verb: str, who: str, rest: Words, state: SceneState, line: int) -> Iterator[Move]:
    """The moves of the head, the eyes and a free hand."""
    direct = direct_object(rest)
    if verb == "wait":
        if direct and direct[0].text in ("the", "his", "her"):
            raise Unclear("No move is known for this.")
        yield Move(line, "", "pause", amount=HESITATION_S)
    elif verb == "think":
        yield Move(line, who, "think")
    elif verb == "look_away":
        yield Move(line, who, "look_away")
    elif verb == "turn_away":
        yield Move(line, who, "turn_away", person_in(after(rest, "from", "on", "to") or direct, state, who))
    elif verb == "touch":
        if not (target := place_in(direct or rest, state, who, by_body=True)):
            raise Unclear("It names nothing on the set.")
        yield Move(line, who, "touch", target)
    else:
        yield _face(verb, who, rest, state, line)


def _face(verb: str, who: str, rest: Words, state: SceneState, line: int) -> Move:
    """Turning, looking and pointing."""
    direct = direct_object(rest)
    aim = after(rest, *AT)
    if verb == "turn" and not aim:  # "faces her", but not "turns the key"
        aim = [word for word in direct if word.who or word.text in ("him", "her", "each", "other")]
    target = place_in(direct, state, who, by_body=True) if verb != "turn" else ""
    target = target or place_in(aim, state, who, by_body=True) or _unlisted_sight(aim or direct, state)
    is_bare = all(word.text in PARTICLES or word.text.endswith("ly") for word in rest)
    if not target and (verb == "exchange_looks" or is_bare):
        target = next((other for other in state.subjects if other != who), "") or state.partner_of(who)
    if target:
        return Move(line, who, "turn" if verb == "turn" else "point" if verb == "point" else "look", target)
    if is_bare and (rest or verb == "turn"):
        return Move(line, who, "turn_away" if verb == "turn" else "look_away")
    raise Unclear("It names nobody and nothing on the set.")


def _unlisted_sight(phrase: Words, state: SceneState) -> str:
    """A mark for "the old sign", but none for "his watch"."""
    is_apart = any(word.text in ("a", "an", "the", "another") or word.owner for word in phrase[:1])
    noun = unlisted_noun(phrase, "mark") if is_apart else None
    return state.dressing.use(noun) if noun else ""
