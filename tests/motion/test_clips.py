"""Playing clips. They are made from a taller actor's performance."""

import random

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion.rig.skeleton import BONE_INDEX, MIRRORED_BONES
from tests import own_clips
from tests.acting import CAST, RATE, SIX_FEELINGS, act, angle_deg, cue, held, piece
from tests.limits import pops
from tests.own_clips import animation_of, clip_of, hand_on_heart, pick_up, playing, standing, walk, wave
from tests.skin import deepest_arm_joint, lowest_sole_m, worst_slide_m

LATER = slice(2 * RATE, None)
STILL = cue("gain", layer="resting", value=0)


def mei(*cues, seconds):
    own = ({**it, "actor": "mei"} if "actor" in it else it for it in cues)
    return act(*own, seconds=seconds, actor="mei")


def raised_frames(performance, side="right"):
    return np.flatnonzero(performance.place(f"{side}Hand")[:, 1] > performance.place("chest")[:, 1] + 0.1)


def speed_m_s(performance, frames=LATER):
    hips = performance.place("hips")[frames, ::2]
    return np.linalg.norm(hips[-1] - hips[0]) * RATE / len(hips)


@pytest.mark.parametrize("actor", ["ada", "kofi"])
def test_a_performance_comes_back_to_a_centimetre(actor):
    scene = (
        piece("seat", "stool", position=[1, 1]),
        piece("prop", "cup", position=[-0.5, 0.6]),
        held("joy", actor, 0.4),
        cue("wait", actor, seconds=0.3),
        cue("take", actor, prop="cup", queue=True),
        cue("sit", actor, on="stool", queue=True),
        cue("run", actor, to=[-3, 0], queue=True),
    )
    first = act(*scene, seconds=15, actor=actor, square=True)
    clip = clip_of(animation_of(first, face=True))
    again = act(
        playing(clip, actor, mood=0), held("anger", actor), seconds=15, actor=actor, seed=5, square=True
    )
    assert np.linalg.norm(again.places - first.places, axis=2)[RATE:-1].max() < 0.01
    assert again.face("mouthSmileLeft")[RATE:-1] == pytest.approx(
        first.face("mouthSmileLeft")[RATE:-1], abs=0.01
    )


def test_it_plays_once_and_the_actor_is_then_its_own_again():
    played, free = mei(STILL, playing(wave(), at=0.5), seconds=12), mei(STILL, seconds=12)
    assert played.done_at("clip") == pytest.approx(4 * RATE, abs=5) and len(raised_frames(played)) > RATE
    assert pops(played) == {} and worst_slide_m(played) < 0.003
    assert played.local("spine")[-1].as_quat() == pytest.approx(free.local("spine")[-1].as_quat(), abs=0.01)
    assert played.place("rightHand")[-1] == pytest.approx(free.place("rightHand")[-1], abs=0.03)


def test_pace_seconds_and_hold_say_when_it_ends():
    assert mei(playing(wave(), pace=2, mood=0), seconds=3).done_at("clip") == pytest.approx(
        1.75 * RATE, abs=5
    )
    assert mei(playing(wave(), loop=True, seconds=5), seconds=6).done_at("clip") == 5 * RATE
    kept = mei(playing(pick_up(), hold=True), cue("release", at=6), seconds=9)
    assert kept.done_at("clip") < 3.1 * RATE and pops(kept) == {}
    assert kept.place("hips")[6 * RATE - 1, 1] < 0.55 and kept.place("hips")[-1, 1] > 0.8


def test_a_mirror_swaps_the_sides():
    plain, mirror = (mei(playing(wave(), mirror=it, mood=0), seconds=3) for it in (False, True))
    swapped = mirror.places[RATE:, MIRRORED_BONES] * (-1, 1, 1)
    assert (
        swapped == pytest.approx(plain.places[RATE:], abs=0.025) and len(raised_frames(mirror, "left")) > RATE
    )


def test_only_the_chosen_parts_play():
    played, free = mei(STILL, playing(pick_up(), parts="left_arm"), seconds=2.5), mei(STILL, seconds=2.5)
    for bone in ("hips", "head", "rightHand", "leftFoot"):
        assert played.place(bone) == pytest.approx(free.place(bone), abs=0.003)
    assert np.linalg.norm(played.place("leftHand")[-1] - free.place("leftHand")[-1]) > 0.05


