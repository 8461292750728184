"""Made-up scenes for automatic coverage, and a camera's geometry worked out apart from it."""

import json
import subprocess
from pathlib import Path

import numpy as np

from tests.programs import require_program

WEB = Path(__file__).parents[2] / "clients/web"
RATE = 10
CROWN_M, HEAD_RADIUS_M, TRUNK_RADIUS_M = 0.15, 0.13, 0.2
UP = np.array([0.0, 1.0, 0.0])


class Staging:
    """People who stand, speak, feel and walk as they are told, a step at a time."""

    def __init__(self, eyes, boxes=(), aspect=16 / 9):
        self.eyes = {who: np.array(place, float) for who, place in eyes.items()}
        self.boxes, self.aspect, self.steps = list(boxes), aspect, []
        self.feelings = dict.fromkeys(eyes, 0.0)
        self.watching = dict(zip(eyes, np.roll(list(eyes), 1), strict=True))
        self.events, self.cut = [], False

    def wait(self, seconds, **velocities):
        for _ in range(round(seconds * RATE)):
            for who, velocity in velocities.items():
                self.eyes[who] = self.eyes[who] + np.array(velocity) / RATE
            players = [self._player(who) for who in self.eyes]
            step = {
                "timeS": len(self.steps) / RATE,
                "cut": self.cut,
                "events": self.events,
                "players": players,
            }
            self.steps.append(step)
            self.events, self.cut = [], False
        return self

    def begin(self, who, to):
        self.events.append({"event": "speech.started", "actor": who, "to": to})
        if who in self.eyes and to:
            self.watching = {other: to if other == who else who for other in self.eyes}
        return self

    def end(self, who):
        self.events.append({"event": "speech.finished", "actor": who})
        return self

    def say(self, who, to, seconds=3.0):
        return self.begin(who, to).wait(seconds).end(who).wait(0.3)

    def feel(self, **feelings):
        self.feelings |= feelings
        return self

    def _player(self, who):
        x, y, z = eyes = self.eyes[who]
        ahead = self.eyes.get(self.watching.get(who), eyes) - eyes
        ahead = ahead / np.linalg.norm(ahead) if ahead.any() else np.array([0.0, 0.0, 1.0])
        places = {"eyes": [x, y, z], "ahead": ahead.tolist(), "hips": [x, y - 0.65, z]}
        return {"id": who, **places, "crownM": CROWN_M, "feeling": self.feelings[who]}


def seeded(seed, walking):
    """Two to four people, some seated, among pillars, in a dialogue of long and very short lines."""
    chance, spots = np.random.default_rng(seed), []
    people, pillars = chance.integers(2, 5), chance.integers(0, 4)
    while len(spots) < people + pillars:
        spot = chance.uniform(-1, 1, 2) * (1.6 if len(spots) < people else 3.5)
        if all(np.linalg.norm(spot - other) > 0.9 for other in spots):
            spots.append(spot)
    eyes = {f"p{n}": (x, chance.choice([1.15, 1.5, 1.7]), z) for n, (x, z) in enumerate(spots[:people])}
    boxes = [([x - 0.3, 0, z - 0.3], [x + 0.3, 2.4, z + 0.3]) for x, z in spots[people:]]
    staging = Staging(eyes, boxes, chance.choice([16 / 9, 16 / 9, 1, 9 / 16])).wait(chance.uniform(0.1, 3))
    for _ in range(10):
        who, to = map(str, chance.choice(list(eyes), 2, replace=False))
        staging.feel(**{who: chance.random() ** 2, to: chance.random() ** 2})
        staging.say(who, to, chance.choice([0.4, 1.0, 2.5, 4.0]))
        if walking and chance.random() < 0.3:
            way = chance.uniform(-1, 1, 3) * (1, 0, 1)
            taken = [
                *(place for other, place in staging.eyes.items() if other != who),
                *np.mean(boxes or [[[99] * 3]], 1),
            ]
            if all(
                np.hypot(*(staging.eyes[who] + way * s - place)[::2]) > 0.8
                for place in taken
                for s in (0.5, 1, 1.5)
            ):
                staging.wait(1.5, **{who: way})
    return staging


def run_script(name, asked, folder):
    """What a TypeScript file here answers, as JSON on its standard streams."""
    node, script = require_program("node", "Node.js"), folder / f"{name}.cjs"
    if not script.exists():
        options = {"entryPoints": [str(Path(__file__).with_name(f"{name}.ts"))], "outfile": str(script)}
        options |= {"bundle": True, "platform": "node", "nodePaths": [str(WEB / "node_modules")]}
        subprocess.run(
            [node, "-e", f"require('esbuild').buildSync({json.dumps(options)})"], cwd=WEB, check=True
        )
    ran = subprocess.run(
        [node, script], input=json.dumps(asked), text=True, stdout=subprocess.PIPE, check=True
    )
    return json.loads(ran.stdout)


def covered(stagings, folder):
    """For each staging, the shot at each step, from the page's own code."""
    asked = [{"aspect": s.aspect, "boxes": s.boxes, "steps": s.steps} for s in stagings]
    return run_script("covering", asked, folder)


def on_screen(point, shot, aspect):
    """From -1 to 1, rightwards and upwards."""
    forward = np.subtract(shot["target"], shot["position"])
    forward /= np.linalg.norm(forward)
    right = np.array([-forward[2], 0, forward[0]]) / np.hypot(forward[0], forward[2])
    seen = np.subtract(point, shot["position"])
    half_height = seen @ forward * np.tan(np.radians(shot["fovDegrees"] / 2))
    assert half_height > 0, "It is behind the camera."
    return seen @ right / half_height / aspect, seen @ np.cross(right, forward) / half_height


def side(one, other, shot):
    (ax, _, az), (bx, _, bz), (x, _, z) = one["eyes"], other["eyes"], shot["position"]
    return np.sign((bx - ax) * (z - az) - (bz - az) * (x - ax))


def is_hidden(player, shot, players, boxes):
    """Walks from the face to the lens in small steps, and looks for one that is inside something."""
    path = np.linspace(player["eyes"], shot["position"], 300)
    for other in players:
        if other is not player:
            head = np.array(other["eyes"]) - 0.08 * np.array(other["ahead"])
            in_trunk = (np.hypot(*(path - head)[:, ::2].T) < TRUNK_RADIUS_M) & (path[:, 1] < head[1] - 0.3)
            if in_trunk.any() or (np.linalg.norm(path - head, axis=1) < HEAD_RADIUS_M).any():
                return True
    return any(((path > low) & (path < high)).all(axis=1).any() for low, high in boxes)
