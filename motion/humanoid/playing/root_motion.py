"""Let a clip carry the root, and hand the root and the feet back to the gait."""

import math

from motion.core.compiled import kernel
from motion.core.joins import join_length_s
from motion.core.rotations import rotate, yawed
from motion.core.scalars import clamp, ease, mix, ramp, wrap
from motion.core.springs import follow
from motion.core.vectors import FORWARD, ORIGIN, UP, Vec3, across, dot, length, put_vec, vec
from motion.humanoid.base.footing import ankle_of
from motion.humanoid.base.pose import WARM_UP_TICKS
from motion.humanoid.base.tracks import LEGS, OWN, source_code
from motion.humanoid.limbs.foot import Foot, roll_foot
from motion.humanoid.root import LAG_S, LEAN_HALF_LIFE_S, Root
from motion.humanoid.state import Body
from motion.humanoid.walking.footsteps import move_foot
from motion.humanoid.walking.swing import lift_foot
from motion.rig.skeleton import HIPS

LEADS_FROM_M_S, TURN_COUNTS_M, JUST_BEGUN_S = (0.3, 0.7), 0.3, 0.1
STANDING_SHARE = 0.7  # with the hips any lower, the gait cannot take over in mid-step
WALKING_M_S = 0.3
IN_STEP_RATE = 2.0
STRIKES_AT_LEGS, LEAVES_AT_LEGS = (
    0.45,
    -0.7,
)  # how far ahead of the root a foot is as its stance begins and ends
# In its cycle. A foot is never put so late in it that the other has too little time left to swing.
EARLIEST_STANCE, LANDING_SOON = 0.06, 0.72
LATEST_STANCE, LATEST_DOUBLE_STANCE, LATEST_RUN_STANCE = 0.2, 0.1, 0.14
SWING_PITCH = (-0.3, 1.1)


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
    track = base.tracks[base.sources[LEGS]]
    speed = clip_step(body) * (1.0 / dt) if track.root_motion else ORIGIN
    source = source_code(base.tracks, base.sources[LEGS])
    if not legs.carries_root or source != legs.root_source:
        # A small difference is left to the join of the hips, and then the clip goes exactly where it did.
        lead = Vec3(root.velocity[0], root.turn.velocity, root.velocity[2]) - speed
        share = ramp(length(Vec3(lead.x, lead.y * TURN_COUNTS_M, lead.z)), *LEADS_FROM_M_S)
        put_vec(legs.root_lead, lead * share)
        legs.root_source, legs.root_since_s = source, 0.0
        if track.root_motion and track.ticks <= WARM_UP_TICKS + 1 and track.time_s < JUST_BEGUN_S:
            missed = (vec(track.last_root) - vec(track.step)) * (1.0 - share)
            moved = rotate(yawed(root.heading), across(missed, UP)) * body.figure.rig.leg_length
            put_vec(root.position, vec(root.position) + moved)
            root.heading += missed.y
    legs.root_since_s += dt
    # It gathers speed just as the legs take up the stride.
    speed += vec(legs.root_lead) * (1.0 - ease(legs.root_since_s / join_length_s(base.legs_join.distance)))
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
        body.gait.stepping = carried and length(vec(body.root.velocity)) > WALKING_M_S
        _keep_in_step(body)
        for foot in body.feet:
            home = vec(body.root.position) + rotate(yawed(body.root.heading), vec(foot.home))
            _plant(foot, home, body.root.heading + foot.home_yaw, body)
        track = base.tracks[base.sources[LEGS]]
        if track.is_gait and not (carried and track.root_motion):
            moved = vec(body.root.velocity) * body.context.dt
            put_vec(legs.belt, across(moved - clip_step(body), UP))
        legs.low = base.hips.last[1] - body.figure.floor < STANDING_SHARE * body.figure.rig.rest[HIPS, 1]
    elif legs.from_clip and not legs.low and base.upright > 0.5:
        _take_up_the_step(body)
    legs.from_clip, legs.carries_root = from_clip, carried


@kernel
def _plant(foot: Foot, footprint: Vec3, yaw: float, body: Body) -> None:
    put_vec(foot.footprint, footprint)
    foot.footprint_yaw, foot.planted, foot.planted_s = yaw, True, 1.0
    roll_foot(foot, body.figure.rig.sole, 0.0)
    put_vec(foot.last_ankle, vec(foot.ankle))


@kernel
def _keep_in_step(body: Body) -> None:
    """The gait's clock runs on with the clip's feet, for any arm that is still the actor's own."""
    gait, angle = body.gait, math.tau * body.gait.phase
    if gait.stepping:
        apart_legs = _ahead_legs(body, 0) - _ahead_legs(body, 1)
        miss = apart_legs - gait.step_legs.value * math.cos(angle)
        gait.phase -= IN_STEP_RATE * miss * math.sin(angle) * body.context.dt


@kernel
def _ahead_legs(body: Body, side: int) -> float:
    shown = body.base_pose.legs.feet[side].shown
    from_root = Vec3(shown.x, 0.0, shown.z) - vec(body.root.position)
    return dot(from_root, rotate(yawed(body.root.heading), FORWARD)) / body.figure.rig.leg_length


@kernel
def _take_up_the_step(body: Body) -> None:
    """Start the gait from where the clip has left the feet, in the same part of its cycle."""
    root, gait, footings, rig = body.root, body.gait, body.base_pose.legs.feet, body.figure.rig
    for side in range(2):
        shown, foot = footings[side].shown, body.feet[side]
        footprint = Vec3(shown.x, root.position[1] + foot.home[1], shown.z)
        _plant(foot, footprint, root.heading + wrap(shown.yaw - root.heading), body)
    left, right = footings[0].held, footings[1].held
    if left and right and not gait.stepping:
        return
    # The clock is set by the foot that is down, or if both or neither are, by the one in front.
    first = int(right if left != right else _ahead_legs(body, 1) > _ahead_legs(body, 0))
    cycle = LANDING_SOON
    if footings[first].held:
        through = ramp(_ahead_legs(body, first), STRIKES_AT_LEGS, LEAVES_AT_LEGS) if gait.stepping else 0.0
        latest = (
            LATEST_DOUBLE_STANCE
            if left and right
            else mix(LATEST_STANCE, LATEST_RUN_STANCE, gait.running.value)
        )
        cycle = clamp(through * gait.stance, EARLIEST_STANCE, latest)
    gait.stepping, gait.phase = True, (cycle + 0.5 * first) % 1.0
    gait.cycle_hz.value, gait.cycle_hz.velocity = gait.easy_cycle_hz, 0.0
    for side in range(2):
        footing, foot = footings[side], body.feet[side]
        if footing.held:  # it is rolled as the gait has it, which must not be taken for speed
            move_foot(body.feet, side, gait, root, rig, body.context.dt)
            put_vec(foot.last_ankle, vec(foot.ankle))
        else:
            foot.pitch = clamp(footing.shown.pitch, SWING_PITCH[0], SWING_PITCH[1])
            leap_m = body.base_pose.hips.last[1] - body.figure.floor - rig.rest[HIPS, 1]
            lower_m = max(min(leap_m, footing.shown.height), 0.0)  # the gait's hips are not in mid-leap
            put_vec(foot.ankle, ankle_of(footing.shown, rig.sole, body.figure.floor - lower_m))
            put_vec(foot.velocity, vec(root.velocity))
            lift_foot(foot, (gait.phase + 0.5 * side) % 1.0, gait.easy_cycle_hz)
