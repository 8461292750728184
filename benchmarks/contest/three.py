"""three.js, in a process of its own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.contest.task import RIG
from motion.rig.skeleton import BONES, PARENTS

ACTORS, TICKS = 100, 60


class Three:
    def __init__(self) -> None:
        node = shutil.which("node") or sys.exit("This benchmark needs Node.js on the PATH.")
        command = [node, str(Path(__file__).with_name("three_ccd.mjs"))]
        # It ends when its input closes.
        self._node = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )
        rig = {"bones": BONES, "parents": PARENTS.tolist(), "offsets": RIG.offset.tolist(), "actors": ACTORS}
        print(json.dumps(rig), file=self._node.stdin)
        self.answer: dict[str, float] = {}

    def round(self) -> float:
        assert self._node.stdout
        print(TICKS, file=self._node.stdin, flush=True)
        self.answer = json.loads(self._node.stdout.readline())
        return float(self.answer["seconds"]) / TICKS / ACTORS

    def error_m(self) -> float:
        return self.answer["error_m"]
