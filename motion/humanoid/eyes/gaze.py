"""Saccades, and how the eyes, head and chest share a look. Yaw is to the left and pitch is down."""

import math

from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.rotations import pitched, rotate, turned, yawed
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_clamp, wrap
from motion.core.springs import Glide, Spring, follow, glide
from motion.core.trigonometry import atan2, hypot
from motion.core.vectors import FORWARD, UP, Vec3, across, between, dot, length, put_vec, unit, vec
from motion.humanoid.context import TickContext
from motion.humanoid.eyes.attention import NOTHING, SILENT, SPEAKING, Attention
from motion.humanoid.posture.angles import Signals
from motion.humanoid.root import Root
from motion.rig.figure import Figure, from_stage, offset_of, to_stage, turn_bone
from motion.rig.skeleton import EYE, HEAD, LEFT_SIDE, RIGHT_SIDE, on_side

# The main sequence: a saccade takes 21 ms, and 2.2 ms more for each degree.
SACCADE_BASE_S = 0.021
SACCADE_S_PER_RADIAN = 0.0022 / DEGREE
PURSUIT_LIMIT = 40.0 * DEGREE  # a second; anything faster is caught with a saccade
STEERED_LIMIT = 240.0 * DEGREE  # likewise, for the end of one that is in flight

# The head stays out of small shifts, and takes more of a turn than of a nod.
HEAD_JOINS_FROM, HEAD_JOINS_BY = 5.0 * DEGREE, 25.0 * DEGREE
HEAD_YAW_SHARE, HEAD_PITCH_SHARE, HEAD_SMALL_SHARE = 0.85, 0.6, 0.3
HEAD_HALF_LIFE_S, HEAD_S_PER_RADIAN, CHEST_HALF_LIFE_S = 0.18, 0.09, 0.5
NECK_TWIST, NECK_EASING = 66.0 * DEGREE, 25.0 * DEGREE
CHEST_SHARE, CHEST_JOINS_FROM, CHEST_JOINS_BY = 0.42, 10.0 * DEGREE, 100.0 * DEGREE

WALKERS_GLANCE, TALKING_WALKERS_GLANCE = 0.5, 0.8  # shares of a glance aside, since a walker minds the way
PEERING_SHARE = 0.27

FURTHEST_TURN, FURTHEST_TURN_MOVING = 125.0 * DEGREE, 90.0 * DEGREE  # standing; walking or seated
OVER_THE_SHOULDER = 200.0 * DEGREE  # something passing behind is followed this far before changing sides
EYE_YAW_LIMIT, EYE_UP_LIMIT, EYE_DOWN_LIMIT = 35.0 * DEGREE, 24.0 * DEGREE, 32.0 * DEGREE
EYE_LIMIT_SOFTNESS = 4.0 * DEGREE
IDLE_PITCH, IDLE_DISTANCE_M, NEAREST_M = 6.0 * DEGREE, 4.0, 0.2


class Gaze(NumpyRecord):
    eyes: Vector  # the point between the eyes, in stage space
    focus_yaw: float  # from the heading
    # The line of sight, in stage space.
    yaw: float
    pitch: float
    nearness: Spring  # one over the distance at which the eyes meet
    # The saccade in flight.
    start_yaw: float
    start_pitch: float
    end_yaw: float
    end_pitch: float
    saccade_s: float
    saccade_left_s: float
    shift: float  # the size of a saccade on the tick that it begins, else 0
    head_yaw: Glide
    head_pitch: Glide
    chest_yaw: Glide
    # Where the eyes ended up in the head, for the lids to follow.
    eye_yaw: float
    eye_pitch: float


