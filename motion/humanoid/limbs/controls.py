"""A hand that stays on a control and is busy there: it works a stick, or taps buttons."""

import math

from motion.core.chance import noise
from motion.core.compiled import kernel
from motion.core.rotations import quat, rotate
from motion.core.scalars import ramp
from motion.core.springs import follow
from motion.core.vectors import FORWARD, UP, Vec3
from motion.humanoid.context import TickContext
from motion.humanoid.limbs.arm_pose import ArmPose
from motion.humanoid.limbs.hand_task import BUTTONS, REACH, STICK, HandTask

EAGERNESS_HALF_LIFE_S, EAGERNESS_BY_ENERGY = 0.15, 0.4
STICK_M, STICK_HZ, STICK_SNAP, STICK_NOISE = 0.02, 1.7, 3.5, 440
TAP_HZ, BURST_HZ, BUTTON_HZ, TAP_NOISE = 4.2, 0.7, 0.9, 444
TAP_M, TAP_CURL, TAP_FLEX, BETWEEN_BUTTONS_M = 0.008, 0.16, 0.1, 0.02


@kernel
def work_offset(task: HandTask, ctx: TickContext) -> Vec3:
    """How far the work takes the wrist from its target, in stage space."""
    wanted = 1.0 + EAGERNESS_BY_ENERGY * ctx.manner.energy if task.kind == REACH and task.busy else 0.0
    eagerness = follow(task.eagerness, wanted, EAGERNESS_HALF_LIFE_S, ctx.dt)
    if task.control == STICK:
        # A stick is thrown to its stops, not wafted.
        x = math.tanh(STICK_SNAP * noise(ctx.key, STICK_NOISE, ctx.time * STICK_HZ))
        z = math.tanh(STICK_SNAP * noise(ctx.key, STICK_NOISE + 1, ctx.time * STICK_HZ + 0.5))
        return Vec3(x, 0.0, z) * (STICK_M * eagerness)
    along = math.tanh(STICK_SNAP * noise(ctx.key, TAP_NOISE, ctx.time * BUTTON_HZ))
    aside = rotate(quat(task.rotation), FORWARD) * (BETWEEN_BUTTONS_M * along)
    return (aside + UP * (TAP_M * _lifted(ctx, 0))) * eagerness


@kernel
def tap(pose: ArmPose, task: HandTask, ctx: TickContext) -> None:
    if task.control == BUTTONS:
        pose.flex -= TAP_FLEX * task.eagerness.value * _lifted(ctx, 0)
        for finger in range(1, 3):
            pose.curl[finger] -= TAP_CURL * task.eagerness.value * _lifted(ctx, finger)


@kernel
def _lifted(ctx: TickContext, channel: int) -> float:
    """From 0 on the button to 1 above it. Taps come in bursts."""
    burst = ramp(noise(ctx.key, TAP_NOISE + 1 + channel, ctx.time * BURST_HZ), -0.25, 0.1)
    return burst * (0.5 + 0.5 * math.cos(math.tau * TAP_HZ * ctx.time))
