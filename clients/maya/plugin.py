"""What Maya's Plug-in Manager loads: the Offbook menu."""

from __future__ import annotations

from typing import Any

from maya import cmds
from maya.api import OpenMaya

from .window import Window

MENU = "offbookMenu"

window = Window()


def maya_useNewAPI() -> None:
    """That this exists tells Maya to pass objects of API 2.0."""


def initializePlugin(plugin: Any) -> None:
    OpenMaya.MFnPlugin(plugin, "Offbook")
    if not cmds.about(batch=True):
        cmds.menu(MENU, label="Offbook", parent="MayaWindow")
        cmds.menuItem(label="Live Preview and Takes...", parent=MENU, command=window.open)


def uninitializePlugin(plugin: Any) -> None:
    if not cmds.about(batch=True):
        window.close()
        cmds.deleteUI(MENU, menu=True)
