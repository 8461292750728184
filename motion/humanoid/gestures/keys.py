"""One performance of a gesture, laid out as keys."""

import math
import random
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import msgspec

from common.errors import UserError
from common.tables import look_up
from motion.core.scalars import mix
from motion.core.vectors import Vec3, between
from motion.humanoid.context import Qualities
from motion.humanoid.face.muscles import face_file
from motion.humanoid.gestures.definition import GestureDefinition
from motion.humanoid.gestures.pulls import FIRST_MUSCLE, GLANCE_DOWN, GLANCE_LEFT, MAX_PULLS
from motion.humanoid.gestures.timing import MAX_KEYS, Key
from motion.humanoid.limbs.hand_pose import HandEntry, HandPose, HandShape, write_hand_pose
from motion.humanoid.posture.table import is_sideways, load_controllers
from motion.rig.skeleton import SIDE_NAMES, sign_of

LEAD, OTHER = 0, 1
OF_A_PHRASE = ("their_asking", "their_hard", "their_sudden")  # what an answer goes by, besides the qualities
OVERLAP = 0.15  # a movement starts before the last one ends, by this share of the shorter of the two
# The movements of a drawn stroke run together, which bows its path. It checks only at its apex.
FLOWING_OVERLAP, APEX_OVERLAP = 0.45, 0.0
# Standard deviations between performances.
KEY_TIME_SPREAD, KEY_SIZE_SPREAD, PLACE_SPREAD_ARMS = 0.07, 0.08, 0.02
REACH_BY_SIZE = 0.4  # an arm has less room to grow than a nod has
SHRINKING = 0.6  # the power of its share of the usual time, for the size of a hurried wind-up
MOST_STROKE_SHARE = 0.55  # of the time to the apex, when there is little


class GestureParams(NamedTuple):
    side: int  # of the leading hand
    size: float
    slowness: float
    flow: float = 0.0  # 1 for a drawn stroke
    aim: float = 0.0  # radians to the left of the chest


def lay_out(gesture: GestureDefinition, delivery: GestureParams, dice: random.Random) -> Iterator[Key]:
    """The keys up to the hold, each a little different in size and time from any other performance."""
    entries = [*gesture.preparation, *gesture.stroke * dice.randint(*sorted(gesture.repeats))]
    hands: dict[int, dict[str, object]] = {}
    pulls: dict[int, float] = {}
    # A hand in the air is also a little off its mark for the whole gesture.
    shifts = [[dice.gauss(0, PLACE_SPREAD_ARMS) for _ in range(3)] for _ in (LEAD, OTHER)]
    time_s = open_to_overlap_s = 0.0
    for number, entry in enumerate(entries):
        seconds = entry.seconds * delivery.slowness * dice.lognormvariate(0, KEY_TIME_SPREAD)
        size = delivery.size * dice.lognormvariate(0, KEY_SIZE_SPREAD)
        for role, change in ((LEAD, entry.lead), (OTHER, entry.other)):
            for part in (entry.both, change):
                if part:
                    hands.setdefault(role, {}).update(msgspec.to_builtins(part))
        for name, pull in entry.pulls.items():
            for target, sign in look_up(name, pull_targets(delivery.side), "pull"):
                pulls[target] = pull * sign * (1.0 if FIRST_MUSCLE <= target < GLANCE_LEFT else size)
        posed = {
            role: _turned(_varied(msgspec.convert(hand, HandEntry), shifts[role], size), delivery, role)
            for role, hand in hands.items()
        }
        after_apex = number == len(gesture.preparation) + 1
        overlap = mix(OVERLAP, APEX_OVERLAP if after_apex else FLOWING_OVERLAP, delivery.flow)
        start_s = time_s - overlap * min(seconds, open_to_overlap_s)
        time_s = time_s + seconds
        open_to_overlap_s = 0.0 if entry.impact else seconds
        yield Key(start_s, time_s, entry.impact, posed, dict(pulls))


def _varied(hand: HandEntry, shift: list[float], size: float) -> HandEntry:
    """Only a hand that drifts is in the air. One that touches something keeps its place."""
    if hand.drift == 0.0:
        return hand
    extent = 1.0 + REACH_BY_SIZE * (size - 1.0)
    x, y, z = (value * extent + offset for value, offset in zip(hand.at, shift, strict=True))
    return msgspec.structs.replace(hand, at=(x, y, z))


