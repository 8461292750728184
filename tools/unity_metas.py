"""Give each new file and folder of the Unity package its .meta. Unity ignores what has none.

A scene finds a script by the GUID in its .meta, so an existing one is never changed. Move it with its file.
"""

import uuid
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "clients" / "unity"


def main() -> None:
    for path in sorted(PACKAGE.rglob("*")):
        meta = path.with_name(path.name + ".meta")
        if path.suffix != ".meta" and not meta.exists():
            folder = "folderAsset: yes\n" if path.is_dir() else ""
            text = f"fileFormatVersion: 2\nguid: {uuid.uuid4().hex}\n{folder}"
            meta.write_text(text, encoding="utf-8", newline="\n")
            print(meta.relative_to(PACKAGE))


if __name__ == "__main__":
    main()
