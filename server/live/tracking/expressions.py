"""The names under which VMC senders give a face, and the ARKit channels that each moves."""

import re
from pathlib import Path

import numpy as np

from common.tables import read_table
from motion.rig.arkit import CHANNEL_INDEX, FACE_CHANNELS
from server.avatars.presets import VRM0_NAMES

_RECIPES = {name: {name: 1.0} for name in FACE_CHANNELS} | read_table(
    Path(__file__).with_name("presets.toml"), dict[str, dict[str, float]]
)

# A row for each expression, a column for each channel.
SHARES = np.array(
    [
        [recipe.get(name) or recipe.get(re.sub("(Left|Right)$", "", name), 0.0) for name in CHANNEL_INDEX]
        for recipe in _RECIPES.values()
    ]
)

_ROWS = {name.lower(): row for row, name in enumerate(_RECIPES)}
_ROWS |= {VRM0_NAMES[name].lower(): row for row, name in enumerate(_RECIPES) if name in VRM0_NAMES}


def row_of(name: str) -> int | None:
    """Perfect sync, VRM 0 or VRM 1, in any letter case. Some senders end a name with `_L` or `_R`."""
    name = name.lower()
    return _ROWS.get(name, _ROWS.get(re.sub("_r$", "right", re.sub("_l$", "left", name))))
