"""A body that kneels, sits on the floor, lies or leans: the keys' pose, laid over the one that stands.

The keys press a little into the floor and the support. Contacts then lift the body out, so that it rests on
them whatever its build.
"""

import math

from motion.core.compiled import kernel
from motion.core.rotations import (
    IDENTITY,
    Quat,
    blend,
    mirrored,
    put_quat,
    quat,
    rotate,
    turned,
    unrotate,
    yawed,
)
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_clamp, soft_max, soft_min
from motion.core.springs import follow
from motion.core.trigonometry import atan2, hypot
from motion.core.vectors import (
    ORIGIN,
    UP,
    Vec3,
    across,
    between,
    dot,
    length,
    put_vec,
    sided,
    unit,
    vec,
)
from motion.humanoid.eyes.attention import NOTHING
from motion.humanoid.limbs.foot import roll_offset, rolled_ankle, toe_bend_at
from motion.humanoid.limbs.ik import span_at
from motion.humanoid.limbs.legs import (
    STRAIGHTEST_KNEE,
    between_hips,
    highest_hips,
    hip_joint,
    leg_limb,
    pose_leg,
)
from motion.humanoid.limbs.stretching import SPINE_GIVES_MOST, move_by_spine, swing_bone
from motion.humanoid.resting.footwork import NO_FOOT
from motion.humanoid.seating import seat_foot
from motion.humanoid.state import Body
from motion.humanoid.support import knee_direction
from motion.humanoid.supported.blending import Blend, blend_keys
from motion.humanoid.supported.progress import move_along
from motion.humanoid.supported.table import MOST_UPRIGHT, LegPose, SupportKeys
from motion.rig.capsules import FIRST_OF_ARMS
from motion.rig.figure import (
    Figure,
    place_bone,
    place_upper_body,
    position_of,
    rotation_of,
    to_stage,
    turn_bone,
)
from motion.rig.skeleton import (
    HEAD,
    HIPS,
    NECK,
    SHOULDER,
    SPINE,
    UPPER_ARM,
    UPPER_CHEST,
    UPPER_LEG,
    on_side,
    sign_of,
)
from motion.rig.solids import PELVIS, RIBS, SHOULDERS, SKULL, centre_of, extent_m

KNEE_RADIUS_LEGS, TIGHTEST_KNEE, KNEE_NEARS_LEGS = 0.036, 148.0 * DEGREE, 0.12
GIVE_M, TAKES_OVER_BY = 0.018, 0.1  # the depth over which a contact takes the weight; a share of the pose
PASSES, ARM_REACHES, REACH_GIVE_M = 3, 0.975, 0.03
MATTRESS_GIVES_M, FLESH_GIVES_M = 0.009, 0.007
SHOULDER_BALL = 1.05  # a share of the radius of the upper arm
SLIDES_AHEAD_LEGS = 0.15  # the most that a pelvis goes past its key, after a support
BELOW_THE_TOP_M = (0.06, -0.04)  # a part of the trunk that is higher passes over a support
MOST_LEVELLING_DEG, HANGING_DEG = (-48.0, 40.0), 0.8
# As the body lands or pushes off, the trunk and then the head go on a little: degrees for each m/s².
JOLT_HALF_LIFE_S, JOLT_LEAN, JOLT_NOD, HARDEST_JOLT_M_S2 = 0.11, 1.0, 2.4, 9.0


