"""Offbook's add-on for Blender. `offbook plugins` packs it, with the core inside."""

import bpy

from . import live, operators, panel, settings

# Read when it is installed as a classic add-on. An extension has its manifest.
bl_info = {
    "name": "Offbook",
    "description": "Follow Offbook's actors live, and import their takes",
    "blender": (4, 2, 0),
    "location": "3D Viewport > Sidebar > Offbook",
    "category": "Animation",
}

CLASSES = (*settings.CLASSES, *operators.CLASSES, panel.Panel)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    settings.attach()


def unregister() -> None:
    live.disconnect()
    settings.detach()
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
