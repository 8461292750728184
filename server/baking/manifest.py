"""What a folder of baked lines holds. A game reads it, and so does the next bake."""

from pathlib import Path
from typing import Annotated

import msgspec

from common.errors import UserError
from server.baking.job import BakedTiming
from server.baking.sheet import Problem

MANIFEST_NAME, MANIFEST_FORMAT, MANIFEST_VERSION = "manifest.json", "offbook-bake", 1


class ManifestFile(msgspec.Struct, frozen=True):
    name: Annotated[str, msgspec.Meta(pattern=r"^\w[\w. -]*$")]  # never a path, since --prune deletes it
    sha256: str


class ManifestLine(msgspec.Struct, frozen=True):
    id: str
    row: int
    actor: str
    text: str
    feelings: dict[str, float]
    files: list[ManifestFile]
    timing: BakedTiming
    warnings: list[str]
    fingerprint: str


class Manifest(msgspec.Struct):
    format: str = MANIFEST_FORMAT
    version: int = MANIFEST_VERSION
    complete: bool = False  # whether every row of the sheet is in `lines`
    fps: float = 0.0
    lines: list[ManifestLine] = []
    problems: list[Problem] = []
    earlier: list[ManifestLine] = []  # whose files are still here, though the sheet no longer makes them


def read_manifest(path: Path) -> tuple[Manifest, bool]:
    """And whether it holds only what Offbook writes. One that is missing or damaged vouches for nothing."""
    try:
        found = msgspec.json.decode(path.read_bytes())
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return Manifest(), False
    if not isinstance(found, dict) or found.get("format") != MANIFEST_FORMAT:
        raise UserError(f"{path} is another program's. Move it, or bake into another folder.")
    if found.get("version") != MANIFEST_VERSION:
        raise UserError(f"{path} is a version {found.get('version')} manifest. Upgrade Offbook to bake here.")
    try:
        manifest = msgspec.convert(found, Manifest)
    except msgspec.ValidationError:
        return Manifest(), False
    return manifest, msgspec.json.decode(msgspec.json.encode(manifest)) == found
