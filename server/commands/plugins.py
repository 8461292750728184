"""The command that packs the Blender and Maya clients, each with its own copy of the core that they share."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated
from zipfile import ZIP_DEFLATED, ZipFile

from typer import Argument

from server.commands.console import console

CLIENTS = Path(__file__).parents[2] / "clients"  # in a clone, and in the wheel
MAYA_PLUG_IN = "from offbook_maya.plugin import initializePlugin, maya_useNewAPI, uninitializePlugin\n"


def plugins(folder: Annotated[Path, Argument(metavar="DIR", help="The folder to write into.")]) -> None:
    """Write the add-on for Blender and the module for Maya."""
    from importlib.metadata import version

    folder.mkdir(parents=True, exist_ok=True)
    add_on = folder / "offbook-blender.zip"
    with ZipFile(add_on, "w", ZIP_DEFLATED) as archive:
        for name, text in _package("blender"):
            archive.writestr(f"offbook_blender/{name}", text)
    console.print(f"Blender: drag {add_on} into its window.")

    module = {
        "offbook.mod": f"+ offbook {version('offbook')} ./offbook\n",
        "offbook/plug-ins/offbook_menu.py": MAYA_PLUG_IN,
        **{f"offbook/scripts/offbook_maya/{name}": text for name, text in _package("maya")},
    }
    for name, text in module.items():
        path = folder / "maya" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    console.print(
        f"Maya: copy what is in {folder / 'maya'} into its modules folder, and load offbook_menu.py."
    )


def _package(client: str) -> Iterator[tuple[str, str]]:
    """The name and text of each file. The core, which lies beside the client here, goes inside it."""
    for source, prefix in ((client, ""), ("core", "core/")):
        for path in sorted((CLIENTS / source).iterdir()):
            if path.suffix in (".py", ".toml"):
                yield (
                    prefix + path.name,
                    path.read_text(encoding="utf-8").replace("from ..core", "from .core"),
                )
