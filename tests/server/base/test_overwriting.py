"""No command destroys a user's file. Each that writes is tried on its inputs, and on a stranger's file."""

import gc
import inspect
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PIL import Image
from typer.testing import CliRunner

from common.errors import UserError
from server.avatars.registry import built_in_avatar
from server.baking import batch, workers
from server.base.drafts import draft_folder
from server.base.overwriting import OutputError, OutputGuard
from server.cli import app
from server.learning import fitting
from server.library.styles import Style
from server.live import stopping
from server.pictures import filmstrip, rendering
from server.saves.save_file import pack, write_save
from server.screenplay.notes.notebook import Notebook
from server.screenplay.production import open_production
from server.stage.stage import Stage
from server.takes.reader import TakeReader
from server.takes.recording import TakeRecording
from tests.server.live.serving import OFFBOOK, eventually, launched, serving

STRANGERS = b"A week of somebody's work."
TEXTS = {
    "a.fountain": "INT. ROOM - DAY\n\nADA\nYes.\n",
    "a.notes.toml": "version = 1\n",
    "show.toml": 'library = ["own.toml"]\n[cast.ada]\nbody = "ada.glb"\n',
    "own.toml": "[style.ada]\ngesture_rate = 0.5\n",
    "events.jsonl": '{"cue": "say", "actor": "ada", "audio": "ada.wav"}\n',
    "lines.csv": "id,actor,text,audio\nline,ada,,ada.wav\n",
}
SHOW = ["show.toml", "own.toml", "ada.glb"]
SCRIPT = ["a.fountain", "a.notes.toml", *SHOW]
SERVE = "serve --port 0 --osc-port 0 --no-browser"
# Each command, the name that it writes, and what it reads. {} is where that name goes, if it is given.
WRITERS = [
    (
        "perform events.jsonl --show show.toml --seconds 0.1 -o {}",
        "new.take",
        ["events.jsonl", "ada.wav", *SHOW],
    ),
    ("perform a.fountain --show show.toml --seconds 0.1 -o {}", "new.take", SCRIPT),
    ("retake a.fountain 1 --take a.take -o {}", "new.take", ["a.take", *SCRIPT]),
    ("trim a.take --end 0.5 -o {}", "new.take", ["a.take"]),
    ("splice a.take b.take -o {}", "new.take", ["a.take", "b.take"]),
    ("filmstrip a.take -o {}", "new.png", ["a.take"]),
    ("render a.take -o new.gif", "new.gif", ["a.take"]),
    ("export a.take --format srt,events -o out", "out/take.srt", ["a.take"]),
    ("bake lines.csv --show show.toml --format wav -o out", "out/line.wav", ["lines.csv", "ada.wav", *SHOW]),
    ("bake lines.csv --show show.toml --format wav -o out", "out/manifest.json", ["lines.csv"]),
    ("learn recorded -o {}", "new.toml", ["recorded/a.take"]),
    ("plugins out", "out/maya/offbook.mod", []),
    (f"{SERVE} a.fountain --show show.toml --record {{}}", "new.take", SCRIPT),
    (f"{SERVE} --restore a.save --record {{}}", "new.take", ["a.save"]),
    (f"{SERVE} a.fountain --show show.toml --log-file {{}}", "new.txt", SCRIPT),
    ("play a.take --port 0 --osc-port 0 --no-browser --log-file {}", "new.txt", ["a.take"]),
]
IDS = [f"{command.split()[0]} {name} {len(inputs)}" for command, name, inputs in WRITERS]


def offbook(command):
    """What it said, and whether it was refused."""
    result = CliRunner().invoke(app.app, command.split())
    assert isinstance(result.exception, OutputError | UserError | OSError | SystemExit | None), (
        result.exception
    )
    return f"{result.output}{result.exception or ''}", bool(result.exit_code)


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("originals"))
        for name, text in TEXTS.items():
            Path(name).write_text(text, encoding="utf-8")
        Path("ada.glb").write_bytes(built_in_avatar("mei").vrm)
        soundfile.write("ada.wav", 0.3 * np.sin(np.arange(4000) / 20), 16_000)
        assert not offbook("perform a.fountain --show show.toml --rate 10 -o a.take")[1]
        shutil.copy("a.take", "b.take")
        write_save(pack(Stage()), Path("a.save"))
        Path("recorded").mkdir()
        assert not offbook("perform events.jsonl --show show.toml --rate 10 --seconds 12 -o recorded/a.take")[
            1
        ]
    return folder


@pytest.fixture
def project(originals, tmp_path, monkeypatch):
    """Everything runs in this process, with no browser, and no server goes on air."""
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "project"))
    monkeypatch.setattr(
        batch, "run_all", lambda work, jobs, *_: ((k, workers._attempt(work, job)) for k, job in jobs)
    )
    monkeypatch.setattr(fitting, "fit_style", lambda *_: Style())
    monkeypatch.setattr(filmstrip, "filmstrip", lambda *_: Image.new("RGB", (2, 2)))
    monkeypatch.setattr(rendering, "Studio", lambda *_: nullcontext())
    monkeypatch.setattr(rendering, "_write_moving", lambda *given: given[-1].write_bytes(b"GIF89a"))
    monkeypatch.setattr(stopping, "leave_at_once_on_signal", lambda: None)
    monkeypatch.setattr(stopping, "serve_until_signal", lambda *_: pytest.fail("It went on air."))
    yield Path()
    gc.enable()


