"""The picture of the real page, drawn by a real browser, on a real server."""

import io
import wave
import zipfile
from contextlib import contextmanager

import numpy as np
import pytest

from tests.avatars import Remade
from tests.clients.browsing import button, drop_file, empty_stage, open_tab, visiting
from tests.clients.prefixing import under_a_prefix
from tests.server.live.serving import eventually

pytestmark = pytest.mark.slow

SETTLE_S = 1.5
CHANGED_LEVELS = 32  # of 255


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with empty_stage(tmp_path_factory.mktemp("takes")) as server:
        yield server


@contextmanager
def drawing(browser, server, size=(900, 540), url=None):
    with visiting(browser, f"{url or server.url}?quality=low", drawn=True, size=size) as (page, problems):
        page.wait_for_selector("body[data-ready=true]")
        yield page, problems


def picture(server, page, mode="L"):
    """The stage once it has run on a little, as grey levels unless `mode` says otherwise."""
    server.run_for(SETTLE_S)
    return picture_at(page, f">= {server.get('/api/status')['tick']}", mode)


def picture_at(page, tick_test, mode="L"):
    from PIL import Image

    page.wait_for_function(f"+document.body.dataset.tick {tick_test}", polling=100)
    shot = page.screenshot(clip=page.locator("#picture").bounding_box(), omit_background=True)
    return np.asarray(Image.open(io.BytesIO(shot)).convert(mode), int)


def click_picture(page, x, y):
    page.locator("#picture").click(position={"x": x, "y": y})


def alone(server, actor, *cues, **fields):
    server.cue(
        *({"cue": "exit", "actor": other["id"]} for other in server.get("/api/actors")),
        {"cue": "enter", "actor": actor, **fields},
        *cues,
    )


def changed_pixels(one, other):
    return np.count_nonzero(abs(one - other) > CHANGED_LEVELS)


def find_ball(server, page):
    """Its middle on the page. Nothing else is red while Kofi is alone on stage."""
    red, green, blue = np.moveaxis(picture(server, page, "RGB"), 2, 0)
    return middle_of((red > 170) & (red > 1.9 * green) & (blue > 0.6 * green))


def middle_of(mask):
    rows, columns = np.nonzero(mask)
    assert len(rows) > 30
    return float(np.median(columns)), float(np.median(rows))


def test_a_newcomer_directs_records_scrubs_and_exports_a_scene(browser, server):
    def ada():
        return server.get("/api/actors/ada")

    alone(server, "ada", position=[0, 0])
    with drawing(browser, server) as (page, _):
        hints, stage = page.get_by_role("region", name="First steps"), page.locator("#picture").bounding_box()
        assert "Click the floor" in hints.inner_text()
        button(page, "Record").click()
        eventually(lambda: server.get("/api/status")["recording"]["on"])
        click_picture(page, 0.8 * stage["width"], 0.75 * stage["height"])
        eventually(lambda: ada()["position"][0] > 0.7 and not ada()["actions"])
        depth_m = ada()["position"][2]
        page.keyboard.press("w")
        eventually(lambda: ada()["position"][2] < depth_m - 0.7 and not ada()["actions"])
        page.get_by_role("slider", name="Anger").fill("0.8")
        page.get_by_placeholder("A line for Ada").fill("You knew.")
        page.keyboard.press("Enter")
        hints.wait_for(state="detached")
        eventually(lambda: ada()["speaking"])
        eventually(lambda: not ada()["speaking"])
        page.get_by_role("button", name="Record", pressed=True).click()
        button(page, "Review").click()

        timeline = page.get_by_role("region", name="Timeline")
        for label in ("Ada", "You knew.", "Walk", "Anger"):
            timeline.get_by_text(label).first.wait_for()
        [take] = server.get("/api/takes")
        at_first = picture_at(page, "== 0")
        scrubber = page.get_by_role("slider", name="Position in the take")
        width = scrubber.bounding_box()["width"]
        scrubber.drag_to(
            scrubber, source_position={"x": 0.1 * width, "y": 10}, target_position={"x": 0.9 * width, "y": 10}
        )
        at_last = picture_at(page, f"> {0.88 * 60 * take['seconds']}")
        assert float(scrubber.get_attribute("aria-valuenow")) == pytest.approx(
            0.9 * take["seconds"], rel=0.02
        )
        assert changed_pixels(at_first, at_last) > 300

        for name in ("FBX", "BVH", "SRT"):  # the first is on to begin with
            button(page, name).click()
        page.get_by_label("Frames a second").select_option("24")
        with page.expect_download() as download:
            button(page, "Export").click()
        assert download.value.suggested_filename == "take-001.zip"
        with zipfile.ZipFile(download.value.path()) as files:
            assert sorted(files.namelist()) == ["ada.bvh", "ada.wav", "take.srt"]
            assert "You knew." in files.read("take.srt").decode()
            frames = files.read("ada.bvh").decode().split("Frame Time:")[1].strip().splitlines()[1:]
            with wave.open(files.open("ada.wav")) as voice:
                samples = np.frombuffer(voice.readframes(voice.getnframes()), "<i2")
        assert len(frames) == pytest.approx(24 * take["seconds"], abs=1) and samples.max() > 3000
        assert float(frames[-1].split()[0]) == pytest.approx(100 * ada()["position"][0], abs=15)

        button(page, "Back to live").click()
        page.wait_for_function(f"+document.body.dataset.tick > {server.get('/api/status')['tick']}")


