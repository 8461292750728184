"""Who is using a thing of the set, or is on the way to."""

from motion.walking.saddle import OFF
from server.stage.company import Company, Part
from server.stage.set.furniture import SITTING_PLACES


def things_used(part: Part) -> set[str]:
    """What an actor sits on, holds or uses, or has been sent to."""
    return {part.seat, *part.holding, *[name for a in part.actions for name in (a.thing, a.prop)]}


def places_in(company: Company, name: str) -> int:
    """How many can use it at once. Anything but a bench or a seesaw serves one."""
    return len(SITTING_PLACES.get(company.set.things[name].shape, ())) or 1


def claims_on(company: Company, name: str, but: str) -> dict[int, str]:
    """The places of a thing that others have made theirs, and who has each."""
    claims = {
        part.place: who
        for who, part in company.parts.items()
        if who != but and name in (part.seat, part.heading_for)
    }
    return claims | {end: who for who, end in astride_of(company, name).items() if who != but}


def astride_of(company: Company, name: str) -> dict[str, int]:
    """Those on a seesaw, or still getting off it, and the place of each."""
    if name not in company.set.things or company.set.things[name].shape != "seesaw":
        return {}
    saddles = company.records["body"]["sitting"]["saddle"]
    on_it = (saddles["phase"] != OFF) & (saddles["piece"] == company.set.slots[name])
    return {
        who: int(saddles["end"][part.slot] < 0) for who, part in company.parts.items() if on_it[part.slot]
    }