@kernel
def advance_support(body: Body, table: SupportKeys) -> None:
    """Before the controllers meet: move on, and tell them how the trunk is tipped."""
    supported, ctx, signals = body.supported, body.context, body.posture.signals
    on_both_feet = body.rest.square and body.footwork.at_rest and body.footwork.side == NO_FOOT
    ready = on_both_feet and not body.gait.stepping and body.sitting.settled
    was_settled = supported.settled
    move_along(supported, table, ready, body.rest.sudden_s > 0.0, body.figure.rig.leg_length, ctx)
    body.has_event |= supported.settled and not was_settled
    if not supported.active:
        supported.share = supported.low = supported.tipped = supported.turned = supported.rise_m_s = 0.0
        put_vec(supported.moved, ORIGIN)
        supported.jolt.value, supported.jolt.velocity, supported.level = 0.0, 0.0, 1.0
        supported.pelvis_y = body.figure.position[HIPS, 1]
        return
    ctx.qualities.seated = max(ctx.qualities.seated, supported.low)
    body.figure.lap = max(body.figure.lap * (1.0 - supported.share), supported.low)
    attending = body.attention.kind != NOTHING or body.attention.task_focus_s > 0.0
    level = mix(supported.level, 1.0, follow(supported.attending, 1.0 * attending, 0.3, ctx.dt))
    pitch_deg = signals.gaze_pitch - level * supported.tipped / DEGREE
    limited_deg = soft_clamp(pitch_deg, MOST_LEVELLING_DEG[0], MOST_LEVELLING_DEG[1], 10.0)
    signals.gaze_pitch = mix(pitch_deg, limited_deg, ramp(abs(supported.tipped), 0.0, 0.3))
    signals.gaze_yaw -= supported.turned / DEGREE * supported.level
    signals.lean_forward += JOLT_LEAN * supported.jolt.value * supported.share
    signals.step_nod += JOLT_NOD * supported.jolt.value * supported.share
    signals.trunk_tipped = HANGING_DEG * supported.tipped / DEGREE


@kernel
def lay_keys_on_trunk(body: Body, table: SupportKeys, pose: Blend) -> None:
    """The figure holds the standing body's hips, and the controllers' turns of the spine."""
    figure, supported = body.figure, body.supported
    _begin_from_standing(body, pose)
    blend_keys(pose, supported, table, figure.rig)
    _turn_spine(body, pose)
    pitch = pose.trunk.pelvis_turn[1]
    _place_pelvis(body, pose, _to_stage(body, vec(pose.trunk.pelvis)), pitch)
    for side in range(2):
        put_vec(pose.ankles[side], _ankle(body, pose.legs[side ^ supported.side], side))
    for _ in range(PASSES):
        if pose.propped > 0.0:
            pitch = _prop_shoulders(body, pose, pitch)
        _rest_pelvis(body, pose)
    place_upper_body(figure)
    _rest_trunk(body, pose)

    supported.share, supported.low, supported.level = pose.share, pose.trunk.low, pose.trunk.level
    supported.tipped = pose.share * pitch + pose.trunk.spine[1]
    supported.turned = sign_of(supported.side) * (
        pose.share * pose.trunk.pelvis_turn[0] + pose.trunk.spine[0]
    )
    put_vec(supported.moved, _shoulders_moved(figure, pose, pitch))
    dt = body.context.dt
    rise_m_s = (figure.position[HIPS, 1] - supported.pelvis_y) / dt * ramp(pose.share, 0.0, TAKES_OVER_BY)
    pushed = clamp((rise_m_s - supported.rise_m_s) / dt, -HARDEST_JOLT_M_S2, HARDEST_JOLT_M_S2)
    follow(supported.jolt, pushed * (not body.rest.unseen), JOLT_HALF_LIFE_S, dt)
    supported.pelvis_y, supported.rise_m_s = figure.position[HIPS, 1], rise_m_s


@kernel
def _shoulders_moved(figure: Figure, pose: Blend, pitch: float) -> Vec3:
    """By the keys alone. The fall of a body that is low counts as sitting does."""
    hip_m, pelvis = figure.rig.rest[UPPER_LEG, 1], pose.trunk.pelvis
    back_m, tipped = figure.rig.rest[UPPER_ARM, 1] - hip_m, pose.share * pitch + pose.trunk.spine[1] / 2
    fall_m = pose.share * max(hip_m - pelvis[1], 0.0) + back_m * (1.0 - math.cos(tipped))
    return Vec3(0.0, -fall_m * (1.0 - pose.trunk.low), pose.share * pelvis[2] + back_m * math.sin(tipped))


