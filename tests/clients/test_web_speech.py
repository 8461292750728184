"""What the real page sounds like and captions, in a real browser, on a real server."""

import base64
import json
import time
from itertools import groupby
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
import psutil
import pytest

from server.pictures.browser import launch_browser
from server.takes.writer import TakeWriter
from tests.clients.browsing import EAR, open_tab
from tests.programs import browser_or_skip
from tests.server.live.listening import decode, named
from tests.server.live.serving import PATIENCE_S, eventually, serving
from tests.sounds import clip_of, frame_at, tone, wav_of
from voice.speech import to_pcm

# When the machine stalls, the page rightly moves the sound to the clock, which these would take for a fault.
pytestmark = [pytest.mark.slow, pytest.mark.flaky(reruns=2)]
SCREEN_S = 0.025  # the least that the page allows for its display
# Notes every caption that is shown, with its marked word.
WATCH_CAPTIONS = """() => {
    const box = document.getElementById("captions");
    window.shown = [];
    const lines = () => [...box.children].map((line) =>
        ["b", "q", ".current"].map((part) => line.querySelector(part)?.textContent.trim() ?? null));
    const changes = {subtree: true, childList: true, attributes: true};
    new MutationObserver(() => shown.push(lines())).observe(box, changes);
}"""


class Sound(NamedTuple):
    left: np.ndarray
    right: np.ndarray
    rate: int
    wall_clock_s: float  # of its first sample, at the ear

    @property
    def seconds(self):
        return len(self.left) / self.rate


class Visit:
    def __init__(self, server, page):
        self.server, self.page, self.messages = server, page, []
        page.on("websocket", lambda socket: socket.on("framereceived", self._note))

    def open(self, query=""):
        self.page.goto(self.server.url + query)
        self.page.wait_for_selector("#desk:not([inert])")
        self.page.evaluate(WATCH_CAPTIONS)

    def turn_sound_on(self):
        self.page.locator("#line").click()
        self.page.wait_for_selector("#sound[data-state=on]")
        self.page.wait_for_timeout(1000)  # for the page to learn its clocks

    def play(self, samples, actor="ada", **fields):
        path = f"/api/actors/{actor}/say?{urlencode(fields)}"
        assert self.server.request("POST", path, wav_of(samples, 16_000)).status == 200

    def wait_for(self, name, count=1):
        eventually(lambda: self.page.wait_for_timeout(20) or len(named(self.messages, name)) >= count)
        return named(self.messages, name)[count - 1]

    def wall_clock_at(self, stage_s):
        frames = [m for m in self.messages if not isinstance(m, dict) and abs(m.time - stage_s) < 0.2]
        return stage_s + np.median([frame.wall_clock - frame.time for frame in frames])

    def heard(self, after_s=0.6):
        """From its first audible sample to its last."""
        self.page.wait_for_timeout(1000 * after_s)
        ear = json.loads(self.page.evaluate("JSON.stringify(ear)"))
        if not ear["blocks"]:
            return None
        first = ear["blocks"][0][0]
        sound = np.zeros((2, ear["blocks"][-1][0] + 128 - first))
        for frame, *channels in ear["blocks"]:
            sound[:, frame - first :][:, :128] = channels
        start, end = np.flatnonzero(abs(sound[0]) > 0.005)[[0, -1]]
        began_s = np.median(ear["clocks"][:50]) + (first + start) / ear["rate"]
        return Sound(*sound[:, start:end], ear["rate"], began_s)

    def _note(self, data):
        self.messages.append(decode(data))


@pytest.fixture(scope="module")
def stage():
    browser_or_skip()
    with serving() as server, launch_browser() as browser:
        server.cue({"cue": "say", "actor": "ada", "text": "Ready."})
        eventually(lambda: server.get("/api/actors/ada")["speaking"])
        yield server, browser


@pytest.fixture
def visit(stage):
    server, browser = stage
    server.reset()
    problems = []
    with browser.new_page(viewport={"width": 960, "height": 720}) as page:
        page.set_default_timeout(1000 * PATIENCE_S)
        page.add_init_script(path=EAR)
        page.route("**/avatars/*", lambda route: route.abort())  # they are slow to load, and seldom needed
        page.on("pageerror", lambda error: problems.append(str(error)))
        yield Visit(server, page)
    assert problems == []


