"""Directions that take an actor somewhere: on, off, across, down and up."""

from server.screenplay.interpreting.dressing import Unclear
from server.screenplay.interpreting.floor import Floor
from server.screenplay.interpreting.handling import bring_along, handle
from server.screenplay.interpreting.lexicon import ABSTRACTIONS, DETERMINERS, ROOMS
from server.screenplay.interpreting.objects import (
    after,
    direct_object,
    noun_in,
    person_in,
    place_in,
    unlisted_noun,
)
from server.screenplay.interpreting.phrases import Words
from server.screenplay.play import DOOR, Move

VERBS = ("enter", "exit", "walk", "approach", "pace", "run", "step_back", "sit", "stand", "rise")
TOWARDS = ("to", "toward", "towards", "for", "after")
BESIDE = ("at", "by", "beside", "near", "next", "behind", "in", "on", "over", "opposite")
ALONG = ("down", "up", "along", "through", "across", "around", "round", "about")
NEARER = ("closer", "nearer", "forward", "close")
NO_WAY = "It does not seem to be an entrance or an exit."
NOWHERE = "It is not clear where to."


def travel(verb: str, who: str, rest: Words, floor: Floor, line: int) -> list[Move]:
    if verb == "sit":
        return _sit(who, rest, floor, line)
    if verb in ("stand", "rise"):
        return _stand(who, rest, floor, line, rises=verb == "rise")
    if verb in ("enter", "exit") and _has_other_object(rest, floor):
        # "Leaves the key", "returns the book".
        if who in floor.on_stage and noun_in(direct_object(rest), floor, "prop"):
            return handle("put" if verb == "exit" else "give", who, rest, floor, line)
        raise Unclear(NO_WAY)
    if verb == "exit" and direct_object(rest) and _is_opening(who, floor) and who in floor.speakers:
        return _enter(who, rest, floor, line)  # one who "leaves the office" and then speaks has come out here
    if verb == "exit":
        floor.leave(who)
        return [Move(line, who, "exit")]
    if verb == "enter":
        return _enter(who, rest, floor, line)
    target = "" if verb == "pace" else _destination(verb, who, rest, floor)
    floor.seats.pop(who, None)
    floor.moved.add(who)
    return [
        Move(line, who, "step_back" if verb == "step_back" else "run" if verb == "run" else "walk", target)
    ]


def motion_meant(verb: str, way: str, rest: Words, floor: Floor) -> str:
    """The move of "slips" with a `way` such as "into", which need not lead through the door."""
    first = rest[0].text if rest else ""
    goal = after(rest, first) if first in ("to", "of") else ()
    if verb == "enter" and noun_in(direct_object(rest), floor, "seat"):
        return "sit"
    if first == "of" and noun_in(goal, floor, "seat"):
        return "rise"
    if first == "to" and way in ("off", "away") and (noun := noun_in(goal, floor)) and noun.name != DOOR:
        return "walk"
    is_figure = bool(goal) and goal[-1].text in ABSTRACTIONS  # "drifts off to sleep"
    is_collision = way == "into" and bool(rest and rest[0].who and not rest[0].owner)
    if is_figure or is_collision or _has_other_object(rest, floor):
        raise Unclear(NO_WAY)
    return verb


def _has_other_object(rest: Words, floor: Floor) -> bool:
    phrase = direct_object(rest)
    if not phrase or not (phrase[0].text in (*DETERMINERS, "it") or phrase[0].owner):
        return False
    door = noun_in(phrase, floor)
    return not (any(word.text in ROOMS for word in phrase) or (door and door.name == DOOR))


def _enter(who: str, rest: Words, floor: Floor, line: int) -> list[Move]:
    if who in floor.on_stage:
        # They may only have been described, as in "Ada is late. She enters."
        if floor.begun or who in floor.involved or who in floor.seats or who not in floor.present:
            raise Unclear("They are already on stage.")
        floor.present.remove(who)
    else:
        floor.on_stage.append(who)
    floor.moved.add(who)
    bring_along(who, rest, floor)
    return [Move(line, who, "enter")]


def _destination(verb: str, who: str, rest: Words, floor: Floor) -> str:
    if verb == "step_back":
        return person_in(rest, floor, who) if not noun_in(rest, floor) else ""
    phrase = direct_object(rest) if verb == "approach" else after(rest, *TOWARDS) or direct_object(rest)
    is_object = verb != "approach" and not after(rest, *TOWARDS)
    if is_object and phrase and phrase[0].text in ("a", "an", "his", "her") and not noun_in(phrase, floor):
        raise Unclear(NOWHERE)  # "runs a hand through his hair"
    if target := place_in(phrase or after(rest, *BESIDE), floor, who):
        return target
    if not is_object and (noun := unlisted_noun(phrase, "mark")):
        return floor.dressing.use(noun)
    if (verb == "approach" and not phrase) or any(word.text in NEARER for word in rest):
        return floor.partner_of(who)
    is_aimless = not phrase or rest[0].text in ALONG or all(word.text.endswith("ly") for word in phrase)
    if (is_object and is_aimless) or any(word.text in ROOMS for word in rest):
        return ""
    raise Unclear(NOWHERE)


def _is_opening(who: str, floor: Floor) -> bool:
    """Then "sits" and "stands" say how they are found, and are not moves."""
    return not floor.begun and who in floor.present and who not in floor.moved and who not in floor.seats


def _sit(who: str, rest: Words, floor: Floor, line: int) -> list[Move]:
    noun = noun_in(rest, floor, "seat")
    if who in floor.seats and (not noun or floor.seats[who] in floor.dressing.like(noun)):
        return []
    if any(word.text in ("floor", "ground") for word in rest):
        raise Unclear("An actor can sit only on a seat.")
    if table := noun_in(after(rest, "at", "behind"), floor, "obstacle"):
        floor.dressing.use(table)
    beside = person_in(after(rest, "beside", "next", "by", "with"), floor, who)
    opening = _is_opening(who, floor) and not any(word.text == "down" for word in rest)
    floor.seats[who] = seat = floor.free_seat(noun, beside)
    bring_along(who, rest, floor)
    if opening:
        floor.found_seated[who] = seat
    return [] if opening else [Move(line, who, "sit", seat)]


def _stand(who: str, rest: Words, floor: Floor, line: int, rises: bool) -> list[Move]:
    opening, was_seated = _is_opening(who, floor), floor.seats.pop(who, None)
    seat = noun_in(after(rest, "from"), floor, "seat")
    rises = rises or not (opening or rest)
    if rises and not was_seated and who in floor.present and who not in floor.moved:
        # Whoever first gets up must have been sitting.
        floor.found_seated[who] = was_seated = floor.free_seat(seat)
    place = place_in(after(rest, *BESIDE), floor, who)
    bring_along(who, rest, floor)
    if was_seated or place:
        floor.moved.add(who)
    elif rises:
        raise Unclear("They are not sitting.")
    return [Move(line, who, "stand")] * bool(was_seated) + [Move(line, who, "walk", place)] * bool(place)