def test_clicks_fetch_a_prop_carry_it_place_a_seat_and_sit(browser, server):
    def kofi():
        return server.get("/api/actors/kofi")

    alone(
        server,
        "kofi",
        {"cue": "obstacle", "name": "plinth", "position": [-1.5, 0], "size": [0.3, 0.9, 0.3]},
        {"cue": "prop", "name": "ball", "shape": "ball", "position": "plinth", "size": [0.14, 0.14, 0.14]},
        {"cue": "mark", "name": "edge", "position": [2, 0]},
        position=[0, -0.5],
    )
    with drawing(browser, server) as (page, _):
        button(page, "Hide the first steps").click()
        stage, on_plinth = page.locator("#picture").bounding_box(), find_ball(server, page)
        click_picture(page, *on_plinth)
        button(page, "Take").click()
        eventually(lambda: "ball" in kofi()["holding"].values() and not kofi()["actions"])

        click_picture(page, 0.5 * stage["width"], 0.75 * stage["height"])
        eventually(lambda: kofi()["actions"] == ["walk"])
        server.cue({"cue": "walk", "actor": "kofi", "to": [0.3, 0], "facing": 0})
        eventually(lambda: not kofi()["actions"])
        assert page.get_by_role("alert").inner_text() == "", "An interrupted walk is no error."
        assert find_ball(server, page)[0] > on_plinth[0] + 0.2 * stage["width"]

        button(page, "Add").click()
        button(page, "Stool").click()
        click_picture(page, 0.8 * stage["width"], 0.68 * stage["height"])
        red, green, blue = np.moveaxis(picture(server, page, "RGB"), 2, 0)
        teal = (green > 100) & (green > 1.4 * red) & (abs(green - blue) < 15)
        teal[:, : round(0.7 * stage["width"])] = False
        click_picture(page, *middle_of(teal))
        button(page, "Sit on").click()
        eventually(lambda: kofi()["seat"] == "stool")
    server.cue(*({"cue": "remove", "name": name} for name in ("ball", "plinth", "edge", "stool")))


def test_the_clean_view_is_the_actor_on_nothing_and_follows_osc(browser, server):
    # With her eyes on one point, so that little but idling and the cue can change the picture.
    alone(
        server,
        "ada",
        {"cue": "look", "actor": "ada", "target": [0, 5], "steady": True},
        {"cue": "gain", "actor": "ada", "layer": "sway", "value": 0},
    )
    with visiting(browser, f"{server.url}?view=clean&quality=low", drawn=True, size=(360, 540)) as (page, _):
        page.wait_for_selector("body[data-ready=true]")
        opacity = picture(server, page, "RGBA")[..., 3]
        assert page.locator("button, input").count() == 0 and page.inner_text("body") == ""
        assert opacity.shape == (540, 360) and (opacity == 0).mean() > 0.8
        assert (opacity[220:260, 175:185] == 255).all()

        before, idle = picture(server, page), picture(server, page)
        server.osc("/offbook/ada/feel", "fear", 1.0, True)
        afraid = picture(server, page)
        assert changed_pixels(idle, afraid) > max(500, 2 * changed_pixels(before, idle))