@kernel
def direct_gaze(gaze: Gaze, attention: Attention, root: Root, ctx: TickContext, signals: Signals) -> None:
    """Move the line of sight, and ask the posture for the turn of head and chest that goes with it."""
    heading = root.heading
    focus_yaw, parallax, focus_pitch, distance = _find_focus(gaze, attention, root)
    gain = ctx.gains.gaze if attention.task_focus_s == 0.0 else 0.0
    dt, walking = ctx.dt, ctx.qualities.walking
    furthest = mix(FURTHEST_TURN, FURTHEST_TURN_MOVING, max(walking, ctx.qualities.seated))
    focus_yaw = clamp(focus_yaw, -furthest, furthest)
    walkers_share = TALKING_WALKERS_GLANCE if attention.role == SPEAKING else WALKERS_GLANCE
    aside = attention.glance_yaw * gain * mix(1.0, walkers_share, walking)
    widest = max(abs(aside), abs(attention.gestured_yaw))  # two reasons to look one way are one look
    yaw = focus_yaw + clamp(aside + attention.gestured_yaw, -widest, widest)
    pitch = focus_pitch + attention.glance_pitch * gain + attention.gestured_pitch
    _saccade(
        gaze, heading + yaw + parallax + attention.dart_yaw * gain, pitch + attention.dart_pitch * gain, dt
    )
    follow(gaze.nearness, 1.0 / distance, HEAD_HALF_LIFE_S, dt)

    slowness = 1.0 - 0.45 * ctx.manner.energy
    glance = hypot(
        attention.glance_yaw + attention.gestured_yaw, attention.glance_pitch + attention.gestured_pitch
    )
    joining = ramp(glance, HEAD_JOINS_FROM, HEAD_JOINS_BY)
    head_yaw = HEAD_YAW_SHARE * focus_yaw + mix(HEAD_SMALL_SHARE, HEAD_YAW_SHARE, joining) * (yaw - focus_yaw)
    chest_yaw = CHEST_SHARE * head_yaw * mix(0.4, 1.0, ramp(abs(head_yaw), CHEST_JOINS_FROM, CHEST_JOINS_BY))
    # Someone with nothing to do turns bodily to look round.
    if attention.kind == NOTHING and attention.role == SILENT:
        chest_yaw += PEERING_SHARE * attention.glance_yaw * gain * joining * (1.0 - walking)
    head_s = HEAD_HALF_LIFE_S * slowness + HEAD_S_PER_RADIAN * abs(head_yaw - gaze.head_yaw.trail.value)
    chest_yaw = glide(gaze.chest_yaw, chest_yaw, CHEST_HALF_LIFE_S * slowness, dt)
    # The head waits for the chest at the end of the neck's range, or it would whip the chest round.
    twist = soft_clamp(
        glide(gaze.head_yaw, head_yaw, head_s, dt) - chest_yaw, -NECK_TWIST, NECK_TWIST, NECK_EASING
    )
    signals.attention_yaw, signals.gaze_yaw = chest_yaw / DEGREE, (chest_yaw + twist) / DEGREE
    signals.gaze_pitch = glide(gaze.head_pitch, HEAD_PITCH_SHARE * pitch, head_s, dt) / DEGREE


@kernel
def _find_focus(gaze: Gaze, attention: Attention, root: Root) -> tuple[float, float, float, float]:
    """The focus's yaw from the heading, the further yaw from where the eyes are, its pitch and distance."""
    if attention.kind == NOTHING and attention.task_focus_s == 0.0:
        # The eyes go round a corner before the body does.
        gaze.focus_yaw = root.guide.wished_heading - root.heading
        yaw, pitch = gaze.focus_yaw + attention.absorbed_yaw, max(IDLE_PITCH, attention.absorbed_pitch)
        return yaw, 0.0, pitch, IDLE_DISTANCE_M
    focus = vec(attention.task_focus) if attention.task_focus_s > 0.0 else vec(attention.focus)
    # The head turns by the bearing from the root. From the eyes, its own turn would change the answer.
    from_root = across(focus - vec(root.position), UP)
    # Something overhead or underfoot has no clear bearing, and is taken to be just ahead.
    ahead = rotate(yawed(root.heading), FORWARD)
    way = unit(from_root + ahead * (3.0 * max(NEAREST_M - length(from_root), 0.0)))
    bearing = atan2(way.x, way.z)
    continued = gaze.focus_yaw + wrap(bearing - root.heading - gaze.focus_yaw)
    gaze.focus_yaw = continued if abs(continued) < OVER_THE_SHOULDER else wrap(continued)

    to_focus = focus - vec(gaze.eyes)
    to_focus += way * max(NEAREST_M - dot(to_focus, way), 0.0)
    yaw, pitch = _bearing(to_focus)
    return gaze.focus_yaw, wrap(yaw - bearing), pitch, length(to_focus)


