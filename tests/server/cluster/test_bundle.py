import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from typer.testing import CliRunner

from common.errors import UserError
from server.cli import cluster
from server.cli.app import app
from server.cluster.stages.bundle import Bundle, BundledFile, gather, unpack
from server.shows.show import read_show
from tests.sounds import tone, wav_of

MY_LIBRARY = Path(__file__).parents[3] / "examples" / "my_library.toml"


def test_a_show_reads_the_same_wherever_its_files_lay(tmp_path):
    for name, seconds in (("a", 0.1), ("b", 0.2)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "line.wav").write_bytes(wav_of(tone(seconds, 16_000), 16_000))
    (show := tmp_path / "a/show.toml").write_text(
        f"""library = ['{MY_LIBRARY}']
        cues = [
            {{cue = "say", actor = "ada", audio = "line.wav"}},
            {{cue = "say", actor = "ada", audio = '..\\b\\line.wav'}},
        ]
        [cast.ada]
        [outputs]
        takes = "../kept"
        """,
        encoding="utf-8",
    )
    travelled = msgspec.msgpack.decode(msgspec.msgpack.encode(gather(show, None)[0]), type=Bundle)
    (there := tmp_path / "there").mkdir()
    before, after = read_show(show), read_show(unpack(travelled, there).source)
    assert (after.cues, after.library) == (before.cues, before.library)
    assert after.takes.resolve().is_relative_to(there)


@pytest.mark.parametrize("name", ["../outside.toml", "..\\outside.toml", "ABSOLUTE", "..", "C:outside.toml"])
def test_no_name_in_a_bundle_reads_or_writes_outside_its_folder(name, tmp_path):
    (outside := tmp_path / "outside.toml").write_bytes(MY_LIBRARY.read_bytes())
    name = name.replace("ABSOLUTE", str(outside))
    for folder in ("read", "written"):
        (tmp_path / folder).mkdir()
    naming = Bundle(BundledFile("show.toml", f"library = ['{name}']".encode()), None, None, [])
    with pytest.raises(UserError, match="There is no file"):
        read_show(unpack(naming, tmp_path / "read").source)
    unpack(
        Bundle(BundledFile(name, b"x"), BundledFile(name, b"x"), b"x", [BundledFile(name, b"x")]),
        tmp_path / "written",
    )
    assert {path.name for path in tmp_path.iterdir()} == {"outside.toml", "read", "written"}
    assert outside.read_bytes() == MY_LIBRARY.read_bytes()


@pytest.mark.parametrize(
    "words", ["worker", "gateway", "stages list", "stages open a", "stages fetch a", "stages close a", "bake"]
)
def test_without_the_extra_each_command_says_how_to_install_it(words, monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "find_spec", lambda name: None)
    sheet = [str(MY_LIBRARY.with_name("lines.csv")), "-o", str(tmp_path)] * (words == "bake")
    result = CliRunner().invoke(app, [*words.split(), *sheet, "--nats", "no address"])
    assert 'pip install ".[cluster]"' in str(result.exception)


@pytest.mark.slow
def test_one_machine_does_not_import_nats():
    code = "import sys, server.cli.app, server.live.serving, server.baking.batch"
    code += "; sys.exit('nats' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
