"""Make the timed speech that tools/train_ear.py learns from.

    uv run python -m tools.ear_corpus TEXT FOLDER

TEXT has one English sentence a line.
The voices are Flite's (the `flite` program), eSpeak NG's, and Piper's, which
`offbook voices` installs.
All are synthetic, so the times need no labelling and no recording's licence applies.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from voice.hearing.arpabet import from_arpabet
from voice.hearing.decoding import decode
from voice.speech import Phoneme, Speech, to_pcm

FLITE_VOICES = ("slt", "rms", "awb", "kal16")
FLITE_LINES = 150


def flite(text: str, voice: str) -> Speech:
    with TemporaryDirectory() as folder:
        wav = Path(folder) / "line.wav"
        command = ["flite", "-voice", voice, "-psdur", "-t", text, "-o", str(wav)]
        printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
        samples, rate = decode(wav.read_bytes())
    phonemes, start_s = [], 0.0
    for name, end in (pair.split(":") for pair in printed.split()):
        if symbol := from_arpabet(name):
            phonemes.append(Phoneme(symbol, start_s, float(end)))
        start_s = float(end)
    return Speech(to_pcm(samples), rate, phonemes=tuple(phonemes))
