"""What the user chooses."""

from typing import Any

import bpy
from bpy.props import CollectionProperty, PointerProperty, StringProperty

from ..core.address import DEFAULT_ADDRESS

ROLES = "offbook_roles"


class Preferences(bpy.types.AddonPreferences):
    """The address is kept here, so that its token is never saved in a .blend."""

    bl_idname = __package__
    address: StringProperty(
        name="Address",
        description="HOST:PORT, or the whole address that the server prints, with its token",
        default=DEFAULT_ADDRESS,
    )


class Role(bpy.types.PropertyGroup):
    actor: StringProperty(name="Actor", description="The actor's id, such as ada")
    armature: PointerProperty(
        name="Armature",
        description="The rig that plays this actor",
        type=bpy.types.Object,
        poll=lambda _, thing: thing.type == "ARMATURE",
    )


CLASSES = Preferences, Role


def attach() -> None:
    setattr(bpy.types.Scene, ROLES, CollectionProperty(type=Role))


def detach() -> None:
    delattr(bpy.types.Scene, ROLES)


def roles(scene: Any) -> Any:
    return getattr(scene, ROLES)


def is_cast(role: Any) -> bool:
    """A row keeps its armature alive after the user deletes it, though in no scene."""
    return bool(role.armature and role.armature.users_scene)


def preferences(context: Any) -> Any:
    return context.preferences.addons[__package__].preferences