@pytest.mark.parametrize("clip", [walk, own_clips.walk_on_the_spot])
def test_a_walk_goes_as_far_as_its_feet_take_it_even_if_it_was_made_on_the_spot(clip):
    walker = mei(playing(clip(), loop=True), seconds=8)
    legs = walker.avatar.rig.leg_length / act(seconds=0.1, actor="theo").avatar.rig.leg_length
    assert speed_m_s(walker) == pytest.approx(1.3 * legs, rel=0.08) and abs(walker.place("hips")[-1, 0]) < 0.3
    assert worst_slide_m(walker) < 0.003 and lowest_sole_m(walker) > -0.005 and pops(walker) == {}
    assert walker.outcomes("clip") == []


def test_without_root_motion_it_treads_on_the_spot_or_goes_with_an_engine():
    spot = mei(playing(walk(), loop=True, root_motion=False), seconds=5)
    assert np.abs(spot.place("hips")[:, ::2]).max() < 0.15 and np.ptp(spot.place("leftFoot")[LATER, 2]) > 0.5
    path = [cue("pose", position=[n / 60, 0], facing=90, at=n / 60) for n in range(5 * RATE)]
    led = mei(*path, playing(walk(), loop=True, at=0.5), seconds=5)
    assert led.place("hips")[-1, ::2] == pytest.approx([4.8, 0], abs=0.15) and led.outcomes("clip") == []


def test_a_walk_stops_short_of_a_wall():
    walker = mei(
        piece("obstacle", "wall", position=[0, 5], size=[4, 0.2]), playing(walk(), loop=True), seconds=8
    )
    assert walker.outcomes("clip") == ["blocked"] and 3.5 < walker.place("hips")[:, 2].max() < 4.7


def test_a_walk_is_taken_up_and_handed_back_without_a_halt():
    go = cue("walk", to=[0, 30], speed=1.1)
    walker = mei(go, playing(walk(), loop=True, at=3), {**go, "at": 6}, seconds=9)
    ahead = walker.place("hips")[LATER, 2]
    assert (ahead[20:] - ahead[:-20]).min() * 3 > 0.8 and pops(walker) == {}
    assert walker.outcomes("walk", "clip") == ["interrupted", "interrupted"]


def test_a_clip_that_stands_still_leaves_the_legs_to_a_walk_or_a_seat():
    walker = mei(cue("walk", to=[0, 8]), playing(wave(), at=1.5), seconds=5)
    assert speed_m_s(walker) > 0.9 and len(raised_frames(walker)) > RATE
    seat = piece("seat", "bench", position=[0, 0]), cue("enter", seat="bench")
    for clip in (wave(), own_clips.seated_shrug()):
        sitter = mei(*seat, playing(clip), seconds=3)
        assert (
            np.ptp(sitter.place("hips"), axis=0).max() < 0.03
            and np.ptp(sitter.place("rightHand")[:, 1]) > 0.1
        )


def test_a_gesture_or_another_clip_goes_over_a_loop():
    for over in (cue("gesture", name="wave", hand="right", at=2), playing(wave(), parts="right_arm", at=2)):
        walker = mei(playing(walk(), loop=True), over, seconds=8)
        raised = raised_frames(walker)
        assert len(raised) > 0.7 * RATE and raised[-1] < 6 * RATE and speed_m_s(walker) > 0.9
        assert walker.outcomes("clip", "gesture") == ["done"]


def test_clips_in_a_queue_join_directly():
    walker = mei(*[playing(walk(), queue=True)] * 4, seconds=4.2)
    ahead = walker.place("hips")[RATE:, 2]
    assert (ahead[20:] - ahead[:-20]).min() * 3 > 0.85 and pops(walker) == {}


def test_the_mood_colours_a_walk_by_the_dial():
    def measured(emotion, mood=1.0):
        walker = mei(*[held(emotion)] * bool(emotion), playing(walk(), loop=True, mood=mood), seconds=7)
        assert worst_slide_m(walker) < 0.003 or mood == 0
        swing = np.ptp((walker.place("leftHand") - walker.place("hips"))[3 * RATE :, 2])
        return speed_m_s(walker), swing, walker.angles_deg("upperChest")[1, 3 * RATE :].mean()

    plain, glad, sad, angry = map(measured, (None, "joy", "distress", "anger"))
    assert sad[0] < 0.7 * plain[0] and angry[0] > 1.1 * plain[0]
    assert sad[1] < 0.6 * plain[1] and glad[1] > 1.3 * plain[1]
    assert sad[2] > measured("distress", 0.5)[2] + 5 > plain[2] + 10
    assert measured("distress", 0) == pytest.approx(measured("joy", 0), abs=0.03)


