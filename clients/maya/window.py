"""The Offbook window."""

from __future__ import annotations

import html
from functools import partial
from pathlib import Path
from typing import Any, Callable, NamedTuple

from maya import cmds, mel

from ..core.address import DEFAULT_ADDRESS
from ..core.errors import Trouble
from .clips import import_take
from .live import Live
from .rig import skeleton_of

WINDOW = "offbookWindow"
ADDRESS_OPTION = "offbookAddress"  # in Maya's preferences, so that its token is never saved in a scene
EXISTING_FOLDER = 3  # of fileDialog2's modes
ACTORS_NAMED = 8


class _Row(NamedTuple):
    actor: str
    skeleton: str
    status: str


class Window:
    """Closing it disconnects."""

    def __init__(self) -> None:
        self.live = Live(self._casting, self._refresh)
        self._rows: list[_Row] = []
        self._said: dict[str, str] = {}

    def open(self, *_: Any) -> None:
        if not cmds.window(WINDOW, exists=True):
            self._build()
        cmds.showWindow(WINDOW)

    def close(self) -> None:
        self.live.disconnect()
        if cmds.window(WINDOW, exists=True):
            cmds.deleteUI(WINDOW)

    def _build(self) -> None:
        self._rows, self._said = [], {}
        cmds.window(WINDOW, title="Offbook", closeCommand=self.live.disconnect)
        column = str(cmds.columnLayout(adjustableColumn=True, rowSpacing=6, columnAttach=("both", 8)))
        address = cmds.optionVar(query=ADDRESS_OPTION) or DEFAULT_ADDRESS
        self._address = str(cmds.textFieldGrp(label="Address", text=str(address), adjustableColumn=2))
        self._button = str(cmds.button(label="Connect", command=_explained(self._toggle)))
        self._status = str(cmds.text(label="Not connected.", align="left", wordWrap=True))
        self._cast = str(cmds.columnLayout(adjustableColumn=True, rowSpacing=4))
        cmds.button(label="Add Actor", parent=column, command=self._add_row)
        self._trax = str(cmds.checkBox(label="Use Trax in place of the Time Editor", parent=column))
        cmds.button(label="Import Take...", parent=column, command=_explained(self._import))
        self._add_row()

    def _add_row(self, *_: Any) -> None:
        cmds.separator(parent=self._cast)
        actor = cmds.textFieldGrp(
            label="Actor", text="" if self._rows else "ada", adjustableColumn=2, parent=self._cast
        )
        skeleton = cmds.textFieldButtonGrp(
            label="Skeleton",
            editable=False,
            buttonLabel="Use Selected",
            buttonCommand=_explained(partial(self._use_selected, len(self._rows))),
            adjustableColumn=2,
            parent=self._cast,
        )
        status = cmds.text(label="", align="left", wordWrap=True, parent=self._cast)
        self._rows.append(_Row(str(actor), str(skeleton), str(status)))

    def _use_selected(self, row: int) -> None:
        """With nothing selected, it empties the field."""
        selected = cmds.ls(selection=True, long=True)
        cmds.textFieldButtonGrp(
            self._rows[row].skeleton, edit=True, text=skeleton_of(selected[0]) if selected else ""
        )

    def _casting(self) -> dict[str, str]:
        return {_skeleton(row): _text(row.actor) for row in self._rows if _skeleton(row)}

    def _toggle(self) -> None:
        if self.live.preview:
            self.live.disconnect()
        else:
            cmds.optionVar(stringValue=(ADDRESS_OPTION, _text(self._address)))
            self.live.connect(_text(self._address))

    def _import(self) -> None:
        chosen = cmds.fileDialog2(caption="Choose the folder of an export", fileMode=EXISTING_FOLDER)
        if not chosen:
            return
        self.live.disconnect()  # or the stream would hide the take
        skeletons = {actor: skeleton for skeleton, actor in self._casting().items()}
        trax = bool(cmds.checkBox(self._trax, query=True, value=True))
        cmds.progressWindow(title="Offbook", status="Importing the take", maxValue=100)
        try:
            sounds = import_take(Path(chosen[0]), skeletons, trax, _report)
        finally:
            cmds.progressWindow(endProgress=True)
        if sounds:
            cmds.timeControl(
                mel.eval("$offbookSlider = $gPlayBackSlider"), edit=True, sound=sounds[0], displaySound=True
            )

    def _refresh(self) -> None:
        if not cmds.window(WINDOW, exists=True):
            return
        preview = self.live.preview
        status = preview.stream.status if preview else "Not connected."
        if preview and preview.stream.cast and preview.stream.cast.avatars:
            status += f" On stage: {', '.join(sorted(preview.stream.cast.avatars)[:ACTORS_NAMED])}."
        self._say(cmds.button, self._button, "Disconnect" if preview else "Connect")
        self._say(cmds.text, self._status, status)
        for row in self._rows:
            status = preview.status(_skeleton(row)) if preview else ""
            self._say(
                cmds.text, row.status, status if _skeleton(row) else "Select a joint, and press Use Selected."
            )

    def _say(self, command: Callable[..., Any], control: str, text: str) -> None:
        if self._said.get(control) != text:
            self._said[control] = text
            command(control, edit=True, label=_plain(text))


def _text(field: str) -> str:
    return str(cmds.textFieldGrp(field, query=True, text=True)).strip()


def _skeleton(row: _Row) -> str:
    return str(cmds.textFieldButtonGrp(row.skeleton, query=True, text=True))


def _plain(text: str) -> str:
    """Maya's labels draw whatever looks like HTML."""
    return f"<span>{html.escape(text)}</span>" if "<" in text else text


def _report(share: float) -> None:
    cmds.progressWindow(edit=True, progress=int(100 * share))


def _explained(action: Callable[[], None]) -> Callable[..., None]:
    def run(*_: Any) -> None:
        try:
            action()
        except Trouble as trouble:
            cmds.confirmDialog(title="Offbook", message=_plain(str(trouble)), button="OK")

    return run
