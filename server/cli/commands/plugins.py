"""The command that packs the Blender and Maya clients, each with its own copy of the core that they share."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated
from zipfile import ZIP_DEFLATED, ZipFile

from typer import Argument

from server.cli.console import console
from server.cli.writing import Overwrite, guarded

CLIENTS = Path(__file__).parents[3] / "clients"  # in a clone, and in the wheel
ADD_ON = "offbook-blender.zip"
MAYA_PLUG_IN = "from offbook_maya.plugin import initializePlugin, maya_useNewAPI, uninitializePlugin\n"


def plugins(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to write into.")],
    overwrite: Overwrite = False,
) -> None:
    """Write the add-on for Blender and the module for Maya."""
    with guarded(overwrite) as guard, guard.writing_into(folder) as drafts:
        _write_add_on(drafts / ADD_ON)
        _write_module(drafts / "maya")
    console.print(f"Blender: drag {folder / ADD_ON} into its window.")
    console.print(
        f"Maya: copy what is in {folder / 'maya'} into its modules folder, and load offbook_menu.py."
    )


def _write_add_on(path: Path) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, text in _package("blender"):
            archive.writestr(f"offbook_blender/{name}", text)


def _write_module(folder: Path) -> None:
    from importlib.metadata import version

    module = {
        "offbook.mod": f"+ offbook {version('offbook')} ./offbook\n",
        "offbook/plug-ins/offbook_menu.py": MAYA_PLUG_IN,
        **{f"offbook/scripts/offbook_maya/{name}": text for name, text in _package("maya")},
    }
    for name, text in module.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def _package(client: str) -> Iterator[tuple[str, str]]:
    """The name and text of each file. The core, which lies beside the client here, goes inside it."""
    for source, prefix in ((client, ""), ("core", "core/")):
        for path in sorted((CLIENTS / source).iterdir()):
            if path.suffix in (".py", ".toml"):
                yield (
                    prefix + path.name,
                    path.read_text(encoding="utf-8").replace("from ..core", "from .core"),
                )
