"""Who is using a thing of the set, or is on the way to."""

from motion.api import crowd
from server.stage.set.furniture import SITTING_PLACES
from server.stage.state.actor import ActorState
from server.stage.state.world import World


def things_used(state: ActorState) -> set[str]:
    """What an actor sits on, holds or uses, or has been sent to."""
    return {state.seat, *state.holding, *[name for a in state.actions for name in (a.thing, a.prop)]}


def places_in(world: World, name: str) -> int:
    """How many can use it at once. Anything but a bench, a sofa or a seesaw serves one."""
    return len(SITTING_PLACES.get(world.set.things[name].shape, ())) or 1


def claims_on(world: World, name: str, but: str) -> dict[int, str]:
    """The places of a thing that others have made theirs, and who has each."""
    claims = {
        state.place: who
        for who, state in world.actors.items()
        if who != but and name in (state.seat, state.heading_for)
    }
    return claims | {end: who for who, end in astride_of(world, name).items() if who != but}


def astride_of(world: World, name: str) -> dict[str, int]:
    """Those on a seesaw, or still getting off it, and the place of each."""
    if name not in world.set.things or world.set.things[name].shape != "seesaw":
        return {}
    ends = crowd.riders(world.bodies, world.set.slots[name])
    return {who: int(ends[state.slot] < 0) for who, state in world.actors.items() if state.slot in ends}
