"""A blow of the fist on a table."""

from common.names import actor_id
from motion.api import contacts, hands, manner, placement, touch, weigh
from motion.core.rotations import rotate, yawed
from motion.core.scalars import clamp, mix
from motion.core.vectors import UP, Vec3
from motion.rig.skeleton import UPPER_ARM, on_side, sign_of
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.set.falling import let_fly
from server.stage.state import places
from server.stage.state.action import HANDS, ActionError
from server.stage.verbs.reach import choose_hand, come_within_reach
from server.stage.verbs.using import accompany, be_noticed, require_shape

FORCE = {"always": 0.4, "forceful": 0.7, "listless": -0.3, "meek": -0.3}
RAISED_ARMS, RAISE_S, BLOW_S, STAYS_S, JUMPS_M_S = (0.4, 0.8), 0.8, 0.23, 0.7, (0.3, 0.75)
FIST_M, BELOW_THE_SHOULDER_ARMS = 0.06, 0.85
HEIGHTS, FROM_THE_EDGE_M, ASIDE_ARMS = (0.4, 0.88), 0.16, 0.4  # shares of the height of the shoulders
# The side of the fist comes down.
ON_THE_TOP = hands.Contact(Vec3(-0.2, 0.05, 1.0), Vec3(1.0, 0.25, 0.2), Vec3(0.75, -0.1, -0.62))
COCKED, ELBOW = ON_THE_TOP._replace(fingers=Vec3(-0.2, 1.0, 0.55)), Vec3(0.65, -0.75, -0.2)


def parts_to_strike(ctx: ActionContext, cue: cues.Strike) -> list[str]:
    name = ctx.action.thing = actor_id(cue.on)
    require_shape(ctx, name, "table", "counter", "box")
    top_m = ctx.world.set.position(name).y + ctx.world.set.things[name].size[1]
    least_m, most_m = (share * placement.rig(ctx.body).rest[UPPER_ARM, 1] for share in HEIGHTS)
    if not least_m <= top_m - placement.position(ctx.body).y <= most_m:
        needs = f'"{ctx.who}" can strike a top from {least_m:.2f} to {most_m:.2f} m'
        raise ActionError("unsuitable", f'"{name}" is {top_m:.2f} m high, and {needs}.')
    ctx.action.side = choose_hand(ctx, cue.hand, None)
    if ctx.state.holding[ctx.action.side]:
        raise ActionError("hands_full", f'The {HANDS[ctx.action.side]} of "{ctx.who}" is full.')
    return [HANDS[ctx.action.side]]


def strike(ctx: ActionContext, cue: cues.Strike) -> bool:
    world, body, side, name = (
        ctx.world,
        ctx.body,
        ctx.action.side,
        places.require(ctx.world, ctx.action.thing),
    )
    force = ctx.action.numbers.setdefault("force", clamp(weigh(FORCE, manner.qualities(body)), 0.0, 1.0))
    arm_m = placement.rig(body).arm_length
    aside = rotate(yawed(placement.heading(body)), Vec3(sign_of(side) * ASIDE_ARMS * arm_m, 0.0, 0.0))
    spot = ctx.first(
        "spot", lambda: places.free_spot_on(world, name, touch.shoulders(body) + aside, FROM_THE_EDGE_M)
    )

    def send(contact: hands.Contact, place: Vec3, seconds: float, impact: bool = False) -> None:
        wrist, turn = hands.wrist_for(body, side, contact, place, placement.heading(body))
        goal = hands.HandGoal(wrist, world.library.shape["fist"], turn, seconds)
        contacts.hold(body, side, contacts.STAGE, goal, ELBOW, impact)

    def lift() -> None:
        shoulder = placement.joint_position(body, on_side(UPPER_ARM, side))
        height_m = (
            max(shoulder.y - BELOW_THE_SHOULDER_ARMS * arm_m, spot.y) + mix(*RAISED_ARMS, force) * arm_m
        )
        send(COCKED, spot._replace(y=height_m), RAISE_S)
        contacts.foresee(
            body, side, hands.wrist_for(body, side, ON_THE_TOP, spot, placement.heading(body))[0]
        )
        accompany(ctx, "pound")

    def land() -> None:
        for prop in world.set.props_on(name):
            let_fly(world.set, prop, UP * mix(*JUMPS_M_S, force))

    return (
        come_within_reach(ctx, "to the top", spot + UP * FIST_M)
        and ctx.once("lift", lift)
        and ctx.pause("lifting", RAISE_S)
        and ctx.once("blow", lambda: send(ON_THE_TOP, spot, BLOW_S, impact=True))
        and ctx.pause("falling", BLOW_S)
        and ctx.once("land", land)
        and be_noticed(ctx)
        and ctx.pause("stay", STAYS_S)
    )
