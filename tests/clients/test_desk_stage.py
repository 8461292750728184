"""What the desk shows is what the stage did: in a real browser, on one page. Nothing is drawn."""

import json
import math
import tomllib

import pytest

from server.avatars.registry import built_in_avatar
from server.takes.reader import TakeReader
from tests.acting import cue, held, piece
from tests.clients.browsing import accessibility_faults, button, empty_stage, open_tab, visiting
from tests.server.live.serving import eventually
from tests.taking import frames_of, written

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    return tmp_path_factory.mktemp("takes")


@pytest.fixture(scope="module")
def server(browser, takes):
    with empty_stage(takes) as server:
        yield server


@pytest.fixture(scope="module")
def visit(browser, server):
    with visiting(browser, f"{server.url}?quality=low", size=(1100, 720)) as visit:
        yield visit


@pytest.fixture
def page(server, visit):
    page, problems = visit
    server.cue({"cue": "resume"}, *(piece("remove", name) for name in things(server)))
    server.reset()
    page.get_by_placeholder("A line for Ada").wait_for()
    page.get_by_text("Paused", exact=True).wait_for(state="detached")
    yield page
    # The browser logs each refusal, such as of a question about an actor who has just left.
    problems[:] = [problem for problem in problems if "status of 4" not in problem]
    assert problems == []


def ada(server):
    return server.get("/api/actors/ada")


def things(server):
    show = tomllib.loads(server.request("GET", "/api/show").body.decode())
    return {name: it for kind in ("obstacles", "seats", "props") for name, it in show.get(kind, {}).items()}


def add(page, shape):
    button(page, "Add").click()
    button(page.get_by_role("dialog"), shape).click()
    button(page, "Put it ahead").click()


def reading(page, fader):
    return page.locator(".fader").filter(has_text=fader).locator(".readout").inner_text()


def test_things_and_faders_show_in_a_pause_and_each_thing_has_its_own_place(server, page):
    button(page, "Pause").click()
    page.get_by_text("Paused", exact=True).wait_for()
    open_tab(page, "Feel")
    page.get_by_role("slider", name="Joy").fill("0.6")
    page.get_by_role("slider", name="Dominance", exact=True).fill("-0.4")
    eventually(lambda: (reading(page, "Joy"), reading(page, "Dominance")) == ("0.60", "-0.40"))
    open_tab(page, "Act")
    for shape, name in [("Table", "Table"), ("Table", "Table 2"), ("Stool", "Stool")]:
        add(page, shape)
        button(page.get_by_role("group", name="Go to or use"), name).wait_for()
    table, other, stool = (things(server)[name]["position"] for name in ("table", "table_2", "stool"))
    assert min(math.dist(table, other), math.dist(table, stool), math.dist(other, stool)) > 1.2
    assert server.get("/api/status")["paused"]


def test_a_thing_is_turned_where_it_stands(server, page):
    server.cue(piece("seat", "bench", position=[2, -1], shape="bench", facing=10))
    open_tab(page, "Act")
    button(page, "Bench").click()
    for way, facing in [("left", 55), ("left", 100), ("right", 55)]:
        button(page, f"Turn {way}").click()
        eventually(lambda facing=facing: things(server)["bench"]["facing"] == pytest.approx(facing))
        server.run_for(0.2)
    page.keyboard.press("Escape")
    position = things(server)["bench"]["position"]
    assert (position[0], position[-1], things(server)["bench"]["shape"]) == (2, -1, "bench")


def test_a_door_is_opened_and_its_leaf_is_not_listed(server, page):
    open_tab(page, "Act")
    server.cue(piece("obstacle", "door", position=[0, 3], shape="door", facing=180))
    listed = page.get_by_role("group", name="Go to or use")
    button(listed, "Door").click()
    button(page, "Open").click()
    eventually(lambda: "open" in ada(server)["actions"])
    assert listed.get_by_role("button").all_inner_texts() == ["Theo", "Door"]


def test_a_fader_lowers_a_feeling_that_has_a_target(server, page):
    server.cue(held("anger", target="theo"))
    open_tab(page, "Feel")
    page.get_by_role("slider", name="Anger").fill("0.3")
    eventually(lambda: reading(page, "Anger") == "0.30")
    assert [feeling["target"] for feeling in ada(server)["feelings"]] == ["theo"]


def test_greet_is_for_whoever_is_near(server, page):
    open_tab(page, "Act")
    page.get_by_text("Routines").click()
    button(page, "Greet").click()
    eventually(lambda: "gesture" in ada(server)["actions"])
    assert "Theo" in server.get("/api/actors/ada/why?about=look")["because"][0]


def test_an_autonomous_actor_ends_a_directed_look(server, page):
    def is_directed():
        return "Ada was directed to." in server.get("/api/actors/ada/why?about=look")["because"]

    server.cue(cue("autonomy", level=0.2))
    open_tab(page, "Act")
    button(page, "Camera").click()
    eventually(is_directed)
    eventually(lambda: not is_directed())


def test_an_open_why_keeps_up(server, page):
    server.cue(held("anger", cause="the lost mug"))
    open_tab(page, "Mind")
    button(page, "Why? (anger)").click()
    page.locator(".because").filter(has_text="the lost mug").wait_for()
    server.cue(held("anger", cause="the rain"), held("anger", intensity=0, cause="the lost mug"))
    page.locator(".because").filter(has_text="the rain", has_not_text="the lost mug").wait_for()


