"""Import an exported take into a new Level Sequence. In the Unreal editor's console:

py "C:/offbook/clients/unreal/import_take.py" "C:/takes/scene"
"""

from __future__ import annotations  # before 5.4, Unreal has Python 3.9

import re
import sys
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple, TypeVar

import unreal

CONTENT_FOLDER = "/Game/Offbook"
NTSC = Fraction(1000, 1001)

Asset = TypeVar("Asset", bound="unreal.Object")


class TakeError(Exception):
    pass


class Role(NamedTuple):
    name: str
    model: Path
    voice: Path | None


def roles_in(folder: Path) -> list[Role]:
    """An actor who returns in another body has a second model, and still one voice."""
    roles = []
    for model in sorted(folder.glob("*.fbx")):
        voice = model.with_suffix(".wav")
        roles.append(Role(asset_name(model.stem), model, voice if voice.is_file() else None))
    if not roles:
        raise TakeError(f"{folder} has no FBX. Run `offbook export TAKE -o FOLDER --format fbx,wav`.")
    return roles


def asset_name(text: str) -> str:
    """Hyphens stay, or the second body of `guard` would take the name of `guard_2`."""
    return re.sub(r"[^\w-]+", "_", text) or "Take"


def frame_rate(frames: int, seconds: float) -> Fraction:
    """The nearest whole or NTSC rate, since Unreal gives a clip's length only in 32 bits."""
    measured = frames / seconds
    whole = Fraction(max(1, round(measured)))
    return min(whole, whole * NTSC, key=lambda rate: abs(rate - measured))


def import_take(folder: Path) -> unreal.LevelSequence:
    """Into a new content folder, so nothing is replaced. The actors are put in the open level."""
    roles, name = roles_in(folder), asset_name(folder.resolve().name)
    content, copies = f"{CONTENT_FOLDER}/{name}", 1
    while unreal.EditorAssetLibrary.does_directory_exist(content):
        copies += 1
        content = f"{CONTENT_FOLDER}/{name}_{copies}"

    # All is imported first, so that a file which fails leaves the level as it was.
    imported = []
    with unreal.ScopedSlowTask(len(roles), f"Importing {name}") as progress:
        progress.make_dialog()
        for role in roles:
            progress.enter_progress_frame(1, role.name)
            body = _import_model(role.model, f"{content}/{role.name}")
            imported.append((role.name, *body, _import_voice(role.voice, f"{content}/{role.name}/Voice")))

    tools = unreal.AssetToolsHelpers.get_asset_tools()
    made = tools.create_asset(f"LS_{name}", content, unreal.LevelSequence, unreal.LevelSequenceFactoryNew())
    sequence = unreal.LevelSequence.cast(made)
    longest = max((motion for _, _, motion, _ in imported), key=lambda motion: motion.get_play_length())
    frames, seconds = unreal.AnimationLibrary.get_num_frames(longest), longest.get_play_length()
    rate = frame_rate(frames, seconds)
    sequence.set_display_rate(unreal.FrameRate(rate.numerator, rate.denominator))
    sequence.set_playback_end(frames)
    sequence.set_work_range_end(seconds)
    sequence.set_view_range_end(seconds)
    for label, mesh, motion, voice in imported:
        _add_actor(sequence, label, mesh, motion, frames)
        if voice:
            _add_voice(sequence, label, voice, frames)
    unreal.EditorAssetLibrary.save_directory(content)
    return sequence


def _import_model(file: Path, content: str) -> tuple[unreal.SkeletalMesh, unreal.AnimSequence]:
    options = unreal.FbxImportUI()
    options.automated_import_should_detect_type = False
    options.mesh_type_to_import = unreal.FBXImportType.FBXIT_SKELETAL_MESH
    options.import_as_skeletal = options.import_mesh = options.import_animations = True
    options.import_materials = options.import_textures = True
    options.create_physics_asset = True  # its bounds follow the walk, so the actor is not culled
    options.skeletal_mesh_import_data.set_editor_property("import_morph_targets", True)
    options.anim_sequence_import_data.set_editor_property("use_default_sample_rate", False)  # that is 30
    options.anim_sequence_import_data.set_editor_property("snap_to_closest_frame_boundary", True)
    task = _task(file, content)
    task.options, task.factory = options, unreal.FbxFactory()  # the importer that these options are for
    unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([task])
    return _only(unreal.SkeletalMesh, content, file), _only(unreal.AnimSequence, content, file)


def _import_voice(file: Path | None, content: str) -> unreal.SoundWave | None:
    if file is None:
        return None
    unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([_task(file, content)])
    return _only(unreal.SoundWave, content, file)


def _task(file: Path, content: str) -> unreal.AssetImportTask:
    task = unreal.AssetImportTask()
    task.filename, task.destination_path, task.automated = str(file.resolve()), content, True
    return task


def _only(kind: type[Asset], content: str, file: Path) -> Asset:
    """A task does not list all that it made, so look in its folder."""
    for path in unreal.EditorAssetLibrary.list_assets(content):
        if isinstance(asset := unreal.EditorAssetLibrary.load_asset(path), kind):
            return asset
    raise TakeError(f"Unreal made no {kind.__name__} from {file}. The Output Log above says why.")


def _add_actor(
    sequence: unreal.LevelSequence,
    label: str,
    mesh: unreal.SkeletalMesh,
    motion: unreal.AnimSequence,
    frames: int,
) -> None:
    """At the origin, because the animation holds the actor's place on the stage."""
    level = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    actor = level.spawn_actor_from_object(mesh, unreal.Vector())
    actor.set_actor_label(label)
    section = sequence.add_possessable(actor).add_track(unreal.MovieSceneSkeletalAnimationTrack).add_section()
    section.set_editor_property("params", unreal.MovieSceneSkeletalAnimationParams(animation=motion))
    section.set_range(0, frames)


def _add_voice(sequence: unreal.LevelSequence, label: str, voice: unreal.SoundWave, frames: int) -> None:
    track = sequence.add_track(unreal.MovieSceneAudioTrack)
    track.set_display_name(f"{label} (voice)")
    section = unreal.MovieSceneAudioSection.cast(track.add_section())
    section.set_sound(voice)
    section.set_range(0, frames)


def main(arguments: list[str]) -> None:
    try:
        if len(arguments) != 1:
            raise TakeError("Give one argument, in quotes: the folder that `offbook export` wrote.")
        unreal.LevelSequenceEditorBlueprintLibrary.open_level_sequence(import_take(Path(arguments[0])))
    except TakeError as error:
        unreal.log_error(f"Offbook: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
