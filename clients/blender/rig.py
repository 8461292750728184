"""An armature and the shape keys of its meshes."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
from mathutils import Quaternion, Vector

from ..core.errors import Trouble
from ..core.preview import Rig
from ..core.retarget import Anatomy, Joint, RigPose

UNEVEN_SCALE = 1.001
IN_EDIT_MODE = "It is in Edit Mode. Leave that to see it move."


def armature_with(uid: int) -> Any:
    """Undo frees every object that Python holds, and users rename them, but this number lasts."""
    return next((thing for thing in bpy.data.objects if thing.session_uid == uid), None)


def shape_keys_of(armature: Any) -> list[Any]:
    children = set(armature.children_recursive)
    things: Any = bpy.data.objects
    found = (
        thing.data.shape_keys
        for thing in things
        if thing.type == "MESH"
        and (thing in children or any(m.type == "ARMATURE" and m.object == armature for m in thing.modifiers))
    )
    return list(dict.fromkeys(keys for keys in found if keys))


class Armature(Rig):
    def __init__(self, uid: int) -> None:
        self._uid, armature = uid, armature_with(uid)
        if armature.mode == "EDIT":
            raise Trouble(IN_EDIT_MODE)
        world, bones = armature.matrix_world, list(armature.data.bones)
        sizes = world.to_scale()
        if min(sizes) <= 0 or max(sizes) > UNEVEN_SCALE * min(sizes):
            raise Trouble("It is scaled unevenly or mirrored. Use Object > Apply > Scale.")
        self._rests = [world @ bone.matrix_local for bone in bones]
        order, joints = {bone: index for index, bone in enumerate(bones)}, []
        for bone, rest in zip(bones, self._rests, strict=True):
            place, (w, x, y, z), _ = rest.decompose()
            joints.append(Joint(bone.name, order.get(bone.parent, -1), place[:], (x, y, z, w)))
        self._shapes = [
            (keys.session_uid, block.name)
            for keys in shape_keys_of(armature)
            for block in keys.key_blocks[1:]
        ]
        self.anatomy = Anatomy(joints, [name for _, name in self._shapes], z_up=True)
        self._eulers: dict[int, Any] = {}  # the last of each bone, which the next must be near
        self._found: dict[tuple[int, str], Any] = {}  # the user's values, by joint or shape, and property

    def properties(self, pose: RigPose) -> Iterator[tuple[int, Any, str, Any]]:
        """What to set: the joint or shape, its pose bone or shape key, the property, and its value."""
        bones, blocks = self._bones(list(pose.turns)), self._blocks(list(pose.weights))
        if not all(bones + blocks):
            raise Trouble("Its bones or shape keys have changed.")
        hips = next(iter(pose.turns))
        yield hips, bones[0], "location", self._rests[hips].inverted() @ Vector(pose.hips)
        for (joint, (x, y, z, w)), bone in zip(pose.turns.items(), bones, strict=True):
            yield joint, bone, *self._rotation(joint, bone.rotation_mode, Quaternion((w, x, y, z)))
        for (shape, weight), block in zip(pose.weights.items(), blocks, strict=True):
            yield shape, block, "value", weight

    def show(self, pose: RigPose) -> None:
        for index, owner, name, value in self.properties(pose):
            if (index, name) not in self._found:
                self._found[index, name] = owner.value if name == "value" else tuple(getattr(owner, name))
            setattr(owner, name, value)

    def restore(self) -> None:
        # The values are kept: an undo can bring back a live pose, which must not pass for the user's.
        for (index, name), value in self._found.items():
            [owner] = self._blocks([index]) if name == "value" else self._bones([index])
            if owner is not None:
                setattr(owner, name, value)

    def hindrance(self, driven: list[int]) -> str:
        armature, bones = armature_with(self._uid), [bone for bone in self._bones(driven) if bone]
        if armature.mode == "EDIT":
            return IN_EDIT_MODE
        if armature.data.pose_position == "REST":
            return "It is in Rest Position. Choose Pose Position in its data properties."
        for bone in bones:
            if any(constraint.enabled and constraint.influence for constraint in bone.constraints):
                return f'Constraints hold "{bone.name}". Turn them off to let it follow.'
            if not bone.bone.use_inherit_rotation:
                return f'"{bone.name}" turns wrongly. Turn on Inherit Rotation in its relations.'
        if bones and (bones[0].bone.use_connect or not bones[0].bone.use_local_location):
            return f'"{bones[0].name}" travels wrongly. Turn Connected off and Local Location on.'
        animation, screen = armature.animation_data, bpy.context.screen
        if (
            animation
            and (animation.action or animation.nla_tracks)
            and screen
            and screen.is_animation_playing
        ):
            return "Its own animation is playing over the actor's. Stop the playback."
        return ""

    def _bones(self, joints: Sequence[int]) -> list[Any]:
        armature = armature_with(self._uid)
        return [armature and armature.pose.bones.get(self.anatomy.joints[joint].name) for joint in joints]

    def _blocks(self, shapes: Sequence[int]) -> list[Any]:
        blocks: dict[int, Any] = {keys.session_uid: keys.key_blocks for keys in bpy.data.shape_keys}
        return [blocks.get(uid, {}).get(name) for uid, name in (self._shapes[shape] for shape in shapes)]

    def _rotation(self, joint: int, mode: Any, turn: Quaternion) -> tuple[str, Any]:
        """In the bone's own mode, since its other animation depends on that."""
        if mode == "QUATERNION":
            return "rotation_quaternion", turn
        if mode == "AXIS_ANGLE":
            return "rotation_axis_angle", (turn.angle, *turn.axis[:])
        self._eulers[joint] = turn.to_euler(mode, self._eulers.get(joint, turn.to_euler(mode)))
        return "rotation_euler", self._eulers[joint]