def test_a_sitter_wears_the_same_file_twice_and_stays_seated(server, page, tmp_path):
    (hero := tmp_path / "hero.vrm").write_bytes(built_in_avatar("kofi").vrm)
    server.cue(piece("seat", "stool", position=[0, -2]), cue("exit"), cue("enter", seat="stool"))
    button(page, "Ada").click()
    open_tab(page, "Act")
    page.get_by_text("Body and exit").click()
    for _ in range(2):
        page.get_by_label("Wear a VRM or GLB…").set_input_files(hero)
        eventually(lambda: ada(server)["body"] == "hero")
        assert ada(server)["seat"] == "stool"
        assert page.get_by_label("Wear a VRM or GLB…").input_value() == "", "or a browser tells of no change"
        server.cue(cue("wear", body="ada"))


def test_a_double_enter_says_one_line_and_brings_on_one_actor(server, page, takes):
    def press_twice(field):
        field.evaluate("({form}) => { form.requestSubmit(); form.requestSubmit() }")

    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.post_data))
    server.cue({"cue": "record", "name": "twice"})
    page.get_by_label("A line to say").fill("Once is enough.")
    press_twice(page.get_by_label("A line to say"))
    button(page, "Add").click()
    page.get_by_label("Name", exact=True).fill("Bo")
    press_twice(page.get_by_label("Name", exact=True))
    page.get_by_placeholder("A line for Bo").wait_for()
    server.cue({"cue": "record", "on": False})
    page.get_by_text("Saved twice.take").wait_for()
    with TakeReader(takes / "twice.take") as take:
        assert [given["cue"] for _, given in take.timed_cues(0, take.ticks)].count("say") == 1
    assert [json.loads(body)["cue"] for body in sent] == ["enter"]


def test_space_pauses_after_a_click_and_presses_a_button_after_tab(server, page):
    def state():
        status = server.get("/api/status")
        return status["recording"]["on"], status["paused"]

    button(page, "Record").click()
    page.wait_for_selector(".record[aria-pressed=true]")
    page.keyboard.press("Space")
    page.get_by_text("Paused", exact=True).wait_for()
    assert state() == (True, True)
    for key in ("Tab", "Shift+Tab", "Space"):
        page.keyboard.press(key)
    eventually(lambda: state() == (False, True))


def test_a_take_is_renamed_and_deleted_after_asking(page, takes):
    def edit(name):
        button(page.get_by_role("listitem").filter(has_text=name), "Rename or delete").click()

    for name in ("early", "second"):
        written(takes / f"{name}.take", frames_of(cue("enter"), seconds=0.5))
    open_tab(page, "Takes")
    page.get_by_role("button", name="early").click()
    page.get_by_role("region", name="Timeline").wait_for()
    edit("early")
    button(page, "Back to live").wait_for(state="detached")
    page.get_by_placeholder("A line for Ada").wait_for()
    page.keyboard.type("second\n", delay=50)
    page.get_by_role("alert").filter(has_text="There is a take called second already.").wait_for()
    assert accessibility_faults(page) == []
    page.get_by_label("Name of the take").fill("Act 1, best")
    button(page, "Rename").click()
    edit("Act 1, best")
    button(page, "Delete…").click()
    assert (takes / "Act 1, best.take").exists() and not (takes / "early.take").exists()
    button(page, "Delete it for good").click()
    page.get_by_role("button", name="Act 1, best").wait_for(state="detached")
    assert (takes / "second.take").exists() and not (takes / "Act 1, best.take").exists()


def test_refusals_are_in_the_desks_terms(server, page, takes):
    def is_told(words):
        page.get_by_role("alert").get_by_text(words, exact=True).wait_for()

    button(page, "Add").click()
    page.get_by_label("Name", exact=True).fill("Theo")
    page.keyboard.press("Enter")
    is_told('"theo" is already on stage. Have them exit first, or choose another name.')
    page.keyboard.press("Escape")

    server.cue(piece("prop", "cup", position=[0, 1]), cue("enter", "mei", left_hand="cup"))
    open_tab(page, "Act")
    button(page, "Cup").click()
    button(page, "Take").click()
    is_told('"cup" is held by "mei". Have them give it or put it down.')

    server.cue({"cue": "record", "name": "gone"})
    server.run_for(0.5)
    server.cue({"cue": "record", "on": False})
    page.get_by_text("Saved gone.take").wait_for()
    (takes / "gone.take").unlink()
    button(page, "Review").click()
    is_told("There is no take of that name. It may have been renamed or deleted.")


def test_another_site_can_frame_only_the_clean_view(browser, server, tmp_path):
    frames = f'<iframe src="{server.url}"></iframe><iframe src="{server.url}?view=clean"></iframe>'
    (overlay := tmp_path / "overlay.html").write_text(frames, encoding="utf-8")
    with visiting(browser, overlay.as_uri()) as (page, problems):
        desk, clean = page.main_frame.child_frames
        clean.wait_for_selector("#picture", state="attached")
        assert desk.locator("#picture").count() == 0 and "frame-ancestors" in problems.pop()
