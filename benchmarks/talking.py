"""What talk adds to the tick: `uv run python -m benchmarks.talking`.

A silent cast and one in which a fifth talk take turns. The time of the voice process is not counted.
"""

import statistics
import time

from benchmarks.casts import directed, talking
from server.cues.parsing import parse_cues
from server.stage.stage import Stage

ACTORS, LINES, ROUNDS, TICKS = 100, 12, 30, 60


def round_s(stage: Stage) -> float:
    start_s = time.thread_time()
    for _ in range(TICKS):
        stage.step()
    return (time.thread_time() - start_s) / TICKS


def main() -> None:
    silent, spoken = Stage(), Stage()
    lines = talking(ACTORS, LINES)
    speakers = len(lines) // LINES
    silent.take(parse_cues(directed(ACTORS)))
    spoken.take(parse_cues(directed(ACTORS) + lines))
    rounds = [(round_s(silent), round_s(spoken)) for _ in range(ROUNDS)]
    assert sum(bool(state.lines) for state in spoken.world.actors.values()) == speakers
    silent_s, spoken_s = (statistics.mean(times) for times in zip(*rounds, strict=True))
    actor_s = silent_s / ACTORS
    talker_s = actor_s + (spoken_s - silent_s) / speakers
    print(f"A silent actor: {1e6 * actor_s:.1f} us")
    print(f"A talker, with its listeners: {1e6 * talker_s:.0f} us, or {talker_s / actor_s:.1f} silent ones")


if __name__ == "__main__":
    main()
