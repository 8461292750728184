"""How fast a screenplay is performed into a take: `uv run python -m benchmarks.screenplay [--pages N]`.

A 3-minute scene for three is timed beside the same three standing idle for as long. With `--pages`, a
script of that length is timed too. The voice is eSpeak, and sentences are drawn at random from 2,058.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from server import cues
from server.screenplay.perform import perform_play
from server.screenplay.production import open_production
from server.shows.perform import perform
from server.stage.kernel.compiler import compiled_tick
from server.stage.stage import Stage

CAST = ("ADA", "THEO", "KOFI")
SPEECHES_IN_3_MINUTES, SPEECHES_A_PAGE, SPEECHES_A_SCENE = 48, 16, 32
OPENINGS = (
    "I told you that",
    "Nobody said",
    "You know very well that",
    "It seems",
    "They say",
    "I was afraid",
)
SUBJECTS = (
    "the ferry",
    "your brother",
    "the doctor",
    "our neighbour",
    "the last bus",
    "the baker",
    "her aunt",
)
DEEDS = ("would come", "had left", "was waiting", "might call", "never stopped", "turned back", "was seen")
TIMES = ("on Monday", "before dawn", "in the rain", "last winter", "at noon", "after the fair", "too late")
REPLIES = ("Listen.", "Well?", "Think of it.", "Is that so?", "", "", "")
ACTS = ("", "", "", "[[tease]]", "[[praise]]", "[[doubt]]", "[[confide]]", "[[criticize]]")
MOVES = ("Ada sits.", "Theo crosses to Kofi.", "Ada stands.", "Kofi turns away.", "Theo shrugs.")


def script(speeches: int, a_scene: int) -> str:
    dice, speaker, blocks = random.Random(speeches), "", ["[[Ada loves Theo. Kofi dislikes Theo.]]"]
    for index in range(speeches):
        if index % a_scene == 0:
            blocks += [
                f"INT. ROOM {index // a_scene + 1} - DAY",
                "ADA, THEO and KOFI stand by a table and a chair.",
            ]
        elif index % 6 == 0:
            blocks.append(MOVES[(index % a_scene // 6 - 1) % len(MOVES)])
        speaker = dice.choice([name for name in CAST if name != speaker])
        sentence = " ".join(map(dice.choice, (OPENINGS, SUBJECTS, DEEDS, TIMES)))
        blocks.append(f"{speaker}\n{dice.choice(REPLIES)} {sentence}. {dice.choice(ACTS)}")
    return "\n\n".join(blocks) + "\n"


def time_script(folder: Path, text: str, report: Callable[[float], None]) -> tuple[float, float]:
    """Stage seconds, and the seconds that reading and performing took."""
    (path := folder / "script.fountain").write_text(text, encoding="utf-8")
    began_s, stage = time.perf_counter(), Stage()
    production = open_production(path)
    production.put_on(stage)
    failures = perform_play(stage, production.screenplay, None, folder / "script.take", report)
    for failure in failures:
        print(f"  Line {failure['line']} failed: {failure['error']}")
    return stage.time, time.perf_counter() - began_s


def cpu_s() -> float:
    """Which others' load on the machine changes little."""
    processes = [psutil.Process(), *psutil.Process().children()]
    return float(sum(times.user + times.system for times in (it.cpu_times() for it in processes)))


def time_idle(folder: Path, seconds: float) -> float:
    began_s, stage = time.perf_counter(), Stage()
    stage.take([cues.Enter(name) for name in CAST])
    perform(stage, seconds, folder / "idle.take", lambda share: None)
    return time.perf_counter() - began_s


def time_long_script(folder: Path, pages: int) -> None:
    before_s, quarters = cpu_s(), [0.25, 0.5, 0.75, 0.99]

    def report(share: float) -> None:
        if quarters and share >= quarters[0]:
            megabytes = psutil.Process().memory_info().rss / 1e6
            print(f"  {quarters.pop(0):.0%} {cpu_s() - before_s:.0f} s of processor time, {megabytes:.0f} MB")

    stage_s, spent_s = time_script(folder, script(pages * SPEECHES_A_PAGE, SPEECHES_A_SCENE), report)
    print(f"{pages} pages: {stage_s / 60:.0f} minutes in {spent_s:.0f} s, {stage_s / spent_s:.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=0)
    pages = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as name:
        folder, os.environ["OFFBOOK_VOICES"] = Path(name), name  # which has no other voice in it
        compiled_tick()
        time_script(folder, script(3, 3), lambda share: None)  # to start the voice's process
        before_s = cpu_s()
        stage_s, spent_s = time_script(
            folder, script(SPEECHES_IN_3_MINUTES, SPEECHES_IN_3_MINUTES), lambda share: None
        )
        used_s = cpu_s() - before_s
        idle_s = time_idle(folder, stage_s)
        print(f"A scene of {stage_s:.0f} s in {spent_s:.1f} s: {stage_s / spent_s:.1f} times (goal 20)")
        print(f"Idle: {stage_s / idle_s:.1f} times, so the scene costs {spent_s / idle_s:.1f} as much")
        print(f"By processor time, the voice's included: {used_s:.1f} s, or {stage_s / used_s:.1f} times")
        if pages:
            time_long_script(folder, pages)


if __name__ == "__main__":
    main()
