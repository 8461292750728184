"""Time and memory to read and interpret scripts of growing length, beside screenplain, which only parses.

Run with `uv run python -m benchmarks.reading`.
"""

import io
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

from screenplain.parsers.fountain import parse  # type: ignore[import-untyped]

from server.screenplay.interpreting.reader import play_from

PAGES = (12, 120, 480)
RUNS = 3
NAMES = ("ANNA", "BORIS", "MRS. HALE", "DR. OKAFOR", "ÉLISE", "GUARD #2", "TOM")
SCENE = """INT. ROOM {number} - NIGHT

Rain runs down the window. {one} sits at the table with a cup of tea. {other} enters, carrying a letter.

{one}
(hiding her anger)
You're late. I have been sitting here since six, and the lamp has gone out twice.

{other}
I'm sorry. The bridge was closed, and nobody would tell me *why*.
(beat)
This came for you.

{other} crosses to the table and hands {one} the letter. {one} reads it, frowns and stands.

{one} (CONT'D)
Who else has seen it? [[quietly]]

{other}
Nobody. Do you think I would bring it here if they had?

"""
SCENES_A_PAGE = 2


def script_of(pages: int) -> str:
    return "".join(
        SCENE.format(number=number, one=NAMES[number % len(NAMES)], other=NAMES[(number + 3) % len(NAMES)])
        for number in range(pages * SCENES_A_PAGE)
    )


def cpu_s(work: Callable[[], object]) -> float:
    start_s = time.process_time()
    work()
    return time.process_time() - start_s


def peak_mb(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def _parse_with_peer(text: str) -> object:
    return parse(io.StringIO(text))


def main() -> None:
    print("pages  CPU s  ms a page  peak MB  times screenplain's CPU")
    for pages in PAGES:
        text = script_of(pages)
        ours, peer = partial(play_from, text, "script"), partial(_parse_with_peer, text)
        ours_s, peer_s = (min(cpu_s(work) for _ in range(RUNS)) for work in (ours, peer))
        page_ms, ratio = 1000 * ours_s / pages, ours_s / peer_s
        print(f"{pages:5}  {ours_s:5.2f}  {page_ms:9.1f}  {peak_mb(ours):7.1f}  {ratio:5.0f}")


if __name__ == "__main__":
    main()
