"""FBX: each actor's skeleton, skinned body and curves."""

from typing import IO

import numpy as np

from server.exports.animation.curves import Curve, spool
from server.exports.animation.eulers import Eulers
from server.exports.animation.keying import Keying
from server.exports.animation.skeleton import Skeleton, make_skeleton
from server.exports.bodies.body import body_of
from server.exports.errors import check_size
from server.exports.fbx.binary import MOST_BYTES, Long, Spooled, fields, spooled_bytes, write_records
from server.exports.fbx.meshes import add_body
from server.exports.fbx.scene import CM, ROOT, FbxScene, prop, props, ticks
from server.exports.plan import ExportedActor, Plan

ROTATION_ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX")  # named from the innermost axis
LINEAR_KEY = 0x6104
DEFAULT_TANGENTS = np.array([0, 0, 0x0D050D05, 0], "<i4").view(
    "<f4"
)  # the third holds two weights of a third
KEY_BYTES = 12
JOINT_SIZE = 33.0  # Maya draws this with a radius of 1 cm
KEYING_SHARE = 0.8  # of the work


def write_fbx(plan: Plan) -> None:
    for part, role in plan.each(plan.roles):
        with spool(plan) as curves:
            _write(part, role, curves)


def _write(plan: Plan, role: ExportedActor, curves: IO[bytes]) -> None:
    scene = FbxScene(plan)
    skeleton = make_skeleton(plan, role)
    body = body_of(plan, role)
    path = plan.folder / f"{role.stem}.fbx"
    bones = _add_skeleton(scene, skeleton)
    channels = add_body(scene, role.stem, body, skeleton, bones)
    if not plan.options.reduce_mm:
        curve_count = 3 * (skeleton.hips + 1 + len(bones)) + len(channels)
        check_size(path.name, KEY_BYTES * plan.frames * curve_count, MOST_BYTES)
    faces = [[name] for name in body.shape_names]
    keying = Keying(plan.part(0, KEYING_SHARE), skeleton, faces, curves, Eulers(skeleton.euler_orders))
    keying.add_all(role)
    _add_animation(scene, keying, bones, channels)

    records = scene.records()
    curve_bytes = sum(map(spooled_bytes, records))
    check_size(path.name, curve_bytes, MOST_BYTES)

    def written(size_bytes: int) -> None:
        check_size(path.name, size_bytes, MOST_BYTES)
        plan.report(KEYING_SHARE + (1 - KEYING_SHARE) * min(1, size_bytes / curve_bytes))

    with path.open("wb") as file:
        write_records(file, records, written)


def _add_skeleton(scene: FbxScene, skeleton: Skeleton) -> list[Long]:
    bones: list[Long] = []
    for bone, (name, order) in enumerate(zip(skeleton.names, skeleton.euler_orders, strict=True)):
        offset = (CM * skeleton.offsets[bone]).tolist()
        moves = bone <= skeleton.hips
        model = scene.model(
            name,
            "LimbNode",
            bones[skeleton.parents[bone]] if bone else ROOT,
            prop("RotationActive", "bool", 1),
            prop("RotationOrder", "enum", ROTATION_ORDERS.index(order[::-1])),
            prop("Lcl Translation", "Lcl Translation", *offset, flags="A+" if moves else "A"),
            prop("Lcl Rotation", "Lcl Rotation", 0.0, 0.0, 0.0, flags="A+"),
        )
        joint = [props(prop("Size", "double", JOINT_SIZE)), *fields(TypeFlags="Skeleton")]
        scene.connect(scene.add("NodeAttribute", name, *joint, role="LimbNode"), model)
        bones.append(model)
    return bones


def _add_animation(
    scene: FbxScene, keying: Keying, bones: list[Long], channels: list[tuple[str, Long]]
) -> None:
    ends = {"Start": scene.start, "Stop": scene.stop}
    span = props(
        *(prop(kind + end, "KTime", time) for kind in ("Local", "Reference") for end, time in ends.items())
    )
    stack = scene.add("AnimationStack", scene.take_name, span)
    layer = scene.connect(scene.add("AnimationLayer", "BaseLayer", props()), stack)

    def drive(
        target: Long, driven: str, name: str, curve: Curve, columns: dict[str, int], scale: float
    ) -> None:
        firsts = (scale * next(curve.values())[0]).tolist()
        defaults = props(*(prop(f"d|{axis}", "Number", firsts[columns[axis]]) for axis in sorted(columns)))
        node = scene.connect(scene.add("AnimationCurveNode", name, defaults), layer)
        scene.connect(node, target, driven)
        for axis, column in sorted(columns.items()):
            scene.connect(_add_curve(scene, curve, column, scale), node, f"d|{axis}")

    for bone, curve in zip(bones, keying.shifts, strict=False):
        drive(bone, "Lcl Translation", "T", curve, {"X": 0, "Y": 1, "Z": 2}, CM)
    for bone, curve, order in zip(bones, keying.turns, keying.skeleton.euler_orders, strict=True):
        drive(bone, "Lcl Rotation", "R", curve, {axis: order.index(axis) for axis in order}, 1.0)
    faces = {name: curve for (name,), curve in zip(keying.face_groups, keying.faces, strict=True)}
    for name, channel in channels:
        drive(channel, "DeformPercent", "DeformPercent", faces[name], {"DeformPercent": 0}, 100.0)


def _add_curve(scene: FbxScene, curve: Curve, column: int, scale: float) -> Long:
    keys = fields(
        Default=0.0,
        KeyVer=4008,
        KeyTime=Spooled("<i8", curve.count, lambda: (ticks(scene.clock, f) for f in curve.frames())),
        KeyValueFloat=Spooled("<f4", curve.count, lambda: (scale * v[:, column] for v in curve.values())),
        KeyAttrFlags=np.array([LINEAR_KEY], "<i4"),
        KeyAttrDataFloat=DEFAULT_TANGENTS,
        KeyAttrRefCount=np.array([curve.count], "<i4"),
    )
    return scene.add("AnimationCurve", "", *keys)
