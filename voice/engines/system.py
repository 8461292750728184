"""The operating system's voices, through pyttsx3."""

import sys
import tempfile
from pathlib import Path

from common.processes import ChildProcess
from voice.casting import suggestion
from voice.orders import VoiceError

PATIENCE_S = 25.0


def names() -> list[str]:
    return _run("", "", "")


def speak(words: tuple[str, ...], name: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="offbook-") as folder:
        sound_file = Path(folder, "line.wav")
        known = _run(" ".join(words), name, str(sound_file))
        if name and not sound_file.exists():
            raise VoiceError(
                f"This system has no voice {name!r}.{suggestion(name, known)} "
                "`offbook voices --all` lists them."
            )
        return sound_file.read_bytes()


def _run(text: str, name: str, sound_file: str) -> list[str]:
    """A process for each line, because some drivers hang or fall silent on their second."""
    child = ChildProcess("voice.engines.system_process")
    with child.deadline(PATIENCE_S):
        child.send((text, name, sound_file))
        answers: list[list[str] | str] = list(child.messages())  # its end closes the file
    answer = answers[0] if answers else "it gave no answer"
    if isinstance(answer, str):
        advice = "They need the espeak-ng package." if sys.platform == "linux" else "Choose another voice."
        raise VoiceError(f"The system's voices do not work ({answer[:200]}). {advice}")
    return answer
