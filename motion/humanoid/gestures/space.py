"""The room in front of a speaker, and how an arm lies when its hand is anywhere in it.

Places are [outward, up, forward] from the shoulder, in arm lengths.
"""

import math
from typing import NamedTuple

import msgspec

from motion.core.rotations import about, rotate, swing_between
from motion.core.scalars import clamp, mix, ramp
from motion.core.vectors import LEFT, Vec3, across, between, cross, length, unit
from motion.fitting.figures import people, swivel_terms
from motion.humanoid.gestures.timing import Key
from motion.humanoid.limbs.hand_pose import HandEntry

LANDMARK = "shoulder"
USUAL_ELBOW, PALM_FROM_WRIST, TIPS_FROM_PALM = Vec3(0.1, -0.5, 0.02), 0.12, 0.16
FOREARM_TURNS_HAND = 0.75
NEAREST, FURTHEST, LOWEST, LOWEST_SEATED, HIGHEST = 0.52, 1.13, -0.95, -0.46, 0.8
HIGHEST_STRAIGHT_ARM, STRAIGHTENS = -0.08, (0.72, 0.98)  # any higher, it would look like a salute
INMOST, INMOST_OF_TWO, BESIDE_A_PROP = -0.55, -0.19, 0.05
CLEAR_OF_THE_CHEST, BESIDE_THE_CHEST, CHEST_ENDS = 0.5, 0.14, (0.15, 0.6)
CLEAR_OF_THE_FACE, FACE_BEGINS = 0.12, (-0.25, 0.1)
AHEAD = (0.38, 1.1)  # the furthest, by the room that there is
SWIVEL_BETWEEN_DEG = (-25.0, 55.0)  # the fit runs on beyond the places that people use
HANGS_BETWEEN = (-0.65, -0.9)  # a lower arm is nearly straight, and keeps the elbow that it was given


class GestureSpace(NamedTuple):
    """How a speaker uses the room in front of them."""

    thought: int  # strokes with the same one keep to the same region
    vigour: float  # 0 for the quietest stroke, and 1 for that of someone miming a story
    glances: bool  # the eyes may leave the listener for the hand
    aside: float  # radians to the left, where the thought is put
    echo: float  # how much of a one-handed stroke the other hand makes too
    earlier: int  # how many strokes of this thought have gone before
    seated: bool
    room: float  # 0 with someone or something right in front, and 1 with nothing in reach
    carrying: bool  # the other hand has something in the way
    shift: Vec3  # the actor's own habit, from where people's strokes end
    spread: float  # and a multiple of how widely


def is_in_the_air(hand: HandEntry) -> bool:
    """And placed from the shoulder. No other hand is redrawn."""
    return hand.on == LANDMARK and hand.drift > 0.0


def within_reach(at: Vec3, space: GestureSpace) -> Vec3:
    highest = mix(HIGHEST, HIGHEST_STRAIGHT_ARM, ramp(math.hypot(at.x, at.z), *STRAIGHTENS))
    up = clamp(at.y, LOWEST_SEATED if space.seated else LOWEST, highest)
    inmost = BESIDE_A_PROP if space.carrying else INMOST
    out = max(at.x, mix(inmost, CLEAR_OF_THE_FACE, ramp(up, *FACE_BEGINS)))
    at = Vec3(out, up, max(at.z, mix(CLEAR_OF_THE_CHEST, BESIDE_THE_CHEST, ramp(out, *CHEST_ENDS))))
    at = unit(at) * clamp(length(at), NEAREST, FURTHEST)
    return at._replace(z=min(at.z, mix(*AHEAD, space.room)))


def moved(hand: HandEntry, at: Vec3) -> HandEntry:
    """The hand turns with its forearm, so the wrist is bent as it was."""
    before, after = unit(Vec3(*hand.at) - USUAL_ELBOW), unit(at - USUAL_ELBOW)
    turn = swing_between(before, unit(between(before, after, FOREARM_TURNS_HAND)))
    fingers, palm = rotate(turn, Vec3(*hand.fingers)), rotate(turn, Vec3(*hand.palm))
    return msgspec.structs.replace(hand, at=tuple(at), fingers=tuple(fingers), palm=tuple(palm))


def turned_down(hand: HandEntry, turn: float) -> HandEntry:
    """The forearm rolls the palm towards the floor."""
    palm = Vec3(*hand.palm)
    roll = about(unit(Vec3(*hand.at) - USUAL_ELBOW), turn * ramp(unit(palm).y, -0.9, -0.2))
    fingers = rotate(roll, Vec3(*hand.fingers))
    return msgspec.structs.replace(hand, fingers=tuple(fingers), palm=tuple(rotate(roll, palm)))


def with_natural_elbow(hand: HandEntry, raised: float, share: float) -> HandEntry:
    """By `share`, the elbow goes where people have theirs, and then `raised` radians further out."""
    wrist = Vec3(*hand.at) - unit(Vec3(*hand.fingers)) * PALM_FROM_WRIST
    terms = zip(people().elbow_swivel_deg, swivel_terms(wrist.x, wrist.y), strict=True)
    swivel = math.radians(clamp(sum(gain * term for gain, term in terms), *SWIVEL_BETWEEN_DEG)) + raised
    outward = unit(across(LEFT, unit(wrist)))
    natural = cross(outward, unit(wrist)) * math.cos(swivel) + outward * math.sin(swivel)
    elbow = between(unit(Vec3(*hand.elbow)), natural, share * (1.0 - ramp(wrist.y, *HANGS_BETWEEN)))
    return msgspec.structs.replace(hand, elbow=tuple(elbow))


def with_hands_apart(key: Key) -> Key:
    """Both may go to one side, but neither passes the other."""
    if len(key.hands) < 2 or not all(map(is_in_the_air, key.hands.values())):
        return key
    tips = (
        hand.at[0] + TIPS_FROM_PALM * min(unit(Vec3(*hand.fingers)).x, 0.0) for hand in key.hands.values()
    )
    short = max(2 * INMOST_OF_TWO - sum(tips), 0.0) / 2
    return key._replace(
        hands={role: moved(it, Vec3(*it.at) + LEFT * short) for role, it in key.hands.items()}
    )
