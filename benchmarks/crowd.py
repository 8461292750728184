"""What a crowd costs the desk for each picture, with stand-ins and with every actor in its avatar.

    uv run python -m benchmarks.crowd

The real page follows a real server. Its draw calls are counted and not carried out, so the figures are the
page's own and need no GPU. They say nothing of how fast a GPU draws.
"""

import statistics
from math import isqrt
from typing import TYPE_CHECKING

import offbook
from server.pictures.browser import launch_browser

if TYPE_CHECKING:
    from playwright.sync_api import Browser, CDPSession, Page

PICTURES = 15
SPACING_M = 1.2
PATIENCE_MS = 240_000
# The name of each row, its address and the key that chooses its camera.
STAND_INS = [("wide", "", "f"), ("close-up", "", "c"), ("coverage", "", "v")]
ROWS = {200: [*STAND_INS, ("all avatars", "&avatars=200", "f")], 1000: STAND_INS}

# A picture lasts from its animation frame until the page asks for the next.
METER = """
window.pictures = [];
let picture;
const count = (corners, copies = 1) => {
  if (!picture) return;
  picture.calls++;
  picture.triangles += (corners / 3) * copies;
};
Object.assign(WebGL2RenderingContext.prototype, {
  drawArrays: (mode, first, corners) => count(corners),
  drawElements: (mode, corners) => count(corners),
  drawElementsInstanced: (mode, corners, type, offset, copies) => count(corners, copies),
});
const ask = requestAnimationFrame;
window.requestAnimationFrame = (draw) => {
  if (picture?.calls) pictures.push({ ...picture, ms: performance.now() - picture.beganMs });
  picture = undefined;
  return ask((nowMs) => {
    picture = { beganMs: performance.now(), calls: 0, triangles: 0 };
    draw(nowMs);
  });
};
"""


def measure(browser: "Browser", url: str, key: str) -> str:
    with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(METER)
        page.goto(url)
        page.wait_for_selector("body[data-ready=true]")
        page.keyboard.press(key)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        draw(page, tools)  # while the camera arrives
        pictures, cpu_s = draw(page, tools)
        worn = len(page.evaluate("document.body.dataset.dressed").split())
    script_ms, last = statistics.median(picture["ms"] for picture in pictures), pictures[-1]
    cpu_ms = 1000 * cpu_s / len(pictures)
    return f"{worn:9}{script_ms:11.1f}{cpu_ms:10.1f}{last['calls']:8}{last['triangles']:12,.0f}"


def draw(page: "Page", tools: "CDPSession") -> tuple[list[dict[str, float]], float]:
    """Some pictures, and the CPU time of the page's thread meanwhile, with its socket and its panels."""

    def cpu_s() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))

    page.evaluate("pictures.length = 0")
    before_s = cpu_s()
    page.wait_for_function(f"pictures.length >= {PICTURES}", polling=200)
    return page.evaluate("pictures"), cpu_s() - before_s


def main() -> None:
    print("actors  picture       avatars  script ms    CPU ms   calls   triangles")
    with offbook.launch() as stage, launch_browser() as browser:
        for actors, rows in ROWS.items():
            across = isqrt(actors)
            stage.send([{"cue": "exit", "actor": actor.name} for actor in stage.actors()])
            places = ([SPACING_M * (n % across), -SPACING_M * (n // across)] for n in range(actors))
            stage.send([{"cue": "enter", "actor": f"a{n}", "position": at} for n, at in enumerate(places)])
            for name, query, key in rows:
                figures = measure(browser, f"{stage.url}/?quality=high{query}", key)
                print(f"{actors:6}  {name:12}{figures}", flush=True)


if __name__ == "__main__":
    main()
