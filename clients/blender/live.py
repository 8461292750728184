"""The one live preview, its timer, and the handlers that keep it out of the user's files."""

from typing import Any

import bpy

from ..core.preview import TICK_S, Preview
from .rig import Armature
from .settings import is_cast, roles

MOST_ROLES_OFFERED = 12  # a crowd would fill the panel


class _Session:
    preview: Preview[int] | None = None
    statuses: list[str]
    offered: set[str]  # the actors that have been given a row, which the user may since have removed


session = _Session()


def connect(address: str) -> None:
    disconnect()
    session.preview, session.statuses, session.offered = Preview(address, Armature), [], set()
    bpy.app.timers.register(tick)
    bpy.app.handlers.load_pre.append(disconnect)
    bpy.app.handlers.save_pre.append(_restore)


def disconnect(*_: Any) -> None:
    preview, session.preview = session.preview, None
    if preview:
        if bpy.app.timers.is_registered(tick):
            bpy.app.timers.unregister(tick)
        bpy.app.handlers.load_pre.remove(disconnect)
        bpy.app.handlers.save_pre.remove(_restore)
        preview.close()


def tick() -> float:
    try:
        _follow(session.preview, bpy.context)
    except Exception:  # Blender drops the timer, so the panel must not go on saying that it is connected
        disconnect()
        raise
    return TICK_S


def _follow(preview: Preview[int] | None, context: Any) -> None:
    # A render reads the scene from another thread.
    if preview and not bpy.app.is_job_running("RENDER"):
        chosen = roles(context.scene)
        casting = {role.armature.session_uid: role.actor for role in chosen if is_cast(role)}
        preview.tick(casting)
        if preview.stream.cast:
            _offer(chosen, list(preview.stream.cast.avatars)[:MOST_ROLES_OFFERED])
        statuses = [preview.stream.status, *map(preview.status, casting), *session.offered]
        if statuses != session.statuses:
            session.statuses = statuses
            _redraw(context)


def _offer(chosen: Any, actors: list[str]) -> None:
    for actor in actors:
        if actor not in session.offered and all(role.actor != actor for role in chosen):
            chosen.add().actor = actor
    session.offered.update(actors)


def _redraw(context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def _restore(*_: Any) -> None:
    if session.preview:
        session.preview.restore()
