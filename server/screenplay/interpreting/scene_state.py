"""How a scene stands, as far as it has been read: who is on, who sits and holds what, and who "she" is."""

from dataclasses import dataclass, field

from server.screenplay.interpreting.dressing import CHAIR, Dressing, Noun, Unclear
from server.screenplay.interpreting.people import People
from server.screenplay.play import Remark
from server.screenplay.words.lexicon import Lexicon
from server.screenplay.words.phrases import TextWord
from server.stage.set.furniture import SITTING_PLACES

HANDS = 2
SEX_OF_PRONOUN = {"he": "male", "him": "male", "his": "male", "she": "female", "her": "female"}


@dataclass
class SceneState:
    people: People
    lexicon: Lexicon
    dressing: Dressing
    speakers: list[str]  # all who will speak on stage in this scene
    not_understood: list[Remark]
    begun: bool = False  # someone has spoken

    present: list[str] = field(default_factory=list)  # these three as the scene opens
    found_seated: dict[str, str] = field(default_factory=dict)
    found_holding: dict[str, tuple[str, ...]] = field(default_factory=dict)

    on_stage: list[str] = field(default_factory=list)
    gone: set[str] = field(default_factory=set)
    moved: set[str] = field(default_factory=set)
    involved: set[str] = field(default_factory=set)  # in any move
    seats: dict[str, str] = field(default_factory=dict)
    holders: dict[str, str] = field(default_factory=dict)  # of each prop, oldest first
    handled: set[str] = field(default_factory=set)

    subjects: tuple[str, ...] = ()  # who last did or said something
    recent: list[str] = field(default_factory=list)  # who has been named, latest last
    it: str = ""

    def read(self, text: str) -> list[TextWord]:
        return self.people.read(text, {*self.speakers, *self.on_stage, *self.gone})

    def notice(self, who: str) -> None:
        self.recent = [*(other for other in self.recent if other != who), who]

    def need(self, who: str) -> None:
        """Whoever acts without having entered was there from the start, or has come back."""
        if who in self.on_stage:
            return
        self.on_stage.append(who)
        if who in self.gone:
            return
        self.present.append(who)
        person = self.people.by_id[who]
        if person.seat in self.dressing.things and person.seat not in self.seats.values():
            self.seats[who] = self.found_seated[who] = person.seat
        for prop in person.props:
            if self.dressing.is_prop(prop) and prop not in self.handled:
                self.found_holding[who] = (*self.found_holding.get(who, ()), prop)
                self.hold(who, prop)

    def leave(self, who: str) -> None:
        self.on_stage = [other for other in self.on_stage if other != who]
        self.gone.add(who)
        self.seats.pop(who, None)
        self.holders = {prop: holder for prop, holder in self.holders.items() if holder != who}

    def world(self) -> list[str]:
        """Those on stage, or before anyone has shown themselves, those who will speak."""
        return self.on_stage or [who for who in self.speakers if who not in self.gone]

    def meant_by(self, pronoun: TextWord, but: tuple[str, ...] = ()) -> str:
        sex = SEX_OF_PRONOUN[pronoun.text.removesuffix("'s")]
        about = [*self.on_stage, *self.recent[-2:]]
        for pool in (about, [who for who in self.speakers if who not in self.gone]):
            others = [who for who in dict.fromkeys(pool) if who not in but]
            for wanted in (sex, ""):
                fitting = [who for who in others if self.people.by_id[who].sex == wanted]
                if len(fitting) > 1:
                    latest = [who for who in self.recent if who not in but][-1:] if but else self.subjects
                    fitting = [who for who in fitting if who in latest]
                    if len(fitting) != 1:
                        raise Unclear(f'"{pronoun.written}" could be more than one character. Use the name.')
                if fitting:
                    return fitting[0]
        raise Unclear(f'Nobody in the scene fits "{pronoun.written}". Use the name.')

    def partner_of(self, who: str) -> str:
        """Whom they are most likely dealing with."""
        return next(
            (o for o in reversed([*self.on_stage, *self.recent]) if o != who and o in self.on_stage), ""
        )

    def held_by(self, who: str) -> list[str]:
        return [prop for prop, holder in self.holders.items() if holder == who]

    def hold(self, who: str, prop: str) -> None:
        self.holders.pop(prop, None)
        for spare in self.held_by(who)[: 1 - HANDS]:
            del self.holders[spare]
        self.holders[prop] = who
        self.handled.add(prop)
        self.dressing.things[prop].used = True
        self.it = prop

    def bring(self, who: str, prop: str) -> bool:
        """Has them hold it from their first appearance, unless it is known to be elsewhere."""
        thing = self.dressing.things[prop]
        brought = self.found_holding.get(who, ())
        busy = {*brought, *(prop for prop in self.handled if self.holders.get(prop, who) == who)}
        if prop in self.handled or thing.on or thing.given or len(busy) >= HANDS or who in self.gone:
            return False
        self.found_holding[who] = (*brought, prop)
        self.hold(who, prop)
        return True

    def surface(self) -> str:
        name = next((name for name, thing in self.dressing.things.items() if thing.is_surface), "")
        if name:
            self.dressing.things[name].used = True
        return name

    def free_seat(self, noun: Noun | None, beside: str = "") -> str:
        things = self.dressing.things
        sitters = list(self.seats.values())
        fitting = self.dressing.like(noun) if noun else [self.seats.get(beside, ""), *things]
        for name in fitting:
            shape = things[name].noun.shape if name else ""
            if shape in ("stool", "bench") and sitters.count(name) < len(SITTING_PLACES[shape]):
                things[name].used = True
                return name
        return self.dressing.add(noun or CHAIR)
