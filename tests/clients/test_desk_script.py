"""The desk's script panel, in a real browser on a real server. Nothing is drawn."""

import pytest

from server.pictures.browser import launch_browser
from tests.clients.browsing import accessibility_faults, button, visiting
from tests.programs import browser_or_skip
from tests.server.net.serving import eventually, serving

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)><b>Bo</b>"
SCRIPT = f"""INT. HALL - DAY

ADA and THEO wait. Theo juggles.

ADA
You knew. [shrug]

THEO
I did.

ADA
Go.

{MARKUP}
"""
NOTES = f"""version = 1

[[note]]
words = "I did."
text = "{MARKUP}"
"""


def test_a_scene_is_followed_noted_retaken_and_compared(tmp_path):
    browser_or_skip()
    (script := tmp_path / "hall.fountain").write_text(SCRIPT, encoding="utf-8")
    (notes := tmp_path / "hall.notes.toml").write_text(NOTES, encoding="utf-8")
    with (
        launch_browser() as browser,
        serving(script, "--hold", "--rate", "20", "--takes", tmp_path) as server,
        visiting(browser, f"{server.url}?quality=low", size=(1280, 720)) as (page, problems),
    ):
        panel = page.get_by_role("region", name="Script")

        def lit(words):
            panel.locator("[aria-current=true]", has_text=words).wait_for()

        panel.get_by_role("list", name="Notes").get_by_text(MARKUP).wait_for()
        assert panel.get_by_role("button", name=MARKUP).count() and not panel.locator("img, b").count()
        assert "juggles" in panel.locator(".remark").first.inner_text()

        button(page, "Go").click()
        lit("You knew.")
        button(page, "Hold").click()
        eventually(lambda: server.get("/api/script")["position"]["state"] == "held")

        panel.get_by_role("button", name="I did.").click()
        field = page.get_by_label("A note on line 2")
        field.fill("zorble")
        field.press("Enter")
        assert "zorble" in panel.get_by_role("alert").inner_text()
        assert "400" in problems.pop(), "the browser logs the refusal"
        field.fill("wait 2 s")
        field.press("Enter")
        button(page, "Remove the note: wait 2 s").wait_for()
        button(page, f"Remove the note: {MARKUP}").click()
        eventually(lambda: "<b>" not in notes.read_text(encoding="utf-8"))
        assert "wait 2 s" in notes.read_text(encoding="utf-8")
        assert accessibility_faults(page) == []

        button(page, "Play from here").click()
        button(page, "Again").wait_for()

        timeline = page.get_by_role("region", name="Timeline")
        button(page, "Retake").click()
        timeline.get_by_role("heading", name="hall", exact=True).wait_for()
        button(page, "Lock Ada").click()
        button(page, "Retake").click()
        timeline.get_by_role("heading", name="hall-002").wait_for()
        lit("Go.")
        button(page, "Play A").click()
        timeline.get_by_role("heading", name="hall", exact=True).wait_for()
        lit("I did.")

        page.set_viewport_size({"width": 820, "height": 1100})
        page.get_by_role("tabpanel", name="Script").get_by_text("wait 2 s").wait_for()
