"""Opens the real page in a real browser, and notes whatever it complains of."""

import base64
import json
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.server.live.serving import serving

PATIENCE_MS = 120_000  # drawing in software, on a busy machine
EAR = Path(__file__).with_name("ear.js")
# A software renderer would take every core that it was given.
SELDOM_DRAWN = "window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 600)"
AXE = Path(__file__).parents[2] / "clients/web/node_modules/axe-core/axe.min.js"


@contextmanager
def empty_stage(takes):
    """A server without the welcome show, whose timed cues would land in the middle of a test."""
    (show := takes / "empty.toml").write_text("version = 1", encoding="utf-8")
    with serving(show, "--takes", takes) as server:
        yield server


@contextmanager
def visiting(browser, url, drawn=False, size=(960, 540), **device):
    """The page and its console errors, of which none may be left. Only a `drawn` one has a picture."""
    problems = []
    with browser.new_page(viewport={"width": size[0], "height": size[1]}, **device) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        if drawn:
            page.add_init_script(SELDOM_DRAWN)
        else:
            page.add_init_script(path=EAR)
            page.route("**/avatars/*", lambda route: None)  # left waiting, since they are slow to load
        page.goto(url)
        yield page, problems
    assert problems == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def drop_file(page, name, data):
    script = """([name, text]) => {
        const files = new DataTransfer();
        files.items.add(new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer: files, bubbles: true }));
    }"""
    page.evaluate(script, [name, base64.b64encode(data).decode()])


def accessibility_faults(page):
    """What axe-core finds, under all its default rules."""
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=AXE)
    faults = page.evaluate("axe.run().then(({violations}) => violations)")
    return [(fault["id"], node["html"]) for fault in faults for node in fault["nodes"]]


def take_heard(page):
    """The samples that have sounded since it was last asked, without the silences, and their rate."""
    blocks, rate = json.loads(page.evaluate("JSON.stringify([ear.blocks.splice(0), ear.rate])"))
    return np.array([sample for _, left, _ in blocks for sample in left]), rate