@pytest.mark.parametrize("delay_s", [0, 0.3])
def test_a_clip_sounds_on_the_stage_clock(visit, delay_s):
    visit.open(f"?delay={delay_s}")
    visit.turn_sound_on()
    visit.play(tone(0.5, 16_000), at=visit.server.get("/api/status")["time"] + 0.8)
    visit.wait_for("speech.finished")
    sound = visit.heard()
    late_s = sound.wall_clock_s - visit.wall_clock_at(visit.wait_for("audio.clip")["start"])
    assert late_s == pytest.approx(delay_s + SCREEN_S, abs=2 / 60)
    assert sound.seconds == pytest.approx(0.5, abs=0.04)


def test_a_long_clip_follows_a_slip_of_the_stage(visit):
    visit.open()
    visit.turn_sound_on()
    visit.play(tone(3, 16_000))
    visit.wait_for("speech.started")
    (server := psutil.Process(visit.server.process.pid)).suspend()
    time.sleep(0.4)
    server.resume()
    end_s = visit.wait_for("speech.finished")["time"]
    sound = visit.heard()
    assert sound.seconds > 3.3
    assert sound.wall_clock_s + sound.seconds - visit.wall_clock_at(end_s) == pytest.approx(
        SCREEN_S, abs=0.07
    )


