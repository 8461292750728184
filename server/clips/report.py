"""Say what a file of animations holds, what it lacks, and what that costs."""

import math
from pathlib import Path

from msgspec import Struct

from motion.rig.arkit import CHANNEL_COUNT, FACE_CHANNELS
from motion.rig.glb import HEADER
from motion.rig.skeleton import BONE_COUNT, BONES, SIDE_NAMES
from server.avatars.report import any_holds, missing_in_words
from server.avatars.t_pose import FINGERS
from server.base.files import read_bytes
from server.clips.importer import IMPORTER
from server.clips.limits import MAX_CLIP_FILE_BYTES, MAX_HELD_FRAMES
from server.clips.orders import ClipParcel, ImportOrder
from server.clips.space import UNKNOWN_UNIT

DIGITS = ("Thumb", *FINGERS)
# What is lost without any bone whose name holds one of these words.
BONE_COSTS = {
    ("chest", "upperChest"): "The back bends at fewer places.",
    ("neck",): "The head turns on one joint.",
    ("Shoulder",): "It does not lift the shoulders.",
    ("Hand",): "It does not bend the wrists.",
    ("Foot",): "It does not bend the ankles.",
    ("Toes",): "It does not bend the toes.",
    DIGITS: "It does not shape every finger.",
}
NO_REST_POSE = "Its T-pose is worked out, so its posture may be a little off. Export it with its skin."
LEAST_TRAVEL_M, LEAST_TURN_DEG = 0.1, 10  # worth a mention


class AnimationReport(Struct):
    """Pairs are left, then right."""

    name: str
    seconds: float
    frames: int
    rate: float
    kind: str
    unit: str
    up: str
    rest_pose: str
    dropped_t_pose: bool
    bones: dict[str, str]  # the node of each
    missing_bones: list[str]
    finger_bones: int
    face: list[str]
    travel_m: float
    turn_deg: float  # to the left
    runs_on_the_spot: bool
    stays_seated: bool
    is_gait: bool
    is_seamless: bool
    foot_contacts: tuple[int, int]
    hand_contacts: tuple[int, int]
    needs_legs: bool
    uses_arm: tuple[bool, bool]
    costs: list[str]


def is_animated_glb(path: Path) -> bool:
    """A glance, which spares a plain avatar the wait for the importer."""
    data = read_bytes(path, MAX_CLIP_FILE_BYTES)
    return len(data) > HEADER.size and b'"channels"' in data[: HEADER.size + HEADER.unpack_from(data)[3]]


def report_on_clips(path: Path) -> list[AnimationReport]:
    parcels, _ = IMPORTER.fulfil(ImportOrder(str(path), path.absolute(), None, MAX_HELD_FRAMES))
    return [_report(parcel) for parcel in parcels]


def _report(parcel: ClipParcel) -> AnimationReport:
    facts, origin = parcel.facts, parcel.origin
    missing_bones = [name for name in BONES if name not in origin.bones]
    costs = [cost for words, cost in BONE_COSTS.items() if any_holds(missing_bones, words)]
    costs += [NO_REST_POSE] * origin.rest_pose.startswith("none")
    return AnimationReport(
        name=parcel.name,
        seconds=round(facts.seconds, 3),
        frames=facts.frames,
        rate=round(facts.rate, 3),
        kind=origin.kind,
        unit=origin.unit,
        up=origin.up,
        rest_pose=origin.rest_pose,
        dropped_t_pose=origin.dropped_t_pose,
        bones=origin.bones,
        missing_bones=missing_bones,
        finger_bones=sum(any_holds([bone], DIGITS) for bone in origin.bones),
        face=[FACE_CHANNELS[channel] for channel in facts.channels],
        travel_m=round(facts.travel_legs * origin.leg_m, 2),
        turn_deg=round(math.degrees(facts.turn), 1),
        runs_on_the_spot=facts.runs_on_the_spot,
        stays_seated=facts.stays_seated,
        is_gait=facts.is_gait,
        is_seamless=facts.is_seamless,
        foot_contacts=facts.foot_contacts,
        hand_contacts=facts.hand_contacts,
        needs_legs=facts.needs_legs,
        uses_arm=facts.uses_arm,
        costs=costs,
    )


def clips_in_words(reports: list[AnimationReport], every_bone: bool) -> list[str]:
    """Animations on one rig share its description."""
    by_rig: dict[tuple[str, ...], list[AnimationReport]] = {}
    for report in reports:
        by_rig.setdefault(tuple(_rig_in_words(report, every_bone)), []).append(report)
    lines = []
    for rig, alike in by_rig.items():
        lines += [*rig, f"{len(alike)} animations:" if len(alike) > 1 else "Animation:"]
        lines += [f"  {_motion_in_words(report)}" for report in alike]
    return lines


def _rig_in_words(report: AnimationReport, every_bone: bool) -> list[str]:
    scaled = " It is scaled to a usual person's size." * (report.unit == UNKNOWN_UNIT)
    # Thirty missing fingers would bury the rest.
    missing = [it for it in report.missing_bones if report.finger_bones or not any_holds([it], DIGITS)]
    lines = [
        f"{report.kind}, in {report.unit}, with {report.up} up.{scaled}",
        f"Rest pose: {report.rest_pose}.",
        f"Bones: {len(report.bones)} of {BONE_COUNT}.{missing_in_words(missing)}",
        *(f"  {name:<24}{node}" for name, node in report.bones.items() if every_bone),
        f"Fingers: {f'{report.finger_bones} bones' if report.finger_bones else 'none'}.",
    ]
    return [*lines, "What that costs:", *(f"  {cost}" for cost in report.costs)] if report.costs else lines


def _motion_in_words(report: AnimationReport) -> str:
    arms = [f"the {side} arm" for side, used in zip(SIDE_NAMES, report.uses_arm, strict=True) if used]
    parts = ["the trunk", *(["both arms"] if len(arms) == 2 else arms), *["the legs"] * report.needs_legs]
    name = f"{report.name}: " if report.name else ""
    sentences = [
        f"{name}{report.seconds:.2f} s at {report.rate:g} frames a second",
        "A T-pose before it is dropped" * report.dropped_t_pose,
        f"Uses {', '.join(parts)}",
        f"Travels {report.travel_m:.1f} m{', as its feet show' * report.runs_on_the_spot}"
        if report.travel_m >= LEAST_TRAVEL_M
        else "Stays in place",
        f"Turns {abs(report.turn_deg):.0f} degrees {SIDE_NAMES[report.turn_deg < 0]}"
        * (abs(report.turn_deg) >= LEAST_TURN_DEG),
        "Stays seated" * report.stays_seated,
        "Walks or runs throughout" * report.is_gait,
        "Ends as it began" * report.is_seamless,
        f"Contacts: {sum(report.foot_contacts)} of the feet, {sum(report.hand_contacts)} of the hands",
        f"Face: {len(report.face)} of {CHANNEL_COUNT} channels" if report.face else "No face curves",
    ]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)
