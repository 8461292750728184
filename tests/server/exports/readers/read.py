"""Reads exports with Blender and ufbx, in their own Python. One JSON request a line, and one answer."""

import json
import os
import sys
from pathlib import Path

import bpy
import numpy as np
import ufbx

TO_GLTF = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # from Blender's Z up, for rows
kept = []  # the ufbx binding crashes if it frees a scene


def import_into_blender(path, fps):
    """Returns Blender's frame for the file's time zero, and the frames that it counts a second."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    render = bpy.context.scene.render
    render.fps, render.fps_base = round(fps), round(fps) / fps
    match Path(path).suffix:
        case ".glb":
            bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
            return 0, render.fps * render.fps_base  # this importer has the 1.001 of NTSC upside down
        case ".bvh":
            bpy.ops.import_anim.bvh(filepath=path, global_scale=0.01, update_scene_fps=True)
            return 1, render.fps / render.fps_base
        case ".fbx":
            render.fps = 1  # the file must set it
            bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
            return 0, render.fps  # and this one leaves it out


def blender(path, times, fps, skin=False):
    (first, rate), moments = import_into_blender(path, fps), []
    [rig] = [thing for thing in bpy.data.objects if thing.type == "ARMATURE"]
    meshes = [thing for thing in bpy.data.objects if thing.type == "MESH"]
    rest = {
        bone.name: (np.array(rig.matrix_world @ bone.head_local) @ TO_GLTF).tolist()
        for bone in rig.data.bones
    }
    for time in times:
        bpy.context.scene.frame_set(first + int(time * rate), subframe=time * rate % 1)
        joints = {b.name: (np.array(rig.matrix_world @ b.head) @ TO_GLTF).tolist() for b in rig.pose.bones}
        face = {key.name: key.value for keys in bpy.data.shape_keys for key in keys.key_blocks[1:]}
        moments.append({"joints": joints, "face": face, "rest": rest, "skin": []})
    for mesh in meshes * skin:
        posed = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = np.array([posed.matrix_world @ vertex.co for vertex in posed.data.vertices])
        moments[-1]["skin"] += (points @ TO_GLTF).tolist()
    moments[-1]["textures"] = [list(image.size) for image in bpy.data.images]
    return moments


def read_ufbx(path, times):
    kept.append(scene := ufbx.load_file(path, strict=True))
    metres, moments = scene.settings.unit_meters, []
    for time in times:
        kept.append(posed := ufbx.evaluate_scene(scene, scene.anim, time))
        kept.append(nodes := list(posed.nodes))
        kept.append(channels := list(posed.blend_channels))
        joints = {node.name: [metres * value for value in node.node_to_world.c3] for node in nodes}
        timing = [scene.settings.frames_per_second, scene.anim.time_begin, scene.anim.time_end]
        moments.append({"joints": joints, "face": {c.name: c.weight for c in channels}, "timing": timing})
    return moments


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        answer = {"blender": blender, "ufbx": read_ufbx}[request.pop("reader")](**request)
        print(f"\nANSWER {json.dumps(answer)}", flush=True)
    os._exit(0)  # Blender can hang as it closes
