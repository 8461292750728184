"""Set up a new actor's body and face. Its small habits come from its key, so they are the same every time."""

import math

from motion.core.chance import Dice, channel_key, uniform
from motion.core.scalars import DEGREE
from motion.face.expression import Face
from motion.limbs.landmarks import Landmarks
from motion.rig.proportions import Rig
from motion.rig.skeleton import FOOT, on_side, sign_of
from motion.state import Body

ANKLE_SPACING_LEGS = (0.24, 0.29)  # waiting people average 0.29
TOE_OUT_DEG = (6.0, 14.0)
LEAD_FOOT_AHEAD_LEGS = (0.015, 0.05)
FIRST_SHIFT_S = (4.0, 20.0)
FACE_ASYMMETRY = (0.04, 0.1)


def wake_body(body: Body, rig: Rig, landmarks: Landmarks, key: int, lead: float) -> None:
    """Stand a zeroed body at the origin, facing +Z. `lead` is 1 if it is left-handed, else -1."""
    body.figure.rig, body.landmarks = rig, landmarks
    habits = Dice.new()
    habits.key = channel_key(key, "habits")
    moment = body.moment
    moment.key, moment.lead = channel_key(key, "noise"), lead
    moment.wanted_gains.values[:] = 1.0

    spacing, stagger = uniform(habits, *ANKLE_SPACING_LEGS), uniform(habits, *LEAD_FOOT_AHEAD_LEGS)
    for side, foot in enumerate(body.feet):
        _, height, ahead = rig.rest[on_side(FOOT, side)]
        half_leg = sign_of(side) * rig.leg_length / 2
        foot.home[:] = spacing * half_leg, height, ahead + moment.lead * stagger * half_leg
        foot.print[:] = foot.ankle[:] = foot.last_ankle[:] = foot.home
        foot.yaw = foot.print_yaw = foot.home_yaw = sign_of(side) * uniform(habits, *TOE_OUT_DEG) * DEGREE
        foot.planted, foot.planted_s = True, 1.0
    body.ties.meeting = body.ties.seat = -1

    moment.leaks.dice.key = channel_key(key, "leaks")
    body.breath.dice.key = channel_key(key, "breath")
    body.breath.phase, body.breath.pace, body.breath.depth = uniform(habits, 0.0, 1.0), 1.0, 1.0
    body.sway.dice.key = channel_key(key, "sway")
    body.sway.goal, body.sway.resting = -moment.lead * uniform(habits, 0.5, 0.9), True
    body.sway.wait_s = uniform(habits, *FIRST_SHIFT_S)
    body.attention.dice.key = channel_key(key, "attention")
    body.attention.spell = uniform(habits, 1.0, 2.0)


def wake_face(face: Face, key: int) -> None:
    dice = face.blink.dice
    dice.key = channel_key(key, "blink")
    face.blink.wait_s, face.blink.age_s, face.blink.slowness = uniform(dice, 2.5, 5.0), math.inf, 1.0
    face.asymmetry = uniform(dice, *FACE_ASYMMETRY)
