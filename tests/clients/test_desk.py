"""The desk's controls, in a real browser on a real server. Nothing is drawn here: see test_web.py."""

import json
import tomllib

import msgspec
import numpy as np
import pytest

from server import cues
from server.takes.writer import TakeWriter
from tests.clients.browsing import accessibility_faults, button, empty_stage, open_tab, take_heard, visiting
from tests.server.live.serving import eventually, receiver, serving
from tests.sounds import clip_of, frame_at, tone

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)><u>Bo</u>"


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    """With a take that is low for three seconds, and then high."""
    folder = tmp_path_factory.mktemp("takes")
    low_then_high = np.concatenate([tone(3, 16_000, 200), tone(3, 16_000, 800)])
    with TakeWriter(folder / "tones.take", 60, 0) as writer:
        for tick in range(360):
            writer.add(frame_at(tick / 60, *[clip_of(low_then_high, 16_000, 0.0)][tick:])._replace(tick=tick))
    return folder


@pytest.fixture(scope="module")
def server(browser, takes):
    with empty_stage(takes) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    server.reset()
    with visiting(browser, f"{server.url}?quality=low", size=(1100, 720)) as (page, problems):
        page.get_by_placeholder("A line for Ada").wait_for()
        yield page, problems


@pytest.fixture
def page(visit):
    return visit[0]


def ada(server):
    return server.get("/api/actors/ada")


def pitch_heard(page):
    page.wait_for_function("ear.blocks.length > 20", polling=50)
    page.wait_for_timeout(300)
    samples, rate = take_heard(page)
    return abs(np.fft.rfft(samples, rate)).argmax()


def test_a_condition_is_set_by_its_fader(server, page):
    page.get_by_text("Conditions", exact=True).click()
    page.get_by_role("slider", name="Out of breath").fill("0.6")
    eventually(lambda: ada(server)["conditions"] == {"out_of_breath": pytest.approx(0.6)})


def test_feelings_are_held_or_nudged_for_the_selected_actor(server, page):
    def feelings():
        return {f["emotion"]: f["held"] for f in server.get("/api/actors/theo")["feelings"]}

    page.keyboard.press("2")
    page.get_by_placeholder("A line for Theo").wait_for()
    page.get_by_role("slider", name="Pride").fill("0.8")
    button(page, "Nudge").click()
    page.get_by_role("slider", name="Fear").fill("0.6")
    eventually(lambda: feelings() == {"pride": True, "fear": False})
    eventually(lambda: server.get("/api/actors/theo")["emotions"]["pride"] == pytest.approx(0.8, abs=0.01))
    button(page, "Calm").click()
    eventually(lambda: not feelings())

    button(page, "Hold").click()
    pad = page.get_by_role("slider", name="Pleasure and arousal")
    box = pad.bounding_box()
    pad.click(position={"x": 0.1 * box["width"], "y": 0.25 * box["height"]})
    wanted = pytest.approx([-0.8, 0.5], abs=0.05)
    eventually(lambda: list(server.get("/api/actors/theo")["mood"].values())[:2] == wanted)
    assert not ada(server)["mood_held"]


def test_the_keyboard_alone_adds_a_seat_and_sits_on_it(server, page):
    def reach(name):
        """Tab to it, and press it."""
        target = button(page, name)
        target.wait_for()
        for _ in range(60):
            if target.evaluate("button => button === document.activeElement"):
                return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        pytest.fail(f"Tab never came to {name}.")

    server.cue({"cue": "cut", "actor": "ada", "position": [-1, 1.5]})
    page.keyboard.press("n")
    reach("Stool")
    reach("Put it ahead")
    page.get_by_role("tab", name="Feel").press("ArrowRight")
    reach("Stool")
    reach("Sit on")
    eventually(lambda: ada(server)["seat"] == "stool")
    reach("Stool")
    reach("Remove")
    eventually(lambda: ada(server)["seat"] is None)


def test_every_shape_can_be_added_and_offers_what_it_is_for(server, page):
    kinds = {"Seats": cues.Seat, "Furniture": cues.Obstacle, "Props": cues.Prop}
    button(page, "Add").click()
    for group, cue in kinds.items():
        offered = page.get_by_role("group", name=group).get_by_role("button").all_inner_texts()
        fields = {field.name: field.type for field in msgspec.inspect.type_info(cue).fields}
        assert {name.lower().replace(" ", "_") for name in offered} == set(
            fields["shape"].type.types[0].values
        )
    page.keyboard.press("Escape")

    open_tab(page, "Act")
    for kind, shape, label, action in [
        ("prop", "can", "Drink from", "drink"),
        ("obstacle", "vending", "Eat from", "eat"),
        ("obstacle", "machine", "Play", "operate"),
        ("seat", "seesaw", "Ride", "ride"),
    ]:
        server.cue({"cue": kind, "name": "it", "shape": shape, "position": [0, -9]})
        button(page, "It").click()
        page.get_by_role("dialog").get_by_role("button", name=label).click()
        eventually(lambda action=action: action in ada(server)["actions"])
        server.cue({"cue": "stop", "actor": "ada"}, {"cue": "remove", "name": "it"})
        button(page, "It").wait_for(state="detached")


