"""The hands of a body that kneels, sits on the floor, lies or leans."""

import math

from motion.core.compiled import kernel
from motion.core.rotations import Quat, blend, mirrored, quat, rotate, yawed
from motion.core.scalars import clamp, soft_clamp, soft_max
from motion.core.vectors import LEFT, UP, Vec3, across, between, length, sided, unit, vec
from motion.humanoid.free_hands import RESTS_BELOW_DRIFT, pose_hand
from motion.humanoid.limbs.arm_pose import arm_limb
from motion.humanoid.limbs.arms import hovering
from motion.humanoid.limbs.hand_life import regrip
from motion.humanoid.limbs.hand_pose import elbow_above, place_hand
from motion.humanoid.limbs.stances import HANGING
from motion.humanoid.state import Body
from motion.humanoid.supported.blending import eased, place_on_support
from motion.humanoid.supported.table import ON_ITSELF, ON_THE_TOP, STANDING, HandKey, SupportKeys
from motion.humanoid.supported_pose import way_on_stage
from motion.humanoid.yielding.scenery import past_the_edge
from motion.rig.figure import offset_of, position_of, to_stage
from motion.rig.skeleton import HAND, LOWER_LEG, UPPER_ARM, UPPER_LEG, on_side, sign_of

FIRST_OWNER = -1000  # below those of the resting postures
HOVERS_ARMS, HOVERS_AT = 0.16, 0.6  # it comes down on a surface from above, and is not dragged there
KNEE_TOP_LEGS = 0.082  # from its joint to the middle of a forearm that lies on it
DRAPED_UPPER_ARMS, RESTS_FROM_FOREARMS, STRAIGHTEST_DRAPE = 0.96, 0.3, 0.99  # the last is a cosine
DRAPE_SOFTNESS_M = 0.02
ELBOW_RADIUS_ARMS, WRIST_BELOW_ELBOW_ARMS = 0.07, 0.02  # since a wrist is thinner


@kernel
def is_supported_hand(body: Body, side: int, table: SupportKeys) -> bool:
    """Someone who only leans has a hand to spare for a mood's stance."""
    supported, role = body.supported, side ^ body.supported.side
    if not supported.active or supported.hands == STANDING:
        return False
    index = table.each[supported.hands].hand_from[role]
    if index == STANDING or not table.each[index].hands[role].used:
        return False
    bears = table.each[index].hands[role].surface != ON_ITSELF
    is_pinned = role == 0 and supported.face[0] != 0.0  # between the body and what it leans on
    return (
        bears or is_pinned or body.stance.current == HANGING or not supported.settled or supported.low > 0.5
    )


@kernel
def take_support(body: Body, side: int, table: SupportKeys) -> tuple[int, float]:
    """Returns the arm's owner, and how long a move to it should take. 0 leaves that to the distance."""
    supported, role = body.supported, side ^ body.supported.side
    index = table.each[supported.hands].hand_from[role]
    hand = table.each[index].hands[role]
    if hand.surface == ON_ITSELF and hand.forearm:
        _drape_over_the_knee(body, side, hand)
    elif hand.surface == ON_ITSELF:
        slides = hand.pose.drift < RESTS_BELOW_DRIFT
        pose_hand(body, side, hand.pose, regrip(hand.pose, body.posture.signals.arm_whim[side] * slides))
    else:
        _plant(body, side, table, hand.put_down_in)
    return FIRST_OWNER - hand.put_down_in, 0.0 if supported.settled else supported.hands_s