@kernel
def lay_keys_on_leg(body: Body, pose: Blend, side: int) -> None:
    figure, sign = body.figure, sign_of(side)
    leg, heading = pose.legs[side ^ body.supported.side], yawed(body.root.heading)
    hip, ankle, pole = hip_joint(figure, side), vec(pose.ankles[side]), _knee_way(body, leg, side)
    # A knee that is on the floor stays just where it came down.
    knee = _kneeling_place(figure, side, ankle, pole)
    above_m = length(hip - knee) - length(leg_limb(figure, side).upper)
    down = ramp(above_m, KNEE_NEARS_LEGS * figure.rig.leg_length, GIVE_M) * ramp(
        pose.share, 0.0, TAKES_OVER_BY
    )
    pole = between(pole, unit(knee - between(hip, ankle, 0.5)), down)
    sole = heading * mirrored(turned(leg.yaw, leg.pitch, leg.roll), sign)
    pose_leg(figure, side, ankle, pole, sole, toe_bend_at(leg.pitch))


@kernel
def _to_stage(body: Body, point: Vec3) -> Vec3:
    return vec(body.root.position) + way_on_stage(body, point)


@kernel
def way_on_stage(body: Body, way: Vec3) -> Vec3:
    return rotate(yawed(body.root.heading), sided(way, sign_of(body.supported.side)))


@kernel
def _knee_way(body: Body, leg: LegPose, side: int) -> Vec3:
    return rotate(yawed(body.root.heading), sided(vec(leg.knee), sign_of(side)))


@kernel
def _begin_from_standing(body: Body, pose: Blend) -> None:
    figure, angles, trunk, root = body.figure, body.posture.angles, pose.trunk, vec(body.root.position)
    heading, sign = yawed(body.root.heading), sign_of(body.supported.side)
    trunk.values.fill(0.0)
    put_vec(trunk.pelvis, sided(unrotate(heading, to_stage(figure, HIPS, between_hips(figure)) - root), sign))
    put_vec(
        trunk.pelvis_turn, Vec3(sign * angles.hips_yaw, angles.hips_pitch, sign * angles.hips_roll) * DEGREE
    )
    trunk.level = trunk.freedom = 1.0
    for side in range(2):
        foot, leg = body.feet[side], pose.legs[side ^ body.supported.side]
        under_ankle = vec(foot.footprint) - UP * foot.natural[1] - root
        if body.sitting.down.value > 0.0:  # on the edge of a bed
            seat_foot(body, side)
            under_ankle += vec(foot.ankle) - rolled_ankle(foot, figure.rig.sole, foot.pitch)
        put_vec(leg.footprint, sided(unrotate(heading, under_ankle), sign_of(side)))
        leg.yaw, leg.pitch, leg.roll = sign_of(side) * (foot.yaw - body.root.heading), foot.pitch, 0.0
        put_vec(leg.knee, sided(unrotate(heading, knee_direction(body, side)), sign_of(side)))


@kernel
def _turn_spine(body: Body, pose: Blend) -> None:
    """The pelvis is no longer the controllers' to turn, so the waist does that for them."""
    figure, trunk, angles, sign = body.figure, pose.trunk, body.posture.angles, sign_of(body.supported.side)
    theirs = turned(angles.hips_yaw * DEGREE, angles.hips_pitch * DEGREE, angles.hips_roll * DEGREE)
    turn_bone(figure, SPINE, blend(IDENTITY, theirs, pose.share) * quat(figure.local[SPINE]))
    curve, neck = _turn(vec(trunk.spine) * (1.0 / 3.0), sign), _turn(vec(trunk.neck) * 0.5, sign)
    for bone in range(SPINE, UPPER_CHEST + 1):
        turn_bone(figure, bone, curve * blend(IDENTITY, quat(figure.local[bone]), trunk.freedom))
    for bone in (NECK, HEAD):
        turn_bone(figure, bone, neck * quat(figure.local[bone]))


@kernel
def _turn(angles: Vec3, sign: float) -> Quat:
    return mirrored(turned(angles.x, angles.y, angles.z), sign)


