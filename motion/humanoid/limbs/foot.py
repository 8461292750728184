"""A foot, and how it rolls on the floor: over the heel, flat, over the ball, and off the toes."""

from typing import Annotated

from motion.core.compiled import Channels, NumpyRecord, Vector, kernel
from motion.core.rotations import rotate, yawed
from motion.core.scalars import DEGREE, soft_max
from motion.core.trigonometry import sine_and_cosine
from motion.core.vectors import FORWARD, LEFT, Vec3, put_vec, vec
from motion.rig.proportions import Sole
from motion.rig.skeleton import sign_of

TOES_BEND_MOST, TOE_SOFTNESS = 37.0 * DEGREE, 10.0 * DEGREE  # beyond the first, the toes themselves tip up
ONTO_TOE_TIPS = TOES_BEND_MOST - TOE_SOFTNESS


class Swing(NumpyRecord):
    """A foot's journey through the air."""

    lifted_at: float  # in the foot's own cycle
    progress: float
    seconds: float
    start: Vector
    start_velocity: Vector
    start_yaw: float
    start_swivel: float  # radians a second
    start_pitch: float
    start_toe_bend: float


class FootPlace(Channels):
    """From where a foot is when the actor stands square, in the frame of the root."""

    left: float
    up: float
    forward: float
    yaw: float
    knee_yaw: float
    heel: float


PLACE_CHANNELS = FootPlace.length


class Foot(NumpyRecord):
    """In stage space. Pitch lifts the heel."""

    natural: Vector  # where the ankle is when the actor stands square, from the root
    natural_yaw: float
    placed: FootPlace  # by a resting posture
    raised_heel: float
    tap: float  # more pitch, from a fidget
    home: Vector  # the two together, on the floor
    home_yaw: float
    # Where the ankle is, or will be once it lands, with the sole flat.
    footprint: Vector
    footprint_yaw: float
    planted: bool
    planted_s: float
    strike_pitch: float
    swing: Swing
    # Where it must be this tick.
    ankle: Vector
    yaw: float
    pitch: float
    toe_bend: float
    swivel: float  # radians a second, on its ball
    slack: float  # how much higher the ankle could be rolled
    last_ankle: Vector
    velocity: Vector


Feet = Annotated[list[Foot], 2]


@kernel
def find_home(foot: Foot, widened_m: float) -> None:
    put_vec(foot.home, vec(foot.natural) + Vec3(foot.placed.left + widened_m, 0.0, foot.placed.forward))
    foot.home_yaw = foot.natural_yaw + foot.placed.yaw


@kernel
def toe_bend_at(pitch: float) -> float:
    return max(pitch, 0.0) - soft_max(pitch - TOES_BEND_MOST, 0.0, TOE_SOFTNESS)


@kernel
def roll_offset(sole: Sole, pitch: float, toe_bend: float) -> Vec3:
    """How far the ankle is from its flat place, in the foot's own heading, with the pivot held still."""
    sine, cosine = sine_and_cosine(pitch)
    versine = 1.0 - cosine
    if pitch < 0.0:
        return Vec3(
            0.0,
            -sole.heel * sine - sole.ankle_height * versine,
            sole.ankle_height * sine - sole.heel * versine,
        )
    tip_sine, tip_cosine = sine_and_cosine(pitch - toe_bend)
    ball_height = sole.ankle_height - sole.ball_drop
    up = sole.ball * sine - sole.ball_drop * versine + sole.toes * tip_sine - ball_height * (1.0 - tip_cosine)
    ahead = (
        sole.ball * versine + sole.ball_drop * sine + sole.toes * (1.0 - tip_cosine) + ball_height * tip_sine
    )
    return Vec3(0.0, up, ahead)


@kernel
def rolled_ankle(foot: Foot, sole: Sole, pitch: float) -> Vec3:
    return vec(foot.footprint) + rotate(
        yawed(foot.footprint_yaw), roll_offset(sole, pitch, toe_bend_at(pitch))
    )


@kernel
def roll_foot(foot: Foot, sole: Sole, pitch: float) -> None:
    """Stand a planted foot on its print at this pitch."""
    foot.yaw = foot.footprint_yaw
    foot.pitch = pitch
    foot.toe_bend = toe_bend_at(pitch)
    put_vec(foot.ankle, rolled_ankle(foot, sole, pitch))


@kernel
def swivel_shift(sole: Sole, side: int, pitch: float, yaw: float, turn: float) -> Vec3:
    """How far a print moves as the foot turns on its ball or, with the heel high, on its toes."""
    pivot = FORWARD * (sole.ball + sole.toes * (pitch > ONTO_TOE_TIPS))
    pivot += LEFT * (sign_of(side) * sole.ball_out)
    return rotate(yawed(yaw), pivot) - rotate(yawed(yaw + turn), pivot)