def _turned(hand: HandEntry, delivery: GestureParams, role: int) -> HandEntry:
    """Swing a hand that is in the air round towards whoever is addressed."""
    if hand.drift == 0.0 or delivery.aim == 0.0:
        return hand
    outward = delivery.aim * sign_of(delivery.side ^ role)
    cosine, sine = math.cos(outward), math.sin(outward)
    vectors = {name: getattr(hand, name) for name in ("at", "fingers", "palm")}
    turned = {name: (x * cosine + z * sine, y, z * cosine - x * sine) for name, (x, y, z) in vectors.items()}
    return msgspec.structs.replace(hand, **turned)


def land_at(keys: list[Key], apex: int, apex_s: float) -> list[Key]:
    """Retime keys so that key `apex` is reached at `apex_s`. The preparation takes most of the change."""
    usual_s = keys[apex].end_s
    prepared_s = keys[apex - 1].end_s if apex else 0.0
    stroke_s = (usual_s - prepared_s) * min(math.sqrt(apex_s / usual_s), 1.0)
    stroke_s = min(stroke_s, MOST_STROKE_SHARE * apex_s) if apex else apex_s

    def warped(time_s: float) -> float:
        if time_s >= usual_s:
            return time_s - usual_s + apex_s
        if time_s >= prepared_s:
            return apex_s - stroke_s * (usual_s - time_s) / (usual_s - prepared_s)
        return (apex_s - stroke_s) * time_s / prepared_s

    # A hurried wind-up is also a smaller one.
    share = min(apex_s / usual_s, 1.0) ** SHRINKING
    keys = [short_of(key, keys[apex], share) for key in keys[:apex]] + keys[apex:]
    keys[apex] = keys[apex]._replace(stressed=True)
    return [key._replace(start_s=warped(key.start_s), end_s=warped(key.end_s)) for key in keys]


def short_of(key: Key, apex: Key, share: float) -> Key:
    """The key with its hands only this share of their way from the apex."""
    hands = dict(key.hands)
    for role, hand in key.hands.items():
        if hand.on == apex.hands[role].on:
            ends = {
                name: (getattr(apex.hands[role], name), getattr(hand, name)) for name in ("at", "fingers")
            }
            nearer = {name: tuple(between(Vec3(*a), Vec3(*b), share)) for name, (a, b) in ends.items()}
            hands[role] = msgspec.structs.replace(hand, **nearer)
    return key._replace(hands=hands)


@cache
def pull_targets(lead_side: int) -> dict[str, list[tuple[int, float]]]:
    """Each name that `pulls` may use, and the entries of the array that it moves, with their signs."""
    controllers = load_controllers()[1]
    muscles = face_file().muscles
    sign = sign_of(lead_side)
    roles = {SIDE_NAMES[lead_side]: "lead", SIDE_NAMES[1 - lead_side]: "other"}
    targets = {name: [(FIRST_MUSCLE + row, 1.0)] for row, name in enumerate(muscles)}
    targets |= {"glance_aside": [(GLANCE_LEFT, sign)], "glance_down": [(GLANCE_DOWN, 1.0)]}
    for row, name in enumerate(controllers):
        side, _, plain = name.partition("_")
        if side in roles:
            targets[f"{roles[side]}_{plain}"] = [(row, 1.0)]
            targets.setdefault(plain, []).append((row, 1.0))
        else:
            targets[name] = [(row, sign if is_sideways(name) else 1.0)]
    return targets


@cache
def controller_targets(lead_side: int) -> dict[str, list[tuple[int, float]]]:
    return {name: rows for name, rows in pull_targets(lead_side).items() if rows[0][0] < FIRST_MUSCLE}


def check_gesture(gesture: GestureDefinition, shapes: dict[str, HandShape]) -> None:
    """Raise UserError now for whatever would go wrong in a performance."""
    if len(gesture.preparation) + len(gesture.stroke) * max(gesture.repeats) >= MAX_KEYS:
        raise UserError(f"With its repeats it has too many keys. The most is {MAX_KEYS - 1}.")
    answering = (name.removeprefix("their_") for name in gesture.as_answer if name not in OF_A_PHRASE)
    for quality in (*gesture.as_beat, *answering):
        look_up(quality, Qualities.index, "quality")
    if gesture.clip:
        return
    try:
        keys = list(lay_out(gesture, GestureParams(0, 1.0, 1.0), random.Random(0)))
    except msgspec.ValidationError as error:
        raise UserError(f"A hand's first key needs on, at, fingers, palm and elbow: {error}.") from None
    if len(keys[-1].pulls) > MAX_PULLS:
        raise UserError(f"It has more than {MAX_PULLS} pulls, counting each side.")
    for hand in (hand for key in keys for hand in key.hands.values()):
        write_hand_pose(HandPose.new(), hand, shapes)