@kernel
def _place_pelvis(body: Body, pose: Blend, place: Vec3, pitch: float) -> None:
    figure, turn = body.figure, pose.trunk.pelvis_turn
    hips = yawed(body.root.heading) * _turn(Vec3(turn[0], pitch, turn[2]), sign_of(body.supported.side))
    turn_bone(figure, HIPS, hips)
    put_quat(figure.rotation[HIPS], hips)
    put_vec(figure.position[HIPS], place - rotate(hips, between_hips(figure)))


@kernel
def _ankle(body: Body, leg: LegPose, side: int) -> Vec3:
    sole = body.figure.rig.sole
    ankle = vec(leg.footprint) + rotate(yawed(leg.yaw), roll_offset(sole, leg.pitch, toe_bend_at(leg.pitch)))
    ankle = sided(ankle, sign_of(side)) + UP * body.feet[side].natural[1]
    return vec(body.root.position) + rotate(yawed(body.root.heading), ankle)


@kernel
def _prop_shoulders(body: Body, pose: Blend, pitch: float) -> float:
    """Tip the trunk and slide the pelvis, to put the shoulders over the support. Returns the new pitch."""
    figure, supported = body.figure, body.supported
    place_upper_body(figure)
    pelvis, ahead = to_stage(figure, HIPS, between_hips(figure)), way_on_stage(body, Vec3(0.0, 0.0, 1.0))
    back = between(position_of(figure, UPPER_ARM), position_of(figure, on_side(UPPER_ARM, 1)), 0.5) - pelvis
    back_m = hypot(back.y, dot(back, ahead))
    height_m = figure.floor + supported.top_m + pose.shoulders[0] / pose.propped - pelvis.y
    rise = soft_clamp(height_m / back_m, 0.0, MOST_UPRIGHT, 0.02)
    pitch += pose.propped * (math.acos(rise) - atan2(dot(back, ahead), back.y))
    wanted_m = supported.face_m + pose.shoulders[1] / pose.propped - back_m * math.sqrt(1.0 - rise * rise)
    wanted_m = soft_min(wanted_m, SLIDES_AHEAD_LEGS * figure.rig.leg_length + pose.trunk.pelvis[2], GIVE_M)
    slid_m = pose.propped * (wanted_m - dot(pelvis - vec(body.root.position), ahead))
    _place_pelvis(body, pose, pelvis + ahead * slid_m, pitch)
    return pitch


@kernel
def _kneeling_place(figure: Figure, side: int, ankle: Vec3, knee_way: Vec3) -> Vec3:
    """Where the knee would meet the floor."""
    floor = figure.floor + KNEE_RADIUS_LEGS * figure.rig.leg_length
    shin_m = length(leg_limb(figure, side).lower)
    along_m = math.sqrt(max(shin_m**2 - (ankle.y - floor) ** 2, 0.0))
    return Vec3(ankle.x, floor, ankle.z) + unit(across(knee_way, UP)) * along_m


@kernel
def _rest_pelvis(body: Body, pose: Blend) -> None:
    """On the legs, the knees, the heels, the floor and the support."""
    figure, share = body.figure, ramp(pose.share, 0.0, TAKES_OVER_BY)
    for side in range(2):
        hips, ankle, limb = position_of(figure, HIPS), vec(pose.ankles[side]), leg_limb(figure, side)
        highest = highest_hips(
            figure, side, ankle, across(hips, UP), rotation_of(figure, HIPS), STRAIGHTEST_KNEE
        )
        _move_hips(figure, UP * (share * (soft_min(hips.y, highest, GIVE_M) - hips.y)))
        knee = _kneeling_place(
            figure, side, ankle, _knee_way(body, pose.legs[side ^ body.supported.side], side)
        )
        for point, least_m in ((ankle, span_at(limb, TIGHTEST_KNEE)), (knee, length(limb.upper))):
            apart = hip_joint(figure, side) - point
            _move_hips(figure, unit(apart) * (share * soft_max(least_m - length(apart), 0.0, GIVE_M)))
    _move_hips(figure, _out_of_supports(body, PELVIS) * share)


