"""Read FBX, through ufbx."""

import ctypes
from collections.abc import Callable
from functools import partial

import numpy as np
import ufbx

from common.arrays import Floats, Ints
from server.avatars.nodes import NodeTree
from server.clips.errors import ClipError
from server.clips.limits import MAX_DEPTH, check_animation_count, check_joint_count
from server.clips.readers.keys import LEAST_KEPT_RATE, MOST_KEPT_RATE, USUAL_RATE, rate_of
from server.clips.source import SourceFile, SourceMotion, composed, pose_from

UP_AXES = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0)], float)
SPARE_REFERENCES = 2**28
TIMED_CURVES = 24  # of an animation, whose keys are read to find its rate


def read_fbx(data: bytes) -> SourceFile:
    scene = _load(data)
    check_joint_count(len(scene.nodes))
    check_animation_count(len(scene.anim_stacks))
    nodes = list(scene.nodes)  # ufbx puts parents first
    parents = {node.typed_id: node.parent.typed_id if node.parent else -1 for node in nodes}
    bound = {it.bone_node.typed_id: _matrix(it.bind_to_world) for it in scene.skin_clusters if it.bone_node}
    tree = NodeTree([node.name for node in nodes], parents, frozenset(bound))
    for pose in scene.poses:
        if pose.is_bind_pose:
            bound = {it.bone_node.typed_id: _matrix(it.bone_to_world) for it in pose.bone_poses} | bound

    def local(node: int) -> Floats:
        return _matrix(nodes[node].node_to_parent)

    # The default pose is often just the frame at which the file was saved.
    rests = {"bind pose": pose_from(tree, local, bound)} if bound else {}
    rests["default pose"] = pose_from(tree, local)
    motions = [_motion(scene, nodes, stack) for stack in scene.anim_stacks]
    return SourceFile(
        "FBX", tree, rests, motions, scene.settings.unit_meters, UP_AXES[scene.settings.axes.up]
    )


def _load(data: bytes) -> ufbx.Scene:
    try:
        scene = ufbx.load_memory(
            data,
            file_format=ufbx.FileFormat.FBX,
            ignore_geometry=True,
            ignore_embedded=True,
            node_depth_limit=MAX_DEPTH,
            # Then each node's matrix is simply its parent's times its own.
            inherit_mode_handling=ufbx.InheritModeHandling.COMPENSATE,
        )
    except ufbx.UfbxError as error:
        raise ClipError(f"It is damaged, or is not FBX ({str(error)[:200]}). Export it again.") from None
    # ufbx 0.0.5 hands out an element without counting the reference, and crashes once Python has freed it.
    # So each one's count, the first word of a CPython object, is raised out of reach.
    for kept in (scene, *scene.elements):
        ctypes.c_ssize_t.from_address(id(kept)).value += SPARE_REFERENCES
    return scene


def _motion(scene: ufbx.Scene, nodes: list[ufbx.Node], stack: ufbx.AnimStack) -> SourceMotion:
    keyed = [(it.element.element_id, it.anim_value) for layer in stack.layers for it in layer.anim_props]
    curves = [
        (element, curve) for element, value in keyed for curve in value.curves if curve and curve.keyframes
    ]
    elements = {element for element, _ in curves}
    start_s, end_s = stack.time_begin, stack.time_end
    if end_s <= start_s and curves:
        start_s, end_s = min(it.min_time for _, it in curves), max(it.max_time for _, it in curves)
    densest = sorted((curve for _, curve in curves), key=lambda curve: -len(curve.keyframes))[:TIMED_CURVES]
    stated = scene.settings.frames_per_second
    times_s = np.array([key.time for curve in densest for key in curve.keyframes]) - start_s
    stated = stated if LEAST_KEPT_RATE <= stated <= MOST_KEPT_RATE else USUAL_RATE
    rate = rate_of(times_s, stated)
    if stated % rate == 0:  # keys on every other frame have curves between them
        rate = stated
    anim = stack.anim
    moved = frozenset(node.typed_id for node in nodes if node.element_id in elements)

    def times_of(frames: Ints) -> list[float]:
        return list((start_s + frames / rate).tolist())

    def local(node: int, frames: Ints) -> Floats:
        moments = (ufbx.evaluate_transform(anim, nodes[node], time_s) for time_s in times_of(frames))
        values = np.array([(*shift, *turn, *scale) for shift, turn, scale in moments])
        return composed(*np.split(values, [3, 7], axis=1))

    def weights(channel: ufbx.BlendChannel, frames: Ints) -> Floats:
        return np.array([ufbx.evaluate_blend_weight(anim, channel, time_s) for time_s in times_of(frames)])

    def shapes(_: int) -> dict[str, Callable[[Ints], Floats]]:
        return {it.name: partial(weights, it) for it in scene.blend_channels if it.element_id in elements}

    return SourceMotion(stack.name, rate, round(max(end_s - start_s, 0) * rate) + 1, moved, local, shapes)


def _matrix(columns: ufbx.Matrix) -> Floats:
    return np.vstack([np.transpose(columns), (0, 0, 0, 1)])
