"""Say what of an avatar is used, what is missing, and what that costs."""

from collections import Counter

from msgspec import Struct

from motion.rig.arkit import CHANNEL_COUNT, FACE_CHANNELS
from motion.rig.proportions import Rig
from motion.rig.skeleton import BONE_COUNT, BONES, EYE
from server.avatars.face import ARKIT
from server.avatars.origin import AvatarOrigin
from server.avatars.t_pose import FINGERS

# What is lost without any bone, or without every channel, whose name holds one of these words.
BONE_COSTS = {
    ("chest", "upperChest"): "The back bends at fewer places.",
    ("neck",): "The head turns on one joint.",
    ("Shoulder",): "Shrugs and breath do not lift the shoulders.",
    ("Toes",): "The feet roll without bending.",
    ("Eye",): "The eyes have no bones to aim.",
    ("Thumb", *FINGERS): "Some fingers do not move, so grips and hand shapes are rough.",
}
FACE_COSTS = {
    ("jawOpen",): "The mouth does not open in speech.",
    ("mouthPucker", "mouthFunnel"): "The lips do not round in speech.",
    ("eyeBlink",): "It does not blink.",
    ("mouthSmile",): "It does not smile.",
    ("brow",): "The brows show no feeling.",
}


class Report(Struct):
    kind: str
    unit: str
    eye_height_m: float
    straightened: list[str]
    bones: dict[str, str]  # the node of each
    missing_bones: list[str]
    face: dict[str, str]  # what each channel is made from
    missing_face: list[str]
    costs: list[str]


def report_on(origin: AvatarOrigin, rig: Rig) -> Report:
    bones = {bone.name: bone.node for bone in origin.bones}
    missing_bones = [name for name in BONES if name not in bones]
    costs = [cost for words, cost in BONE_COSTS.items() if any_holds(missing_bones, words)]
    costs += [cost for words, cost in FACE_COSTS.items() if not any_holds(list(origin.face), words)]
    if set(origin.face.values()) - {ARKIT}:
        costs.append(
            "Stand-in shapes are coarser than ARKit's own. Add those for the full range of the face."
        )
    if origin.bare_limbs:
        costs.append(f"No skin follows its {', '.join(origin.bare_limbs)}, so they move unseen.")
    if origin.left_out:
        costs.append(
            f"The page and the exports leave out its {', '.join(origin.left_out)}. An engine keeps them."
        )
    missing_face = [name for name in FACE_CHANNELS if name not in origin.face]
    eye_height_m = round(float(rig.rest[EYE, 1]), 3)
    return Report(
        origin.kind,
        origin.unit,
        eye_height_m,
        origin.straightened,
        bones,
        missing_bones,
        origin.face,
        missing_face,
        costs,
    )


def in_words(report: Report, every_bone: bool) -> list[str]:
    sources = ", ".join(f"{count} from {kind}" for kind, count in Counter(report.face.values()).items())
    lines = [
        f"{report.kind}, in {report.unit}, with its eyes {report.eye_height_m:.2f} m from the floor.",
        f"Rest pose: straightened the {', '.join(report.straightened)}."
        if report.straightened
        else "Rest pose: a T.",
        f"Bones: {len(report.bones)} of {BONE_COUNT}.{missing_in_words(report.missing_bones)}",
        *(f"  {name:<24}{node}" for name, node in report.bones.items() if every_bone),
        f"Face: {len(report.face)} of {CHANNEL_COUNT} channels{f' ({sources})' if sources else ''}."
        + (missing_in_words(report.missing_face) if sources else ""),
    ]
    return [*lines, "What that costs:", *(f"  {cost}" for cost in report.costs)] if report.costs else lines


def any_holds(names: list[str], words: tuple[str, ...]) -> bool:
    return any(word in name for name in names for word in words)


def missing_in_words(names: list[str]) -> str:
    return f" Missing: {', '.join(names)}." if names else ""