def test_it_breathes_and_looks_under_a_clip():
    still = clip_of(animation_of(own_clips.theo(seconds=0.1), slice(4, 6)), "statue")
    looker = mei(playing(still, loop=True), cue("look", target=[3, 1.4, 3], steady=True), seconds=9)
    assert np.ptp(looker.local("upperChest").as_rotvec(True)[LATER, 0]) > 0.7
    sight = looker.turn("leftEye")[-1].apply([0, 0, 1])
    assert (
        angle_deg(sight, [3, 1.4, 3] - looker.place("leftEye")[-1]) < 3
        and looker.angles_deg("head")[0, -1] > 28
    )


def test_a_head_that_the_clip_turns_away_still_finds_its_mark():
    animation = animation_of(own_clips.theo(seconds=0.1), slice(4, 6))
    animation.rotations[:, BONE_INDEX["head"]] = Rotation.from_euler("y", -30, degrees=True).as_quat()
    turned = playing(clip_of(animation, "turned"), loop=True)
    assert mei(turned, seconds=3).angles_deg("head")[0, -1] < -15
    assert (
        abs(mei(turned, cue("look", target=[0, 1.4, 3], steady=True), seconds=3).angles_deg("head")[0, -1])
        < 8
    )


@pytest.mark.parametrize("emotion", ["joy", "anger", "distress"])
def test_a_hand_stays_on_what_it_touches_whatever_the_mood(emotion):
    def on_chest(*mood):
        played = mei(*mood, playing(hand_on_heart(), loop=True), seconds=2.5)
        assert deepest_arm_joint(played)[0] < 0
        return (
            played.turn("upperChest")[-1]
            .inv()
            .apply((played.place("rightHand") - played.place("upperChest"))[-1])
        )

    assert np.linalg.norm(on_chest(held(emotion)) - on_chest()) < 0.035


def test_speech_keeps_the_jaw_and_the_mood_adds_to_a_clips_face():
    line = cue("say", text="Maybe my papa might bump a map.", at=0.5)
    smiling, free = (
        mei(playing(hand_on_heart(), loop=True), line, held("anger"), seconds=3),
        mei(line, held("anger"), seconds=3),
    )
    assert smiling.face("jawOpen")[RATE : 2 * RATE] == pytest.approx(
        free.face("jawOpen")[RATE : 2 * RATE], abs=0.02
    )
    assert smiling.face("mouthSmileLeft")[-1] > free.face("mouthSmileLeft")[-1] + 0.2
    assert smiling.face("browDownLeft")[-1] >= free.face("browDownLeft")[-1] - 0.01 > 0.4


def test_a_cut_moves_an_actor_whole_in_the_middle_of_a_clip():
    moved = mei(
        cue("gesture", name="nod"),
        playing(standing(), loop=True, priority="script"),
        cue("cut", position=[5, 5], facing=120, at=0.3),
        seconds=3,
    )
    assert np.abs(moved.place("leftFoot")[20:, ::2] - 5).max() < 0.3 and pops(moved, 22) == {}


def test_a_cut_in_the_middle_of_a_long_join_changes_only_the_place():
    rising = playing(own_clips.tipped_back(-70, 0.9, "bowed"), loop=True), cue("stop", at=2)
    stays = mei(*rising, seconds=4)
    moved = mei(*rising, cue("cut", position=[5, 5], facing=120, at=2.2), seconds=4)
    assert np.abs(moved.place("head")[:, 1] - stays.place("head")[:, 1]).max() < 0.02
    assert np.ptp((moved.angles_deg("hips") - stays.angles_deg("hips"))[0, 135:]) < 3


