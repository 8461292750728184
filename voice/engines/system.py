"""The operating system's voices, through pyttsx3. They give no times, so those are found by listening."""

import json
import subprocess
import sys
import tempfile
from bisect import bisect_right
from pathlib import Path

from voice.casting import suggestion
from voice.engines.reading import Reading, Sound
from voice.hearing.listen import hear
from voice.link import python_running
from voice.orders import Directed, Recording, VoiceError


def names() -> list[str]:
    with tempfile.TemporaryDirectory(prefix="offbook-") as folder:
        return _run("", "", Path(folder))


def read(words: tuple[str, ...], name: str, language: str) -> Reading:
    with tempfile.TemporaryDirectory(prefix="offbook-") as folder:
        known = _run(" ".join(words), name, Path(folder))
        sound_file = Path(folder, "line.wav")
        if name and not sound_file.exists():
            raise VoiceError(
                f"This system has no voice {name!r}.{suggestion(name, known)} "
                "`offbook voices --all` lists them."
            )
        audio = sound_file.read_bytes()
    speech = hear(Recording(audio, words=tuple(map(Directed, words)), language=language))
    ends_s = [word.end_s for word in speech.words[:-1]]
    sounds = [
        Sound(p.symbol, p.start_s, p.end_s, 2 * p.stressed, bisect_right(ends_s, (p.start_s + p.end_s) / 2))
        for p in speech.phonemes
    ]
    return Reading(speech.samples(), speech.sample_rate, sounds)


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
