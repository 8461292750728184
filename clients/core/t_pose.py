"""Work out a rig's T-pose from however it rests, by laying its bones along the actor's."""

from __future__ import annotations

import math
from itertools import combinations
from typing import Dict

from .bones import ARM, FINGERS, LEG, SIDES
from .maths import (
    Quaternion,
    Vector,
    add,
    align,
    angle_between,
    length,
    product,
    rotate,
    scaled,
    subtract,
    swing,
)

Places = Dict[str, Vector]  # by VRM's bone names

UP: Vector = (0, 1, 0)
AXES: list[Vector] = [(1, 0, 0), UP, (0, 0, 1), (-1, 0, 0), (0, -1, 0), (0, 0, -1)]
UPRIGHT_WITHIN = math.radians(15)
WRIST_ROLLS_UP_TO = math.radians(25)  # beyond this, the forearm rolls the palm down
SAME_WITHIN_LEGS = 0.002  # about 2 mm


def way(places: Places, start: str, end: str) -> Vector:
    return subtract(places[end], places[start])


def between(places: Places, bone: str) -> Vector:
    """The middle of a left and right pair."""
    return scaled(add(places["left" + bone], places["right" + bone]), 0.5)


def leg_length(places: Places) -> float:
    return sum(length(way(places, s + a, s + b)) for s in SIDES for a, b in zip(LEG, LEG[1:])) / 2


def is_same_body(rig: Places, actor: Places) -> bool:
    """At any size, and with its limbs in any pose."""
    pairs = list(combinations(("hips", "head", "leftUpperLeg", "rightUpperLeg"), 2))
    pairs += [(s + a, s + b) for s in SIDES for limb in (LEG, ARM) for a, b in zip(limb, limb[1:])]
    rig_leg, actor_leg = leg_length(rig), leg_length(actor)
    return all(
        abs(length(way(rig, *pair)) / rig_leg - length(way(actor, *pair)) / actor_leg) < SAME_WITHIN_LEGS
        for pair in pairs
    )


def turns_to_t_pose(rig: Places, actor: Places) -> dict[str, Quaternion]:
    """For each of the rig's bones, the turn in stage space from its rest to its T-pose."""
    same = is_same_body(rig, actor)
    standing = _standing(rig, actor, same)
    turns = dict.fromkeys(rig, standing)

    def lay(side: str, chain: list[str], turn: Quaternion) -> None:
        bones = [side + bone for bone in chain if side + bone in rig]
        for bone, child in zip(bones, bones[1:]):
            turn = product(swing(rotate(turn, way(rig, bone, child)), way(actor, bone, child)), turn)
            turns[bone] = turns[child] = turn
        turns.update(dict.fromkeys(bones[-1:], turn))

    for side in SIDES:
        # Another body's shoulders and feet slope in its own way, which is part of its shape.
        lay(side, ["Shoulder", *ARM] if same else ARM, standing)
        lay(side, LEG, standing)
        turns[side + "Foot"] = standing
        if same:
            lay(side, ["Foot", "Toes"], standing)
        knuckles = [side + bones[0] for bones in list(FINGERS.values())[:4] if side + bones[0] in rig]
        if len(knuckles) > 1:
            forearm, hand = side + "LowerArm", side + "Hand"
            palm = turns[hand] = align(_palm(rig, hand, knuckles), _palm(actor, hand, knuckles))
            across = way(rig, knuckles[0], knuckles[-1])
            if angle_between(rotate(turns[forearm], across), rotate(palm, across)) > WRIST_ROLLS_UP_TO:
                lay(side, ARM[1:], palm)
                turns[hand] = palm
        for finger in FINGERS.values():
            lay(side, finger, turns[side + "Hand"])
    return turns


def _palm(places: Places, hand: str, knuckles: list[str]) -> tuple[Vector, Vector]:
    return way(places, hand, knuckles[1]), way(places, knuckles[0], knuckles[-1])


def _standing(rig: Places, actor: Places, same: bool) -> Quaternion:
    """The turn that stands the whole rig upright, facing +Z."""
    (rig_up, rig_left), (actor_up, actor_left) = _up_and_left(rig), _up_and_left(actor)
    axis = min(AXES, key=lambda axis: angle_between(axis, rig_up))
    if not same and angle_between(axis, rig_up) < UPRIGHT_WITHIN:  # each back keeps its own curve
        rig_up, actor_up = axis, UP
    return align((rig_up, rig_left), (actor_up, actor_left))


def _up_and_left(places: Places) -> tuple[Vector, Vector]:
    return subtract(places["head"], between(places, "UpperLeg")), way(places, "rightUpperLeg", "leftUpperLeg")