def test_it_gets_down_to_the_floor_and_up_again_by_way_of_a_crouch():
    lying = own_clips.tipped_back(90, 0.12, "lying")
    played = mei(playing(lying, loop=True, at=0.5), cue("stop", at=4), seconds=7)
    hips_m, knee = played.place("hips")[:, 1], played.bend_deg("leftUpperLeg", "leftLowerLeg", "leftFoot")
    assert hips_m[3 * RATE] < 0.2 and hips_m[-1] == pytest.approx(hips_m[0], abs=0.03)
    halfway = np.abs(hips_m / hips_m[0] - 0.55) < 0.05
    assert halfway[: 3 * RATE].any() and halfway[4 * RATE :].any() and knee[halfway].min() > 80
    assert min(played.place(f"{side}LowerLeg")[:, 1].min() for side in ("left", "right")) > 0.02
    assert pops(played) == {} and worst_slide_m(played) < 0.003 and deepest_arm_joint(played)[0] < 0


def test_a_somersault_that_begins_within_the_join_goes_on_round():
    somersault = own_clips.tipped_back(np.linspace(60, 780, 120), 1.3, "somersault")
    turns = mei(playing(somersault, at=0.2), seconds=2).turn("hips")
    assert np.degrees((turns[1:] * turns[:-1].inv()).magnitude()).max() < 12


@pytest.mark.parametrize("tick", range(0, 30, 5))
def test_a_bouncy_walk_can_be_stopped_anywhere_in_its_step(tick):
    played = mei(held("joy"), playing(walk(), loop=True), cue("stop", at=3 + tick / RATE), seconds=5)
    assert np.abs(np.diff(played.place("hips")[LATER, 1], 2)).max() < 0.008


def test_a_mood_steps_out_of_a_looped_idle():
    def stagger_m(*feeling):
        idle = mei(*feeling, playing(standing(), loop=True, at=0.5), seconds=5)
        assert worst_slide_m(idle) < 0.003 and pops(idle) == {}
        return (idle.place("leftFoot") - idle.place("rightFoot"))[-1, 2]

    plain = stagger_m()
    angry, afraid = stagger_m(held("anger")) - plain, stagger_m(held("fear")) - plain
    assert min(abs(angry), abs(afraid)) > 0.1 and angry * afraid < 0


def storm_of_clips(actor, seed, seconds):
    dice, time = random.Random(seed), 0.0
    clips, u = (
        [wave(), walk(), standing(), pick_up(), hand_on_heart(), own_clips.seated_shrug()],
        dice.uniform,
    )
    yield from (piece("seat", "stool", position=[-2, 1], facing=90), cue("enter", actor))
    while (time := time + dice.expovariate(1 / dice.choice([0.1, 1, 3]))) < seconds - 3:
        parts = dice.choice(["all", "all", "all", "upper_body", "right_arm", "legs", "head"])
        manner = {"loop": dice.random() < 0.4, "mirror": dice.random() < 0.3, "mood": dice.choice([1, 0.5])}
        kind, fields = dice.choice(
            [
                *[("clip", {"file": dice.choice(clips).id, "parts": parts, **manner})] * 6,
                ("walk", {"to": [u(-3, 3), u(-3, 0)]}),
                ("turn", {"by": u(-180, 180)}),
                ("sit", {"on": "stool"}),
                ("reach", {"target": [u(-1, 1), u(0.2, 1.6), u(-1, 1)]}),
                ("gesture", {"name": dice.choice(["wave", "shrug", "cross_arms", "nod"])}),
                ("feel", {"emotion": dice.choice(SIX_FEELINGS), "intensity": dice.random()}),
                ("look", {"target": [u(-4, 4), u(0, 2), u(-4, 4)]}),
                ("stop", {}),
            ]
        )
        yield cue(kind, actor, at=time, id=f"{time}", **fields)
    yield cue("stop", actor, at=seconds - 2.5)


@pytest.mark.parametrize("seed", range(8))
def test_a_clip_can_be_interrupted_at_any_tick(seed):
    cues = list(storm_of_clips(CAST[seed % 4], seed, 40))
    storm = act(*cues, seconds=40, actor=CAST[seed % 4], seed=seed)
    assert pops(storm) == {} and lowest_sole_m(storm) > -0.005 and deepest_arm_joint(storm)[0] < 0
    assert sorted(e["id"] for e in storm.events if "id" in e) == sorted(it["id"] for it in cues if "id" in it)


def test_a_new_clip_on_every_tick_flings_nothing():
    flicker = [playing((wave(), pick_up())[n % 2], at=1 + n / RATE) for n in range(2 * RATE)]
    played = mei(playing(walk(), loop=True), *flicker, seconds=5)
    assert pops(played) == {} and np.abs(played.places).max() < 3