@kernel
def _move_hips(figure: Figure, move: Vec3) -> None:
    put_vec(figure.position[HIPS], position_of(figure, HIPS) + move)


@kernel
def _out_of_supports(body: Body, part: int) -> Vec3:
    figure, supported, solids = body.figure, body.supported, body.landmarks.solids
    centre = centre_of(figure, solids, part)
    lowest_m = centre.y - extent_m(figure, solids, part, UP) + FLESH_GIVES_M
    push = UP * soft_max(figure.floor - lowest_m, 0.0, GIVE_M)
    face = way_on_stage(body, vec(supported.face))
    clear_m = (
        dot(centre - vec(body.root.position), face) + supported.face_m - extent_m(figure, solids, part, face)
    )
    clear_m += MATTRESS_GIVES_M * face.y * (part != SKULL)
    meets = max(ramp(centre.y - figure.floor - supported.top_m, *BELOW_THE_TOP_M), face.y)
    return push + face * (meets * soft_max(-clear_m, 0.0, GIVE_M))


@kernel
def _rest_trunk(body: Body, pose: Blend) -> None:
    """The spine and neck bend to lie on what is under them, to bring a hand to its support, and on a prop."""
    figure, solids, share = body.figure, body.landmarks.solids, ramp(pose.share, 0.0, TAKES_OVER_BY)
    for _ in range(PASSES):
        for role in range(2):
            if pose.bearing[role] > 0.0:
                shoulder = position_of(figure, on_side(UPPER_ARM, role ^ body.supported.side))
                to_hand = _to_stage(body, vec(pose.hands[role]) * (1.0 / pose.bearing[role])) - shoulder
                short_m = length(to_hand) - ARM_REACHES * figure.rig.arm_length
                short_m = mix(soft_max(short_m, 0.0, REACH_GIVE_M), short_m, pose.propping[role] ** 3)
                move = unit(to_hand) * (pose.bearing[role] ** 3 * short_m)
                move_by_spine(figure, shoulder, move, SPINE_GIVES_MOST / PASSES)
        for part in (RIBS, SHOULDERS):
            move = _out_of_supports(body, part) * share
            move_by_spine(figure, centre_of(figure, solids, part), move, SPINE_GIVES_MOST)
        for side in range(2):  # of someone who lies on it
            shoulder = position_of(figure, on_side(UPPER_ARM, side))
            lowest_m = figure.floor + body.supported.top_m * body.supported.face[1]
            lowest_m += figure.rig.capsules[FIRST_OF_ARMS].radii[0] * SHOULDER_BALL
            lift_m = soft_max(lowest_m - shoulder.y, 0.0, GIVE_M)
            move_by_spine(figure, shoulder, UP * (share * lift_m), SPINE_GIVES_MOST)
        swing_bone(figure, NECK, centre_of(figure, solids, SKULL), _out_of_supports(body, SKULL) * share)
        place_bone(figure, HEAD)
    for role in range(2):
        if pose.on_elbow[role] > 0.0:
            _prop_on_elbow(body, pose, role)


@kernel
def _prop_on_elbow(body: Body, pose: Blend, role: int) -> None:
    """The shoulder rides up or down on the upper arm, so that the elbow stays where it is."""
    figure, side = body.figure, role ^ body.supported.side
    arm, elbow = on_side(UPPER_ARM, side), _to_stage(body, vec(pose.hands[role]) * (1.0 / pose.bearing[role]))
    for _ in range(PASSES):
        apart = position_of(figure, arm) - elbow
        short_m = soft_clamp(length(vec(figure.rig.offset[arm + 1])) - length(apart), -0.02, 0.02, 0.005)
        move = unit(apart) * (short_m * pose.on_elbow[role] ** 3)
        swing_bone(figure, on_side(SHOULDER, side), position_of(figure, arm), move)
        place_bone(figure, arm)
