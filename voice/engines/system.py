"""The operating system's voices, through pyttsx3."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from common.processes import python_running
from voice.casting import suggestion
from voice.orders import VoiceError


def names() -> list[str]:
    with tempfile.TemporaryDirectory(prefix="offbook-") as folder:
        return _run("", "", Path(folder))


def speak(words: tuple[str, ...], name: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="offbook-") as folder:
        known = _run(" ".join(words), name, Path(folder))
        sound_file = Path(folder, "line.wav")
        if name and not sound_file.exists():
            raise VoiceError(
                f"This system has no voice {name!r}.{suggestion(name, known)} "
                "`offbook voices --all` lists them."
            )
        return sound_file.read_bytes()


def _run(text: str, name: str, folder: Path) -> list[str]:
    """A process for each line, because some drivers hang or fall silent on their second."""
    result = subprocess.run(
        python_running("voice.engines.system_process"),
        input=json.dumps([text, name, str(folder)]).encode(),
        capture_output=True,
        check=False,
    )
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it gave no answer"
        advice = "They need the espeak-ng package." if sys.platform == "linux" else "Choose another voice."
        raise VoiceError(f"The system's voices do not work ({cause[:200]}). {advice}")
    known: list[str] = json.loads((folder / "names.json").read_bytes())
    return known
