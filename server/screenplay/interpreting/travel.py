"""Directions that take an actor somewhere: on, off, across, down and up."""

from server.screenplay.interpreting.dressing import Unclear
from server.screenplay.interpreting.handling import bring_along, handle
from server.screenplay.interpreting.objects import (
    after,
    direct_object,
    noun_in,
    person_in,
    place_in,
    unlisted_noun,
)
from server.screenplay.interpreting.scene_state import SceneState
from server.screenplay.play import DOOR, Move
from server.screenplay.words.lexicon import ABSTRACTIONS, DETERMINERS, ROOMS
from server.screenplay.words.phrases import Words

VERBS = ("enter", "exit", "walk", "approach", "pace", "run", "step_back", "sit", "stand", "rise")
TOWARDS = ("to", "toward", "towards", "for", "after")
BESIDE = ("at", "by", "beside", "near", "next", "behind", "in", "on", "over", "opposite")
ALONG = ("down", "up", "along", "through", "across", "around", "round", "about")
NEARER = ("closer", "nearer", "forward", "close")
NO_WAY = "It does not seem to be an entrance or an exit."
NOWHERE = "It is not clear where to."


def travel(verb: str, who: str, rest: Words, state: SceneState, line: int) -> list[Move]:
    if verb == "sit":
        return _sit(who, rest, state, line)
    if verb in ("stand", "rise"):
        return _stand(who, rest, state, line, rises=verb == "rise")
    if verb in ("enter", "exit") and _has_other_object(rest, state):
        # "Leaves the key", "returns the book".
        if who in state.on_stage and noun_in(direct_object(rest), state, "prop"):
            return handle("put" if verb == "exit" else "give", who, rest, state, line)
        raise Unclear(NO_WAY)
    if verb == "exit" and direct_object(rest) and _is_opening(who, state) and who in state.speakers:
        return _enter(who, rest, state, line)  # one who "leaves the office" and then speaks has come out here
    if verb == "exit":
        state.leave(who)
        return [Move(line, who, "exit")]
    if verb == "enter":
        return _enter(who, rest, state, line)
    target = "" if verb == "pace" else _destination(verb, who, rest, state)
    state.seats.pop(who, None)
    state.moved.add(who)
    return [
        Move(line, who, "step_back" if verb == "step_back" else "run" if verb == "run" else "walk", target)
    ]


def motion_meant(verb: str, way: str, rest: Words, state: SceneState) -> str:
    """The move of "slips" with a `way` such as "into", which need not lead through the door."""
    first = rest[0].text if rest else ""
    goal = after(rest, first) if first in ("to", "of") else ()
    if verb == "enter" and noun_in(direct_object(rest), state, "seat"):
        return "sit"
    if first == "of" and noun_in(goal, state, "seat"):
        return "rise"
    if first == "to" and way in ("off", "away") and (noun := noun_in(goal, state)) and noun.name != DOOR:
        return "walk"
    is_figure = bool(goal) and goal[-1].text in ABSTRACTIONS  # "drifts off to sleep"
    is_collision = way == "into" and bool(rest and rest[0].who and not rest[0].owner)
    if is_figure or is_collision or _has_other_object(rest, state):
        raise Unclear(NO_WAY)
    return verb


def _has_other_object(rest: Words, state: SceneState) -> bool:
    phrase = direct_object(rest)
    if not phrase or not (phrase[0].text in (*DETERMINERS, "it") or phrase[0].owner):
        return False
    door = noun_in(phrase, state)
    return not (any(word.text in ROOMS for word in phrase) or (door and door.name == DOOR))


def _enter(who: str, rest: Words, state: SceneState, line: int) -> list[Move]:
    if who in state.on_stage:
        # They may only have been described, as in "Ada is late. She enters."
        if state.begun or who in state.involved or who in state.seats or who not in state.present:
            raise Unclear("They are already on stage.")
        state.present.remove(who)
    else:
        state.on_stage.append(who)
    state.moved.add(who)
    bring_along(who, rest, state)
    return [Move(line, who, "enter")]


def _destination(verb: str, who: str, rest: Words, state: SceneState) -> str:
    if verb == "step_back":
        return person_in(rest, state, who) if not noun_in(rest, state) else ""
    phrase = direct_object(rest) if verb == "approach" else after(rest, *TOWARDS) or direct_object(rest)
    is_object = verb != "approach" and not after(rest, *TOWARDS)
    if is_object and phrase and phrase[0].text in ("a", "an", "his", "her") and not noun_in(phrase, state):
        raise Unclear(NOWHERE)  # "runs a hand through his hair"
    if target := place_in(phrase or after(rest, *BESIDE), state, who):
        return target
    if not is_object and (noun := unlisted_noun(phrase, "mark")):
        return state.dressing.use(noun)
    if (verb == "approach" and not phrase) or any(word.text in NEARER for word in rest):
        return state.partner_of(who)
    is_aimless = not phrase or rest[0].text in ALONG or all(word.text.endswith("ly") for word in phrase)
    if (is_object and is_aimless) or any(word.text in ROOMS for word in rest):
        return ""
    raise Unclear(NOWHERE)


def _is_opening(who: str, state: SceneState) -> bool:
    """Then "sits" and "stands" say how they are found, and are not moves."""
    return not state.begun and who in state.present and who not in state.moved and who not in state.seats


def _sit(who: str, rest: Words, state: SceneState, line: int) -> list[Move]:
    noun = noun_in(rest, state, "seat")
    if who in state.seats and (not noun or state.seats[who] in state.dressing.like(noun)):
        return []
    if any(word.text in ("floor", "ground") for word in rest):
        raise Unclear("An actor can sit only on a seat.")
    if table := noun_in(after(rest, "at", "behind"), state, "obstacle"):
        state.dressing.use(table)
    beside = person_in(after(rest, "beside", "next", "by", "with"), state, who)
    opening = _is_opening(who, state) and not any(word.text == "down" for word in rest)
    state.seats[who] = seat = state.free_seat(noun, beside)
    bring_along(who, rest, state)
    if opening:
        state.found_seated[who] = seat
    return [] if opening else [Move(line, who, "sit", seat)]


def _stand(who: str, rest: Words, state: SceneState, line: int, rises: bool) -> list[Move]:
    opening = _is_opening(who, state)
    was_seated = state.seats.pop(who, None)
    seat = noun_in(after(rest, "from"), state, "seat")
    rises = rises or not (opening or rest)
    if rises and not was_seated and who in state.present and who not in state.moved:
        # Whoever first gets up must have been sitting.
        state.found_seated[who] = was_seated = state.free_seat(seat)
    place = place_in(after(rest, *BESIDE), state, who)
    bring_along(who, rest, state)
    if was_seated or place:
        state.moved.add(who)
    elif rises:
        raise Unclear("They are not sitting.")
    return ([Move(line, who, "stand")] if was_seated else []) + (
        [Move(line, who, "walk", place)] if place else []
    )
