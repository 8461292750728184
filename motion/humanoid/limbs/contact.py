"""A reaching hand that is held to an anchor: a place on the stage, on the set or on another actor."""

from typing import Annotated

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, Rotation, Vector, kernel
from motion.core.rotations import Quat, blend, inverse, put_quat, quat, rotate, unrotate
from motion.core.scalars import ease, ease_in, mix, ramp
from motion.core.vectors import Vec3, between, put_vec, vec
from motion.humanoid.limbs.hand_task import REACH, HandTask

# What it may be held to, apart from a bone of the other actor.
ON_THE_STAGE, ON_A_PIECE, HAND_IN_HAND, ARM_TO_ARM, BY_OWN_SHOULDER = -1, -2, -3, -4, -5
# How it meets another actor: where it fits their body, in their hand, or as far round them as its arm goes.
FITS, CLASPS, WRAPS = range(3)
BLOW_LANDS_AT = 0.66  # of an eased move. At its full speed, no wrist could stop so soon.
CARRIED_AFTER_S = (0.12, 0.45)  # from its landing. The trunk does not go with a passing touch.


class HandContact(NumpyRecord):
    serial: int  # of the hand's task. It lapses with that.
    bone: int
    piece: int
    # Of the wrist, in the anchor's frame. It goes from the first to the second.
    start: Vector
    end: Vector
    start_turn: Rotation
    end_turn: Rotation
    start_curl: Annotated[Floats, 5]
    end_curl: Annotated[Floats, 5]
    time_s: float
    seconds: float
    impact: bool  # it arrives at speed
    follows_through: bool  # it sets out so, since the last hold was an impact
    gripped: bool  # it has found where it fits, and stays there
    meets: int  # FITS, CLASPS or WRAPS
    aims: bool  # the trunk already makes for where a blow will land
    aim: Vector
    anchor: Vector  # where the end was, a tick ago


@kernel
def is_held(contact: HandContact, task: HandTask) -> bool:
    return task.kind == REACH and task.serial == contact.serial


@kernel
def keep_contact(contact: HandContact, task: HandTask, origin: Vec3, turn: Quat, dt: float) -> None:
    """The anchor is as the last tick left it, so the hand goes a tick further the way it was moving."""
    contact.time_s += dt
    progress, anchor = contact.time_s / contact.seconds, origin + rotate(turn, vec(contact.end))
    share, moved = ease(progress), anchor - vec(contact.anchor)
    if contact.impact:
        share = ease_in(progress, BLOW_LANDS_AT)
    elif contact.follows_through:
        share = 1.0 - ease_in(1.0 - min(progress, 1.0), BLOW_LANDS_AT)
    put_vec(task.target, origin + rotate(turn, between(vec(contact.start), vec(contact.end), share)) + moved)
    put_quat(task.rotation, turn * blend(quat(contact.start_turn), quat(contact.end_turn), share))
    for finger in range(5):
        task.curl[finger] = mix(contact.start_curl[finger], contact.end_curl[finger], share)
    put_vec(contact.anchor, anchor)
    if contact.aims:
        put_vec(task.foreseen, vec(contact.aim) - vec(task.target))
        return
    carried = 1.0 if contact.bone == ON_A_PIECE else ramp(contact.time_s - contact.seconds, *CARRIED_AFTER_S)
    for axis in range(3):  # or the trunk would lean after where it was
        task.smoothed_target[axis].value += carried * moved[axis]


@kernel
def move_goal(contact: HandContact, turn: Quat, shift: Vec3) -> None:
    """By this much in stage space. `turn` is the anchor's."""
    put_vec(contact.end, vec(contact.end) + unrotate(turn, shift))
    put_vec(contact.anchor, vec(contact.anchor) + shift)


@kernel
def grip_there(contact: HandContact, turn: Quat, shift: Vec3, hand_turn: Quat) -> None:
    move_goal(contact, turn, shift)
    put_quat(contact.end_turn, inverse(turn) * hand_turn * turn * quat(contact.end_turn))
    contact.gripped = True
