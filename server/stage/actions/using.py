"""What the actions that use a thing of the set have in common."""

import math

from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD, Vec3
from server.stage import cues, places
from server.stage.actions.action import HANDS, ActionError, Doing
from server.stage.actions.routing import Goal
from server.stage.names import actor_id
from server.stage.set.furniture import FRONT, SITTING_PLACES
from server.stage.set.users import claims_on

USING = "using"  # in an action's steps while the activity proper goes on
NATURAL_SPREAD = 0.2


def note_thing(doing: Doing, cue: cues.Sit | cues.Ride | cues.Drink | cues.Eat | cues.Operate) -> None:
    doing.action.thing = actor_id(cue.on if isinstance(cue, cues.Sit | cues.Ride) else cue.target)


def require_shape(doing: Doing, name: str, *shapes: str, advice: str = "") -> None:
    if (shape := doing.company.set.things[places.require(doing.company, name)].shape) not in shapes:
        advice = advice or f'"{doing.action.kind}" needs a {" or a ".join(shapes)}.'
        raise ActionError("unsuitable", f'"{name}" is a {shape}. {advice}')


def claim_place(doing: Doing, name: str) -> int:
    """Make the nearest free place on a seat this actor's, unless it has one there."""
    company, part = doing.company, doing.part
    spots = SITTING_PLACES[company.set.things[name].shape]
    if name not in (part.seat, part.heading_for) or part.place >= len(spots):
        claims, here = claims_on(company, name, doing.who), places.spot(company, doing.who)
        if not (free := [place for place in range(len(spots)) if place not in claims]):
            others = " and ".join(f'"{other}"' for other in claims.values())
            raise ActionError("seat_taken", f'The seat "{name}" is taken by {others}.')
        part.place = min(free, key=lambda place: math.dist(here, company.set.point_of(name, spots[place])))
    part.heading_for = name
    return part.place


def in_front_of(doing: Doing, name: str, gap_m: float, aside: float = 0.0) -> Goal:
    """Facing a thing. `aside` is a share of its width."""
    yaw, front = doing.company.set.yaw(name), doing.company.set.point_of(name, FRONT._replace(x=aside))
    spot = front + rotate(yawed(yaw), FORWARD) * gap_m
    return Goal(Vec3(spot.x, float(doing.body.root.position[1]), spot.z), yaw + math.pi)


def claim_free_hands(doing: Doing) -> list[int]:
    """Take each hand that is empty, and return the sides that the action now has."""
    doing.once(
        "hands", lambda: doing.agenda.claim(doing, [HANDS[s] for s in (0, 1) if not doing.part.holding[s]])
    )
    return [side for side, hand in enumerate(HANDS) if hand in doing.action.parts]


def lasting_s(doing: Doing, asked_s: float | None, natural_s: float) -> float:
    return natural_s * doing.dice("lasting").lognormvariate(0, NATURAL_SPREAD) if asked_s is None else asked_s


def seconds_left(doing: Doing, asked_s: float | None, natural_s: float) -> float:
    """Mark the activity as begun, and say how much of its time remains."""
    numbers = doing.action.numbers
    doing.action.steps[USING] = True
    if "until_s" not in numbers:
        numbers["until_s"] = doing.acted_s + lasting_s(doing, asked_s, natural_s)
    return numbers["until_s"] - doing.acted_s


def is_due(doing: Doing, name: str) -> bool:
    """Whether the time in `numbers[name]` has come. If not, the action is woken when it does."""
    wait_s = doing.action.numbers.get(name, 0.0) - doing.acted_s
    if wait_s > 1e-6:
        doing.look_again_in(wait_s)
    return wait_s <= 1e-6
