"""Send a hand somewhere, and have it hold things. A side is 0 for the left and 1 for the right."""

import math
from typing import NamedTuple

from motion.core.rotations import Quat, aimed, mirrored, put_quat, quat, rotate, unrotate, yawed
from motion.core.vectors import FORWARD, Vec3, put_vec, sided, vec
from motion.humanoid.limbs.grips import UPRIGHT_IN_HAND, curl_round, grip_shape, lie_in_hand
from motion.humanoid.limbs.hand_pose import PALM_CENTRE_PALMS, HandShape
from motion.humanoid.limbs.hand_task import FREE, GESTURE, NO_CONTROL, POINT, REACH
from motion.humanoid.state import Body
from motion.rig.figure import position_of, rotation_of
from motion.rig.skeleton import HAND, SPINE, on_side, sign_of
from motion.world.props import LONG, WIDE, HeldProp

TRUNK_HALF_LIFE_SHARE = 0.38  # of the reach's time
EXACT_M, NEAR_ENOUGH_TO_GRASP_M = 0.0002, 0.012
CLOSE_S, OPEN_CURL = 0.25, 0.06
LONG_CLEARS_M, HIGHEST_GRIP = 0.08, 0.8


class HandGoal(NamedTuple):
    wrist: Vec3
    shape: HandShape
    rotation: Quat | None = None  # with none, the hand keeps the turn that it arrives with
    move_s: float = 0.0  # 0 leaves it to the distance and the mood
    control: int = NO_CONTROL  # what it is put on


class Contact(NamedTuple):
    """How a left hand lies on something that the actor faces. Vectors are [outward, up, forward]."""

    fingers: Vec3
    back: Vec3  # of the hand
    point_palms: Vec3  # that touches, from the wrist, in the hand's frame


def reach(body: Body, side: int, goal: HandGoal) -> None:
    task = body.hand_tasks[side]
    if math.dist(task.target, goal.wrist) > 0.01:
        task.effort_s = TRUNK_HALF_LIFE_SHARE * goal.move_s
    _send(body, side, REACH, goal)


def point(body: Body, side: int, target: Vec3, shape: HandShape) -> None:
    _send(body, side, POINT, HandGoal(target, shape))


def change_grip(body: Body, side: int, prop: HeldProp | None) -> None:
    """Close the fingers round a prop, or open them, where the hand is."""
    task = body.hand_tasks[side]
    shape = grip_shape(curl_round(prop, float(body.figure.rig.palm_length)) if prop else OPEN_CURL)
    reach(body, side, HandGoal(vec(task.target), shape, quat(task.rotation), CLOSE_S))


def open_where_it_is(body: Body, side: int) -> None:
    wrist, hand = position_of(body.figure, on_side(HAND, side)), rotation_of(body.figure, on_side(HAND, side))
    reach(body, side, HandGoal(wrist, grip_shape(OPEN_CURL, 0.6), hand, CLOSE_S))


def work_control(body: Body, side: int) -> None:
    body.hand_tasks[side].busy = True


def free(body: Body, side: int) -> None:
    """It goes back to its stance, or to carrying what it holds."""
    body.hand_tasks[side].kind = FREE


def hold(body: Body, side: int, prop: HeldProp, rotation: Quat) -> tuple[Vec3, Quat]:
    """Carry a prop that is now turned so. Returns its base and its turn, from the wrist, once upright.

    A wide one is given to the left hand, and takes the right too.
    """
    task = body.hand_tasks[side]
    palm_m = float(body.figure.rig.palm_length)
    task.carrying, task.load, task.span_m, task.carry_shift[:] = True, prop.load, 0.0, 0.0
    task.grip_curl = curl_round(prop, palm_m)
    if prop.load == WIDE:
        task.carry_shift[::2] = [size_m / 2 / body.figure.rig.arm_length for size_m in prop.size[::2]]
        other = body.hand_tasks[1 - side]
        other.carrying, other.load, other.grip_curl = True, WIDE, task.grip_curl
        other.span_m = prop.size[0] - 2.0 * PALM_CENTRE_PALMS.y * palm_m
    hand = rotation_of(body.figure, on_side(HAND, side))
    facing = unrotate(hand * UPRIGHT_IN_HAND, rotate(rotation, FORWARD))
    return lie_in_hand(prop, palm_m, sign_of(side), facing, grip_share(body, prop))


def grip_share(body: Body, prop: HeldProp) -> float:
    """How far up a prop is held. A long one then just clears the floor."""
    carried_m = float(body.figure.rig.rest[SPINE, 1]) - LONG_CLEARS_M
    return min(carried_m / prop.size[1], HIGHEST_GRIP) if prop.load == LONG else 0.5


def let_go(body: Body, side: int) -> None:
    body.hand_tasks[side].carrying = False


def wrist_for(body: Body, side: int, contact: Contact, place: Vec3, facing: float) -> tuple[Vec3, Quat]:
    """The wrist and hand that make a contact at a place."""
    sign = sign_of(side)
    hand = yawed(facing) * mirrored(aimed(contact.fingers, contact.back), sign)
    return place - rotate(hand, sided(contact.point_palms, sign) * body.figure.rig.palm_length), hand


def has_arrived(body: Body, side: int) -> bool:
    return body.hand_tasks[side].arrived


def is_gesturing(body: Body, side: int) -> bool:
    return body.hand_tasks[side].kind == GESTURE


def is_reaching(body: Body) -> bool:
    return any(task.kind == REACH for task in body.hand_tasks)


def _send(body: Body, side: int, kind: int, goal: HandGoal) -> None:
    task = body.hand_tasks[side]
    task.kind = kind
    task.serial += 1
    task.arrived = task.busy = task.has_elbow = task.unaided = False
    task.move_s, task.overdue_s = goal.move_s, 0.0
    task.control, task.foreseen[:] = goal.control, 0.0
    task.curl[:], task.spread = goal.shape.curl, goal.shape.spread
    task.has_rotation = goal.rotation is not None
    task.tolerance_m = NEAR_ENOUGH_TO_GRASP_M if task.has_rotation else EXACT_M
    put_vec(task.target, goal.wrist)
    if goal.rotation is not None:
        put_quat(task.rotation, goal.rotation)
