"""Lay an exported take in the scene, as NLA strips and sound strips."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import Trouble
from ..core.retarget import Retarget, RigPose
from ..core.takes import Performance, actor_files
from .characters import import_character
from .rig import Armature

SPEAKER = "offbook_armature"  # a sound strip's property: whose voice it is
LINEAR = 1  # of a keyframe's interpolations
SLOTTED = bpy.app.version >= (4, 4, 0)  # which changed actions, and renamed the sequencer's strips


def import_take(
    scene: Any,
    folder: Path,
    armatures: Mapping[str, Any],
    use_its_rate: bool,
    report: Callable[[float], None],
) -> dict[str, Any]:
    """At the current frame. An actor with no armature comes as its exported character. Returns them all."""
    performances = [Performance(path) for path in actor_files(folder)]
    cast = {each.actor: armatures.get(each.actor) for each in performances}
    for each in performances:  # so that a rig that will not do is found before anything is changed
        if cast[each.actor]:
            _bind(cast[each.actor], each)
    if use_its_rate:
        scene.render.fps = round(performances[0].fps)
        scene.render.fps_base = float(scene.render.fps / performances[0].fps)
    fps, start = scene.render.fps / scene.render.fps_base, scene.frame_current
    for done, each in enumerate(performances):
        armature = cast[each.actor] = cast[each.actor] or import_character(each.character(), each.actor)
        rig, retarget = _bind(armature, each)
        curves: dict[tuple[Any, str, int], array[float]] = defaultdict(lambda: array("f"))
        for frame, pose in enumerate(each.poses(fps)):
            _key(rig, retarget.apply(pose), frame, curves)
            report((done + frame / each.frames(fps)) / len(performances))
        for owner in dict.fromkeys(owner for owner, _, _ in curves):
            own = ((path, index, keys) for (whose, path, index), keys in curves.items() if whose == owner)
            _add_strip(owner, f"{each.take} {each.actor}", own, start)
        if each.sound:
            _add_sound(scene, each.sound, start, armature.name)
        scene.frame_end = max(scene.frame_end, start + each.frames(fps) - 1)
    scene.frame_set(start)
    return cast


def _bind(armature: Any, performance: Performance) -> tuple[Armature, Retarget]:
    try:
        rig = Armature(armature.session_uid)
        return rig, Retarget(rig.anatomy, performance.build)
    except Trouble as trouble:
        raise Trouble(f'"{armature.name}" cannot play {performance.actor}. {trouble}') from None


def _key(
    rig: Armature, pose: RigPose, frame: int, curves: dict[tuple[Any, str, int], "array[float]"]
) -> None:
    for _, owner, name, value in rig.properties(pose):
        whose, path = owner.id_data, owner.path_from_id(name)
        for index, part in enumerate([value] if name == "value" else value):
            curves[whose, path, index].extend((frame, part))


def _add_strip(owner: Any, name: str, curves: Iterable[tuple[str, int, "array[float]"]], start: int) -> None:
    animation = owner.animation_data or owner.animation_data_create()
    if animation.action:  # which would hide every strip
        _push_down(animation, int(animation.action.frame_range[0]))
    action: Any = bpy.data.actions.new(name if isinstance(owner, bpy.types.Object) else f"{name} face")
    animation.action = action
    for path, index, keys in curves:
        if SLOTTED:
            curve = action.fcurve_ensure_for_datablock(owner, path, index=index)
        else:
            curve = action.fcurves.new(path, index=index)
        curve.keyframe_points.add(len(keys) // 2)
        curve.keyframe_points.foreach_set("co", keys)
        curve.keyframe_points.foreach_set("interpolation", [LINEAR] * (len(keys) // 2))
        curve.update()
    _push_down(animation, start)


def _push_down(animation: Any, start: int) -> None:
    """Onto a new top track, where it leaves what comes before it to the tracks below."""
    is_first, track = not animation.nla_tracks, animation.nla_tracks.new()
    track.name = animation.action.name
    strip = track.strips.new(track.name, start, animation.action)
    strip.extrapolation = "HOLD" if is_first else "HOLD_FORWARD"
    if SLOTTED:
        strip.action_slot = animation.action_slot
    animation.action = None


def _add_sound(scene: Any, path: Path, start: int, armature: str) -> None:
    editor = scene.sequence_editor or scene.sequence_editor_create()
    strips = editor.strips if SLOTTED else editor.sequences
    earlier = [strip for strip in strips if strip.get(SPEAKER) == armature]
    new = strips.new_sound(
        path.stem, str(path), max((strip.channel for strip in strips), default=0) + 1, start
    )
    new[SPEAKER] = armature
    for strip in earlier:  # a retake's motion hides theirs, so they must not be heard with it
        if strip.frame_final_start < new.frame_final_end and start < strip.frame_final_end:
            strip.mute = True
    scene.sync_mode = "AUDIO_SYNC"  # or slow playback would leave the lips behind
