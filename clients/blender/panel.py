"""The Offbook tab of the 3D Viewport's sidebar."""

import textwrap
from typing import Any

import bpy

from . import live
from .operators import AddRole, BringAvatar, Connect, Disconnect, ImportTake, RemoveRole
from .settings import is_cast, preferences, roles

LETTER_PIXELS = 7
MARGIN_LETTERS = 6


class Panel(bpy.types.Panel):
    bl_idname, bl_label, bl_category = "OFFBOOK_PT_panel", "Offbook", "Offbook"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        preview = live.session.preview
        row = layout.row()
        row.enabled = not preview
        row.prop(preferences(context), "address")
        layout.operator((Disconnect if preview else Connect).bl_idname)
        _say(context, layout, preview.stream.status if preview else "Not connected.")
        for index, role in enumerate(roles(context.scene)):
            box = layout.box()
            row = box.row()
            row.prop(role, "actor")
            row.operator(RemoveRole.bl_idname, text="", icon="X", emboss=False).row = index
            box.prop(role, "armature")
            if preview and is_cast(role):
                _say(context, box, preview.status(role.armature.session_uid))
            elif preview:
                _say(context, box, "Choose an armature, or:")
                box.operator(BringAvatar.bl_idname, icon="IMPORT").row = index
        layout.operator(AddRole.bl_idname, icon="ADD")
        layout.separator()
        layout.operator(ImportTake.bl_idname, icon="NLA")


def _say(context: Any, layout: Any, text: str) -> None:
    """A label does not wrap by itself."""
    letters = context.region.width / (LETTER_PIXELS * (context.preferences.system.ui_scale or 1))
    column = layout.column(align=True)
    for line in textwrap.wrap(text, max(1, int(letters) - MARGIN_LETTERS)):
        column.label(text=line, translate=False)
