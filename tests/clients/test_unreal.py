"""The import script on a real export. Unreal is a mock, so this shows only what the script asks of it."""

import runpy
import sys
from fractions import Fraction
from pathlib import Path
from unittest.mock import MagicMock, call

import numpy as np
import pytest

from server.exports.export import export
from server.exports.options import Options
from server.takes.reader import TakeReader
from tests.acting import cue
from tests.taking import frames_of, silent, speech_of, with_line, written

SCRIPT = Path(__file__).parents[2] / "clients" / "unreal" / "import_take.py"


@pytest.fixture
def unreal(monkeypatch):
    unreal = MagicMock()
    kinds = {
        name: type(name, (), {"get_play_length": lambda _: 1.001})
        for name in ("SkeletalMesh", "AnimSequence", "SoundWave")
    }
    unreal.configure_mock(**kinds)
    unreal.AssetImportTask.side_effect = MagicMock
    unreal.AnimationLibrary.get_num_frames.return_value = 30
    library = unreal.EditorAssetLibrary
    library.does_directory_exist.side_effect = lambda path: path == "/Game/Offbook/My_scene_v2"
    library.list_assets.return_value = list(kinds)
    library.load_asset.side_effect = lambda name: kinds[name]()
    monkeypatch.setitem(sys.modules, "unreal", unreal)
    return unreal


@pytest.fixture
def script(unreal):
    return runpy.run_path(str(SCRIPT))


@pytest.mark.slow
def test_each_body_and_voice_of_an_export_is_imported_into_a_new_folder(script, unreal, tmp_path):
    frames = frames_of(cue("enter"), cue("exit", at=0.4), cue("enter", body="kofi", at=0.6), seconds=1)
    with_line(frames, "a", "ada", 0.1, speech_of("No."))
    folder = tmp_path / "My scene.v2"
    with TakeReader(written(tmp_path / "scene.take", frames)) as take:
        export(take, folder, ["fbx", "wav", "srt"], Options(fps="29.97"), silent)
    script["main"]([str(folder)])

    unreal.log_error.assert_not_called()
    tasks = [
        c.args[0][0] for c in unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks.call_args_list
    ]
    assert {Path(task.filename): task.destination_path for task in tasks} == {
        folder / "ada.fbx": "/Game/Offbook/My_scene_v2_2/ada",
        folder / "ada.wav": "/Game/Offbook/My_scene_v2_2/ada/Voice",
        folder / "ada-2.fbx": "/Game/Offbook/My_scene_v2_2/ada-2",
    }
    sequence = unreal.LevelSequence.cast()
    assert (sequence.add_possessable.call_count, sequence.add_track.call_count) == (2, 1)
    assert unreal.FrameRate.call_args_list == [call(30000, 1001)]


@pytest.mark.parametrize("rate", ["24000/1001", "24", "25", "30000/1001", "30", "60000/1001", "60", "240"])
@pytest.mark.parametrize("frames", [1, 100, 200_000])
def test_the_frame_rate_is_recovered_from_a_rounded_length(script, rate, frames):
    assert script["frame_rate"](frames, float(np.float32(frames / Fraction(rate)))) == Fraction(rate)


def test_a_folder_with_no_take_is_refused_with_the_command_that_makes_one(script, unreal, tmp_path):
    script["main"]([str(tmp_path / "nothing")])
    assert "--format fbx,wav" in unreal.log_error.call_args.args[0]
    unreal.AssetToolsHelpers.get_asset_tools.assert_not_called()


def test_a_file_that_unreal_cannot_read_leaves_the_level_alone(script, unreal, tmp_path):
    (tmp_path / "ada.fbx").touch()
    unreal.EditorAssetLibrary.list_assets.return_value = []
    script["main"]([str(tmp_path)])
    assert "no SkeletalMesh from" in unreal.log_error.call_args.args[0]
    unreal.get_editor_subsystem.assert_not_called()
