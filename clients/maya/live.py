"""The one live preview, and the callbacks that run it and keep it out of the user's files."""

from __future__ import annotations

from typing import Any, Callable, Mapping

from maya.api import OpenMaya

from ..core.preview import TICK_S, Preview
from .rig import Skeleton


class Live:
    def __init__(self, casting: Callable[[], Mapping[str, str]], changed: Callable[[], None]) -> None:
        """`casting` gives each skeleton's actor. `changed` is called when there may be news to show."""
        self.preview: Preview[str] | None = None
        self._casting, self._changed = casting, changed
        self._callbacks: list[Any] = []

    def connect(self, address: str) -> None:
        self.disconnect()
        self.preview = Preview(address, Skeleton)
        scene = OpenMaya.MSceneMessage
        leaving = scene.kBeforeNew, scene.kBeforeOpen, scene.kMayaExiting
        writing = scene.kBeforeSave, scene.kBeforeExport
        self._callbacks = [
            OpenMaya.MTimerMessage.addTimerCallback(TICK_S, self._tick),
            *(scene.addCallback(message, self.disconnect) for message in leaving),
            *(scene.addCallback(message, self._restore) for message in writing),
        ]

    def disconnect(self, *_: Any) -> None:
        while self._callbacks:
            OpenMaya.MMessage.removeCallback(self._callbacks.pop())
        preview, self.preview = self.preview, None
        if preview:
            preview.close()
            self._changed()

    def _tick(self, *_: Any) -> None:
        try:
            if self.preview:
                self.preview.tick(self._casting())
                self._changed()
        except Exception:  # or Maya would report it sixty times a second
            self.disconnect()
            raise

    def _restore(self, *_: Any) -> None:
        if self.preview:
            self.preview.restore()
