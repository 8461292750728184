"""Lay an exported take in the scene, as Time Editor or Trax clips with their sound, in one undo step."""

from __future__ import annotations

import re
from array import array
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, Mapping, Sequence

from maya import cmds
from maya.api import OpenMaya, OpenMayaAnim

from ..core.errors import Trouble
from ..core.retarget import Retarget
from ..core.takes import Performance, actor_files
from .rig import Channel, Skeleton, node_named, require_free

UNDO_NAME = "offbookImportTake"
ANIMATION_TRACK, AUDIO_TRACK = 0, 1
VOICE_SUFFIX = "_voice"  # after the name of the clip that it goes with

Keys = Dict[Channel, Sequence[float]]  # a value for each frame


def import_take(
    folder: Path,
    skeletons: Mapping[str, str],
    trax: bool = False,
    report: Callable[[float], None] = lambda _: None,
) -> list[str]:
    """At the current frame and the scene's rate, for each actor with a skeleton. Returns the sound nodes."""
    paths = actor_files(folder)
    performances = [Performance(path) for path in paths if path.stem in skeletons]
    if not performances:
        raise Trouble(f"Give a skeleton to one of the take's actors: {', '.join(p.stem for p in paths)}.")
    fps = OpenMaya.MTime(1, OpenMaya.MTime.kSeconds).asUnits(OpenMaya.MTime.uiUnit())
    baked: list[Keys] = []
    for each in performances:  # all before the scene is changed, so that a refusal changes nothing
        baked.append(
            _bake(
                each, skeletons[each.actor], fps, trax, lambda s: report((len(baked) + s) / len(performances))
            )
        )
    start: Any = cmds.currentTime(query=True)  # Maya takes any time where the stubs say int
    sounds = []
    with _one_undo_step():
        for each, keys in zip(performances, baked):
            name, end = (
                re.sub(r"\W|^(?=\d)", "_", f"{each.take}_{each.actor}", flags=re.ASCII),
                start + each.frames(fps) - 1,
            )
            if trax:
                _add_trax_clip(name, keys, start, end)
            else:
                _mute_overlapped(next(iter(keys)), start, end)
                name = _add_time_editor_clip(name, keys, start)
            if each.sound:
                sounds.append(str(cmds.sound(file=each.sound.as_posix(), offset=start, name=f"{name}_sound")))
                if not trax:
                    _add_audio_clip(name + VOICE_SUFFIX, each.sound, start)
            if end > cmds.playbackOptions(query=True, maxTime=True):
                cmds.playbackOptions(maxTime=end)
    return sounds


def _bake(
    performance: Performance, skeleton: str, fps: float, trax: bool, report: Callable[[float], None]
) -> Keys:
    keys: dict[Channel, array[float]] = {}
    try:
        rig = Skeleton(skeleton)
        retarget = Retarget(rig.anatomy, performance.build)
        for frame, pose in enumerate(performance.poses(fps)):
            for channel, value in rig.channels(retarget.apply(pose)):
                if not frame:
                    require_free(channel)
                    if trax and _source(channel):
                        raise Trouble("For Trax it must have no keys or clips yet. Use the Time Editor.")
                    keys[channel] = array("d")
                keys[channel].append(value)
            report(frame / performance.frames(fps))
    except Trouble as trouble:
        raise Trouble(f'"{skeleton.rpartition("|")[2]}" cannot play {performance.actor}. {trouble}') from None
    return dict(keys)


@contextmanager
def _one_undo_step() -> Iterator[None]:
    """Which is undone if it fails part of the way."""
    cmds.undoInfo(openChunk=True, chunkName=UNDO_NAME)
    try:
        cmds.select(clear=True)  # some commands add what is selected, and the step must not be empty
        yield
    except Exception:
        cmds.undoInfo(closeChunk=True)
        if cmds.undoInfo(query=True, state=True):
            cmds.undo()
        raise
    cmds.undoInfo(closeChunk=True)


