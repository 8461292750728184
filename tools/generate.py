"""Writes all that follows from the cues' definitions: `uv run python -m tools.generate`."""

from pathlib import Path

from server.reference.methods import client_methods
from server.reference.page import reference_page
from server.reference.schema import schema_text

ROOT = Path(__file__).parent.parent


def generated() -> dict[Path, str]:
    return {
        ROOT / "docs/reference.md": reference_page(),
        ROOT / "docs/cues.schema.json": schema_text(),
        ROOT / "clients/python/offbook/_cues.py": client_methods(),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8", newline="\n")
