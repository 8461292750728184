"""Postural controllers: each wants one thing, as strongly as the manner says, and all settle together."""

import math
from typing import Annotated

import numpy as np

from common.arrays import Floats
from motion.core.chance import wander
from motion.core.compiled import Channels, NumpyRecord, Vector, kernel
from motion.core.formulas import Formula, evaluate
from motion.core.scalars import clamp, mix
from motion.core.solver import Equations, Joints, add_wish, clear_wishes, settle
from motion.core.springs import Spring, follow
from motion.humanoid.context import TickContext
from motion.humanoid.posture.angles import Angles, Signals

MAX_CONTROLLERS = 64
HIPS_PITCH, HIPS_YAW = Angles.index["hips_pitch"], Angles.index["hips_yaw"]
HIPS_FORWARD, STRIDING_PITCH_DEG, STRIDING_FORWARD = Angles.index["hips_forward"], 0.5, 3.5
WAIST_YAW, CHEST_YAW, STOOPED_TWIST = Angles.index["waist_yaw"], Angles.index["chest_yaw"], 0.75
HIP_TWISTS_DEG, ALWAYS_TURNS_DEG = 33.0, 10.0
HIP_FOLDS_DEG, THIGH_BY_KNEE, SEATED_THIGH_DEG = 128.0, 0.79, 92.0
STRAIN_PER_LEG = 4.0

# How the manner changes the size and pace of the noise.
NOISE_SIZE_BY_ENERGY = 0.4
NOISE_SIZE_BY_RESTLESSNESS = 0.5
NOISE_PACE_BY_ENERGY = 0.5
HALF_LIFE_BY_ENERGY = -0.4
ACTING_BY_SWELL = 0.3
WALKING_STRAIN = 0.45  # a walker bows less deeply


class Controller(NumpyRecord):
    measure: Formula  # of Angles
    rest: float  # what it wants of an actor at ease
    wants: Formula  # of Qualities, added to `rest`
    wants_on_lead: Formula  # of Qualities, towards the actor's leading side
    by_activity: Formula  # of the Qualities that are not manner, so that no gain scales them
    follows: Formula  # of Signals, added with no delay
    weight: Formula  # of Qualities
    yields: float  # the share of its acting that it gives up to a hard reach
    most: float  # that all its wishes together may come to, or 0
    half_life_s: float
    noise: float
    noise_hz: float


class Controllers(NumpyRecord):
    count: int
    each: Annotated[list[Controller], MAX_CONTROLLERS]
    joints: Joints
    at_ease: Angles  # the arms of an actor with no mood


class Taken(Channels):
    """The degrees of pitch, yaw and roll that a base pose has used of each joint's range."""

    waist: Vector
    chest: Vector
    neck: Vector
    head: Vector


TAKEN_JOINTS = np.array(
    [Angles.index[f"{at}_{way}"] for at in Taken.index for way in ("pitch", "yaw", "roll")]
)


class Lived(NumpyRecord):
    """What the body asks of each controller with no feeling and no task."""

    held: Annotated[Floats, MAX_CONTROLLERS]  # taken up at the controller's own pace
    moving: Annotated[Floats, MAX_CONTROLLERS]  # and at once


class Posture(NumpyRecord):
    taken: Taken
    angles: Angles
    signals: Signals
    noise_time: float  # runs faster in a lively actor
    # The actor's style: how strongly each controller acts out the manner, and what it adds at rest.
    gain: Annotated[Floats, MAX_CONTROLLERS]
    habit: Annotated[Floats, MAX_CONTROLLERS]
    wanted: Annotated[list[Spring], MAX_CONTROLLERS]
    weight: Annotated[list[Spring], MAX_CONTROLLERS]


@kernel
def negotiate(
    posture: Posture,
    controllers: Controllers,
    lived: Lived,
    pulls: Floats,
    ctx: TickContext,
    equations: Equations,
) -> None:
    manner, qualities, dt = ctx.manner, ctx.qualities.values, ctx.dt
    posture.noise_time += dt * (1.0 + NOISE_PACE_BY_ENERGY * manner.energy)
    unrest = 1.0 + NOISE_SIZE_BY_ENERGY * manner.energy + NOISE_SIZE_BY_RESTLESSNESS * manner.restlessness
    slowness = 1.0 + HALF_LIFE_BY_ENERGY * manner.energy

    strain = min(STRAIN_PER_LEG * (posture.signals.stoop + posture.signals.stretch_forward), 1.0)

    clear_wishes(equations, controllers.joints)
    # A raised thigh leaves the pelvis less room to tip.
    thigh_deg = max(THIGH_BY_KNEE * posture.angles.knee_bend, SEATED_THIGH_DEG * ctx.qualities.seated)
    equations.high[HIPS_PITCH] = min(equations.high[HIPS_PITCH], HIP_FOLDS_DEG - thigh_deg)
    # A leg that trails in a stride leaves it no room to tip back, or to be thrust forward.
    equations.low[HIPS_PITCH] = mix(equations.low[HIPS_PITCH], STRIDING_PITCH_DEG, ctx.qualities.walking)
    equations.high[HIPS_FORWARD] = mix(equations.high[HIPS_FORWARD], STRIDING_FORWARD, ctx.qualities.walking)
    # And the pelvis turns only so far from either foot.
    most = max(posture.signals.rightmost_foot_yaw + HIP_TWISTS_DEG, -ALWAYS_TURNS_DEG)
    least = min(posture.signals.leftmost_foot_yaw - HIP_TWISTS_DEG, ALWAYS_TURNS_DEG, most)
    equations.high[HIPS_YAW] = min(equations.high[HIPS_YAW], most)
    equations.low[HIPS_YAW] = max(equations.low[HIPS_YAW], least)
    for joint in (WAIST_YAW, CHEST_YAW):  # a stooped back twists less, and the reach needs what is left
        equations.low[joint] *= mix(1.0, STOOPED_TWIST, strain)
        equations.high[joint] *= mix(1.0, STOOPED_TWIST, strain)
    for i in range(len(TAKEN_JOINTS)):
        joint = TAKEN_JOINTS[i]
        equations.low[joint] -= clamp(posture.taken.values[i], equations.low[joint], 0.0)
        equations.high[joint] -= clamp(posture.taken.values[i], 0.0, equations.high[joint])
    for i in range(controllers.count):
        controller = controllers.each[i]
        half_life_s = controller.half_life_s * slowness
        acting = evaluate(controller.wants, qualities)
        acting += ctx.lead * evaluate(controller.wants_on_lead, qualities)
        acting *= (1.0 - controller.yields * strain) * (1.0 + ACTING_BY_SWELL * ctx.qualities.swell)
        wanted = controller.rest + posture.habit[i] + acting * posture.gain[i] * ctx.gains.posture
        wanted += evaluate(controller.by_activity, qualities) + lived.held[i]
        wanted = follow(posture.wanted[i], wanted, half_life_s, dt)
        wanted += evaluate(controller.follows, posture.signals.values) + lived.moving[i]
        wanted += pulls[i] * (1.0 - controller.yields * max(strain, WALKING_STRAIN * ctx.qualities.walking))
        if controller.noise > 0.0:
            size = controller.noise * unrest * ctx.gains.noise
            wanted += size * wander(ctx.key, i, posture.noise_time * controller.noise_hz)
        if controller.most > 0.0:
            wanted /= math.sqrt(1.0 + (wanted / controller.most) ** 2)
        weight = follow(posture.weight[i], evaluate(controller.weight, qualities), half_life_s, dt)
        add_wish(equations, controller.measure, wanted, max(weight, 0.0))
    settle(equations, controllers.joints, posture.angles.values)
