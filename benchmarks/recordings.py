"""Real people's speech with transcripts, from Debian's packages. None of it was used to train the ear.

apt-get install ffmpeg pocketsphinx-testdata asterisk-core-sounds-{en,fr,it,ru}{,-g722}
"""

import gzip
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

CLIPS = 40
PROMPTERS = {"en": "en_US_f_Allison", "fr": "fr_CA_f_June", "it": "it_IT_m_Carlo", "ru": "ru_RU_f_IvrvoiceRU"}


class Clip(NamedTuple):
    audio: bytes
    text: str
    language: str


def librivox(share: Path) -> list[Clip]:
    folder = share / "pocketsphinx/test/data/librivox"
    lines = re.findall(r"<s> (.*) </s> \((.*)\)", (folder / "transcription").read_text(encoding="utf-8"))
    return [Clip((folder / f"{name}.wav").read_bytes(), text, "en-us") for text, name in lines]


def prompts(share: Path, language: str) -> list[Clip]:
    listing = share / f"doc/asterisk-core-sounds-{language}/core-sounds-{language}.txt.gz"
    lines = re.findall(
        r"^([\w-]+): ([^\[(<*#\n]{45,150})$", gzip.decompress(listing.read_bytes()).decode(), re.M
    )
    files = [(share / "asterisk/sounds" / PROMPTERS[language] / f"{name}.g722", text) for name, text in lines]
    files = [(path, text) for path, text in files if path.exists()]
    return [
        Clip(_as_wav(path), text, "en-us" if language == "en" else language)
        for path, text in files[:: max(1, len(files) // CLIPS)][:CLIPS]
    ]


def _as_wav(path: Path) -> bytes:
    command = ["ffmpeg", "-v", "error", "-f", "g722", "-i", str(path), "-f", "wav", "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout
