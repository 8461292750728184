"""What a seat and the table before it do to whoever sits there."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import mirrored, quat, rotate, yawed
from motion.core.scalars import DEGREE, clamp, mix, ramp, soft_max
from motion.core.vectors import FORWARD, LEFT, UP, Vec3, across, cross, dot, put_vec, sided, unit, vec
from motion.humanoid.limbs.arms import hovering
from motion.humanoid.limbs.foot import roll_foot
from motion.humanoid.limbs.hand_pose import PALM_CENTRE_PALMS, HandPose, elbow_above, place_hand
from motion.humanoid.limbs.stretching import SPINE_GIVES_MOST, move_by_spine
from motion.humanoid.state import Body
from motion.humanoid.walking.saddle import OFF, dangle
from motion.humanoid.yielding.scenery import past_the_edge
from motion.rig.figure import position_of
from motion.rig.skeleton import UPPER_ARM, on_side, sign_of
from motion.rig.solids import RIBS, SHOULDERS, centre_of, extent_m

BACKREST_SLOPE, GIVE_M, PASSES, LEANS_BACK_FROM = 0.14, 0.018, 2, (0.5, 0.95)
ELBOW_RADIUS_ARMS, HOVERS_ARMS, HOVERS_AT, LIFTED_TO_SLIDE_ARMS = 0.085, 0.12, 0.6, 0.14
STRETCHED_OUT_LEGS, LIFTED_M = (0.6, 0.49), 0.05  # such a foot keeps its own pitch
ELBOW_OUT = 0.48  # a tangent. One that hung straight down could not pass smoothly to either side.
# For each foot, the part of the way down to a seat in which it goes up to the rung.
ON_TO_THE_RUNG, HOOKED_PITCH = ((0.12, 0.55), (0.3, 0.7)), 16.0 * DEGREE


@kernel
def lean_on_backrest(body: Body) -> None:
    figure, sitting, solids = body.figure, body.sitting, body.landmarks.solids
    ahead, share = rotate(yawed(body.root.heading), FORWARD), ramp(sitting.down.value, *LEANS_BACK_FROM)
    outward = unit(ahead + UP * BACKREST_SLOPE)
    for _ in range(PASSES):
        for part in (RIBS, SHOULDERS):
            centre = centre_of(figure, solids, part)
            clear_m = dot(centre - vec(sitting.hips), outward) + sitting.back_m
            depth_m = soft_max(extent_m(figure, solids, part, outward) - clear_m, 0.0, GIVE_M)
            move_by_spine(figure, centre, outward * (share * depth_m), SPINE_GIVES_MOST)


@kernel
def lay_hand_on_table(body: Body, side: int, hand: HandPose, moved: Vec3) -> None:
    """`hand.at` is from the table's edge, straight ahead. The elbow comes down as far as the top."""
    figure, sitting, arm, sign = body.figure, body.sitting, body.arms[side], sign_of(side)
    arm_m, heading = figure.rig.arm_length, yawed(body.root.heading)
    lift_arms = HOVERS_ARMS * hovering(arm, HOVERS_AT) + LIFTED_TO_SLIDE_ARMS * sitting.sliding.value
    at = sided(vec(hand.at) + moved, sign) * arm_m + Vec3(0.0, lift_arms * arm_m, sitting.table_edge_m)
    turn = heading * mirrored(quat(hand.rotation), sign)
    wrist = across(vec(sitting.hips), UP) + UP * sitting.table_top_m + rotate(heading, at)
    wrist = wrist - rotate(turn, sided(PALM_CENTRE_PALMS, sign) * figure.rig.palm_length)
    wrist = past_the_edge(arm, figure, side, wrist)
    lowest_m = sitting.table_top_m + (ELBOW_RADIUS_ARMS + lift_arms / 2) * arm_m
    line = unit(wrist - position_of(figure, on_side(UPPER_ARM, side)))
    down = unit(across(UP * -1.0, line))
    aside = cross(line, down)
    aside = aside * math.copysign(ELBOW_OUT, dot(aside, rotate(heading, LEFT * sign)))
    elbow_way = elbow_above(figure, side, wrist, down + aside, lowest_m)
    place_hand(arm.goal, hand, figure, side, wrist, turn, elbow_way)
    arm.planted = True


@kernel
def seat_foot(body: Body, side: int) -> None:
    """A planted foot of someone on a high seat goes on to its toes or up to a rung, or dangles."""
    foot, sitting = body.feet[side], body.sitting
    if sitting.heel_pitch > 0.0:
        ahead_m = dot(vec(foot.footprint) - vec(sitting.hips), rotate(yawed(body.root.heading), FORWARD))
        raised = ramp(ahead_m / body.figure.rig.leg_length, *STRETCHED_OUT_LEGS)
        raised *= ramp(sitting.down.value, *LEANS_BACK_FROM) * ramp(foot.placed.up, LIFTED_M, 0.0)
        raised *= max(sitting.heel_pitch - max(foot.placed.heel, 0.0), 0.0) * (1.0 - sitting.sliding.value)
        roll_foot(foot, body.figure.rig.sole, foot.pitch + raised)
    if sitting.rung_m > 0.0:
        _hook_foot_on_rung(body, side)
    if sitting.saddle.phase != OFF or sitting.perched:
        dangle(body.figure, side, foot, sitting.down.value)


@kernel
def _hook_foot_on_rung(body: Body, side: int) -> None:
    foot, rig, order = body.feet[side], body.figure.rig, int(sign_of(side) != body.context.lead)
    first, last = ON_TO_THE_RUNG[order]
    progress = clamp((body.sitting.down.value - first) / (last - first), 0.0, 1.0)
    lifted, drawn_back = ramp(progress, 0.0, 1.0), ramp(body.sitting.down.value, last, 1.0)
    roll_foot(foot, rig.sole, mix(foot.pitch, HOOKED_PITCH, lifted))
    back = rotate(yawed(body.root.heading), FORWARD * -body.sitting.rung_behind_m)
    put_vec(foot.ankle, vec(foot.ankle) + UP * (body.sitting.rung_m * lifted) + back * drawn_back)