def _source(channel: Channel) -> str:
    return str(cmds.connectionInfo(str(channel), sourceFromDestination=True) or "")


def _add_curves(keys: Keys, start: float) -> None:
    """The keys go in through the API, for speed. It has no undo, but they go and return with their node."""
    frames, linear = range(len(next(iter(keys.values())))), OpenMayaAnim.MFnAnimCurve.kTangentLinear
    times = OpenMaya.MTimeArray([OpenMaya.MTime(start + frame, OpenMaya.MTime.uiUnit()) for frame in frames])
    for channel, values in keys.items():
        curve = cmds.createNode(channel.curve, skipSelect=True)
        OpenMayaAnim.MFnAnimCurve(node_named(curve)).addKeys(
            times, OpenMaya.MDoubleArray(list(values)), linear, linear
        )
        cmds.connectAttr(f"{curve}.output", str(channel), force=True)


def _mute_overlapped(hips: Channel, start: float, end: float) -> None:
    """The Time Editor would average a skeleton's clips where they overlap, and play both voices."""
    if not cmds.timeEditorComposition(query=True, allCompositions=True):
        return
    clips: Any = cmds.timeEditor(allClips="") or ()  # lists of ids, where the stubs say one
    driving: Any = cmds.timeEditor(drivingClipsForAttr=str(hips)) or ()
    names = {clip: _of_clip(clip, "name") for clip in clips}
    for clip in names.keys() & driving:
        first = _of_clip(clip, "startTime")
        if first <= end and start < first + _of_clip(clip, "duration"):
            voices = [other for other, name in names.items() if name == names[clip] + VOICE_SUFFIX]
            for each in (clip, *voices):
                cmds.timeEditorClip(edit=True, clipId=each, mute=True)
            cmds.warning(f"{names[clip]} is muted in the Time Editor, since the new take overlaps it.")


def _add_time_editor_clip(name: str, keys: Keys, start: Any) -> str:
    """Returns its name, which Maya may have numbered."""
    earlier = {channel: source for channel, source in zip(keys, map(_source, keys)) if source}
    _add_curves(keys, start)
    source = cmds.timeEditorAnimSource(
        f"{name}_source", attribute=list(map(str, keys)), removeSceneAnimation=True
    )
    for channel, driver in earlier.items():  # the user's keys and clips, which the curves displaced
        if _source(channel) != driver:
            cmds.connectAttr(driver, str(channel), force=True)
    clip = cmds.timeEditorClip(
        name, animSource=str(source), track=_new_track(ANIMATION_TRACK), startTime=start
    )
    return str(_of_clip(clip, "name"))


def _of_clip(clip_id: Any, flag: str) -> Any:
    asked: dict[str, Any] = {flag: True}
    return cmds.timeEditorClip(clip_id, query=True, **asked)


def _add_audio_clip(name: str, path: Path, start: Any) -> None:
    try:
        cmds.timeEditorClip(name, audio=path.as_posix(), track=_new_track(AUDIO_TRACK), startTime=start)
    except RuntimeError as error:  # the sound node still plays, so this is not worth losing the take for
        cmds.warning(f"The Time Editor would not take {path.name}: {error}")


def _new_track(kind: int) -> str:
    exists = cmds.timeEditorComposition(query=True, allCompositions=True)
    tracks = exists and cmds.timeEditorComposition(query=True, active=True)
    if not tracks:
        composition = str(cmds.timeEditorComposition("Offbook", createTrack=False))
        tracks = cmds.timeEditorComposition(composition, query=True, tracksNode=True)
    return f"{tracks}:{cmds.timeEditorTracks(str(tracks), edit=True, addTrack=-1, trackType=kind)}"


def _add_trax_clip(name: str, keys: Keys, start: Any, end: Any) -> None:
    _add_curves(keys, start)
    character = str(cmds.character(*map(str, keys), name=f"{name}_character"))
    cmds.clip(character, name=name, startTime=start, endTime=end, allAbsolute=True, scheduleClip=True)
