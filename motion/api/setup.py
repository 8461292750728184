"""Set up a new actor's body and face. Its small habits come from its key, so they are the same every time."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from common.tables import look_up
from motion.core.chance import Dice, channel_key, uniform
from motion.core.rotations import IDENTITY
from motion.core.scalars import DEGREE
from motion.humanoid.context import CONDITIONS, Gains, wanted_gain
from motion.humanoid.face.expression import Face
from motion.humanoid.gestures.keys import controller_targets
from motion.humanoid.limbs.crossing import NEITHER
from motion.humanoid.limbs.landmarks import Landmarks
from motion.humanoid.resting.choice import NO_POSTURE
from motion.humanoid.resting.footwork import ANKLES_BEHIND_LEGS, NARROWEST_LEGS, NO_FOOT
from motion.humanoid.resting.table import posture_rows
from motion.humanoid.state import Body
from motion.humanoid.supported.table import NO_WAY, STANDING
from motion.humanoid.walking.avoidance import MAX_LIKINGS
from motion.humanoid.walking.carriage import Carriage
from motion.humanoid.yielding.neighbour import NO_ONE
from motion.rig.proportions import Rig
from motion.rig.skeleton import FOOT, on_side, sign_of

ANKLE_SPACING_LEGS = (0.24, 0.29)  # waiting people average 0.29
TOE_OUT_DEG = (3.0, 10.0)
LEAD_FOOT_AHEAD_LEGS = (0.015, 0.05)
FIRST_SHIFT_S, FIRST_FIDGET_S = (4.0, 20.0), (10.0, 45.0)
FIRST_WANDER_HALF_LIFE_S = 0.45
FACE_ASYMMETRY = (0.04, 0.1)


class BodyStyle(NamedTuple):
    lead_side: int
    stance_width: float  # a multiple. It is taken up on entering.
    layers: dict[str, float]
    gait: dict[str, float]
    gains: dict[str, float]  # by controller
    habits: dict[str, float]
    postures: dict[str, float]  # multiples of the chance of each
    physique: dict[str, float]  # the conditions of age and build


def wake_body(body: Body, slot: int, rig: Rig, landmarks: Landmarks, key: int, style: BodyStyle) -> None:
    """Stand a zeroed body at the origin, facing +Z. Other bodies know it by its slot."""
    body.figure.rig = rig
    body.figure.local[:] = IDENTITY  # a hand may be placed from the other arm before that is posed
    body.landmarks = landmarks
    habits = Dice.new()
    habits.key = channel_key(key, "habits")
    ctx = body.context
    ctx.key = channel_key(key, "noise")
    apply_style(body, style)
    # The first posture is chosen on the first tick, and must know of any layer that is turned down.
    for layer, spring in enumerate(ctx.gain_springs):
        spring.value = wanted_gain(ctx, layer)

    spacing, stagger = uniform(habits, *ANKLE_SPACING_LEGS), uniform(habits, *LEAD_FOOT_AHEAD_LEGS)
    for side, foot in enumerate(body.feet):
        _, height, ahead = rig.rest[on_side(FOOT, side)]
        half_leg = sign_of(side) * rig.leg_length / 2
        foot.natural[:] = (
            max(spacing * style.stance_width, NARROWEST_LEGS) * half_leg,
            height,
            ahead + ctx.lead * stagger * half_leg - ANKLES_BEHIND_LEGS * rig.leg_length,
        )
        foot.natural_yaw = sign_of(side) * uniform(habits, *TOE_OUT_DEG) * DEGREE
        foot.footprint[:] = foot.ankle[:] = foot.last_ankle[:] = foot.home[:] = foot.natural
        foot.yaw = foot.footprint_yaw = foot.home_yaw = foot.natural_yaw
        foot.planted, foot.planted_s = True, 1.0
    body.relations.slot = slot
    body.relations.meeting = body.relations.seat = body.relations.beside = -1
    body.neighbour.slot = NO_ONE

    ctx.leaks.dice.key = channel_key(key, "leaks")
    body.breath.dice.key = channel_key(key, "breath")
    body.breath.phase = uniform(habits, 0.0, 1.0)
    body.breath.pace = 1.0
    body.breath.depth = 1.0
    body.sway.dice.key = channel_key(key, "sway")
    body.sway.goal = -ctx.lead * uniform(habits, 0.5, 0.9)
    body.sway.resting = True
    body.sway.wait_s = uniform(habits, *FIRST_SHIFT_S)
    body.rest.dice.key = channel_key(key, "rest")
    body.rest.fidget.due_s = uniform(habits, *FIRST_FIDGET_S)
    body.supported.dice.key = channel_key(key, "supported")
    body.supported.way, body.supported.goal, body.supported.settled = NO_WAY, STANDING, True
    body.pacing.dice.key = channel_key(key, "pacing")
    body.rest.example, body.footwork.side, body.crossing.on_top = NO_POSTURE, NO_FOOT, NEITHER
    body.wander.half_life_s = FIRST_WANDER_HALF_LIFE_S
    body.wander.dice.key = channel_key(key, "wander")
    body.conditions.dice.key = channel_key(key, "conditions")
    body.attention.dice.key = channel_key(key, "attention")
    body.attention.spell = uniform(habits, 1.0, 2.0)


def wake_face(face: Face, key: int) -> None:
    dice = face.blink.dice
    dice.key = channel_key(key, "blink")
    face.blink.wait_s = uniform(dice, 2.5, 5.0)
    face.blink.age_s = math.inf
    face.blink.slowness = 1.0
    face.asymmetry = uniform(dice, *FACE_ASYMMETRY)


def apply_style(body: Body, style: BodyStyle) -> None:
    """Raises UserError for a name that is not known."""
    posture, layers, gait = body.posture, body.context.wanted_gains.values, body.gait.bearing.style.values
    body.context.lead = sign_of(style.lead_side)
    posture.gain[:] = gait[:] = layers[:] = 1.0
    posture.habit[:] = 0.0
    for name, gain in style.layers.items():
        layers[look_up(name, Gains.index, "layer")] = gain
    for name, multiple in style.gait.items():
        gait[look_up(name, Carriage.index, "part of a gait")] = multiple
    for name, amount in style.physique.items():
        body.conditions.wanted[CONDITIONS.index(name)] = amount
    body.rest.likings[:] = 1.0
    for name, multiple in style.postures.items():
        body.rest.likings[look_up(name, posture_rows(), "posture")] = multiple
    controllers = controller_targets(style.lead_side)
    for name, gain in style.gains.items():
        for row, _ in look_up(name, controllers, "controller"):
            posture.gain[row] = gain
    for name, habit in style.habits.items():
        for row, sign in look_up(name, controllers, "controller"):
            posture.habit[row] += habit * sign


def set_likings(body: Body, likings: Iterable[tuple[int, float]]) -> None:
    """Other actors' slots, and how much it likes each, from -1 to 1. It keeps the strongest few."""
    relations = body.relations
    strongest = sorted(likings, key=lambda liking: -abs(liking[1]))[:MAX_LIKINGS]
    relations.liked_count = len(strongest)
    for i, (slot, liking) in enumerate(strongest):
        relations.liked[i], relations.liking[i] = slot, liking
