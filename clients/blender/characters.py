"""Bring a character into the scene with Blender's glTF importer."""

import tempfile
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import Trouble


def import_character(glb: bytes, name: str) -> Any:
    """Returns its armature."""
    before = set(bpy.data.objects)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "character.glb")
        path.write_bytes(glb)
        try:
            bpy.ops.import_scene.gltf(filepath=str(path), import_pack_images=True, disable_bone_shape=True)
        except (AttributeError, RuntimeError) as error:
            raise Trouble(f"Blender's glTF add-on is off, or could not import {name}: {error}") from None
    armature = next(thing for thing in bpy.data.objects if thing not in before and thing.type == "ARMATURE")
    armature.name = name
    return armature
