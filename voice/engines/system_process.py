"""One use of pyttsx3. It answers with the names of the voices, or with why it failed."""

import threading

from common.processes import ParentProcess

WORDS_PER_MINUTE = 175


def main(parent: ParentProcess) -> None:
    try:
        parent.send(_speak(*parent.receive()))
    except Exception as error:
        parent.send(f"{type(error).__name__}: {error}")


def _speak(text: str, name: str, sound_file: str) -> list[str]:
    import pyttsx3  # type: ignore[import-untyped]

    engine = pyttsx3.init()
    voices = engine.getProperty("voices")
    names = [str(voice.name) for voice in voices]
    # Part of a name will do: "Zira" for "Microsoft Zira Desktop - English (United States)".
    fitting = [voice for voice in voices if name.lower() in voice.name.lower() or name == voice.id]
    if not text or (name and not fitting):
        return names
    if name:
        engine.setProperty("voice", min(fitting, key=lambda voice: len(voice.name)).id)
    engine.setProperty("rate", WORDS_PER_MINUTE)
    finished = threading.Event()
    engine.connect("finished-utterance", lambda **_: finished.set())
    engine.save_to_file(text, sound_file)
    engine.runAndWait()
    if engine.driver_name != "sapi5":  # which has written the file by now, and never says so
        finished.wait()  # runAndWait can return before the file is written
    return names
