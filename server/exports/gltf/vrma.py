"""VRM Animation: motion, face and gaze for any VRM avatar."""

from dataclasses import replace
from typing import IO

from motion.rig.arkit import FACE_CHANNELS
from motion.rig.quaternions import unit
from motion.rig.skeleton import BONE_INDEX
from server.exports.animation.curves import Curve, spool
from server.exports.animation.face import PRESETS
from server.exports.animation.keying import Keying
from server.exports.animation.motion import motions
from server.exports.animation.reduction import thin
from server.exports.animation.skeleton import make_skeleton
from server.exports.gltf.actors import add_bones
from server.exports.gltf.document import Gltf, step_frames
from server.exports.options import Bones, RootMotion, VrmaFace
from server.exports.plan import ExportedActor, Plan

EXTENSION = "VRMC_vrm_animation"
EYES = [BONE_INDEX["leftEye"], BONE_INDEX["rightEye"]]
EXPRESSIONS = {
    VrmaFace.ARKIT: FACE_CHANNELS,
    VrmaFace.PRESETS: PRESETS,
    VrmaFace.BOTH: PRESETS + FACE_CHANNELS,
}
GAZE_TOLERANCE = 0.002  # of a quaternion: about a quarter of a degree


def write_vrma(plan: Plan) -> None:
    for part, role in plan.each(plan.roles):
        with spool(plan) as curves, spool(plan) as data:
            _write(part, role, Gltf(plan, f"{role.stem}.vrma", data), curves)


def _write(plan: Plan, role: ExportedActor, gltf: Gltf, curves: IO[bytes]) -> None:
    # The format has its own names, and no root bone.
    plain = replace(plan, options=plan.options._replace(bones=Bones.VRM, root_motion=RootMotion.HIPS))
    skeleton = make_skeleton(plain, role)
    expressions = EXPRESSIONS[plan.options.vrma_face]
    if not plan.options.reduce_mm:
        gltf.expect(4 * plan.frames * (4 * len(skeleton.bones) + 3 * len(expressions)))
    keying = Keying(plan, skeleton, [[name] for name in expressions], curves, step_frames=step_frames(plan))
    gaze = Curve(curves, 4, step_frames(plan))
    in_place = plan.options.root_motion == RootMotion.IN_PLACE
    for motion in motions(plan if in_place else plain, role):
        keying.add(
            motion._replace(shifts=motion.shifts[:, -1:], turns=motion.turns[:, -len(skeleton.bones) :])
        )
        looks = unit(motion.turns[:, -len(skeleton.bones) :][:, EYES].sum(axis=1))
        keys = thin(looks[:, None], GAZE_TOLERANCE)[:, 0] if plan.options.reduce_mm else None
        gaze.add(motion.stretch, looks, keys)

    # UniVRM keeps only the first root, and needs the expressions last, in the order of their channels.
    holder = gltf.node(None, name=role.stem)
    nodes = add_bones(gltf, keying, holder, [bone for bone in range(len(skeleton.bones)) if bone not in EYES])
    gltf.animate(looking := gltf.node(holder, name="lookAt"), "rotation", gaze)
    faces: dict[str, dict[str, dict[str, int]]] = {}
    for name, curve in zip(expressions, keying.faces, strict=True):
        gltf.animate(node := gltf.node(None, name=name), "translation", curve)
        faces.setdefault("preset" if name in PRESETS else "custom", {})[name] = {"node": node}
    gltf.use(EXTENSION)
    gltf.json["extensions"] = {
        EXTENSION: {
            "specVersion": "1.0",
            "humanoid": {
                "humanBones": {skeleton.bones[bone]: {"node": node} for bone, node in nodes.items()}
            },
            "expressions": faces,
            "lookAt": {"node": looking, "offsetFromHeadBone": skeleton.offsets[EYES].mean(axis=0).tolist()},
        }
    }
    gltf.save()