@kernel
def _plant(body: Body, side: int, table: SupportKeys, first: int) -> None:
    """Where the `first` key put it down, and from there as far as the later ones have slid it."""
    figure, arm, role = body.figure, body.arms[side], side ^ body.supported.side
    pose = table.each[first].hands[role].pose
    wrist, turn, elbow_way = _planted(body, side, table.each[first].hands[role])
    for k in range(first + 1, table.count):
        hand, progress = table.each[k].hands[role], body.supported.progress[k]
        if progress > 0.0 and hand.used and hand.put_down_in == first:
            slid, share = _planted(body, side, hand), eased(progress)
            wrist, turn = between(wrist, slid[0], share), blend(turn, slid[1], share)
            elbow_way = between(elbow_way, slid[2], share)
    top_m = body.supported.top_m * (table.each[first].hands[role].surface == ON_THE_TOP)
    lowest_m = figure.floor + top_m + ELBOW_RADIUS_ARMS * figure.rig.arm_length
    elbow_way = elbow_above(figure, side, wrist, elbow_way, lowest_m)
    wrist += rotate(turn, UP) * (hovering(arm, HOVERS_AT) * HOVERS_ARMS * figure.rig.arm_length)
    place_hand(arm.goal, pose, figure, side, past_the_edge(arm, figure, side, wrist), turn, elbow_way)
    arm.planted = True


@kernel
def _planted(body: Body, side: int, hand: HandKey) -> tuple[Vec3, Quat, Vec3]:
    """The wrist, the turn of the hand and the way that the elbow points, in stage space."""
    figure, sign, heading = body.figure, sign_of(side), yawed(body.root.heading)
    place = place_on_support(hand, side ^ body.supported.side, body.supported, figure.rig)
    place = vec(body.root.position) + way_on_stage(body, place)
    turn = heading * mirrored(quat(hand.pose.rotation), sign)
    if not hand.forearm:
        return place, turn, unit(rotate(heading, sided(vec(hand.pose.elbow), sign)))
    along = unit(across(rotate(turn, LEFT * sign), UP))
    along = unit(along - UP * (2.0 * WRIST_BELOW_ELBOW_ARMS))
    wrist = place + along * length(offset_of(figure, on_side(HAND, side)))
    shoulder = position_of(figure, on_side(UPPER_ARM, side))
    return wrist, turn, unit(across(place - shoulder, unit(wrist - shoulder)))


@kernel
def _drape_over_the_knee(body: Body, side: int, hand: HandKey) -> None:
    """The forearm lies on it, as near to the elbow as the shoulder's distance allows."""
    figure, arm, sign, heading = body.figure, body.arms[side], sign_of(side), yawed(body.root.heading)
    limb, shoulder, rig = arm_limb(figure, side), position_of(figure, on_side(UPPER_ARM, side)), figure.rig
    knee = to_stage(figure, on_side(UPPER_LEG, side), offset_of(figure, on_side(LOWER_LEG, side)))
    above_m = KNEE_TOP_LEGS * rig.leg_length + hovering(arm, HOVERS_AT) * HOVERS_ARMS * rig.arm_length
    rest = knee + UP * above_m + rotate(heading, sided(vec(hand.pose.at), sign)) * rig.arm_length
    line, span_m, upper_m, lower_m = (
        unit(rest - shoulder),
        length(rest - shoulder),
        length(limb.upper),
        length(limb.lower),
    )
    level_m = math.sqrt(max(upper_m**2 - span_m**2, 0.0))  # or a near knee would leave the elbow below it
    along_m = soft_max(span_m - DRAPED_UPPER_ARMS * upper_m, level_m, DRAPE_SOFTNESS_M)
    along_m = soft_clamp(along_m, RESTS_FROM_FOREARMS * lower_m, lower_m, DRAPE_SOFTNESS_M)
    cosine = clamp((span_m**2 + upper_m**2 - along_m**2) / (2.0 * span_m * upper_m), 0.0, STRAIGHTEST_DRAPE)
    elbow_way = unit(across(rotate(heading, sided(vec(hand.pose.elbow), sign)), line))
    elbow = shoulder + (line * cosine + elbow_way * math.sqrt(1.0 - cosine**2)) * upper_m
    wrist, turn = elbow + unit(rest - elbow) * lower_m, heading * mirrored(quat(hand.pose.rotation), sign)
    place_hand(arm.goal, hand.pose, figure, side, wrist, turn, elbow_way)
    arm.wanted_snug = 1.0