def test_a_replay_that_seeks_back_is_heard_once_from_there(visit, tmp_path):
    low_then_high = np.concatenate([tone(1, 16_000, 200), tone(1, 16_000, 800, level=0.25)])
    with TakeWriter(tmp_path / "line.take", 60, 0) as writer:
        for tick in range(180):
            clips = [clip_of(low_then_high, 16_000, 0.3)][tick:]
            writer.add(frame_at(tick / 60, *clips)._replace(tick=tick))
    with serving(tmp_path / "line.take", "--paused", verb="play") as replay:
        visit.page.goto(replay.url)
        visit.page.locator("#sound").click()
        replay.cue({"cue": "resume"})
        eventually(lambda: replay.get("/api/status")["time"] > 1.6)
        replay.cue({"cue": "seek", "to": 0.6})
        visit.wait_for("replay.ended")
        sound = visit.heard()
    size = sound.rate // 10
    tenths = sound.left[: len(sound.left) // size * size].reshape(-1, size)
    pitches = 10 * abs(np.fft.rfft(tenths)).argmax(axis=1)
    runs = [(key, len(list(run))) for key, run in groupby(pitches, lambda hertz: hertz > 500)]
    assert [is_high for is_high, _ in runs] == [False, True, False, True]
    assert [count for _, count in runs[2:]] == pytest.approx([7, 10], abs=1)
    assert sound.left[-sound.rate // 2 :].max() == pytest.approx(0.25 * 0.5**0.5, abs=0.01)


def test_a_voice_leans_to_its_actors_side(visit):
    visit.page.unroute("**/avatars/*")
    visit.open("?drawn")
    visit.page.wait_for_selector("body[data-ready=true]")
    visit.turn_sound_on()
    visit.play(tone(1.5, 16_000), "ada")
    visit.wait_for("speech.finished")
    sound = visit.heard()
    assert 1.1 < sound.left.std() / sound.right.std() < 2.5


def test_the_pieces_of_a_stream_join_without_a_click(visit):
    visit.open()
    visit.turn_sound_on()
    pcm = to_pcm(tone(1.5, 22_050, 333))
    pieces = [base64.b64encode(pcm[start : start + 22_050]).decode() for start in range(0, len(pcm), 22_050)]
    visit.server.cue(
        {"cue": "say", "actor": "ada", "open": True, "pcm_rate": 22_050},
        *({"cue": "append", "actor": "ada", "audio": piece} for piece in pieces),
        {"cue": "append", "actor": "ada", "end": True},
    )
    visit.wait_for("speech.finished")
    assert len(named(visit.messages, "audio.clip")) > 1
    sound = visit.heard()
    middle = sound.left[sound.rate // 10 : -sound.rate // 10]
    # Each sample of a pure tone follows from the two before it.
    surprise = middle[2:] + middle[:-2] - 2 * np.cos(2 * np.pi * 333 / sound.rate) * middle[1:-1]
    assert len(middle) > sound.rate and middle.max() > 0.2 and abs(surprise).max() < 0.002


def test_a_hush_fades_the_sound_and_clears_the_caption(visit):
    visit.open()
    visit.turn_sound_on()
    visit.play(tone(20, 16_000, 200), timings=json.dumps([{"word": "Hum", "start": 0, "end": 20}]))
    visit.page.wait_for_selector("#captions .current")
    visit.page.get_by_role("button", name="Hush").click()
    cut_s = visit.wait_for("audio.silenced")["time"]
    sound = visit.heard()
    assert visit.page.locator("#captions p").count() == 0
    assert 0 < sound.wall_clock_s + sound.seconds - visit.wall_clock_at(cut_s) < 0.25
    assert abs(sound.left[-sound.rate // 200 :]).max() < 0.1 * sound.left.max()


def test_a_typed_line_is_captioned_word_by_word_as_text(visit):
    visit.open()
    visit.server.cue({"cue": "look", "actor": "theo", "target": "ada"})
    visit.page.locator("#chips").get_by_text("Theo").click()
    visit.page.get_by_placeholder("A line for Theo").fill("[sad] You *knew* <img/> & left.")
    visit.page.keyboard.press("Enter")
    assert visit.wait_for("speech.started")["to"] == "ada"
    visit.wait_for("speech.finished")
    visit.page.wait_for_selector("#captions p", state="detached")
    lines = [line for shown in visit.page.evaluate("shown") for line in shown]
    assert {(name, text) for name, text, _ in lines} == {("Theo", "You knew <img/> & left.")}
    marked = list(dict.fromkeys(word for *_, word in lines if word))
    assert marked[:2] == ["You", "knew"] and marked[-1] == "left."
    assert visit.heard().left.std() > 0.01, "Using the page turns its sound on."


def test_long_lines_of_two_speakers_are_shown_together_in_portions(visit):
    visit.open()
    words = [f"word{number}" for number in range(40)]
    timings = [{"word": word, "start": n / 15, "end": (n + 1) / 15} for n, word in enumerate(words)]
    for actor in ("ada", "theo"):
        visit.play(tone(2.7, 16_000), actor, timings=json.dumps(timings))
    visit.wait_for("speech.finished", 2)
    shown = visit.page.evaluate("shown")
    portions = list(dict.fromkeys(text for lines in shown for name, text, _ in lines if name == "Ada"))
    assert " ".join(portions).split() == words and max(map(len, portions)) <= 84
    assert any({name for name, *_ in lines} == {"Ada", "Theo"} for lines in shown)


def test_sound_waits_for_a_click_and_the_mute_and_delay_are_remembered(visit):
    page = visit.page
    visit.open()
    visit.play(tone(20, 16_000))
    visit.wait_for("speech.started")
    assert visit.heard() is None
    page.get_by_role("button", name="Turn sound on").click()
    page.wait_for_function("ear.blocks.length > 100", polling=50)
    page.get_by_role("button", name="Mute").click()
    open_tab(page, "Setup")
    page.get_by_role("spinbutton").fill("120")
    page.keyboard.press("Enter")
    visit.open()
    open_tab(page, "Setup")
    assert visit.heard() is None and page.locator("#delay").input_value() == "120"
    page.get_by_role("button", name="Unmute").click()
    page.wait_for_function("ear.blocks.length > 100", polling=50)


def test_the_scene_goes_by_turns_until_another_line_ends_it(visit):
    visit.open()
    visit.page.get_by_role("button", name="Play a scene").click()
    lines = [visit.wait_for("speech.started", count) for count in (1, 2)]
    assert [(line["actor"], line["to"]) for line in lines] == [("ada", "theo"), ("theo", "ada")]
    visit.server.cue({"cue": "say", "actor": "ada", "text": "Cut."})
    visit.wait_for("speech.finished", 3)
    visit.page.wait_for_timeout(1500)
    assert len(named(visit.messages, "speech.started")) == 3
