"""The buttons."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ..core.errors import Trouble
from . import live
from .characters import import_character
from .settings import is_cast, preferences, roles
from .strips import import_take

UNDOABLE: Any = {"UNDO"}


class _Button(bpy.types.Operator):
    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        try:
            self.run(context)
        except Trouble as trouble:
            self.report({"ERROR"}, str(trouble))
            return {"CANCELLED"}
        return {"FINISHED"}


class Connect(_Button):
    """Follow the server's actors, and keep trying if it is not there"""

    bl_idname, bl_label = "offbook.connect", "Connect"

    def run(self, context: Any) -> None:
        live.connect(preferences(context).address)


class Disconnect(_Button):
    """Stop following, and put each rig back as it was"""

    bl_idname, bl_label = "offbook.disconnect", "Disconnect"

    def run(self, context: Any) -> None:
        live.disconnect()


class AddRole(_Button):
    """Add a row, to give an actor an armature"""

    bl_idname, bl_label, bl_options = "offbook.add_role", "Add Actor", UNDOABLE

    def run(self, context: Any) -> None:
        roles(context.scene).add()


class RemoveRole(_Button):
    """Remove this row"""

    bl_idname, bl_label, bl_options = "offbook.remove_role", "Remove Actor", UNDOABLE
    row: IntProperty()

    def run(self, context: Any) -> None:
        roles(context.scene).remove(self.row)


class BringAvatar(_Button):
    """Import the body that this actor wears on the server, and let it follow"""

    bl_idname, bl_label, bl_options = "offbook.bring_avatar", "Bring In Its Avatar", UNDOABLE
    row: IntProperty()

    def run(self, context: Any) -> None:
        role, preview = roles(context.scene)[self.row], live.session.preview
        avatar = preview and preview.stream.cast and preview.stream.cast.avatars.get(role.actor)
        if not preview or not avatar:
            raise Trouble(f'Connect to a server that has "{role.actor}" on stage first.')
        role.armature = import_character(preview.stream.address.download(avatar), role.actor)


class ImportTake(_Button):
    """Lay a folder from `offbook export --format glb,wav` at the current frame, as NLA and sound strips"""

    bl_idname, bl_label, bl_options = "offbook.import_take", "Import Take", UNDOABLE
    directory: StringProperty(subtype="DIR_PATH")
    use_its_rate: BoolProperty(
        name="Use the Take's Frame Rate",
        description="Give the scene the export's frame rate. Otherwise the take is keyed at the scene's",
    )

    def invoke(self, context: Any, event: Any) -> Any:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Any) -> None:
        live.disconnect()  # or the stream would hide the take
        chosen, manager = roles(context.scene), context.window_manager
        armatures = {role.actor: role.armature for role in chosen if is_cast(role)}
        folder = Path(bpy.path.abspath(self.directory))
        manager.progress_begin(0, 1)
        try:
            cast = import_take(context.scene, folder, armatures, self.use_its_rate, manager.progress_update)
        finally:
            manager.progress_end()
        for actor in [actor for actor in cast if actor not in armatures]:  # so that the next take finds them
            role = next((role for role in chosen if role.actor == actor), None) or chosen.add()
            role.actor, role.armature = actor, cast[actor]


CLASSES = Connect, Disconnect, AddRole, RemoveRole, BringAvatar, ImportTake
