"""Directions about props."""

from server.screenplay.interpreting.dressing import CUP, Unclear
from server.screenplay.interpreting.objects import after, direct_object, noun_in, person_in, place_in, prop_in
from server.screenplay.interpreting.scene_state import SceneState
from server.screenplay.play import Move
from server.screenplay.words.phrases import Words

VERBS = ("pick_up", "take", "carry", "put", "hand", "give", "drink", "eat", "open", "hang_up")
NO_PROP = (
    "It names nothing that an actor can hold. "
    'Bring a prop of your own in with "carries a ..." or "picks up the ...", or put it in a show.'
)


def handle(verb: str, who: str, rest: Words, state: SceneState, line: int) -> list[Move]:
    if verb in ("hand", "give"):
        return _give(who, rest, state, line, unlisted=verb == "hand")
    if verb == "hang_up":
        phones = [prop for prop in state.held_by(who) if prop.startswith("phone")]
        if not phones:
            raise Unclear("They hold no phone.")
        return _put(who, phones[0], (), state, line)
    if verb == "open":
        return _open(who, direct_object(rest), state, line)
    if verb in ("drink", "eat"):
        return _consume(verb == "drink", who, rest, state, line)
    unlisted = verb == "pick_up" or (verb == "carry" and _is_new(direct_object(rest)))
    prop = prop_in(direct_object(rest), state, who, unlisted)
    if not prop:
        if verb != "put" and (other := _held_person(direct_object(rest), state, who)):
            state.need(other)
            return [Move(line, who, "touch", other)]
        raise Unclear(NO_PROP)
    if verb == "put":
        return _put(who, prop, rest, state, line)
    source = noun_in(after(rest, "from", "off"), state, "obstacle")
    if source and prop not in state.handled:
        state.dressing.things[prop].on = state.dressing.use(source)
    from_pocket = any(word.text in ("pocket", "bag", "coat", "jacket") for word in after(rest, "from", "out"))
    return _have(who, prop, state, line, brought=verb == "carry" or from_pocket)


def _is_new(phrase: Words) -> bool:
    """ "Holds a sextant" brings in a prop, and "holds his ground" does not."""
    return bool(phrase) and phrase[0].text in ("a", "an")


def _held_person(words: Words, state: SceneState, who: str) -> str:
    """Nobody takes their own hand."""
    if len(words) == 2 and words[0].text in ("his", "her") and words[1].text in ("hand", "arm", "wrist"):
        return state.meant_by(words[0], but=(who,))
    return person_in(words, state, who, by_body=True)


def bring_along(who: str, rest: Words, state: SceneState) -> None:
    """As in "enters with a tray"."""
    carried = after(rest, "carrying", "holding", "clutching")
    phrase = carried or after(rest, "with")
    unlisted = _is_new(carried)
    if (unlisted or noun_in(phrase, state, "prop")) and (prop := prop_in(phrase, state, who, unlisted)):
        state.bring(who, prop)


def _have(who: str, prop: str, state: SceneState, line: int, brought: bool) -> list[Move]:
    holder = state.holders.get(prop)
    state.it = prop
    if holder == who or (brought and state.bring(who, prop)):
        return []
    state.hold(who, prop)
    return [Move(line, who, "take", prop=prop)]


def _open(who: str, phrase: Words, state: SceneState, line: int) -> list[Move]:
    """Nothing on the set opens, so the actor takes it up and looks at it, or else goes to it."""
    if prop := prop_in(phrase, state, who) or (next(iter(state.held_by(who)), "") if not phrase else ""):
        return [*_have(who, prop, state, line, brought=not state.begun), Move(line, who, "look", prop)]
    if not noun_in(phrase, state):
        raise Unclear("It names nothing on the set.")
    state.seats.pop(who, None)
    return [Move(line, who, "walk", place_in(phrase, state, who))]


def _put(who: str, prop: str, rest: Words, state: SceneState, line: int) -> list[Move]:
    where = after(rest, "on", "onto")
    inside = after(rest, "in", "into")
    if any(word.text == "away" for word in rest) or (inside and inside[0].text != "front"):
        raise Unclear("An actor can put a thing only on something.")
    moves = _have(who, prop, state, line, brought=True)
    on_floor = any(word.text in ("floor", "ground") for word in rest)
    on = place_in(where, state, who) if noun_in(where, state, "obstacle", "seat") else ""
    del state.holders[prop]
    state.it = prop
    return [*moves, Move(line, who, "put", on or ("" if on_floor else state.surface()), prop)]


def _give(who: str, rest: Words, state: SceneState, line: int, unlisted: bool) -> list[Move]:
    given = direct_object(rest)
    to = person_in(after(rest, "to"), state, who)
    if not to and (to := person_in(given[:2], state, who) if given[1:] and _names_first(given) else ""):
        given = given[1:] if given[0].who or given[0].text != "the" else given[2:]
    prop = prop_in(given, state, who, unlisted)
    to = to or state.partner_of(who)
    if not (prop and to):
        raise Unclear("It does not say to whom." if prop else NO_PROP)
    state.need(to)
    moves = _have(who, prop, state, line, brought=True)
    state.hold(to, prop)
    return [*moves, Move(line, who, "give", to, prop)]


def _names_first(words: Words) -> bool:
    """As in "hands her the cup", but not "hands her cup over"."""
    first = words[1] if words[0].text == "the" else words[0]
    return (
        bool(first.who and not first.owner) or first.text == "him" or (first.text == "her" and len(words) > 2)
    )


def _consume(drinks: bool, who: str, rest: Words, state: SceneState, line: int) -> list[Move]:
    things = state.dressing.things
    shapes = ("cup", "bottle", "can") if drinks else ("snack",)
    phrase = direct_object(rest) if noun_in(direct_object(rest), state) else after(rest, "from", "of")
    prop = prop_in(phrase, state, who) if phrase else ""
    free = [name for name in things if name not in state.holders]
    prop = prop or next(
        (name for name in (*state.held_by(who), *free) if things[name].noun.shape in shapes), ""
    )
    if not (prop or drinks):
        raise Unclear("It does not say what is eaten.")
    prop = prop or state.dressing.add(CUP)
    return [
        *_have(who, prop, state, line, brought=True),
        Move(line, who, "drink" if drinks else "eat", prop=prop),
    ]
