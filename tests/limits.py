"""What people's joints do: the range of each, as a physiotherapist takes it, and how hard it accelerates."""

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.accelerations import peaks
from tests.acting import angle_deg

X, Y, Z = np.eye(3)

# Clinical ranges, whose sources differ by 10 to 20 degrees. The ankle's are for a foot that bears weight.
RANGES_DEG = {
    "neck nod": (-60, 60),
    "neck tilt": (-45, 45),
    "neck turn": (-80, 80),
    "trunk bend": (-35, 80),
    "trunk tilt": (-40, 40),
    "trunk twist": (-50, 50),
    "elbow": (2, 150),
    "forearm turn": (-96, 96),
    "wrist flexion": (-75, 80),
    "wrist deviation": (-35, 25),
    "hip flexion": (-35, 135),
    "hip abduction": (-35, 45),
    "hip twist": (-55, 55),
    "knee": (2, 150),
    "ankle flexion": (-50, 45),
    "ankle roll": (-35, 35),
}

# Printed by benchmarks/accelerations.py from 293 recordings: CMU's, Microsoft Rocketbox's and 100STYLE's.
ACCELERATIONS_M_S2 = {
    "spine": 25,
    "head": 35,
    "hip": 40,
    "knee": 85,
    "ankle": 65,
    "toes": 90,
    "shoulder": 55,
    "elbow": 65,
    "wrist": 90,
    "fingers": 165,
}


def pops(performance, start=0):
    """The peak of each joint that accelerates harder than recorded people do, from a frame on."""
    found = peaks(performance.acceleration()[start:])
    return {joint: round(peak) for joint, peak in found.items() if peak > ACCELERATIONS_M_S2[joint]}


def joint_angles(performance):
    """Each measure of RANGES_DEG in every frame, for each side that has it."""

    def between(parent, child, sign=1):
        return Rotation.from_quat(
            (performance.turn(parent).inv() * performance.turn(child)).as_quat() * (1, sign, sign, 1)
        )

    for name, parent, child in (("neck", "upperChest", "head"), ("trunk", "hips", "upperChest")):
        turn, nod, tilt = between(parent, child).as_euler("YXZ", degrees=True).T
        words = ("nod", "tilt", "turn") if name == "neck" else ("bend", "tilt", "twist")
        yield from ((f"{name} {word}", angle) for word, angle in zip(words, (nod, tilt, turn), strict=True))

    for side, sign in (("left", 1), ("right", -1)):
        yield "elbow", performance.bend_deg(side + "UpperArm", side + "LowerArm", side + "Hand")
        half_turn, deviation, flexion = (
            between(side + "LowerArm", side + "Hand", sign).as_euler("XYZ", degrees=True).T
        )
        yield from (
            ("forearm turn", 2 * half_turn),
            ("wrist deviation", -deviation),
            ("wrist flexion", -flexion),
        )

        hip = between("hips", side + "UpperLeg", sign)
        thigh = hip.apply(-Y)
        yield "hip flexion", np.degrees(np.arctan2(thigh @ Z, -thigh @ Y))
        yield "hip abduction", 90 - angle_deg(thigh, X)
        yield "hip twist", hip.as_euler("XZY", degrees=True)[:, 2]
        yield "knee", performance.bend_deg(side + "UpperLeg", side + "LowerLeg", side + "Foot")
        shank = between(side + "Foot", side + "LowerLeg", sign).apply(Y)
        yield "ankle flexion", np.degrees(np.arctan2(shank @ Z, shank @ Y))
        yield "ankle roll", 90 - angle_deg(shank, X)


def out_of_range(performance):
    """(measure, degrees, frame) for each joint that leaves its range."""
    found = []
    for name, angles in joint_angles(performance):
        low, high = RANGES_DEG[name]
        frame = int(np.argmax(np.maximum(low - angles, angles - high)))
        if not low <= angles[frame] <= high:
            found.append((name, round(angles[frame], 1), frame))
    return found
