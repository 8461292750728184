"""What a hand has been given to do."""

from typing import Annotated

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, Rotation, Vector
from motion.core.springs import Glide, Spring

FREE, GESTURE, REACH, POINT = range(4)
NO_CONTROL, STICK, BUTTONS = range(3)


class HandTask(NumpyRecord):
    kind: int
    serial: int  # changes with each new task, which starts a move
    move_s: float  # how long that move takes; 0 leaves it to the distance and the mood
    tolerance_m: float  # a reach has arrived when it is this near, or has waited long enough
    overdue_s: float
    arrived: bool
    # A reach or a point, in stage space.
    target: Vector  # of the wrist
    has_rotation: bool  # if not, the hand keeps the turn that it arrives with
    rotation: Rotation
    has_elbow: bool  # if not, the mood places it
    elbow_way: Vector  # in arm space
    curl: Annotated[Floats, 5]
    spread: float
    # The trunk helps a reach through these, which ease in and out.
    effort: Glide
    effort_s: float  # its half-life
    smoothed_target: Annotated[list[Spring], 3]
    firmness: Spring  # 1 while the hand must not be moved, even to clear the body
    control: int  # what a reach has its hand on
    busy: bool  # working it
    eagerness: Spring
    sunk: Spring  # how far the hips have gone after it
    stretch: Vector  # and the shoulder
    foreseen: Vector  # from the target to where it will go next. The trunk goes after that.
    unaided: bool  # the trunk does not go after it
    strikes: bool  # its gesture has an impact
    carrying: bool
    load: int  # how it is carried, as a row of the stances' `carrying`
    carry_shift: Vector  # from that pose, in arm lengths
    span_m: float  # to the left wrist, for the right hand of two that share a load
    grip_curl: float
