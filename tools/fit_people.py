"""Fit motion/data/people.toml to recordings: `uv run python -m tools.fit_people FOLDER`.

FOLDER holds the files below, as BVH. The other recordings of talk and listening are left out, so that
blind comparisons have some that were not fitted.
"""

import sys
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from motion.core.formulas import DATA
from motion.fitting.elbows import fit_elbow_swivel
from motion.fitting.figures import FittedPeople
from motion.fitting.measures import Measured, measure
from motion.fitting.strokes import fit_strokes
from motion.fitting.trunk import fit_couplings, fit_wander
from server.importing.reading import read_animation

TALK = ("**/80_14.bvh", "**/80_25.bvh", "**/139_25.bvh", "**/f_gestic_presentation*.bvh", "**/f_*_talk*.bvh")
MIME = ("**/talk_story/*.bvh", "**/talk_recite/*.bvh")  # too big to copy, but a body follows it the same way
LISTENING = ("**/m_gestic_listen*.bvh", "**/f_*_listen.bvh")
WAITING = ("**/*_genuine.bvh",)
HEADER = """\
# Figures fitted to recorded people by tools/fit_people.py. motion/fitting/figures.py explains them.
#
# Talk: the Carnegie Mellon motion capture database. The data used in this project was obtained from
# mocap.cs.cmu.edu. The database was created with funding from NSF EIA-0196217.
# Talk and listening: Microsoft Rocketbox, copyright (c) 2020 Microsoft, under the MIT licence.
# Waiting: ReActIdle, by Atxa Landa and colleagues.

"""


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(part) for name, part in value.items()}
    if isinstance(value, float):
        return round(value, 2) + 0.0
    parts = tomlkit.array()
    parts.extend(map(_rounded, value))
    return parts.multiline(not isinstance(value[0], float))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)

    def read(patterns: tuple[str, ...]) -> list[Measured]:
        paths = {path.name: path for pattern in patterns for path in sorted(Path(sys.argv[1]).glob(pattern))}
        return [measure(read_animation(path)) for path in paths.values()]

    talk, mime, listening, waiting = map(read, (TALK, MIME, LISTENING, WAITING))
    couplings, strokes = fit_couplings(talk + mime), fit_strokes(talk + mime)
    assert strokes
    wanders = [fit_wander(recordings, couplings) for recordings in (waiting, listening, talk)]
    fitted = FittedPeople(
        strokes, fit_elbow_swivel(talk + mime), couplings, wanders[0], wanders[1], wanders[2]
    )
    text = tomlkit.dumps(_rounded(msgspec.to_builtins(fitted)))
    (DATA / "people.toml").write_text(HEADER + text, encoding="utf-8")


if __name__ == "__main__":
    main()
