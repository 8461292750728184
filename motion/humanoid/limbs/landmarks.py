"""Places on the body that a hand pose is measured from, so that one pose fits every build."""

import math
from typing import Annotated

import numpy as np

from common.arrays import Floats
from motion.core.compiled import NumpyRecord
from motion.core.scalars import mix
from motion.rig.proportions import Rig, girth_at, skull_at
from motion.rig.skeleton import (
    CHEST,
    EYE,
    HAND,
    HEAD,
    HIPS,
    LOWER_ARM,
    LOWER_LEG,
    SPINE,
    UPPER_ARM,
    UPPER_CHEST,
    UPPER_LEG,
)
from motion.rig.solids import Solids, measure_solids

THIGH_RADIUS_LEGS, KNEE_RADIUS_LEGS = 0.095, 0.07
BACK_OF_HAND_PALMS, TOP_OF_WRIST_PALMS, ABOVE_THE_ELBOW_ARMS = (-0.6, 0.22, 0), (0.1, 0.27, 0), (0.1, 0.08, 0)
CHIN_DEG, LIPS_TOWARDS_CHIN = -58, 0.59  # from the eyes
LIPS_DEPTH = 0.955  # of the head's outline, which bridges them from nose to chin

# Each landmark moves with one bone.
LANDMARK_BONES = {
    "lap": HIPS,  # the front, level with the hip joints
    "hip": HIPS,  # the side, on the crest of the pelvis
    "back": HIPS,
    "belly": SPINE,
    "ribs": CHEST,  # the front, below the chest
    "heart": UPPER_CHEST,
    "shoulder": UPPER_CHEST,  # the joint
    "chin": HEAD,
    "lips": HEAD,
    "eyes": HEAD,  # the front of the face, between them
    "brow": HEAD,
    "temple": HEAD,
    "thigh": UPPER_LEG,  # the front, two thirds of the way to the knee
    "knee": UPPER_LEG,  # the front
    "pocket": HIPS,  # between the front and the side, level with the hip joints
    "table": HIPS,  # the near edge of the one that it sits at
    # On the other arm, as if it were held out level with its palm down: outward is then towards its shoulder.
    "other_hand": HAND,  # the middle of its back
    "other_wrist": HAND,
    "other_arm": UPPER_ARM,  # above the elbow
}
LANDMARKS = {name: index for index, name in enumerate(LANDMARK_BONES)}


class Landmarks(NumpyRecord):
    at: Annotated[Floats, len(LANDMARKS), 3]  # on the left side, from the landmark's bone
    solids: Solids


def find_landmarks(rig: Rig) -> Landmarks:
    def on_torso(height: float, bearing_deg: float) -> tuple[float, float, float]:
        bearing = math.radians(bearing_deg)
        radius = girth_at(rig.girth, height, bearing)
        return radius * math.sin(bearing), height, rig.girth.centre_z + radius * math.cos(bearing)

    def on_head(elevation_deg: float, bearing_deg: float) -> Floats:
        up, bearing = math.radians(elevation_deg), math.radians(bearing_deg)
        way = np.array([math.cos(up) * math.sin(bearing), math.sin(up), math.cos(up) * math.cos(bearing)])
        place: Floats = rig.rest[HEAD] + rig.skull.centre + way * skull_at(rig.skull, up, bearing)
        return place

    def on_face(height: float, depth: float) -> Floats:
        profile = np.array([on_head(elevation_deg, 0) for elevation_deg in range(CHIN_DEG, 30, 4)])
        middle = rig.rest[HEAD] + rig.skull.centre
        ahead = np.interp(height, profile[:, 1], profile[:, 2]) - middle[2]
        return np.array([0.0, height, middle[2] + depth * ahead])

    heights = rig.rest[:, 1]
    places = {
        "lap": on_torso(heights[UPPER_LEG], 0),
        "hip": on_torso((heights[HIPS] + 2 * heights[SPINE]) / 3, 90),
        "back": on_torso(heights[HIPS], 180),
        "belly": on_torso(heights[SPINE], 0),
        "ribs": on_torso(heights[CHEST], 0),
        "heart": on_torso((heights[UPPER_CHEST] + heights[UPPER_ARM]) / 2, 0),
        "shoulder": rig.rest[UPPER_ARM],
        "chin": on_head(CHIN_DEG, 0),
        "lips": on_face(mix(heights[EYE], on_head(CHIN_DEG, 0)[1], LIPS_TOWARDS_CHIN), LIPS_DEPTH),
        "eyes": on_face(heights[EYE], 1.0),
        "brow": on_head(20, 0),
        "temple": on_head(10, 75),
        "thigh": rig.rest[UPPER_LEG]
        + 0.62 * rig.offset[LOWER_LEG]
        + (0, 0, THIGH_RADIUS_LEGS * rig.leg_length),
        "knee": rig.rest[LOWER_LEG] + (0, 0, KNEE_RADIUS_LEGS * rig.leg_length),
        "pocket": on_torso(heights[UPPER_LEG], 55),
        "table": on_torso(heights[SPINE], 0),  # for a gesture that names it where there is none
        "other_hand": rig.rest[HAND] + np.multiply(BACK_OF_HAND_PALMS, rig.palm_length),
        "other_wrist": rig.rest[HAND] + np.multiply(TOP_OF_WRIST_PALMS, rig.palm_length),
        "other_arm": rig.rest[UPPER_ARM]
        + rig.offset[LOWER_ARM] * (-1, 1, 1)
        + np.multiply(ABOVE_THE_ELBOW_ARMS, rig.arm_length),
    }
    landmarks = Landmarks.new()
    for name, index in LANDMARKS.items():
        landmarks.at[index] = places[name] - rig.rest[LANDMARK_BONES[name]]
    measure_solids(landmarks.solids, rig)
    return landmarks