def test_every_command_that_writes_is_tried():
    options = {"output", "overwrite", "log_file"}
    commands = (command.callback for command in app.app.registered_commands)
    writers = {it.__name__ for it in commands if options & inspect.signature(it).parameters.keys()}
    assert writers == {command.split()[0] for command, _, _ in WRITERS}


@pytest.mark.parametrize(("command", "name", "inputs"), WRITERS, ids=IDS)
def test_an_input_is_never_an_output(project, command, name, inputs):
    forced = command if command.startswith("play") else f"{command} --overwrite"
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    for read in inputs:
        before = Path(read).read_bytes()
        os.link(read, name)  # the same file, under the name that the command will write
        for output in {name, read if "{}" in command else name}:
            said, is_refused = offbook(forced.format(output))
            assert is_refused and "is being read" in said, (read, said)
            assert Path(read).read_bytes() == before and Path(read).samefile(name)
        Path(name).unlink()


@pytest.mark.parametrize(("command", "name", "inputs"), WRITERS, ids=IDS)
def test_a_stranger_s_file_is_replaced_only_with_overwrite(project, command, name, inputs):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(STRANGERS)
    before = files_in(project)
    said, is_refused = offbook(command.format(name))
    assert is_refused and Path(name).name in said and before.items() <= files_in(project).items()
    if "--port" not in command:
        assert "--overwrite" in said and not offbook(f"{command} --overwrite".format(name))[1]
        assert Path(name).read_bytes() != STRANGERS
        # What Offbook wrote may be written again, unless it is a take, until somebody edits it.
        assert offbook(command.format(name))[1] == name.endswith(".take")
        Path(name).write_bytes(edited := Path(name).read_bytes().replace(b"{", b'{"mine": 1,', 1) + b" ")
        assert offbook(command.format(name))[1] and Path(name).read_bytes() == edited
    assert not list(project.rglob(".offbook-*.lock"))


def test_an_export_beside_its_sources_names_them_and_changes_nothing(project):
    before = files_in(project)
    said, is_refused = offbook("export a.take --format glb,wav,events,srt -o .")
    assert is_refused and "ada.glb, ada.wav, events.jsonl" in said and files_in(project) == before


def test_an_export_that_has_been_used_as_a_source_is_the_user_s_own(project):
    export = "export a.take --format wav -o out"
    assert not offbook(export)[1]
    Path("out/say.jsonl").write_text(TEXTS["events.jsonl"], encoding="utf-8")
    assert not offbook("perform out/say.jsonl --show show.toml --seconds 0.1 -o new.take")[1]
    assert [offbook(export + more)[1] for more in ("", " --overwrite", "")] == [True, False, False]


def test_if_one_file_cannot_be_replaced_none_is(tmp_path, monkeypatch):
    for name in "abc":
        (tmp_path / name).write_text("old")
    before, rename = files_in(tmp_path), Path.rename

    def as_windows_does_while_c_is_open(path, target):
        if path.name == "c":
            raise PermissionError(13, "It is in use")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", as_windows_does_while_c_is_open)
    with pytest.raises(OutputError, match="in use"), OutputGuard(True).writing_into(tmp_path) as drafts:
        for name in "0abc":
            (drafts / name).write_text("new")
    assert files_in(tmp_path) == before


def test_a_draft_folder_has_the_access_of_any_other_and_is_not_swept_while_in_use(tmp_path):
    (tmp_path / "plain").mkdir()
    with draft_folder(tmp_path) as one, draft_folder(tmp_path):
        assert one.stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_notes_given_at_once_are_all_kept(project):
    play = open_production(Path("a.fountain")).play
    notebooks = [Notebook(play, Path("a.fountain")) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: notebooks[n].add(1, {"text": f"wait {n + 1} s"}), range(8)))
    assert len(Notebook(play, Path("a.fountain")).notes()) == 8


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_what_a_stopped_export_leaves_is_swept_up(project, stop):
    command = [*OFFBOOK, "export", "a.take", "--format", "all", "--fps", "240", "-o", "out"]
    with subprocess.Popen(command) as process:
        eventually(lambda: list(project.glob("out/.offbook-*/*")))
        getattr(process, stop)()
    assert any(Path("out").iterdir()) == (stop == "kill" or os.name == "nt")
    assert not offbook("export a.take --format srt -o out")[1] and list(Path("out").iterdir()) == [
        Path("out/take.srt")
    ]


@pytest.mark.slow
def test_a_recording_replaces_a_take_once_it_is_on_the_disk_and_nobody_replaces_it_meanwhile(project):
    old = Path("b.take").read_bytes()
    with launched("--record", "b.take", "--overwrite", "--vmc", "nonsense") as failing:
        assert failing.process.wait(60) and Path("b.take").read_bytes() == old
    with serving("--record", "b.take", "--overwrite") as server:
        eventually(lambda: server.get("/api/status")["recording"]["seconds"] > 0.5)
        assert sorted(path.name for path in project.glob("*.take")) == ["a.take", "b.take"]
        for command in (f"{SERVE} --record b.take", "trim a.take -o b.take"):
            assert "Another Offbook is writing b.take" in offbook(f"{command} --overwrite")[0]
        server.cue({"cue": "record", "on": False})
        eventually(lambda: "Closed b.take" in server.output)
    with TakeReader(Path("b.take")) as take:
        assert take.facts.wall_clock and take.seconds > 0.5


def test_a_recording_that_writes_nothing_gives_the_old_take_back(project):
    old = Path("b.take").read_bytes()
    recording = TakeRecording([Path("b.take")], 60, 0, 0, replaced=Path("b.take"))
    recording.stop()
    assert recording.is_closed(30) and Path("b.take").read_bytes() == old
