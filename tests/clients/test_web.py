"""The real page in a real browser, on a real server."""

import base64
import io

import numpy as np
import pytest

from server.pictures.browser import launch_browser
from tests.avatars import Remade
from tests.programs import browser_or_skip
from tests.server.net.serving import eventually, serving

pytestmark = pytest.mark.slow

PATIENCE_MS = 120_000  # drawing in software, on a busy machine
SETTLE_S = 1.5
CHANGED_LEVELS = 32  # of 255


@pytest.fixture(scope="module")
def server():
    browser_or_skip()
    with serving() as server:
        yield server


@pytest.fixture(scope="module")
def opened_page(server):
    problems = []
    with launch_browser() as browser:
        page = browser.new_page(viewport={"width": 960, "height": 540})
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(server.url)
        yield page, problems


@pytest.fixture
def page(opened_page):
    page, problems = opened_page
    page.wait_for_selector("body[data-ready=true]")
    yield page
    assert problems == []


def picture(server, page, mode="L"):
    """The stage once it has run on a little, as grey levels unless `mode` is RGB."""
    from PIL import Image

    server.run_for(SETTLE_S)
    page.wait_for_function(
        "tick => +document.body.dataset.tick >= tick", arg=server.get("/api/status")["tick"]
    )
    shot = page.screenshot(clip=page.locator("#picture").bounding_box())
    return np.asarray(Image.open(io.BytesIO(shot)).convert(mode), int)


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


def test_an_osc_feel_visibly_changes_the_actor(server, page):
    # Alone, and with her eyes on one point, so that little but idling and the cue can change the picture.
    server.cue(
        {"cue": "exit", "actor": "theo"},
        {"cue": "exit", "actor": "ada"},
        {"cue": "enter", "actor": "ada"},
        {"cue": "look", "actor": "ada", "target": [0, 5], "steady": True},
        {"cue": "gain", "actor": "ada", "layer": "sway", "value": 0},
    )
    picture(server, page)  # while the camera finds her
    before, idle = picture(server, page), picture(server, page)
    server.osc("/offbook/ada/feel", "fear", 1.0, True)
    afraid = picture(server, page)
    assert changed_pixels(idle, afraid) > max(500, 2 * changed_pixels(before, idle))


def test_the_controls_direct_the_selected_actor(server, page):
    server.cue({"cue": "enter", "actor": "mei"})
    page.locator("#chips").get_by_text("Mei").click()
    page.get_by_role("slider", name="Pride").fill("0.8")
    [feeling] = eventually(lambda: server.get("/api/actors/mei")["feelings"])
    assert (feeling["emotion"], feeling["intensity"], feeling["held"]) == ("pride", 0.8, True)
    page.get_by_role("button", name="Calm").click()
    eventually(lambda: not server.get("/api/actors/mei")["feelings"])


def test_a_bad_osc_message_is_shown(server, page):
    server.osc("/offbook/ada/feel", "angre", 1.0)
    assert "Did you mean" in page.get_by_role("alert").filter(has_text="angre").inner_text()


def test_double_clicks_fetch_a_prop_carry_it_and_sit(server, page):
    def kofi():
        return server.get("/api/actors/kofi")

    server.cue(
        *({"cue": "exit", "actor": actor["id"]} for actor in server.get("/api/actors")),
        {"cue": "enter", "actor": "kofi", "position": [0, -0.5]},
        {"cue": "obstacle", "name": "plinth", "position": [-1.5, 0], "size": [0.3, 0.9, 0.3]},
        {"cue": "prop", "name": "ball", "shape": "ball", "position": "plinth", "size": [0.12, 0.12, 0.12]},
        {"cue": "seat", "name": "stool", "position": [1.5, 0]},
    )
    page.reload()  # for the opening shot, with no warning left from another test
    page.wait_for_selector("body[data-ready=true]")
    picture(server, page)
    on_plinth = find_ball(server, page)
    page.mouse.dblclick(*on_plinth)
    eventually(lambda: "ball" in kofi()["holding"].values() and not kofi()["actions"])

    stage = page.locator("#picture").bounding_box()
    page.mouse.dblclick(0.5 * stage["width"], 0.73 * stage["height"])
    eventually(lambda: kofi()["actions"] == ["walk"])
    server.cue({"cue": "walk", "actor": "kofi", "to": [0.5, 0], "facing": 0})
    eventually(lambda: not kofi()["actions"])
    assert page.get_by_role("alert").inner_text() == "", "An interrupted walk is no error."
    assert find_ball(server, page)[0] > on_plinth[0] + 0.25 * stage["width"]

    red, green, blue = np.moveaxis(picture(server, page, "RGB"), 2, 0)
    teal = (green > 100) & (green > 1.4 * red) & (abs(green - blue) < 15)
    teal[:, : round(0.75 * stage["width"])] = False
    page.mouse.dblclick(*middle_of(teal))
    eventually(lambda: kofi()["seat"] == "stool")


def test_an_avatar_that_is_dropped_on_the_page_is_worn(server, page, opened_page):
    def drop(name, data):
        script = """async ([name, text]) => {
            const files = new DataTransfer();
            files.items.add(new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], name));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer: files, bubbles: true }));
        }"""
        page.evaluate(script, [name, base64.b64encode(data).decode()])

    server.reset()
    before = picture(server, page)
    drop("<b>notes</b>.vrm", b"not an avatar")
    page.get_by_text("<b>notes</b>.vrm cannot be worn").wait_for()
    assert "400" in opened_page[1].pop()  # the browser logs the refusal
    drop("Giant.glb", bytes(Remade("kofi").in_an_a_pose().as_gltf("unreal")))
    eventually(lambda: "giant" in [server.get(f"/api/actors/{who}")["body"] for who in ("ada", "theo")])
    page.wait_for_selector("body[data-ready=true]")
    assert changed_pixels(before, picture(server, page)) > 500
