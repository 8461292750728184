"""The folder of Piper models. Each is NAME.onnx with NAME.onnx.json beside it."""

import os
from pathlib import Path

import platformdirs


def voices_folder() -> Path:
    return Path(os.environ.get("OFFBOOK_VOICES") or platformdirs.user_cache_path("offbook") / "voices")


def model_files(name: str) -> tuple[Path, Path]:
    """The network, and its settings."""
    return voices_folder() / f"{name}.onnx", voices_folder() / f"{name}.onnx.json"


def installed_models() -> list[str]:
    names = (path.stem for path in voices_folder().glob("*.onnx"))
    return sorted(name for name in names if model_files(name)[1].is_file())
