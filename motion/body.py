"""One actor's body, stepped in the order of Ken Perlin's "Building Virtual Actors Who Can Really Act"."""

from motion.core.compiled import kernel
from motion.core.scalars import DEGREE
from motion.eyes.attention import attend
from motion.eyes.gaze import aim_eyes, direct_gaze
from motion.gestures.pulls import GLANCE_DOWN, GLANCE_LEFT, play_pulls
from motion.limbs.arms import signal_arm
from motion.limbs.ownership import drive_arm
from motion.limbs.stances import choose_stance
from motion.limbs.stretching import ask_trunk_to_help, bend_spine_to_reach, sink_to_reach, spare_bend
from motion.posture.breath import breathe
from motion.posture.controllers import negotiate
from motion.posture.idle import bounce, shift_weight, tremble
from motion.posture.trunk import pose_trunk
from motion.rig.figure import place_upper_body
from motion.rig.outside import blend_outside_limbs, blend_outside_trunk, carry_outside_hips, follow_outside
from motion.state import Body, Repertoire, Scratch
from motion.talk import play_score
from motion.walking.footsteps import feet_twist, move_foot, overstride
from motion.walking.neighbours import Surroundings
from motion.walking.rhythm import swing_with_the_step
from motion.walking.sitting import sit_or_rise
from motion.walking.support import place_hips, place_leg
from motion.walking.travel import travel


@kernel
def step_body(body: Body, repertoire: Repertoire, around: Surroundings, scratch: Scratch) -> None:
    figure, moment = body.figure, body.moment

    # 1. Position and heading.
    travel(body, repertoire.carriage, around)

    # 2. Joint angles and weight shift, negotiated by the competing controllers.
    play_pulls(body.pulls, moment.dt)
    play_score(body.score, moment.dt)
    _gather_signals(body)
    negotiate(body.posture, repertoire.controllers, body.pulls.total, moment, scratch.equations)
    pose_trunk(figure, body.posture.angles)
    follow_outside(body.outside, moment.dt)
    blend_outside_trunk(figure, body.outside)

    # 3. Where the hands and feet must be.
    choose_stance(body.stance, repertoire.stances, moment)
    for side in range(2):
        move_foot(body.feet, side, body.gait, body.root, figure.rig, moment.dt)

    # 4. Forward kinematics.
    place_hips(body)
    carry_outside_hips(figure, body.outside, body.root.heading, moment.dt)
    place_upper_body(figure)

    # 5. Inverse kinematics, last, because contacts are hard constraints.
    spare = spare_bend(body.posture.angles)
    for side in range(2):
        spare = bend_spine_to_reach(figure, body.jobs[side], side, spare)
        sink_to_reach(figure, body.jobs[side], side, body.posture.signals.squat)
    aim_eyes(body.gaze, figure)
    for side in range(2):
        place_leg(body, side)
        drive_arm(body, side, repertoire.stances, scratch)
        blend_outside_limbs(figure, body.outside, side)


@kernel
def _gather_signals(body: Body) -> None:
    moment, signals, rig = body.moment, body.posture.signals, body.figure.rig
    signals.values.fill(0.0)
    swing_with_the_step(body.gait, body.root, rig.leg_length, moment, signals)
    was_settled = body.sitting.settled
    sit_or_rise(body.sitting, moment, signals)
    body.news |= body.sitting.settled and not was_settled

    at_leisure = (1.0 - body.gait.going.trail.value) * (1.0 - body.sitting.down.value)
    signals.sway = shift_weight(body.sway, moment) * at_leisure
    signals.bounce = bounce(moment) * at_leisure
    talk = body.score.now
    signals.breath, signals.tremble = breathe(body.breath, talk, moment), tremble(moment)
    signals.talk_nod, signals.talk_turn, signals.talk_tilt = talk.nod, talk.turn, talk.tilt
    for side in range(2):
        signal_arm(signals, body.arms[side].shown, side)
        ask_trunk_to_help(body.jobs[side], side, body.root, rig, moment, signals)
    moment.qualities.crouched = signals.squat
    signals.overstride = overstride(body.feet, body.root, rig.leg_length)
    signals.feet_yaw = feet_twist(body.feet, body.root.heading) / DEGREE

    attend(body.attention, moment, body.pulls.total[GLANCE_LEFT], body.pulls.total[GLANCE_DOWN])
    direct_gaze(body.gaze, body.attention, body.root, moment, signals)
