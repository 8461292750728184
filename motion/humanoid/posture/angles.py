"""The unknowns that the postural controllers negotiate, and the signals that they can follow."""

from typing import Annotated

from common.arrays import Floats
from motion.core.compiled import Channels

Pair = Annotated[Floats, 2]  # left, right


class Angles(Channels):
    """Degrees from standing straight with hanging arms, unless a field says otherwise.

    Pitch tips forward, yaw turns left and roll lifts the left side. Joints that pull on each other stand
    together, which keeps the solver's matrix narrow.
    """

    hips_forward: float  # percent of leg length
    hips_pitch: float
    waist_pitch: float
    chest_pitch: float
    neck_pitch: float
    head_pitch: float
    arm_forward: Pair

    hips_left: float  # percent of leg length
    hips_roll: float
    waist_roll: float
    chest_roll: float
    neck_roll: float
    head_roll: float
    arm_out: Pair

    hips_yaw: float
    waist_yaw: float
    chest_yaw: float
    neck_yaw: float
    head_yaw: float

    knee_bend: float  # of the straighter leg
    knees_out: float
    shoulder_up: Pair
    shoulder_forward: Pair
    arm_twist: Pair  # inward, which swings the elbow out
    elbow: Pair
    forearm_turn: Pair  # from the palm facing the thigh towards it facing back
    wrist_flex: Pair
    wrist_side: Pair  # towards the thumb
    grip: Pair  # percent of the way from relaxed to a fist, or if negative to a flat hand


class Signals(Channels):
    """Rhythms and aims, made elsewhere in the body, that a controller can add to what it wants."""

    breath: float  # -1 empty to 1 full, in a resting breath
    sway: float  # 1 with the weight on the left foot, -1 on the right
    seated_sway: float  # the same, for someone seated
    support_left: float  # where between the feet that puts it, in percent of leg length from the root
    support_forward: float
    standing_attention_yaw: float  # `attention_yaw`, for someone who stands at leisure
    peering: float  # the same, either way, for one who looks round with nothing to do
    rocking: float  # from side to side, in a spell of it: about -1 to 1
    footing_yaw: float  # degrees by which the feet are set to the left of the heading
    bounce: float  # a spring in the knees, about -1 to 1
    tremble: float
    gaze_yaw: float  # the degrees that the eyes ask of the head
    gaze_pitch: float
    attention_yaw: float  # the degrees that they ask of the chest
    # The accents of speech, in degrees.
    talk_nod: float
    talk_turn: float
    talk_tilt: float
    # What gestures ask of the head, in degrees. The trunk goes a little way with it, and later.
    gesture_nod: float
    gesture_tilt: float
    # The walk, each about -1 to 1 at an ordinary pace.
    step_sway: float
    step_roll: float
    step_hip_twist: float
    step_chest_twist: float
    step_nod: float
    arm_swing: Pair
    forearm_swing: Pair
    hand_drag: Pair
    lean_forward: float  # degrees, into a start or a curve
    lean_left: float
    overstride: float  # leg lengths by which a foot is further behind than the hip alone allows
    feet_yaw: float  # degrees by which the feet point left of the heading, in a turn
    leftmost_foot_yaw: float  # each foot's own, less its natural turn outward
    rightmost_foot_yaw: float
    trunk_tipped: float  # degrees forward, by a supported posture
    rising: float  # 1 half way between sitting and standing
    # A gesture, in arm lengths from where the wrist has been held.
    hand_lift: Pair
    other_hand: Pair  # how far the far one has come up
    # Degrees by which a hanging arm is left behind by its shoulder.
    arm_trails_out: Pair
    arm_trails_forward: Pair
    arm_whim: Pair  # -1 to 1: how an arm at rest happens to lie just now
    arm_lie: Pair  # the same, for the way that it has hung this last half minute
    hand_accent: Pair  # `talk_nod`, as much as each hanging hand happens to take up
    # A reach.
    stoop: float  # leg lengths by which it is too low for the arm alone
    squat: float  # 1 for the floor
    squat_astride: float  # that, times the leg lengths by which one foot is ahead
    stretch_forward: float  # leg lengths by which it is too far
    stretch_left: float
    stretch_twist: float
    arm_lift: Pair  # 0 for a hanging arm, 1 for one straight up
    arms_high: float  # 1 for each hand that gestures over the head
    left_arm_higher: float
    arm_ahead: Pair  # 1 for an upper arm that points forward, and negative behind


JOINT_COUNT = Angles.length
