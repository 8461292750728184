"""What an actor comes to believe. It knows only what it has perceived or been told."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from affect.mind import judging, memory
from affect.mind.kinds import nearest_kind
from affect.mind.rules import ThingKind
from affect.mind.state import LONG_AGO_S, Happening, Percept, Sighting, Spot, ThingNature
from affect.mind.thinker import Thinker, spaced

MAX_KNOWN = 96
APART_S = 30.0  # out of sight for this long, someone is met afresh
RECENT_S = 12.0
FAINTEST = 0.1  # of a smell, taste or touch
NO_KIND = ThingKind()


class Glimpse(NamedTuple):
    """What the senses give of one person or thing."""

    id: str
    spot: Spot
    nature: ThingNature | None = None  # None for a person
    busy: bool = False
    waiting: bool = False
    senses: tuple[str, ...] = ("sight",)
    rushing: bool = False  # at the actor
    brings: tuple[tuple[str, ThingNature], ...] = ()  # the props with which it comes up
    carried: bool = False


def from_senses(me: Thinker, glimpses: Sequence[Glimpse]) -> list[Percept]:
    percepts: list[Percept] = []
    for glimpse in glimpses:
        sighting = me.mind.known.get(glimpse.id)
        if sighting is None:
            sighting = me.mind.known[glimpse.id] = _first_sight(me, glimpse)
        if me.now_s - sighting.seen_s > APART_S:
            percepts += _meet(me, glimpse, sighting)
        sighting.spot, sighting.seen_s = glimpse.spot, me.now_s
        sighting.busy, sighting.waiting, sighting.carried = glimpse.busy, glimpse.waiting, glimpse.carried
        if glimpse.rushing or glimpse.brings or glimpse.senses != ("sight",):
            percepts += _strikes(me, glimpse, sighting)
    if me.mind.autonomy:
        memory.recall_place(me)
    return percepts


def from_messages(me: Thinker) -> list[Percept]:
    """The events and the lines that have reached it since it last thought."""
    percepts = me.mind.inbox
    me.mind.inbox = []
    for happening, how, spot in ((p.happening, p.how, p.spot) for p in percepts):
        if spot and (cause := judging.culprit(me, happening)) != me.id:
            source = f"{me.name} {how} that {judging.tell(me, happening)}."
            me.mind.known.setdefault(cause, Sighting(spot, source)).spot = spot
    return percepts


def from_story(me: Thinker) -> dict[str, float]:
    return {f"{aspect}_{value}": 1.0 for aspect, value in me.story.items()}


def forget(me: Thinker) -> None:
    """Keep the mind within its bounds."""
    mind = me.mind
    mind.thought_s = me.now_s
    while len(mind.known) > MAX_KNOWN:
        del mind.known[min(mind.known, key=lambda id: (not mind.known[id].is_person, mind.known[id].seen_s))]
    for who in [who for who, deeds in mind.recent.items() if _over(me, max(d.at_s for d in deeds.values()))]:
        del mind.recent[who]
    for key in mind.reasons.keys() - me.feelings.keys():
        del mind.reasons[key]


def _over(me: Thinker, at_s: float) -> bool:
    return me.now_s - at_s > RECENT_S


def _kind_of(me: Thinker, nature: ThingNature) -> str:
    return nature.kind if nature.kind in me.rules.kind else nearest_kind(nature.features, me.rules.kind)


def _first_sight(me: Thinker, glimpse: Glimpse) -> Sighting:
    return Sighting(glimpse.spot, f"{me.name} noticed {me.name_of(glimpse.id)} at {me.now_s:.0f} s.")


def _meet(me: Thinker, glimpse: Glimpse, sighting: Sighting) -> Iterator[Percept]:
    first = sighting.seen_s == LONG_AGO_S
    sighting.is_person = glimpse.nature is None
    if glimpse.nature:
        sighting.kind = _kind_of(me, glimpse.nature)
        if first and sighting.kind not in ("", glimpse.nature.kind):
            sighting.source += f" It is unfamiliar, and most like a {spaced(sighting.kind)}."
    memory.recall_meeting(me, glimpse.id)
    kind = me.rules.kind.get(sighting.kind, NO_KIND)
    if first and kind.noticed:
        yield Percept(Happening(kind.noticed, to=me.id, topic=glimpse.id), "saw")
    elif abs(me.attitude(glimpse.id)) >= judging.WORTH_NOTICE:
        yield Percept(
            Happening("meet" if sighting.is_person else "notice", to=me.id, topic=glimpse.id), "saw"
        )


def _strikes(me: Thinker, glimpse: Glimpse, sighting: Sighting) -> Iterator[Percept]:
    def is_fresh(what: str) -> bool:
        last_s = sighting.noted.get(what, LONG_AGO_S)
        sighting.noted[what] = me.now_s
        return me.now_s - last_s > APART_S

    if glimpse.rushing and is_fresh("rush"):
        yield Percept(Happening("rush", by=glimpse.id, to=me.id), "saw")
    for prop, nature in glimpse.brings:
        if (event := me.rules.kind.get(_kind_of(me, nature), NO_KIND).carried) and is_fresh(event):
            yield Percept(Happening(event, to=glimpse.id, topic=prop), "saw")
    for sense in glimpse.senses if glimpse.nature else ():
        own = getattr(glimpse.nature, sense, 0.0)
        value = getattr(me.rules.kind.get(sighting.kind, NO_KIND), sense) if own is None else own
        if abs(value) >= FAINTEST and is_fresh(sense):
            name = f"{'good' if value > 0 else 'bad'}_{sense}"
            yield Percept(Happening(name, to=me.id, topic=glimpse.id, strength=abs(value)), "noticed")
