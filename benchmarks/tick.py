"""The whole tick beside three.js's forward kinematics and CCD IK alone: `uv run python -m benchmarks.tick`.

The two take turns in short rounds, so that both meet the same load on the machine. Times are CPU time.
"""

import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from affect.emotions import EMOTIONS
from benchmarks.kinematics import world_pose
from motion.rig.skeleton import BONES, FOOT, PARENTS
from server.stage.avatars import built_in_avatar
from server.stage.parsing import parse_cues
from server.stage.stage import Stage

ACTORS, ROUNDS, TICKS_A_ROUND, WARM_UP_ROUNDS = 100, 9, 120, 2


def busy_stage() -> Stage:
    """Every actor holds a strong emotion and watches another. Half of them walk, through the other half."""
    cues: list[dict[str, Any]] = [
        {"cue": "enter", "actor": f"a{n}", "position": [n % 10 * 1.5, n // 10 * 2.5]} for n in range(ACTORS)
    ]
    for n in range(ACTORS):
        emotion = EMOTIONS[n % len(EMOTIONS)]
        cues.append({"cue": "feel", "actor": f"a{n}", "emotion": emotion, "intensity": 0.9, "hold": True})
        cues.append({"cue": "look", "actor": f"a{n}", "target": f"a{(n + 1) % ACTORS}"})
        if n % 2:
            cues.append({"cue": "walk", "actor": f"a{n}", "to": [n - ACTORS / 2, -200]})
    stage = Stage()
    stage.take(parse_cues(cues))
    return stage


def our_round(stage: Stage) -> float:
    start = time.process_time()
    for _ in range(TICKS_A_ROUND):
        stage.step()
    return time.process_time() - start


def our_error_m(stage: Stage) -> float:
    """How far the left ankle in a frame is from where it was told to be."""
    frame, errors = stage.step(), []
    for row, member in enumerate(frame.cast.members):
        ankle = world_pose(frame.poses[row : row + 1], member.avatar.rig.offset)[0][0, FOOT]
        errors.append(np.linalg.norm(ankle - stage.company[member.id].body.feet[0].ankle))
    return float(np.mean(errors))


def main() -> None:
    node = shutil.which("node") or sys.exit("This benchmark needs Node.js on the PATH.")
    offsets = built_in_avatar("ada").rig.offset.tolist()
    rig = {"bones": BONES, "parents": PARENTS.tolist(), "offsets": offsets, "actors": ACTORS}
    stage, ours, theirs = busy_stage(), [], []
    command = [node, str(Path(__file__).with_name("three_ccd.mjs"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as peer:
        assert peer.stdin and peer.stdout
        print(json.dumps(rig), file=peer.stdin)
        for _ in range(WARM_UP_ROUNDS + ROUNDS):
            ours.append(our_round(stage))
            print(TICKS_A_ROUND, file=peer.stdin, flush=True)
            answer = json.loads(peer.stdout.readline())
            theirs.append(answer["seconds"])

    our_us, their_us = (
        statistics.median(rounds[WARM_UP_ROUNDS:]) / TICKS_A_ROUND / ACTORS * 1e6 for rounds in (ours, theirs)
    )
    walking = sum("walk" in stage.describe(actor)["actions"] for actor in stage.company.parts)
    print(f"{ACTORS} actors, {walking} of them walking, for each actor and tick:")
    print(f"  Offbook, whole tick          {our_us:5.1f} us   IK error {our_error_m(stage) * 1000:.3f} mm")
    peer_name, peer_error_mm = f"three.js r{answer['version']}", answer["error_m"] * 1000
    print(f"  {peer_name}, FK and CCD    {their_us:5.1f} us   IK error {peer_error_mm:.3f} mm")
    print(f"  Ratio {our_us / their_us:.2f}")


if __name__ == "__main__":
    main()
