import pytest
from typer.testing import CliRunner

import offbook
from server.cli.app import app
from tests.acting import cue
from tests.clients.browsing import accessibility_faults, button, drop_file, open_tab, visiting
from tests.clip_files import saved
from tests.raised_arm import clip_file, raising
from tests.server.live.serving import PATIENCE_S, eventually, serving
from tests.taking import frames_of, written

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk_clips")
    clip_file(folder / "moves/wipe_table.bvh")
    with serving(saved(folder / "show.toml", 'clips = ["moves"]\n[cast.ada]'), "--takes", folder) as server:
        yield server


@pytest.fixture
def clips_started(server):
    with offbook.connect(server.url) as stage:
        starts = stage.events("cue.started", timeout=PATIENCE_S)
        yield (event["fields"] for event in starts if event["cue"] == "clip")
    server.cue(cue("stop"))


def test_the_desk_lists_clips_and_plays_them_as_it_is_set(browser, server, clips_started):
    with visiting(browser, server.url, size=(1280, 800)) as (page, _):
        open_tab(page, "Act")
        button(page, "Wipe table").click()
        assert next(clips_started) == {"name": "wipe_table", "loop": False}
        button(page, "Loop").click()
        button(page, "Mirror").click()
        button(page, "Wipe table").click()
        assert next(clips_started) == {"name": "wipe_table", "loop": True, "mirror": True}
        page.get_by_role("group", name="How clips are played").get_by_role("slider").fill("0.5")
        assert next(fields for fields in clips_started if "mood" in fields)["mood"] == 0.5
        assert accessibility_faults(page) == []


def test_a_dropped_clip_is_played_and_a_broken_one_is_named(browser, server, clips_started):
    with visiting(browser, server.url, size=(1280, 800)) as (page, problems):
        open_tab(page, "Act")
        button(page, "Wipe table").wait_for()
        drop_file(page, "R&D torn.bvh", b"HIERARCHY")
        page.get_by_role("alert").get_by_text("R&D torn.bvh").wait_for()
        assert "400" in problems.pop()  # the browser logs the refusal
        drop_file(page, "Hello.bvh", raising().bvh().encode())
        assert next(clips_started)["file"].startswith("hello.")
        button(page, "Hello").wait_for()
        drop_file(page, "pack.glb", bytes(raising().gltf("Hail", "Salute")))
        assert next(clips_started)["file"].startswith("hail.")
        button(page, "Salute").click()
        assert next(clips_started)["file"].startswith("salute.")


def test_an_animated_character_is_played_and_worn_only_if_asked(browser, server, clips_started, tmp_path):
    with visiting(browser, server.url, size=(1280, 800)) as (page, _):
        open_tab(page, "Act")
        button(page, "Wipe table").wait_for()
        drop_file(page, "Giant.glb", exported_glb(tmp_path))
        assert next(clips_started)["file"].startswith("giant.")
        assert server.get("/api/actors/ada")["body"] == "ada"
        button(page, "Wear it too").click()
        eventually(lambda: server.get("/api/actors/ada")["body"] == "giant")


def exported_glb(folder):
    written(folder / "a.take", frames_of(cue("enter", "kofi"), seconds=0.5))
    words = ["export", str(folder / "a.take"), "--format", "glb", "-o", str(folder / "out")]
    CliRunner().invoke(app, words, catch_exceptions=False)
    return (folder / "out/kofi.glb").read_bytes()
