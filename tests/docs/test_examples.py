"""Every example in the README and the docs works. `examples.py` says which few are not run."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import offbook
from tests.acting import cue
from tests.clip_files import Acted, saved
from tests.docs.examples import ROOT, Unclassified, all_examples, examples_in, steps_of
from tests.docs.rehearsal import Rehearsal, check_event, check_synopsis, is_failure, readdress
from tests.programs import browser_or_skip
from tests.server.live.serving import receiver, serving
from tests.sounds import tone, wav_of
from tests.taking import frames_of, speech_of, with_line, written

CHECKS = {"synopsis": check_synopsis, "event": check_event}
# What the examples may count on, besides the sound files, takes and avatars that they name.
SCENE = [
    {"cue": "obstacle", "name": "table", "position": [0, -2], "shape": "table"},
    {"cue": "prop", "name": "cup", "position": "table"},
    {"cue": "seat", "name": "stool", "position": [2, -2]},
    {"cue": "mark", "name": "door", "position": [-3, 0]},
    cue("enter", "ada", position=[-0.6, 0]),
    cue("enter", "theo", position=[0.6, 0]),
]


def runnable():
    """A walk-through is one example, since its steps use the files that earlier ones made."""
    joined = {}
    for example in all_examples():
        with suppress(Unclassified):  # which a test below reports
            if any(step.kind not in CHECKS for step in steps_of(example)):
                page = example.place.partition(":")[0]
                place = page if page.startswith("walkthrough-") else example.place
                before = joined[place].text if place in joined else ""
                joined[place] = example._replace(text=before + example.text)
    return [pytest.param(example, id=place) for place, example in joined.items()]


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    frames = frames_of(*SCENE, seconds=1.5)
    path = tmp_path_factory.mktemp("take") / "scene.take"
    return written(path, with_line(frames, "ada-1-1", "ada", 0.6, speech_of("You knew.")))


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with serving(cwd=tmp_path_factory.mktemp("live")) as server:
        yield server


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    take = written(tmp_path_factory.mktemp("replay") / "long.take", frames_of(cue("enter"), seconds=20))
    with serving(take, "--paused", verb="play") as server:
        yield server


@pytest.fixture(scope="module")
def sink_port():
    with receiver() as sink:
        yield sink.getsockname()[1]


def provide_files(text, take):
    """In the current folder, each file that the text reads and does not make."""
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copy("examples/my_library.toml", ".")
    Path("animations").mkdir()
    saved(Path("animations/Stand Ready.bvh"), Acted("mixamo").bvh())
    made = re.findall(r"(?:-o|--record) (\S+)", text)
    for path in map(Path, set(re.findall(r"\w[\w/]*\.(?:wav|take|vrm|glb|bvh)\b", text)) - set(made)):
        path.parent.mkdir(exist_ok=True)
        if path.suffix == ".wav":
            path.write_bytes(wav_of(tone(0.9, 16_000), 16_000))
        elif path.suffix == ".bvh":
            saved(path, Acted("mixamo").bvh())
        else:
            shutil.copy(take if path.suffix == ".take" else ROOT / "server/cast/mei.vrm", path)


def set_the_scene(stage):
    frame = stage.frame()
    leaving = [cue("exit", actor) for actor in frame.actors]
    leaving += [{"cue": "remove", "name": name} for name, it in frame.things.items() if it.kind != "part"]
    stage.send([{"cue": "resume"}, {"cue": "speed", "value": 1}, *leaving, *SCENE]).wait()


def test_every_block_is_classified_and_what_it_names_exists():
    steps = [step for example in all_examples() for step in steps_of(example)]
    assert {step.kind for step in steps} >= {"cue", "python", "toml", "offbook", "curl", "oscsend", *CHECKS}
    for kind, content in steps:
        if kind in CHECKS:
            CHECKS[kind](content)


@pytest.mark.parametrize(
    "block", ["    wget it", "```lua\nx = 1\n```", "    offbook send '{}'", '    {"cue": }', '    {"a": 1}']
)
def test_an_unknown_block_fails_unless_it_is_excused(block):
    with pytest.raises(Unclassified):
        steps_of(*examples_in(block))
    assert steps_of(*examples_in(f"<!-- not run: needs Lua -->\n\n{block}")) == []


def test_every_address_is_changed():
    text = "http://localhost:8760/a ada=studio.local:39539 [fe80::1]:9000 0.0.0.0 10.0.0.0/24 pcm_rate=16000"
    changed = "http://127.0.0.1:1/a ada=127.0.0.1:3 127.0.0.1:3 127.0.0.1 127.0.0.1 pcm_rate=16000"
    assert readdress(text, 1, 2, 3) == changed
    assert readdress("ada=1111", 1, 2, 3) != "ada=1111"


@pytest.mark.slow
@pytest.mark.parametrize("example", runnable())
def test_the_example_works(example, take, sink_port, request, tmp_path, monkeypatch):
    if "offbook render" in example.text:
        browser_or_skip()
    replaying = re.search(r"\b(seek|loop)\b(?!=)", example.text) and "offbook play" not in example.text
    server = request.getfixturevalue("replay" if replaying else "live")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OFFBOOK_URL", server.url)
    monkeypatch.delenv("OFFBOOK_TOKEN", raising=False)
    provide_files(example.text, take)
    with offbook.connect() as stage:
        if not replaying:
            set_the_scene(stage)
        events = stage.events("cue.failed")
        rehearsal = Rehearsal(server, stage, sink_port)
        for kind, content in steps_of(example):
            if kind not in CHECKS:
                getattr(rehearsal, kind)(content)
        stage.frame()
        # Python may show a failure on purpose, and raises those that it does not expect.
        assert example.language == "python" or not list(filter(is_failure, events.drain()))
    assert "Traceback" not in server.output
