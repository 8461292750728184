"""A reaching hand that is held to another actor, or moves in step with another's hand."""

from typing import Annotated

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, Rotation, Vector, kernel
from motion.core.rotations import IDENTITY, blend, put_quat, quat, rotate
from motion.core.scalars import ease, mix
from motion.core.vectors import ORIGIN, between, put_vec, vec
from motion.humanoid.limbs.hand_task import REACH, HandTask
from motion.rig.figure import Figure, position_of, rotation_of

ON_THE_STAGE = -1


class HandContact(NumpyRecord):
    serial: int  # of the hand's task. It lapses with that.
    bone: int  # of the other actor, or ON_THE_STAGE
    # Of the wrist, from that bone. It goes from the first to the second.
    start: Vector
    end: Vector
    start_turn: Rotation
    end_turn: Rotation
    start_curl: Annotated[Floats, 5]
    end_curl: Annotated[Floats, 5]
    time_s: float
    seconds: float
    anchor: Vector  # where the end was, a tick ago


@kernel
def is_held(contact: HandContact, task: HandTask) -> bool:
    return task.kind == REACH and task.serial == contact.serial


@kernel
def keep_contact(contact: HandContact, task: HandTask, other: Figure, dt: float) -> None:
    """The other is as the last tick left it, so the hand goes one tick further the way that it was moving."""
    origin, turn = ORIGIN, IDENTITY
    if contact.bone != ON_THE_STAGE:
        origin, turn = position_of(other, contact.bone), rotation_of(other, contact.bone)
    contact.time_s += dt
    share, anchor = ease(contact.time_s / contact.seconds), origin + rotate(turn, vec(contact.end))
    wrist = origin + rotate(turn, between(vec(contact.start), vec(contact.end), share))
    put_vec(task.target, wrist + anchor - vec(contact.anchor))
    put_quat(task.rotation, turn * blend(quat(contact.start_turn), quat(contact.end_turn), share))
    put_vec(contact.anchor, anchor)
    for finger in range(5):
        task.curl[finger] = mix(contact.start_curl[finger], contact.end_curl[finger], share)
