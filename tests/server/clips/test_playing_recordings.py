"""Other people's recordings, on the shortest and the tallest of the cast."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion.rig.skeleton import BONE_INDEX
from server.clips.excerpt import Excerpt
from server.clips.limits import MAX_HELD_FRAMES
from server.clips.orders import ImportOrder
from server.clips.registry import admit_file
from server.importing.reading import ClipFile
from tests.acting import RATE, act
from tests.clip_files import LIMBS, frame_time_s, limb_error_deg, others_clips
from tests.limits import pops
from tests.own_clips import playing
from tests.skin import deepest_arm_joint, lowest_sole_m, worst_slide_m

LONGEST_S = 10
GLB = "capture/mesh2motion/human-base-animations.glb"
KINDS = [
    ("capture/cmu/idle/137_41.bvh", ""),
    ("capture/cmu/talk_pair/18_08.bvh", ""),
    ("capture/cmu/walk_style/142_15.bvh", ""),
    ("capture/cmu/walk_style/91_13.bvh", ""),
    ("capture/cmu-amc/sit/14_28.bvh", ""),
    ("capture/rocketbox/idle/f_idle_touch_hair_01.bvh", ""),
    ("capture/rocketbox/sit_transition/f_sit_down_chair_01.bvh", ""),
    ("capture/rocketbox/turn/m_turn_right_180.bvh", ""),
    ("capture/fbx/rocketbox_f_gestic_shrug_02.fbx", ""),
    ("mocap/idle/003_genuine.bvh", ""),
    ("mocap/walk/35_08.bvh", ""),
    (GLB, "Walk_Loop"),
    (GLB, "Fixing_Kneeling"),
]


def imported(name, animation=""):
    return admit_file(*others_clips(name), Excerpt(animation, 0, LONGEST_S))


@pytest.mark.parametrize("actor", ["mei", "kofi"])
@pytest.mark.parametrize(("name", "animation"), KINDS)
def test_feet_stay_hands_keep_out_and_nothing_pops(name, animation, actor):
    clip = imported(name, animation)
    played = act(playing(clip, actor, at=0.3), seconds=clip.stored.facts.seconds + 2, actor=actor)
    assert worst_slide_m(played) < 0.003 and lowest_sole_m(played) > -0.005
    assert deepest_arm_joint(played)[0] < 0 and pops(played) == {}


@pytest.mark.parametrize(
    ("name", "animation", "actor"),
    [
        ("mocap/turn_stop/16_28.bvh", "", "theo"),  # it swivels on the ball of a foot
        ("mocap/turn_stop/16_19.bvh", "", "kofi"),  # and on to the toes
        ("capture/cmu/everyday/111_32.bvh", "", "kofi"),  # an elbow folds past the shoulder
        ("mocap/idle/000_genuine.bvh", "", "mei"),  # a hand passes through the head
        ("capture/rocketbox/run/f_run_fast_01.bvh", "", "kofi"),
        (GLB, "Death01", "mei"),
    ],
)
def test_feet_stay_and_hands_keep_out_in_hard_cases(name, animation, actor):
    clip = imported(name, animation)
    played = act(playing(clip, actor, at=0.3), seconds=clip.stored.facts.seconds + 3, actor=actor)
    assert worst_slide_m(played) < 0.003 and deepest_arm_joint(played)[0] < 0


def test_what_a_clip_does_is_found():
    def facts(*which):
        return imported(*which).stored.facts

    walk = facts(GLB, "Walk_Loop")
    assert walk.runs_on_the_spot and walk.is_gait and walk.is_seamless and walk.uses_arm == (False, False)
    hair = facts("capture/rocketbox/idle/f_idle_touch_hair_01.bvh")
    assert (hair.uses_arm, hair.hand_contacts, hair.needs_legs) == ((False, True), (0, 1), False)
    assert abs(facts("capture/rocketbox/turn/m_turn_right_180.bvh").turn + np.pi) < 0.3
    assert facts(GLB, "Sitting_Idle_Loop").stays_seated


def test_a_body_that_flies_or_swims_is_not_brought_down():
    flying = imported("capture/mesh2motion/human-addon-animations.glb", "Flying Forward")
    assert act(playing(flying, loop=True), seconds=3, actor="mei").places[-1, :, 1].min() > 0.8


@pytest.mark.slow
@pytest.mark.parametrize("actor", ["mei", "kofi"])
@pytest.mark.parametrize(
    "name",
    [
        "mocap/walk/12_01.bvh",
        "capture/cmu/greet/141_16.bvh",
        "capture/rocketbox/turn/m_turn_right_180.bvh",
        "capture/fbx/rocketbox_m_wave_02.fbx",
    ],
)
def test_played_exactly_limbs_point_as_in_blender(name, actor, python):
    (path,) = others_clips(name)
    _, (animation, origin) = next(
        ClipFile(ImportOrder(str(path), path, None, MAX_HELD_FRAMES), b"").animations()
    )
    played = act(playing(admit_file(path, Excerpt()), actor, mood=0), seconds=animation.seconds, actor=actor)
    times = np.arange(1.0, animation.seconds - 0.1, 0.1)
    frames = times * animation.rate + origin.dropped_t_pose
    moments = python(
        "blender", path, times=(frames * frame_time_s(path, animation.rate)).tolist(), fps=animation.rate
    )
    theirs = {
        bone: np.array([it["joints"][origin.bones[bone]] for it in moments])
        for limb in LIMBS
        for bone in limb
    }
    ours = played.places[np.rint(times * RATE).astype(int)]
    # The clip begins facing as the actor does, so one turn about the vertical is allowed for.
    worst = limb_error_deg(ours @ heading_between(ours, theirs), theirs)
    assert worst < 3


def heading_between(ours, theirs):
    across = ours[:, BONE_INDEX["leftUpperLeg"]] - ours[:, BONE_INDEX["rightUpperLeg"]]
    wanted = theirs["leftUpperLeg"] - theirs["rightUpperLeg"]
    yaw = np.angle(np.vdot(across[:, 2] + 1j * across[:, 0], wanted[:, 2] + 1j * wanted[:, 0]))
    return Rotation.from_euler("y", yaw).as_matrix().T