def test_low_quality_draws_fewer_pixels_and_is_remembered(browser, server):
    def pixels_across():
        page.wait_for_selector("body[data-ready=true]")
        return page.locator("#picture").evaluate("canvas => canvas.width / canvas.clientWidth")

    alone(server, "ada", {"cue": "exit", "actor": "ada"})  # an empty stage is quick to draw well
    with visiting(browser, f"{server.url}?quality=high", True, (560, 400), device_scale_factor=2) as (
        page,
        _,
    ):
        assert pixels_across() == 2
        open_tab(page, "Setup")
        with page.expect_navigation():
            page.get_by_label("Picture quality").select_option("low")
        assert pixels_across() == 1 and "quality" not in page.url
        open_tab(page, "Setup")
        assert page.get_by_label("Picture quality").input_value() == "low"


def test_an_avatar_that_is_dropped_on_the_page_is_worn_even_under_a_path(browser, server):
    alone(server, "ada")
    with under_a_prefix(server) as url, drawing(browser, server, (640, 420), url) as (page, problems):
        before = picture(server, page)
        drop_file(page, "<b>notes</b>.vrm", b"not an avatar")
        page.get_by_text("<b>notes</b>.vrm cannot be worn").wait_for()
        assert "400" in problems.pop()  # the browser logs the refusal
        button(page, "Dismiss").click()
        drop_file(page, "Giant.glb", bytes(Remade("kofi").in_an_a_pose().as_gltf("unreal")))
        eventually(lambda: server.get("/api/actors/ada")["body"] == "giant")
        page.wait_for_selector("body[data-ready=true]")
        assert changed_pixels(before, picture(server, page)) > 500


def test_coverage_cuts_to_the_speaker_until_the_stage_is_framed_again(browser, server):
    alone(server, "ada", position=[0, 0])
    with drawing(browser, server) as (page, _):
        toggle = button(page, "Automatic coverage")
        page.keyboard.press("v")
        page.wait_for_selector("#picture[data-shot^=wide]")
        assert toggle.get_attribute("aria-pressed") == "true"
        server.cue({"cue": "say", "actor": "ada", "text": "You knew, and you said nothing at all. " * 8})
        page.wait_for_selector("#picture[data-shot='medium ada']")
        server.cue({"cue": "feel", "actor": "ada", "emotion": "anger", "intensity": 0.7, "hold": True})
        page.wait_for_selector("#picture[data-shot='close ada']")
        red, _, blue = np.moveaxis(picture(server, page, "RGB"), 2, 0)
        assert np.mean(red > blue + 40) > 0.1, "She fills much of the picture."
        page.keyboard.press("f")
        page.wait_for_selector("[aria-label='Automatic coverage'][aria-pressed=false]")


def test_in_a_far_crowd_the_selected_actor_wears_its_avatar_and_a_stand_in_can_be_picked(browser, server):
    def dressed(*ids):
        page.wait_for_selector(f"body[data-dressed='{' '.join(ids)}']")

    far = [{"cue": "enter", "actor": f"far_{x}", "body": "mei", "position": [4 * x, -4]} for x in range(9)]
    alone(server, "mei", *far, {"cue": "enter", "actor": "kofi", "position": [16, 4]}, position=[0, 0])
    with drawing(browser, server) as (page, _):
        button(page, "Hide the first steps").click()
        dressed("mei")
        red, green, blue = np.moveaxis(picture(server, page, "RGB"), 2, 0)
        rows, columns = np.nonzero((green > 90) & (green > 1.6 * red) & (abs(green - blue) < 30))
        click_picture(page, float(np.median(columns)), float(np.median(rows)))  # Kofi's shirt
        dressed("kofi")
        page.get_by_label("Actor", exact=True).select_option("far_8")
        dressed("far_8")
