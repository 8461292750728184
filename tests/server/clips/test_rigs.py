"""Whatever the rig, rest pose, axes and unit, the motion that was written comes back."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion.rig.quaternions import IDENTITY
from motion.rig.skeleton import BONE_INDEX, BONES, CHEST, FOOT, HAND, HEAD, NECK, SPINE, UPPER_CHEST
from server.clips.excerpt import WHOLE, Excerpt
from server.importing.reading import read_animation
from tests.clip_files import (
    FAMILIES,
    FRAMES,
    REST_POSES,
    Z_UP,
    Acted,
    angles_deg,
    limb_error_deg,
    played,
)


def from_bvh(text, excerpt=WHOLE):
    return read_animation(Path("made.bvh"), excerpt, text.encode())


def by_bone(places):
    return dict(zip(BONES, places.swapaxes(0, 1), strict=True))


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_of_rigs(family):
    acted = Acted(family)
    animation = from_bvh(acted.bvh())
    place_mm, turn_deg = acted.errors(animation)
    assert place_mm < 0.1 and turn_deg < 0.01
    assert animation.has_bone.sum() == len(acted.names)
    assert animation.rate == 30 and len(animation.hips) == FRAMES


@pytest.mark.parametrize("family", ["unreal", "100style"])
@pytest.mark.parametrize("rest", REST_POSES)
def test_each_rest_pose(rest, family):
    acted = Acted(family, rest)
    animation = from_bvh(acted.bvh())
    place_mm, turn_deg = acted.errors(animation)
    assert place_mm < 0.1 and turn_deg < 4  # Ada's own limbs are not quite on the axes
    for start, end, way in (
        ("leftUpperArm", "leftHand", (1, 0, 0)),
        ("rightUpperLeg", "rightFoot", (0, -1, 0)),
    ):
        assert (
            angles_deg(animation.rest[BONE_INDEX[end]] - animation.rest[BONE_INDEX[start]], np.array(way)) < 4
        )


@pytest.mark.parametrize("family", ["biped", "cmu"])
def test_a_zero_pose_with_every_bone_along_one_axis(family):
    acted = Acted(family, "along X")
    animation = from_bvh(acted.bvh())
    place_mm, turn_deg = acted.errors(animation)
    assert place_mm < 0.1 and turn_deg < 6


@pytest.mark.parametrize("unit_m", [1, 0.01, 0.001])
@pytest.mark.parametrize("up", [np.eye(3), Z_UP])
def test_axes_and_units(up, unit_m):
    acted = Acted(up=up, unit_m=unit_m)
    assert max(acted.errors(from_bvh(acted.bvh()))) < 0.1


def test_a_rig_that_rests_with_y_up_and_moves_with_z_up():
    acted = Acted()
    acted.up = Z_UP
    assert max(acted.errors(from_bvh(acted.bvh()))) < 0.1


def test_a_rest_pose_that_faces_backwards_leaves_the_heading_alone():
    acted = Acted()
    acted.zero = Rotation.from_euler("y", 180, degrees=True).as_matrix() @ acted.zero
    assert max(acted.errors(from_bvh(acted.bvh()))) < 0.1


def test_one_who_lies_throughout_is_not_stood_up():
    acted = Acted(frames=1)
    places, turns = acted.truth
    acted.truth = acted.truth._replace(places=places @ Z_UP.T + (0, -0.05, 0), turns=Z_UP @ turns)
    assert max(acted.errors(from_bvh(acted.bvh()))) < 0.1


def test_an_unknown_unit_gives_a_usual_size():
    acted = Acted("cmu", unit_m=0.0254 / 0.45)
    animation = from_bvh(acted.bvh())
    assert animation.rest[HEAD, 1] - animation.rest[FOOT, 1] == pytest.approx(1.48, abs=0.02)
    assert limb_error_deg(played(animation).places, by_bone(acted.truth.places)) < 0.01


def test_missing_bones_sit_on_their_children_and_never_turn():
    animation = from_bvh(Acted("biovision").bvh())
    assert not animation.has_bone[[SPINE, CHEST, NECK]].any() and animation.has_bone[UPPER_CHEST]
    assert (animation.rotations[:, ~animation.has_bone] == IDENTITY).all()
    assert (animation.rest[[SPINE, CHEST, NECK]] == animation.rest[[UPPER_CHEST, UPPER_CHEST, HEAD]]).all()


def test_an_end_site_shows_where_a_missing_hand_is():
    acted = Acted("cmu")
    tips = {side: acted.offset(f"{side}Hand") for side in ("left", "right")}
    for side in tips:
        del acted.names[f"{side}Hand"], acted.parents[f"{side}Hand"]
    text = acted.bvh()
    for side, tip in tips.items():
        before, name, after = text.partition(f"{side.title()}ForeArm")
        text = before + name + after.replace("OFFSET 0 0 0", "OFFSET {} {} {}".format(*tip), 1)
    animation = from_bvh(text)
    assert not animation.has_bone[HAND]
    assert limb_error_deg(played(animation).places, by_bone(acted.truth.places)) < 0.01


def test_a_joint_that_bends_between_two_bones_does_not_bend_the_limb_away():
    acted = Acted("vrm")
    acted.names |= {"leftShoulder": "leftUpperArm", "leftUpperArm": "leftUpperArmTwist"}
    places = by_bone(acted.truth.places)
    found = played(from_bvh(acted.bvh())).places
    assert limb_error_deg(found, places | {"leftUpperArm": places["leftShoulder"]}) < 0.01


def test_only_a_plain_calibration_pose_is_dropped():
    assert len(from_bvh(Acted(lead={}).bvh()).hips) == FRAMES
    assert len(from_bvh(Acted(lead={"UpperArm": (0, 0, 70)}).bvh()).hips) == FRAMES + 1
    assert len(from_bvh(Acted(lead={}, frames=1).bvh()).hips) == 2


def test_a_single_pose_becomes_two_equal_frames():
    first, second = from_bvh(Acted(frames=1).bvh()).rotations
    assert (first == second).all()


@pytest.mark.parametrize(
    ("rate", "kept", "frames"), [(24, 24, 21), (30 / 1.001, 30 / 1.001, 21), (240, 120, 11)]
)
def test_the_rate_is_kept_up_to_120(rate, kept, frames):
    animation = from_bvh(Acted("cmu").bvh(rate=rate))
    assert (animation.rate, len(animation.hips)) == (kept, frames)


def test_an_excerpt_is_just_those_frames():
    text = Acted("cmu", "along X").bvh()
    whole, part = from_bvh(text), from_bvh(text, Excerpt("", 0.2, 0.5))
    assert np.allclose(part.rotations, whole.rotations[6:16]) and np.allclose(part.hips, whole.hips[6:16])
