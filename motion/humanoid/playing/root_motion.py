"""Let a clip carry the root, and hand the root and the feet back to the gait."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import rotate, yawed
from motion.core.scalars import ease, ramp, wrap
from motion.core.springs import follow
from motion.core.vectors import ORIGIN, UP, Vec3, across, dot, length, put_vec, unit, vec
from motion.humanoid.base.footing import ankle_of
from motion.humanoid.base.tracks import LEGS, OWN, source_code
from motion.humanoid.limbs.foot import Foot, roll_foot
from motion.humanoid.root import LAG_S, LEAN_HALF_LIFE_S, Root
from motion.humanoid.state import Body
from motion.humanoid.walking.swing import lift_foot
from motion.rig.skeleton import HIPS

LEAD_LASTS_S = 0.6
STANDING_SHARE = 0.7  # with the hips any lower, the gait cannot take over in mid-step
WALKING_M_S = 0.3
SWING_BEGINS_LEGS, SWING_SPAN_LEGS, LATEST_SWING = (
    -0.45,
    1.3,
    0.55,
)  # how far along a lifted foot is taken to be


@kernel
def carries_root(body: Body) -> bool:
    index = body.base_pose.sources[LEGS]
    return index != OWN and body.base_pose.tracks[index].owns_legs and not body.external.owns_root


@kernel
def clip_step(body: Body) -> Vec3:
    """How far the clip on the legs moves the root in this tick: x, turn and z, on the stage."""
    base = body.base_pose
    step = vec(base.tracks[base.sources[LEGS]].step)
    leg_m = body.figure.rig.leg_length
    moved = Vec3(step.x * leg_m, 0.0, step.z * leg_m * stride_of(body))
    return rotate(yawed(body.root.heading), moved) + UP * step.y


@kernel
def stride_of(body: Body) -> float:
    return math.exp2(body.base_pose.colouring.now.stride * body.base_pose.legs.striding.value)


@kernel
def follow_clip(body: Body) -> None:
    """The speed that the root had beyond the clip's dies away. Its place is not made up afterwards."""
    base, legs, root, dt = body.base_pose, body.base_pose.legs, body.root, body.context.dt
    moves = base.tracks[base.sources[LEGS]].root_motion
    speed = clip_step(body) * (1.0 / dt) if moves else ORIGIN
    source = source_code(base.tracks, base.sources[LEGS])
    if not legs.carries_root or source != legs.root_source:
        put_vec(legs.root_lead, Vec3(root.velocity[0], root.turn.velocity, root.velocity[2]) - speed)
        legs.root_source, legs.root_since_s = source, 0.0
    legs.root_since_s += dt
    speed += vec(legs.root_lead) * (1.0 - ease(legs.root_since_s / LEAD_LASTS_S))
    _move_root(root, across(speed, UP), speed.y, dt)


@kernel
def _move_root(root: Root, velocity: Vec3, turning: float, dt: float) -> None:
    """The guide is left where it would be for this speed, so that steering can take over at any tick."""
    guide = root.guide
    put_vec(root.position, vec(root.position) + velocity * dt)
    put_vec(guide.position, vec(root.position) + velocity * LAG_S)
    put_vec(root.velocity, velocity)
    put_vec(guide.velocity, velocity)
    put_vec(guide.wish, ORIGIN)
    root.heading += turning * dt
    guide.heading = guide.wished_heading = root.heading
    root.turn.velocity, guide.ahead_of_feet = turning, 0.0
    for axis in range(3):
        root.travel[axis].velocity = root.velocity[axis]
        follow(root.acceleration[axis], 0.0, LEAN_HALF_LIFE_S, dt)


@kernel
def settle_who_has_legs(body: Body, carried: bool) -> None:
    """After the root has moved. While a clip has the legs, the gait's feet wait under the root."""
    base, legs = body.base_pose, body.base_pose.legs
    from_clip = base.sources[LEGS] != OWN
    put_vec(legs.belt, ORIGIN)
    if from_clip:
        body.gait.stepping = False
        for foot in body.feet:
            home = vec(body.root.position) + rotate(yawed(body.root.heading), vec(foot.home))
            _plant(foot, home, body.root.heading + foot.home_yaw, body)
        track = base.tracks[base.sources[LEGS]]
        if track.is_gait and not (carried and track.root_motion):
            moved = vec(body.root.velocity) * body.context.dt
            put_vec(legs.belt, across(moved - clip_step(body), UP))
        legs.low = base.hips.last[1] - body.figure.floor < STANDING_SHARE * body.figure.rig.rest[HIPS, 1]
    elif legs.from_clip and not legs.low:
        _take_up_the_step(body)
    legs.from_clip, legs.carries_root = from_clip, carried


@kernel
def _plant(foot: Foot, footprint: Vec3, yaw: float, body: Body) -> None:
    put_vec(foot.footprint, footprint)
    foot.footprint_yaw, foot.planted, foot.planted_s = yaw, True, 1.0
    roll_foot(foot, body.figure.rig.sole, 0.0)
    put_vec(foot.last_ankle, vec(foot.ankle))


@kernel
def _take_up_the_step(body: Body) -> None:
    """Start the gait from where the clip has left the feet, in the same part of its cycle."""
    root, gait, footings, rig = body.root, body.gait, body.base_pose.legs.feet, body.figure.rig
    way = unit(vec(root.velocity))
    for side in range(2):
        shown, foot = footings[side].shown, body.feet[side]
        footprint = Vec3(shown.x, root.position[1] + foot.home[1], shown.z)
        _plant(foot, footprint, root.heading + wrap(shown.yaw - root.heading), body)
    left_behind = dot(vec(body.feet[0].footprint) - vec(body.feet[1].footprint), way) < 0.0
    left, right = footings[0], footings[1]
    if left.held and right.held and length(vec(root.velocity)) < WALKING_M_S:
        return
    # The foot that is to swing is the one in the air, or if both or neither are, the one behind.
    side = int(left.held if left.held != right.held else not left_behind)
    foot, cycle = body.feet[side], gait.stance
    if not footings[side].held:
        ahead_legs = dot(vec(foot.footprint) - vec(root.position), way) / rig.leg_length
        along = LATEST_SWING * ramp(ahead_legs, SWING_BEGINS_LEGS, SWING_BEGINS_LEGS + SWING_SPAN_LEGS)
        cycle += (1.0 - cycle) * along
        put_vec(foot.ankle, ankle_of(footings[side].shown, rig.sole, body.figure.floor))
        put_vec(foot.velocity, ORIGIN)
        lift_foot(foot, cycle, gait.easy_cycle_hz)
    gait.stepping, gait.phase = True, (cycle + 0.5 * side) % 1.0
    gait.cycle_hz.value, gait.cycle_hz.velocity = gait.easy_cycle_hz, 0.0
