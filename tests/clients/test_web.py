"""The real page in a real browser, on a real server."""

import io

import numpy as np
import pytest

from server.pictures.browser import launch_browser
from tests.programs import browser_or_skip
from tests.server.net.serving import eventually, serving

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


def picture(server, page):
    """The stage once it has run on a little, as grey levels."""
    from PIL import Image

    server.run_for(SETTLE_S)
    page.wait_for_function(
        "tick => +document.body.dataset.tick >= tick", arg=server.get("/api/status")["tick"]
    )
    shot = page.screenshot(clip=page.locator("#picture").bounding_box())
    return np.asarray(Image.open(io.BytesIO(shot)).convert("L"), int)


def changed_pixels(one, other):
    return np.count_nonzero(abs(one - other) > CHANGED_LEVELS)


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
