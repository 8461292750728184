"""Two hundred people in a square. They stroll in their own moods, gather, make a wave, and take fright.

uv run python examples/crowd.py
"""

import random
import time
from contextlib import suppress
from math import cos, dist, pi, sin
from pathlib import Path
from typing import Any

import offbook

EXTRAS = 199
PODIUM_Z = 7
SPACING_M = 1.7  # any closer, and latecomers are shut out by those who already stand
MOODS = ["joy", "distress", "anger", "pride", "fear", "hope"]
NEST = [0, -8]
WAVE_M_PER_S = 6
ROUND_S = 60

chance = random.Random(1)


def places_to_listen() -> list[list[float]]:
    """In arcs before the podium, with room to walk between."""
    places = []
    for radius in range(3, 40):
        count = round(1.5 * radius)
        for angle in (0.47 * pi * ((number + 0.5) / count - 0.5) for number in range(count)):
            out = SPACING_M * radius + chance.uniform(-0.2, 0.2)
            places.append([out * sin(angle), PODIUM_Z - out * cos(angle)])
    return places[:EXTRAS]


def near(place: list[float], metres: float) -> list[float]:
    return [axis + chance.uniform(-metres, metres) for axis in place]


def extra_part(place: list[float]) -> list[dict[str, Any]]:
    def about(seconds: float) -> float:
        return seconds + chance.uniform(0, 1.5)

    return [
        {"at": 0, "cue": "calm"},
        {"at": 0.1, "cue": "feel", "emotion": chance.choice(MOODS), "intensity": 0.8, "hold": True},
        {"at": about(0), "cue": "walk", "to": near(place, 3)},
        {"at": about(11), "cue": "walk", "to": place, "facing": "ada"},
        {"at": about(20), "cue": "look", "target": "ada"},
        {"at": about(22), "cue": "calm"},
        {"at": about(25), "cue": "feel", "emotion": "joy", "intensity": 0.6},
        {"at": 33 + place[0] / WAVE_M_PER_S, "cue": "gesture", "name": "cheer"},
        {"at": 40 - place[0] / WAVE_M_PER_S, "cue": "gesture", "name": "cheer"},
        {"at": about(44), "cue": "gesture", "name": chance.choice(["clap", "clap", "laugh"])},
        {"at": about(50), "cue": "feel", "emotion": "fear", "intensity": 0.9},
        {"at": about(50), "cue": "look"},
        {
            "at": about(50.5),
            "cue": "flee",
            "target": NEST,
            "distance": dist(place, NEST) + chance.uniform(2, 4),
        },
    ]


ADA_PART: list[dict[str, Any]] = [
    {"at": 9, "cue": "say", "text": "Everyone! Over here, please!"},
    {"at": 9, "cue": "gesture", "name": "beckon"},
    {"at": 25, "cue": "say", "text": "Thank you all for coming. Now, from the left: hands up!"},
    {"at": 45, "cue": "gesture", "name": "bow"},
    {"at": 48, "cue": "say", "text": "Oh. Is that a wasps' nest?"},
    {"at": 48.5, "cue": "point", "target": [NEST[0], 0, NEST[1]]},
    {"at": 56, "cue": "gesture", "name": "shrug"},
]


def main() -> None:
    places = {f"extra_{number}": place for number, place in enumerate(places_to_listen(), 1)}
    with offbook.launch(Path(__file__).with_suffix(".toml"), browser=True) as stage:
        print(f"Ctrl-C stops. Watch at {stage.url}")
        # A list of cues is taken on one tick, where a call for each would take a tick each.
        stage.send(
            [
                {"cue": "enter", "actor": name, "position": near(place, 2), "facing": chance.uniform(0, 360)}
                for name, place in places.items()
            ]
        )
        while True:
            parts = {"ada": ADA_PART} | {name: extra_part(place) for name, place in places.items()}
            start = stage.status()["time"] + 1
            stage.send(
                [cue | {"actor": name, "at": start + cue["at"]} for name in parts for cue in parts[name]]
            )
            while stage.status()["time"] < start + ROUND_S:
                time.sleep(0.5)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
