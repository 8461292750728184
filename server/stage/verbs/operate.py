"""Playing a machine."""

import math

from motion.api import BUTTONS, STICK, HandShape, envelope, eyes, hands, placement
from motion.core.vectors import Vec3
from server import cues
from server.stage.scheduler import ActionContext
from server.stage.set.furniture import MACHINE_CONTROLS, MACHINE_SCREEN
from server.stage.state.action import ActionError
from server.stage.state.occupancy import claims_on
from server.stage.verbs.gesture import perform
from server.stage.verbs.reach import require_height
from server.stage.verbs.routing import go
from server.stage.verbs.using import claim_free_hands, in_front_of, is_due, require_shape, seconds_left
from server.stage.verbs.walk import get_up

NATURAL_S, STANDS_OFF_ARMS, OTHER_HAND_LATER_S = 18.0, 0.68, 0.15
ENGLISH = {"play_swerve": 4, "play_swerve_back": 4, "play_hunch": 4, "play_wince": 1, "play_grin": 1}
ACROSS_THE_SCREEN, UP_THE_SCREEN = 0.14, 0.04  # shares of the machine's width and height


# For the left hand, and the right.
CONTROLS = (STICK, BUTTONS)
CONTACTS = (
    hands.Contact(Vec3(-0.2, -0.12, 1), Vec3(0.6, 1, 0), Vec3(0.85, -0.28, 0)),
    hands.Contact(Vec3(-0.2, -0.1, 1), Vec3(0.2, 1, 0), Vec3(1.55, -0.55, 0)),
)
SHAPES = (HandShape((0.4, 0.5, 0.56, 0.62, 0.68), 0.2), HandShape((0.1, 0.27, 0.28, 0.26, 0.24), 0.6))


def operate(ctx: ActionContext, cue: cues.Operate) -> bool:
    layout, machine = ctx.world.set, ctx.action.thing
    require_shape(ctx, machine, "machine")
    if ctx.state.heading_for != machine and (claims := claims_on(ctx.world, machine, ctx.who)):
        raise ActionError("thing_taken", f'"{machine}" is taken by "{next(iter(claims.values()))}".')
    if all(ctx.state.holding):
        raise ActionError("hands_full", f'The hands of "{ctx.who}" are full. Put something down first.')
    stick = layout.point_of(machine, MACHINE_CONTROLS[0])
    require_height(ctx, stick)
    if ctx.has_moved("stick", stick):
        ctx.scheduler.start_again(ctx)
    ctx.state.heading_for = machine
    gap_m = STANDS_OFF_ARMS * placement.rig(ctx.body).arm_length
    if not (get_up(ctx) and go(ctx, "to the machine", lambda: in_front_of(ctx, machine, gap_m))):
        return False

    sides = claim_free_hands(ctx)
    ctx.once("touch", lambda: _touch_controls(ctx, sides))
    if not all(hands.has_arrived(ctx.body, side) for side in sides):
        return False
    if seconds_left(ctx, cue.seconds, NATURAL_S) > 0.0 and is_due(ctx, "played_s"):
        _play_on(ctx, sides)
    return is_due(ctx, "until_s")


def end_operating(ctx: ActionContext, error: ActionError | None) -> None:
    if ctx.action.sides:
        eyes.end_glance(ctx.body)


def _touch_controls(ctx: ActionContext, sides: list[int]) -> None:
    layout, machine, body = ctx.world.set, ctx.action.thing, ctx.body
    for side in sides:
        control = layout.point_of(machine, MACHINE_CONTROLS[side])
        wrist, hand = hands.wrist_for(body, side, CONTACTS[side], control, layout.yaw(machine) + math.pi)
        move_s = envelope.reach_time_s(body, side, wrist) + OTHER_HAND_LATER_S * side
        hands.reach(body, side, hands.HandGoal(wrist, SHAPES[side], hand, move_s, CONTROLS[side]))
        ctx.action.side = side
    eyes.glance_at(body, layout.point_of(machine, MACHINE_SCREEN), 3.0)


def _play_on(ctx: ActionContext, sides: list[int]) -> None:
    """The body follows the game, and the eyes dart after it."""
    dice = ctx.dice(ctx.stage.tick)
    for side in sides:
        hands.work_control(ctx.body, side)
    name = dice.choices(list(ENGLISH), list(ENGLISH.values()))[0]
    seconds = perform(ctx, cues.Gesture(ctx.who, name, size=dice.uniform(0.7, 1.2)), dice) * dice.uniform(
        0.7, 1.1
    )
    ctx.action.numbers["played_s"] = ctx.acted_s + seconds
    ctx.look_again_in(seconds)
    dart = Vec3(dice.uniform(-1, 1) * ACROSS_THE_SCREEN, dice.uniform(-1, 1) * UP_THE_SCREEN, 0.0)
    eyes.glance_at(ctx.body, ctx.world.set.point_of(ctx.action.thing, MACHINE_SCREEN + dart), seconds + 0.5)