def test_gestures_gains_pause_speed_and_panic(server, page):
    open_tab(page, "Act")
    page.get_by_text("Layer gains").click()
    page.get_by_role("slider", name="Sway").fill("0.4")
    eventually(lambda: ada(server)["gains"]["sway"] == pytest.approx(0.4))
    page.get_by_label("Speed").select_option("0.25")
    eventually(lambda: server.get("/api/status")["speed"] == 0.25)
    button(page, "Wave").click()
    eventually(lambda: "gesture" in ada(server)["actions"])
    button(page, "Pause").click()
    page.get_by_text("Paused", exact=True).wait_for()
    assert server.get("/api/status")["paused"]
    button(page, "Play").click()
    page.get_by_label("Speed").select_option("1")
    eventually(lambda: (status := server.get("/api/status"))["speed"] == 1 and not status["paused"])

    server.cue(
        {"cue": "feel", "actor": "ada", "emotion": "anger", "hold": True},
        {"cue": "gesture", "actor": "ada", "name": "cross_arms", "hold": True},
    )
    page.keyboard.press("p")
    eventually(lambda: not ada(server)["feelings"] and not ada(server)["actions"])


def test_the_inner_life_is_plotted_explained_and_masked(server, page):
    server.cue({"cue": "feel", "actor": "ada", "emotion": "anger", "hold": True, "cause": "the lost mug"})
    open_tab(page, "Mind")
    heights = """() => [...document.querySelector('[aria-label="Emotions over time"] polyline')?.points ?? []]
        .map(({y}) => 1 - y)"""
    page.wait_for_function(f"Math.abs(({heights})().at(-1) - 0.7) < 0.02", polling=100)
    assert page.get_by_role("img", name="Needs over time").locator("polyline").count() > 0
    winning = next(iter(ada(server)["controllers"]))
    page.get_by_role("meter", name=winning.replace("_", " ")).first.wait_for()
    button(page, "Why? (anger)").click()
    page.get_by_role("listitem").filter(has_text="the lost mug").first.wait_for()

    page.get_by_text("Hide a feeling").click()
    page.get_by_label("Behind").select_option("joy")
    button(page, "Hide it").click()
    page.get_by_text("Hiding anger behind joy").wait_for()
    felt, shown = (page.get_by_role("meter", name=f"Anger {how}") for how in ("felt", "shown"))
    eventually(lambda: shown.evaluate("bar => bar.value") < 0.5 * felt.evaluate("bar => bar.value"))
    assert accessibility_faults(page) == []
    button(page, "Let it show").click()
    eventually(lambda: ada(server)["mask"] is None)
    page.get_by_role("slider", name="Autonomy").fill("0.5")
    eventually(lambda: ada(server)["autonomy"] == 0.5)


def test_an_output_is_added_counted_and_removed_and_the_show_is_saved(server, visit):
    page, problems = visit
    open_tab(page, "Setup")
    page.get_by_text("Add an output").click()
    page.get_by_label("Target").fill("ada=127.0.0.1:99999")
    button(page, "Start sending").click()
    page.get_by_role("alert").filter(has_text="99999").wait_for()
    assert "400" in problems.pop()  # the browser logs the refusal
    with receiver() as engine:
        page.get_by_label("Target").fill(f"ada=127.0.0.1:{engine.getsockname()[1]}")
        button(page, "Start sending").click()
        assert b"/VMC/Ext" in engine.recv(2000)
        page.wait_for_function("/[1-9][0-9,]+ packets/.test(document.body.innerText)", polling=100)
        assert accessibility_faults(page) == []
        page.get_by_role("button", name="Remove VMC").click()
        eventually(lambda: not server.get("/api/outputs"))

    with page.expect_download() as download:
        page.get_by_role("link", name="Save show").click()
    assert set(tomllib.loads(download.value.path().read_text(encoding="utf-8"))["cast"]) == {"ada", "theo"}


def test_a_voice_download_shows_its_progress_and_its_failure(page):
    """The job is mocked, because the real one leaves this machine."""
    job = {"state": "running", "progress": 0.4}
    page.route("**/api/voices/install", lambda route: route.fulfill(status=202, json={"job": "1"}))
    page.route("**/api/jobs/1", lambda route: route.fulfill(json=job))
    button(page, "Get natural voices").click()
    page.get_by_role("button", name="Download natural voices").click()
    page.wait_for_selector("progress[value='0.4']")
    job |= {"state": "failed", "error": "The disk is full."}
    page.get_by_role("alert").filter(has_text="The disk is full.").wait_for()
    page.get_by_role("button", name="Download natural voices").wait_for()


