"""One use of pyttsx3. It reads [text, voice, folder], and writes names.json and line.wav in that folder."""

import faulthandler
import json
import sys
import threading
from pathlib import Path

import pyttsx3  # type: ignore[import-untyped]

WORDS_PER_MINUTE = 175
LIFETIME_S = 25.0  # it ends itself, since whoever started it may have been killed


def main() -> None:
    faulthandler.dump_traceback_later(LIFETIME_S, exit=True, file=sys.stdout)
    text, name, folder = json.loads(sys.stdin.buffer.read())
    engine = pyttsx3.init()
    voices = engine.getProperty("voices")
    Path(folder, "names.json").write_text(json.dumps([voice.name for voice in voices]), encoding="utf-8")
    # Part of a name will do: "Zira" for "Microsoft Zira Desktop - English (United States)".
    fitting = [voice for voice in voices if name.lower() in voice.name.lower() or name == voice.id]
    if not text or (name and not fitting):
        return
    if name:
        engine.setProperty("voice", min(fitting, key=lambda voice: len(voice.name)).id)
    engine.setProperty("rate", WORDS_PER_MINUTE)
    finished = threading.Event()
    engine.connect("finished-utterance", lambda **_: finished.set())
    engine.save_to_file(text, str(Path(folder, "line.wav")))
    engine.runAndWait()
    if engine.driver_name != "sapi5":  # which has written the file by now, and never says so
        finished.wait()  # runAndWait can return before the file is written


if __name__ == "__main__":
    main()
