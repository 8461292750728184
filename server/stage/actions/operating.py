"""Playing a machine."""

import math
from typing import NamedTuple

from motion.core.rotations import aimed, mirrored, rotate, yawed
from motion.core.vectors import Vec3, sided
from motion.limbs.hand_pose import HandShape
from motion.limbs.job import BUTTONS, REACH, STICK
from motion.rig.skeleton import sign_of
from server.stage import cues
from server.stage.actions.action import HANDS, ActionError, Doing
from server.stage.actions.gesturing import perform
from server.stage.actions.moving import get_up
from server.stage.actions.reaching import glance_at, reach_time_s, require_height, send_hand
from server.stage.actions.routing import go
from server.stage.actions.using import claim_free_hands, in_front_of, is_due, require_shape, seconds_left
from server.stage.set.furniture import MACHINE_CONTROLS, MACHINE_SCREEN
from server.stage.set.users import claims_on

NATURAL_S, STANDS_OFF_ARMS, OTHER_HAND_LATER_S = 18.0, 0.68, 0.15
ENGLISH = {"play_swerve": 4, "play_swerve_back": 4, "play_hunch": 4, "play_wince": 1, "play_grin": 1}
ACROSS_THE_SCREEN, UP_THE_SCREEN = 0.14, 0.04  # shares of the machine's width and height


class Touch(NamedTuple):
    """A left hand on a control. Vectors are [outward, up, forward]."""

    control: int
    fingers: Vec3
    back: Vec3  # of the hand
    contact_palms: Vec3  # from the wrist, in the hand's frame
    shape: HandShape


TOUCHES = (
    Touch(
        STICK,
        Vec3(-0.2, -0.12, 1),
        Vec3(0.6, 1, 0),
        Vec3(0.85, -0.28, 0),
        HandShape((0.4, 0.5, 0.56, 0.62, 0.68), 0.2),
    ),
    Touch(
        BUTTONS,
        Vec3(-0.2, -0.1, 1),
        Vec3(0.2, 1, 0),
        Vec3(1.55, -0.55, 0),
        HandShape((0.1, 0.27, 0.28, 0.26, 0.24), 0.6),
    ),
)


def operate(doing: Doing, cue: cues.Operate) -> bool:
    layout, machine = doing.company.set, doing.action.thing
    require_shape(doing, machine, "machine")
    if doing.part.heading_for != machine and (claims := claims_on(doing.company, machine, doing.who)):
        raise ActionError("thing_taken", f'"{machine}" is taken by "{next(iter(claims.values()))}".')
    if all(doing.part.holding):
        raise ActionError("hands_full", f'The hands of "{doing.who}" are full. Put something down first.')
    stick = layout.point_of(machine, MACHINE_CONTROLS[0])
    require_height(doing, stick)
    if doing.has_moved("stick", stick):
        doing.agenda.start_again(doing)
    doing.part.heading_for = machine
    gap_m = STANDS_OFF_ARMS * doing.body.figure.rig.arm_length
    if not (get_up(doing) and go(doing, "to the machine", lambda: in_front_of(doing, machine, gap_m))):
        return False

    sides = claim_free_hands(doing)
    doing.once("touch", lambda: _touch_controls(doing, sides))
    if not all(doing.body.jobs[side].arrived for side in sides):
        return False
    if seconds_left(doing, cue.seconds, NATURAL_S) > 0.0 and is_due(doing, "played_s"):
        _play_on(doing, sides)
    return is_due(doing, "until_s")


def end_operating(doing: Doing, error: ActionError | None) -> None:
    if not set(HANDS).isdisjoint(doing.action.parts):
        doing.body.attention.errand_s = 0.0


def _touch_controls(doing: Doing, sides: list[int]) -> None:
    layout, machine = doing.company.set, doing.action.thing
    facing, palm_m = yawed(layout.yaw(machine) + math.pi), doing.body.figure.rig.palm_length
    for side in sides:
        touch, sign, doing.action.side = TOUCHES[side], sign_of(side), side
        hand = facing * mirrored(aimed(touch.fingers, touch.back), sign)
        wrist = layout.point_of(machine, MACHINE_CONTROLS[side]) - rotate(
            hand, sided(touch.contact_palms, sign) * palm_m
        )
        send_hand(
            doing, REACH, wrist, touch.shape, hand, reach_time_s(doing, wrist) + OTHER_HAND_LATER_S * side
        )
        doing.body.jobs[side].control = touch.control
    glance_at(doing, layout.point_of(machine, MACHINE_SCREEN), 3.0)


def _play_on(doing: Doing, sides: list[int]) -> None:
    """The body follows the game, and the eyes dart after it."""
    dice = doing.dice(doing.agenda.stage.tick)
    for side in sides:
        doing.body.jobs[side].busy = True
    name = dice.choices(list(ENGLISH), list(ENGLISH.values()))[0]
    seconds = perform(doing, cues.Gesture(doing.who, name, size=dice.uniform(0.7, 1.2)), dice) * dice.uniform(
        0.7, 1.1
    )
    doing.action.numbers["played_s"] = doing.acted_s + seconds
    doing.look_again_in(seconds)
    dart = Vec3(dice.uniform(-1, 1) * ACROSS_THE_SCREEN, dice.uniform(-1, 1) * UP_THE_SCREEN, 0.0)
    glance_at(doing, doing.company.set.point_of(doing.action.thing, MACHINE_SCREEN + dart), seconds + 0.5)
