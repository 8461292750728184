"""One actor's body, stepped in the order of Ken Perlin's "Building Virtual Actors Who Can Really Act"."""

from typing import Annotated

from motion.core.compiled import Record, kernel
from motion.core.rotations import put_quat, quat, rotate, yawed
from motion.core.scalars import DEGREE
from motion.core.vectors import UP, Vec3, put_vec, vec
from motion.eyes.attention import Attention, attend
from motion.eyes.gaze import Gaze, aim_eyes, direct_gaze
from motion.limbs.arms import (
    Arm,
    hand_drift,
    hand_over,
    hang_arm,
    move_arm,
    pose_arm,
    signal_arm,
    stir_fingers,
)
from motion.limbs.hand_pose import solve_hand_pose
from motion.limbs.landmarks import Landmarks
from motion.limbs.legs import Feet, hips_height, plant_foot
from motion.limbs.stances import HANGING, StanceChoice, Stances, choose_stance
from motion.moment import Moment
from motion.posture.breath import Breath, breathe
from motion.posture.controllers import Controllers, Posture, negotiate
from motion.posture.idle import Sway, bounce, shift_weight, tremble
from motion.posture.solver import Equations
from motion.posture.trunk import pose_trunk
from motion.rig import skeleton as bones
from motion.rig.figure import Figure, place_bone, turn_bone
from motion.rig.outside import Outside, blend_outside, follow_outside
from motion.rig.skeleton import on_side, sign_of
from motion.root import Root, follow_owner

OTHER_HAND_LAG_S = 0.16  # two hands never arrive together


class Repertoire(Record):
    """The tables that bodies share."""

    controllers: Controllers
    stances: Stances


class Body(Record):
    moment: Moment
    root: Root
    feet: Feet
    posture: Posture
    breath: Breath
    sway: Sway
    attention: Attention
    gaze: Gaze
    stance: StanceChoice
    arms: Annotated[list[Arm], 2]
    landmarks: Landmarks
    figure: Figure
    outside: Outside


@kernel
def step_body(body: Body, repertoire: Repertoire, scratch: Equations) -> None:
    # 1. Position and heading.
    follow_outside(body.outside, body.moment.dt)
    follow_owner(body.root, body.feet, body.outside, body.moment.dt)

    # 2. Joint angles and weight shift, negotiated by the competing controllers.
    _gather_signals(body)
    negotiate(body.posture, repertoire.controllers, body.moment, scratch)
    pose_trunk(body.figure, body.posture.angles)

    # 3. Where the hands must be. The feet stay where they were planted.
    choose_stance(body.stance, repertoire.stances, body.moment)

    # 4. Forward kinematics.
    _place_trunk(body)

    # 5. Inverse kinematics, last, because contacts are hard constraints.
    aim_eyes(body.gaze, body.figure)
    for side in range(2):
        plant_foot(body.figure, side, body.feet[side], body.posture.angles)
        _carry_arm(body, side, repertoire.stances)
        # An eye or limb that is posed from outside gives up its own aim by that much.
        blend_outside(body.figure, body.outside, on_side(bones.EYE, side), on_side(bones.TOES, side))
        blend_outside(
            body.figure, body.outside, on_side(bones.UPPER_ARM, side), on_side(bones.FINGERTIP, side)
        )


@kernel
def _gather_signals(body: Body) -> None:
    moment, signals = body.moment, body.posture.signals
    signals.breath = breathe(body.breath, moment)
    signals.sway = shift_weight(body.sway, moment)
    signals.bounce = bounce(moment)
    signals.tremble = tremble(moment)
    for side in range(2):
        signal_arm(signals, body.arms[side].shown, side)
    attend(body.attention, moment)
    direct_gaze(body.gaze, body.attention, body.root, moment, signals)


@kernel
def _place_trunk(body: Body) -> None:
    figure, angles = body.figure, body.posture.angles
    turn_bone(figure, bones.JAW, yawed(0.0))
    blend_outside(figure, body.outside, bones.HIPS, bones.JAW)

    heading = yawed(body.root.heading)
    hips = heading * quat(figure.local[bones.HIPS])
    shift = Vec3(angles.hips_left, 0.0, angles.hips_forward) * (figure.rig.leg_length / 100.0)
    over = vec(body.root.position) + rotate(heading, shift + Vec3(0.0, 0.0, figure.rig.rest[bones.HIPS, 2]))
    height = hips_height(figure, body.feet, over, hips, angles.knee_bend * DEGREE)
    turn_bone(figure, bones.HIPS, hips)
    put_quat(figure.rotation[bones.HIPS], hips)
    put_vec(figure.position[bones.HIPS], over + UP * height)

    for bone in range(bones.SPINE, bones.HEAD + 1):
        place_bone(figure, bone)
    for side in range(2):
        shoulder = on_side(bones.SHOULDER, side)
        blend_outside(figure, body.outside, shoulder, shoulder)
        place_bone(figure, shoulder)
        place_bone(figure, on_side(bones.UPPER_ARM, side))


@kernel
def _carry_arm(body: Body, side: int, stances: Stances) -> None:
    arm, moment, stance = body.arms[side], body.moment, stances.each[body.stance.current]
    role = 0 if sign_of(side) == moment.lead else 1
    if stance.uses[role]:
        solve_hand_pose(
            arm.goal, stance.hands[role], hand_drift(side, moment), body.figure, body.landmarks, side
        )
    else:
        hang_arm(arm.goal, body.posture.angles, side)
    stir_fingers(arm.goal, side, moment)
    hand_over(arm, body.stance.current if stance.uses[role] else HANGING, role * OTHER_HAND_LAG_S, moment)
    move_arm(arm, moment.dt)
    pose_arm(body.figure, side, arm.shown)
