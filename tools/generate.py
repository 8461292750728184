"""Writes all that follows from the cues and the bones' names: `uv run python -m tools.generate`."""

import json
from pathlib import Path

from server.avatars.bone_names import BONE_TABLE
from server.reference.methods import client_methods
from server.reference.page import reference_page
from server.reference.schema import schema_text

ROOT = Path(__file__).parent.parent


def generated() -> dict[Path, str]:
    return {
        ROOT / "docs/reference.md": reference_page(),
        ROOT / "docs/cues.schema.json": schema_text(),
        ROOT / "clients/python/offbook/_cues.py": client_methods(),
        ROOT / "clients/core/bone_table.py": bone_table(),
    }


def bone_table() -> str:
    """For the plug-ins, which cannot import the application."""
    middle, sided = (
        {bone: names.stems for bone, names in part.items() if names.stems}
        for part in (BONE_TABLE.middle, BONE_TABLE.sided)
    )
    # They match the ends of names, so the thigh must go before the shin's "leg" can claim an "UpLeg".
    thigh = [stem for stem in sided.pop("UpperLeg") if stem not in sided["LowerLeg"]]
    tables = {"MIDDLE_STEMS": middle, "SIDED_STEMS": {"UpperLeg": thigh, **sided}}
    lines = ['"""Written by `uv run python -m tools.generate`, from server/avatars/bones.toml."""']
    for name, table in tables.items():
        lines += [
            "",
            f"{name} = {{",
            *(f'    "{key}": {json.dumps(row)},' for key, row in table.items()),
            "}",
        ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8", newline="\n")