def test_names_lines_takes_and_errors_stay_text(server, page, takes):
    def shows_as_text(selector, text=MARKUP):
        page.locator(selector).filter(has_text=text).first.wait_for()
        assert page.locator("img, u").count() == 0

    button(page, "Add").click()
    page.get_by_label("Name").fill(MARKUP)
    page.keyboard.press("Enter")
    for place in ("#chips", ".heading", ".hints"):
        shows_as_text(place)
    button(page, "Record").click()
    page.get_by_label("A line to say").fill("<u>Hello</u>")
    page.keyboard.press("Enter")
    shows_as_text("#captions")
    shows_as_text("#captions", "<u>Hello</u>")
    server.osc("/offbook/ada/feel", "<u>angre</u>", 1.0)
    shows_as_text("[role=alert]", "<u>angre</u>")
    page.wait_for_selector("#captions p", state="detached")  # so that the take has the whole line
    server.cue({"cue": "record", "on": False})
    page.get_by_text("Saved take-001.take").wait_for()

    name = "&lt;u&gt; #1 50%"  # Windows allows no < in a file's name
    (takes / "take-001.take").rename(takes / f"{name}.take")
    open_tab(page, "Takes")
    page.get_by_role("button", name=name).click()
    for text in (name, MARKUP, "<u>Hello</u>"):
        shows_as_text(".timeline", text)
    assert accessibility_faults(page) == []


@pytest.mark.flaky(reruns=2)  # it listens in real time
def test_a_take_sounds_where_it_is_dragged_and_when_it_plays(server, page):
    open_tab(page, "Takes")
    page.get_by_role("button", name="tones").click()
    scrubber = page.get_by_role("slider", name="Position in the take")
    box = scrubber.bounding_box()
    page.mouse.move(box["x"] + 0.25 * box["width"], box["y"] + 10)
    page.mouse.down()
    assert pitch_heard(page) == pytest.approx(200, abs=15)
    page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 10)
    page.mouse.up()
    assert pitch_heard(page) == pytest.approx(800, abs=15)
    page.get_by_text("0:04.5 / 0:06.0").wait_for()
    assert len(take_heard(page)[0]) == 0, "A take that is held is silent."

    page.keyboard.press("Space")
    page.get_by_text("0:05.9 / 0:06.0").wait_for()
    button(page, "Play").wait_for()
    page.wait_for_timeout(300)
    samples, rate = take_heard(page)
    assert len(samples) / rate == pytest.approx(1.5, abs=0.25)
    assert not server.get("/api/status")["paused"], "The live stage runs on."


def test_the_page_of_a_replay_server_scrubs_for_everyone(browser, takes):
    with (
        serving(takes / "tones.take", "--paused", verb="play") as replay,
        visiting(browser, replay.url) as (page, _),
    ):
        page.get_by_role("slider", name="Position in the take").press("Shift+ArrowRight")
        eventually(lambda: replay.get("/api/status")["time"] == 1)
        assert button(page, "Record").count() == 0


@pytest.mark.parametrize("size", [(1024, 768), (820, 1180)])
def test_every_panel_fits_a_tablet_and_is_labelled(browser, server, size):
    cut_off = """() => [...document.querySelectorAll("button, input, select, a")].filter((control) => {
        const {left, right} = control.getBoundingClientRect();
        return left < 0 || right > innerWidth;
    }).map((control) => control.outerHTML)"""
    server.reset()
    with visiting(browser, f"{server.url}?quality=low", size=size, has_touch=True, is_mobile=True) as (
        page,
        _,
    ):
        page.get_by_role("slider", name="Joy").tap()
        eventually(lambda: ada(server)["feelings"])
        tabs = [page.get_by_role("tab", name=name) for name in ("Feel", "Act", "Mind", "Takes", "Setup")]
        for control in [*tabs, button(page, "Add")]:
            control.tap()
            page.wait_for_timeout(300)
            assert page.evaluate(cut_off) == []
            assert accessibility_faults(page) == []
        stage = page.locator("#picture").bounding_box()
        assert stage["width"] * stage["height"] > 0.48 * size[0] * size[1]


def test_the_desk_outlives_a_restart_and_keeps_its_token(browser):
    with serving("--token", "secret") as first, visiting(browser, first.url) as (page, problems):
        button(page, "Theo").click()
        first.stop()
        page.get_by_role("status").filter(has_text="Lost the server").wait_for()
        assert button(page, "Say").is_disabled()
        with serving("--token", "secret", "--port", first.port) as second:
            page.wait_for_selector("#desk:not([inert])")
            page.get_by_role("slider", name="Shame").fill("0.5")
            eventually(lambda: "shame" in json.dumps(second.get("/api/actors/theo?token=secret")["feelings"]))
            # The browser itself logs each connection that finds nobody there.
            problems[:] = [problem for problem in problems if "net::ERR_" not in problem]
            assert problems == [] and "Lost" not in page.get_by_role("status").inner_text()
            page.close()


def test_it_says_while_avatars_load_and_when_the_stage_is_overloaded(visit, server):
    page, _ = visit
    status = server.get("/api/status") | {"overloaded": True}
    page.route("**/api/status", lambda route: route.fulfill(json=status))
    page.get_by_text("Overloaded", exact=True).wait_for()
    page.get_by_text("Loading avatars: 0 of 2 ready").wait_for()
