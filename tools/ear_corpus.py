"""Make the timed speech that tools/train_ear.py learns from.

    uv run python -m tools.ear_corpus TEXT FOLDER

TEXT has one English sentence a line; the shipped weights had 1,615 from Debian's fortunes to draw on.
It needs the `flite` program, and the Piper models below from `offbook voices install`.
All the voices are synthetic, so their times need no labelling.
"""

import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from rich.progress import track

from voice.engines import espeak, piper
from voice.engines.reading import Reading
from voice.hearing.arpabet import from_arpabet
from voice.hearing.decoding import decode
from voice.speech import Phoneme, SpeechAudio, to_pcm

# How many lines each voice reads.
FLITE = {"slt": 150, "rms": 150, "awb": 150, "kal16": 150}
PIPER = {"en_US-john-medium": 120, "en_US-ljspeech-medium": 120, "en_GB-cori-high": 30}
ESPEAK = {"espeak": 300}
ESPEAK_LANGUAGES = ("en-us", "en-us", "en-us", "en-gb", "de", "es", "fr", "it")
ESPEAK_VARIANTS = ("", "", "+m1", "+m3", "+m7", "+f2", "+f3", "+f4")


def by_flite(text: str, voice: str) -> SpeechAudio:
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
    return SpeechAudio(to_pcm(samples), rate, phonemes=tuple(phonemes))


def by_piper(text: str, voice: str) -> SpeechAudio:
    return _speech(piper.read(tuple(text.split()), voice, 1.0))


def by_espeak(text: str, _: str) -> SpeechAudio:
    voice = random.choice(ESPEAK_LANGUAGES) + random.choice(ESPEAK_VARIANTS)
    return _speech(espeak.read(tuple(text.split()), voice, 1.0))


def _speech(reading: Reading) -> SpeechAudio:
    phonemes = tuple(Phoneme(sound.symbol, sound.start_s, sound.end_s) for sound in reading.sounds)
    return SpeechAudio(to_pcm(reading.samples), reading.sample_rate, phonemes=phonemes)


def main(text: Path, folder: Path) -> None:
    random.seed(0)
    lines = text.read_text(encoding="utf-8").splitlines()
    for speak, voices in ((by_flite, FLITE), (by_piper, PIPER), (by_espeak, ESPEAK)):
        for voice, count in voices.items():
            (folder / voice).mkdir(parents=True)
            for number, line in enumerate(track(random.sample(lines, min(count, len(lines))), voice)):
                (folder / voice / str(number)).write_bytes(msgspec.msgpack.encode(speak(line, voice)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
