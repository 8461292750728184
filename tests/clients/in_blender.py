"""Uses the add-on in real Blender, in Blender's own Python. One JSON request a line, and one answer."""

import importlib
import json
import os
import sys
import time
from types import SimpleNamespace

os.environ["BLENDER_USER_RESOURCES"] = sys.argv[1]  # before Blender starts, or it would use the user's

import bpy

EXTENSION, CLASSIC = "bl_ext.user_default.offbook", "offbook_blender"
PATIENCE_S = 30


def part(name):
    enabled = EXTENSION if EXTENSION in bpy.context.preferences.addons else CLASSIC
    return importlib.import_module(f"{enabled}.{name}")


def install(path, classic=False):
    if classic:
        bpy.ops.preferences.addon_disable(module=EXTENSION)
        bpy.ops.preferences.addon_install(filepath=path)
        bpy.ops.preferences.addon_enable(module=CLASSIC)
    else:
        bpy.ops.extensions.package_install_files(filepath=path, repo="user_default", enable_on_install=True)
    return part("live").__name__


def run(path, **names):
    """Statements, with `rig` for the first row's armature. Gives `answer`, or the error of a button."""
    roles = bpy.context.scene.offbook_roles
    names |= {"bpy": bpy, "part": part, "roles": roles, "rig": roles[0].armature if roles else None}
    try:
        exec(path, names)
    except RuntimeError as error:
        return str(error).strip()
    return names.get("answer")


def start(path, actor=""):
    """A new file, with that character for that actor."""
    bpy.ops.wm.read_homefile(use_empty=True)
    if actor:
        importer = bpy.ops.import_scene.fbx if path.endswith(".fbx") else bpy.ops.import_scene.gltf
        importer(filepath=path)
        bpy.ops.offbook.add_role()
        [role] = bpy.context.scene.offbook_roles
        [role.armature], role.actor = [o for o in bpy.data.objects if o.type == "ARMATURE"], actor


def connect(path):
    part("settings").preferences(bpy.context).address = path
    bpy.ops.offbook.connect()


class Layout:
    """Blender as a module draws nothing. This checks what the panel refers to, and keeps its words."""

    def __init__(self):
        self.words = []
        self.row = self.box = self.column = self.separator = lambda **_: self

    def label(self, text, **_):
        self.words.append(text)

    def prop(self, owner, name):
        self.words.append(f"<{owner.bl_rna.properties[name].name}>")

    def operator(self, name, icon="NONE", **_):
        assert icon in bpy.types.UILayout.bl_rna.functions["operator"].parameters["icon"].enum_items
        self.words.append(f"[{getattr(bpy.ops.offbook, name.removeprefix('offbook.')).get_rna_type().name}]")
        return SimpleNamespace()


def panel(path="", stage_s=None):
    """Its words, once they include `path` and a frame after `stage_s` has come. This runs the timer."""
    live, deadline_s = part("live"), time.monotonic() + PATIENCE_S
    while True:
        if bpy.app.timers.is_registered(live.tick):
            time.sleep(live.tick())
        layout, region = Layout(), SimpleNamespace(width=280)
        context = SimpleNamespace(scene=bpy.context.scene, preferences=bpy.context.preferences, region=region)
        part("panel").Panel.draw(SimpleNamespace(layout=layout), context)
        words, frame = " ".join(layout.words), live.session.preview and live.session.preview.stream.frame
        is_there = stage_s is None or (frame and part("core.wire").stage_time_s(frame) > stage_s)
        if (path in words and is_there) or time.monotonic() > deadline_s:
            return words


def look(path, frame=None):
    """The joints of that actor's rig in the stage's axes, and its face."""
    if frame is not None:
        bpy.context.scene.frame_set(frame)
    [rig] = [role.armature for role in bpy.context.scene.offbook_roles if role.actor == path]
    graph = bpy.context.evaluated_depsgraph_get()
    posed = rig.evaluated_get(graph)
    places = {bone.name: posed.matrix_world @ bone.head for bone in posed.pose.bones}
    keys = [key.evaluated_get(graph) for key in part("rig").shape_keys_of(rig)]
    preview = part("live").session.preview
    return {
        "frame": preview and preview.stream.frame.hex(),
        "subscribed": preview and list(preview.stream.cast.actors),
        "joints": {name: (x, z, -y) for name, (x, y, z) in places.items()},
        "face": {block.name: block.value for key in keys for block in key.key_blocks[1:]},
    }


if __name__ == "__main__":
    try:
        for line in sys.stdin:
            request = json.loads(line)
            print(f"\nANSWER {json.dumps(globals()[request.pop('reader')](**request))}", flush=True)
    except Exception:
        sys.excepthook(*sys.exc_info())
    os._exit(0)  # Blender can hang as it closes
