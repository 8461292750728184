"""Places on the body that a hand pose is measured from, so that one pose fits every build."""

import math
from typing import Annotated

from motion.core.compiled import Floats, Record
from motion.limbs.clearance import girth_at
from motion.rig.proportions import Rig
from motion.rig.skeleton import CHEST, EYE, HEAD, HIPS, SPINE, UPPER_ARM, UPPER_CHEST, UPPER_LEG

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
    "brow": HEAD,
    "temple": HEAD,
}
LANDMARKS = {name: index for index, name in enumerate(LANDMARK_BONES)}


class Landmarks(Record):
    at: Annotated[Floats, len(LANDMARKS), 3]  # on the left side, from the landmark's bone


def find_landmarks(rig: Rig) -> Landmarks:
    def on_torso(height: float, bearing_deg: float) -> tuple[float, float, float]:
        bearing = math.radians(bearing_deg)
        radius = girth_at(rig.girth, height, bearing)
        return radius * math.sin(bearing), height, rig.girth.centre_z + radius * math.cos(bearing)

    heights, skull = rig.rest[:, 1], rig.rest[HEAD] + rig.skull_centre
    wide, tall, deep = rig.skull_radii
    places = {
        "lap": on_torso(heights[UPPER_LEG], 0),
        "hip": on_torso((heights[HIPS] + 2 * heights[SPINE]) / 3, 90),
        "back": on_torso(heights[HIPS], 180),
        "belly": on_torso(heights[SPINE], 0),
        "ribs": on_torso(heights[CHEST], 0),
        "heart": on_torso((heights[UPPER_CHEST] + heights[UPPER_ARM]) / 2, 0),
        "shoulder": rig.rest[UPPER_ARM],
        "chin": (0.0, skull[1] - tall, rig.rest[EYE, 2]),
        "brow": (0.0, skull[1] + 0.3 * tall, skull[2] + deep),
        "temple": (wide, skull[1] + 0.2 * tall, skull[2] + 0.2 * deep),
    }
    landmarks = Landmarks.new()
    for name, index in LANDMARKS.items():
        landmarks.at[index] = places[name] - rig.rest[LANDMARK_BONES[name]]
    return landmarks
