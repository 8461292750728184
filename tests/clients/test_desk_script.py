"""The desk's script panel, in a real browser on a real server. Nothing is drawn."""

import pytest
from typer.testing import CliRunner

from server.cli.app import app
from tests.clients.browsing import accessibility_faults, button, visiting
from tests.server.live.serving import eventually, serving

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)><b>Bo</b>"
SCRIPT = f"""INT. HALL - DAY

ADA and THEO wait. Theo juggles.

{MARKUP}

ADA
You knew. [shrug]

THEO
I did.

ADA
Go.
"""
NOTES = f"""version = 1

[[note]]
words = "I did."
text = "{MARKUP}"
"""
# Lines are lit for a moment only, so each is noted as it happens.
WATCH = """window.lit = [];
new MutationObserver(() => {
    const words = document.querySelector(".pages [aria-current=true] .words")?.lastChild.textContent;
    if (words && words !== lit.at(-1)) lit.push(words);
}).observe(document.body, { subtree: true, attributeFilter: ["aria-current"] })"""


def test_a_scene_is_followed_noted_retaken_and_compared(browser, tmp_path):
    (script := tmp_path / "hall.fountain").write_text(SCRIPT, encoding="utf-8")
    (notes := tmp_path / "hall.notes.toml").write_text(NOTES, encoding="utf-8")
    with (
        serving(script, "--hold", "--rate", "20", "--takes", tmp_path) as server,
        visiting(browser, f"{server.url}?quality=low", size=(1280, 720)) as (page, problems),
    ):
        panel = page.get_by_role("region", name="Script")

        def wait_until_the_end_is_played():
            page.wait_for_function("lit.at(-2) === 'I did.' && lit.at(-1) === 'Go.'", polling=50)

        panel.get_by_role("list", name="Notes").get_by_text(MARKUP).wait_for()
        assert panel.get_by_role("button", name=MARKUP).count() and not panel.locator("img, b").count()
        assert "juggles" in panel.locator(".remark").first.inner_text()

        page.evaluate(WATCH)
        button(page, "Pause").click()  # so that the scene cannot end meanwhile
        for name, state in [("Go", "running"), ("Hold", "held")]:
            button(panel, name).click()
            eventually(lambda state=state: server.get("/api/script")["position"]["state"] == state)
        button(page, "Play").click()

        panel.get_by_role("button", name=MARKUP).first.click()
        page.keyboard.type("b")  # a direction takes no note, and the key must not hide the panel
        assert page.get_by_role("tab", name="Feel").is_visible()
        panel.get_by_role("button", name="I did.").click()
        field = page.get_by_label("A note on line 2")
        page.keyboard.type("zorble")
        assert field.input_value() == "zorble"
        button(panel, "Note").click()
        assert "zorble" in panel.get_by_role("alert").inner_text()
        assert "400" in problems.pop(), "the browser logs the refusal"
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type("wait 2 s\n")
        button(page, "Remove the note: wait 2 s").wait_for()
        button(page, f"Remove the note: {MARKUP}").click()
        eventually(lambda: "<b>" not in notes.read_text(encoding="utf-8"))
        assert "wait 2 s" in notes.read_text(encoding="utf-8")
        assert accessibility_faults(page) == []

        button(page, "Play from here").click()
        wait_until_the_end_is_played()

        timeline = page.get_by_role("region", name="Timeline")
        button(page, "Retake").click()
        timeline.get_by_role("heading", name="hall", exact=True).wait_for()
        button(page, "Lock Ada").click()
        button(page, "Retake").click()
        timeline.get_by_role("heading", name="hall-002").wait_for()
        button(page, "Play A").evaluate("button => { lit.length = 0; button.click() }")
        timeline.get_by_role("heading", name="hall", exact=True).wait_for()
        wait_until_the_end_is_played()
        assert button(page, "Play A").get_attribute("aria-pressed") == "true"

        page.set_viewport_size({"width": 820, "height": 1100})
        page.get_by_role("tabpanel", name="Script").get_by_text("wait 2 s").wait_for()


CALL = """INT. FLAT - DAY

ADA
Yes?

DR. SMITH (V.O.)
Hello? Is anybody there?

ZOË O'NEILL (V.O.)
Nobody is here at all.
"""


@pytest.fixture(scope="module")
def call(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("call")
    (script := folder / "call.fountain").write_text(CALL, encoding="utf-8")
    with (
        serving(script, "--hold", "--rate", "20", "--takes", folder) as server,
        visiting(browser, f"{server.url}?quality=low", size=(1280, 720)) as (page, problems),
    ):
        page.get_by_role("button", name="Is anybody there?").wait_for()
        yield page, problems, server, folder


def test_a_double_enter_gives_one_note_and_a_typo_in_the_file_is_told(call):
    page, problems, server, folder = call
    page.get_by_role("button", name="Is anybody there?").click()
    page.keyboard.type("slower\n\n")
    button(page, "Remove the note: slower").first.wait_for()
    assert [note["text"] for note in server.get("/api/script/notes")["notes"]] == ["slower"]

    good = (notes := folder / "call.notes.toml").read_text(encoding="utf-8")
    notes.write_text(good.replace('"slower"', '"slower'), encoding="utf-8")
    alert = page.get_by_role("region", name="Script").get_by_role("alert")
    assert "call.notes.toml" in alert.inner_text() and "line" in alert.inner_text()
    assert page.get_by_role("list", name="Notes").inner_text() == "slower"
    notes.write_text(good, encoding="utf-8")
    alert.wait_for(state="detached")
    problems[:] = [problem for problem in problems if "status of 400" not in problem]


def test_voices_off_have_their_names_in_captions_the_timeline_and_subtitles(call):
    page, _, server, folder = call
    names = ["Dr Smith", "Zoë O'Neill"]
    server.cue({"cue": "record", "name": "call"}, {"cue": "go"})
    for name in names:
        page.locator("#captions b").get_by_text(name, exact=True).wait_for()
    eventually(lambda: server.get("/api/status")["script"]["state"] == "ended")
    server.cue({"cue": "record", "on": False})
    button(page, "Review").click()
    timeline = page.get_by_role("region", name="Timeline")
    timeline.get_by_text("Nobody is here at all.").wait_for()
    assert [name for name in timeline.locator(".names b").all_inner_texts() if name] == ["Ada", *names]
    button(page, "Back to live").click()

    export = ["export", str(folder / "call.take"), "-o", str(folder / "out"), "--format", "srt"]
    assert CliRunner().invoke(app, export).exit_code == 0
    subtitles = (folder / "out/take.srt").read_text(encoding="utf-8")
    assert "Dr Smith: Hello?" in subtitles and "Zoë O'Neill: Nobody" in subtitles


def test_the_page_shows_the_script_as_it_is_edited(call):
    page, _, _, folder = call
    (folder / "call.fountain").write_text(CALL.replace("anybody", "somebody"), encoding="utf-8")
    page.get_by_role("button", name="Is somebody there?").wait_for()
