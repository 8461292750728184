"""What the name of a voice means."""

import difflib
import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from common.tables import read_table
from voice.models import installed_models
from voice.orders import VoiceError
from voice.sounds import DATA


class Voice(Struct, frozen=True, forbid_unknown_fields=True):
    """One engine's voice, and the character put on it. `data/cast.toml` explains the numbers."""

    name: str
    engine: str = ""
    pitch_st: float = 0.0
    range: float = 1.0
    pace: float = 1.0
    formants: float = 1.0


class CastVoice(Struct, forbid_unknown_fields=True):
    about: str
    piper: Voice
    espeak: Voice


CAST = read_table(DATA / "cast.toml", dict[str, CastVoice])
DEFAULT_ESPEAK = "en-us"
DEFAULT_PIPER = "en_US-ljspeech-medium"
NATURAL_MEGABYTES = 190  # of all the cast's models

# What may follow each engine's colon, and an example. None of these can be a path to a file.
_NAMES = {
    "piper": (re.compile(r"\w[\w.-]{0,99}"), DEFAULT_PIPER),
    "espeak": (re.compile(r"[A-Za-z][A-Za-z0-9-]{0,29}(\+[A-Za-z0-9 ]{1,20})?"), "en-us+f3"),
    "system": (re.compile(r"[^\x00-\x1f]{1,200}"), "Samantha"),
}


def check_voice(name: str) -> None:
    """Refuse what can name no voice. Whether an engine has it is known only when it speaks."""
    engine, colon, own_name = name.partition(":")
    if name in CAST or name in _NAMES:
        return
    if not colon or engine not in _NAMES:
        choices = [f"{known}:{own_name}" for known in _NAMES] if colon else [*CAST, *_NAMES]
        raise VoiceError(
            f"There is no voice {name[:60]!r}.{suggestion(name, choices)} "
            f"Use {', '.join(CAST)}, piper:MODEL, espeak:NAME or system:NAME."
        )
    pattern, example = _NAMES[engine]
    if not pattern.fullmatch(own_name):
        raise VoiceError(
            f"{own_name[:60]!r} is not the name of a voice. Write one such as {engine}:{example}; "
            "`offbook voices` lists them."
        )


def suggestion(name: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(name[:60].lower(), [choice[:60] for choice in choices], n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def fixed_name(name: str) -> str:
    """A cast member's voice with the engine that it has at this moment, such as `espeak:ada`."""
    if member := CAST.get(name):
        return f"{'piper' if member.piper.name in installed_models() else 'espeak'}:{name}"
    return name


def voice_named(name: str) -> Voice:
    """The voice that `name` means, with the models that are installed at this moment."""
    check_voice(name)
    installed = installed_models()
    engine, _, own_name = fixed_name(name).partition(":")
    if (member := CAST.get(own_name)) and engine == "espeak":
        return replace(member.espeak, engine=engine)
    if member and engine == "piper":
        if member.piper.name in installed:
            return replace(member.piper, engine=engine)
        own_name = member.piper.name
    if engine == "espeak":
        return Voice(own_name or DEFAULT_ESPEAK, engine)
    if engine == "piper":
        own_name = own_name or (
            installed[0] if installed and DEFAULT_PIPER not in installed else DEFAULT_PIPER
        )
        if own_name not in installed:
            raise VoiceError(
                f"The Piper model {own_name} is not installed.{suggestion(own_name, installed)} "
                f"To get it, run `offbook voices install {own_name}`."
            )
    return Voice(own_name, engine)


def missing_models() -> list[str]:
    """Those of the cast's that are not installed."""
    return sorted({member.piper.name for member in CAST.values()} - set(installed_models()))


def first_start_note() -> str | None:
    """One line about the natural voices, until the cast has one of them."""
    if {member.piper.name for member in CAST.values()} & set(installed_models()):
        return None
    advice = f"For natural voices, run `offbook voices install` ({NATURAL_MEGABYTES} MB)."
    return f"The cast speaks with eSpeak. {advice}"