@kernel
def _bearing(direction: Vec3) -> tuple[float, float]:
    return atan2(direction.x, direction.z), atan2(-direction.y, hypot(direction.x, direction.z))


@kernel
def _saccade(gaze: Gaze, yaw: float, pitch: float, dt: float) -> None:
    gaze.shift = 0.0
    if gaze.saccade_left_s <= 0.0:
        distance = hypot(yaw - gaze.yaw, pitch - gaze.pitch)
        if distance <= PURSUIT_LIMIT * dt:
            gaze.yaw, gaze.pitch = yaw, pitch
            return
        gaze.start_yaw, gaze.start_pitch, gaze.shift = gaze.yaw, gaze.pitch, distance
        gaze.end_yaw, gaze.end_pitch = yaw, pitch
        gaze.saccade_s = gaze.saccade_left_s = SACCADE_BASE_S + SACCADE_S_PER_RADIAN * distance
    gaze.saccade_left_s -= dt
    # It keeps up with a moving mark, but a new one has to wait for the next.
    most = STEERED_LIMIT * dt
    gaze.end_yaw += clamp(yaw - gaze.end_yaw, -most, most)
    gaze.end_pitch += clamp(pitch - gaze.end_pitch, -most, most)
    done = ramp(gaze.saccade_s - gaze.saccade_left_s, 0.0, gaze.saccade_s)
    gaze.yaw = mix(gaze.start_yaw, gaze.end_yaw, done)
    gaze.pitch = mix(gaze.start_pitch, gaze.end_pitch, done)


@kernel
def aim_eyes(gaze: Gaze, figure: Figure, in_head: tuple[float, float], with_head: float) -> None:
    """Turn the eyes in the placed head. Doing it last holds them on their mark however the head moves.

    By the share `with_head`, they go along with the head instead, at the yaw and pitch `in_head`.
    """
    middle = between(
        offset_of(figure, on_side(EYE, LEFT_SIDE)), offset_of(figure, on_side(EYE, RIGHT_SIDE)), 0.5
    )
    eyes = to_stage(figure, HEAD, middle)
    put_vec(gaze.eyes, eyes)
    sight = rotate(turned(gaze.yaw, gaze.pitch, 0.0), FORWARD)
    yaw, pitch = _bearing(from_stage(figure, HEAD, eyes + sight) - middle)
    # The far side of a turn must not wrap round to the near side while the head catches up.
    owed = gaze.focus_yaw - gaze.head_yaw.trail.value
    if abs(yaw) > 0.5 * math.pi:
        yaw = math.copysign(yaw, owed)
    yaw, pitch = mix(yaw, in_head[0], with_head), mix(pitch, in_head[1], with_head)
    gaze.eye_yaw = soft_clamp(yaw, -EYE_YAW_LIMIT, EYE_YAW_LIMIT, EYE_LIMIT_SOFTNESS)
    gaze.eye_pitch = soft_clamp(pitch, -EYE_UP_LIMIT, EYE_DOWN_LIMIT, EYE_LIMIT_SOFTNESS)
    for side in range(2):
        eye = on_side(EYE, side)
        vergence = (middle.x - offset_of(figure, eye).x) * gaze.nearness.value
        turn_bone(figure, eye, yawed(gaze.eye_yaw + vergence) * pitched(gaze.eye_pitch))
