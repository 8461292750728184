"""eSpeak NG, through its C interface. It needs no download, and reads over a hundred languages."""

import _ctypes
import ctypes
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

import espeakng_loader  # type: ignore[import-untyped]
import numpy as np

from voice.casting import suggestion
from voice.engines.espeak_data import HERE, within
from voice.engines.reading import PLOSIVES, DraftPhoneme, Reading, marked_sound, with_words
from voice.orders import VoiceError
from voice.speech import FULL_SCALE

SAMPLE_RATE = 22050
WORDS_PER_MINUTE = 175
CLOSURE_S = 0.05  # the longest silence before a release that counts as the closed mouth

_SYNCHRONOUS = 2
_IPA_EVENTS_AND_NO_EXIT = 0x8003
_UTF8 = 1  # and no other flag, so that neither SSML nor [[phonemes]] are obeyed
_IPA = 2
_RATE = 1
_PHONEME_EVENT = 7
_LANGUAGE_SWITCH = re.compile(r"\([^)]*\)?")
_DATA = Path(espeakng_loader.get_data_path())


class _EspeakEvent(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("message", ctypes.c_uint),
        ("text_position", ctypes.c_int),
        ("length", ctypes.c_int),
        ("ms", ctypes.c_int),
        ("sample", ctypes.c_int),
        ("user_data", ctypes.c_void_p),
        ("name", ctypes.c_char * 8),
    )


class _Listed(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("languages", ctypes.c_void_p), ("file", ctypes.c_char_p))


_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.POINTER(_EspeakEvent))


@cache
def _library() -> ctypes.CDLL:
    """To be used only `within(_DATA)`."""
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    if library.espeak_Initialize(_SYNCHRONOUS, 0, HERE.encode(), _IPA_EVENTS_AND_NO_EXIT) != SAMPLE_RATE:
        raise VoiceError(f"eSpeak could not read its data in {_DATA}. Install Offbook again.")
    library.espeak_ListVoices.restype = ctypes.POINTER(ctypes.POINTER(_Listed))
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    return library


def _unload() -> None:
    """Nothing else resets its oscillators, so a reading would depend on those before it."""
    library = _library()
    _library.cache_clear()
    library.espeak_Terminate()
    if sys.platform == "win32":
        _ctypes.FreeLibrary(library._handle)
    else:
        _ctypes.dlclose(library._handle)


@cache
def languages() -> dict[str, str]:
    """Each language code, and the file of the voice that is best for it."""
    return {code: file for _, code, file, _ in sorted(_offers(), reverse=True)}


def _offers() -> list[tuple[int, str, str, str]]:
    """A priority, the lower the better; a code; and the file and the name of a voice that speaks it."""
    offers = []
    with within(_DATA):
        for listed in _library().espeak_ListVoices(None):
            if not listed:
                break
            voice, at = listed.contents, listed.contents.languages
            while entry := ctypes.string_at(at):  # a byte of priority, then the code
                offers.append(
                    (entry[0], entry[1:].decode().lower(), voice.file.decode(), voice.name.decode())
                )
                at += len(entry) + 1
    return offers


def _nearest_language(wanted: str) -> str:
    """For a language's name in English, its plainest code."""
    codes = [code for _, code, _, name in _offers() if name.partition(" (")[0].lower() == wanted.lower()]
    return f" Did you mean {min(codes, key=len)!r}?" if codes else suggestion(wanted, languages())


@cache
def variants() -> list[str]:
    return sorted(path.name for path in (_DATA / "voices" / "!v").iterdir())


def read(words: tuple[str, ...], name: str, pace: float) -> Reading:
    chunks: list[bytes] = []
    events: list[tuple[str, float]] = []

    def collect(samples: int | None, count: int, listed: Any) -> int:
        if samples:
            chunks.append(ctypes.string_at(samples, 2 * count))
        for event in listed:
            if not event.type:
                break
            if event.type == _PHONEME_EVENT:
                events.append((event.name.decode(errors="ignore"), event.ms / 1000))
        return 0

    callback = _Callback(collect)
    text = " ".join(words).encode(errors="ignore") + b"\0"
    with within(_DATA):
        _unload()
        alone = spell(words, name)
        library = _library()
        library.espeak_SetSynthCallback(callback)
        library.espeak_SetParameter(_RATE, round(WORDS_PER_MINUTE * pace), 0)
        library.espeak_ng_SetRandSeed(ctypes.c_long(1))
        library.espeak_Synth(text, ctypes.c_size_t(len(text)), 0, 1, 0, _UTF8, None, None)
    samples = (np.frombuffer(b"".join(chunks), np.int16) / FULL_SCALE).astype(np.float32)
    sounds = _sounds(events, len(samples) / SAMPLE_RATE)
    return Reading(samples, SAMPLE_RATE, with_words(_from_closures(sounds, samples), alone))


def spell(words: tuple[str, ...], name: str) -> list[str]:
    """The IPA of each word, said alone."""
    spelt = []
    with within(_DATA):
        _choose(name)
        for word in words:
            text = ctypes.c_char_p(word.encode(errors="ignore"))
            rest = ctypes.cast(text, ctypes.c_char_p)
            ipa = b""
            while rest:  # the library moves it on by a clause, and clears it at the end
                ipa += _library().espeak_TextToPhonemes(ctypes.byref(rest), _UTF8, _IPA) or b""
            spelt.append(_LANGUAGE_SWITCH.sub("", ipa.decode(errors="ignore")))
    return spelt


def _choose(name: str) -> None:
    language, plus, variant = name.partition("+")
    if language.lower() not in languages():
        raise VoiceError(
            f"eSpeak has no language {language!r}.{_nearest_language(language)} "
            "`offbook voices --all` lists them."
        )
    if plus and variant not in variants():  # the library would say nothing, and use none
        raise VoiceError(
            f"eSpeak has no variant {variant!r}.{suggestion(variant, variants())} "
            "`offbook voices --all` lists them."
        )
    if _library().espeak_SetVoiceByName(f"{languages()[language.lower()]}{plus}{variant}".encode()):
        raise VoiceError(f"eSpeak could not load the voice {name!r}. Choose another.")


def _sounds(events: list[tuple[str, float]], seconds: float) -> list[DraftPhoneme]:
    sounds: list[DraftPhoneme] = []
    for (name, start_s), (_, end_s) in zip(events, [*events[1:], ("", seconds)], strict=False):
        sound = marked_sound(_LANGUAGE_SWITCH.sub("", name), start_s, min(end_s, seconds))
        if sound.symbol == "ʲ" and sounds:
            sounds[-1].symbol += sound.symbol
            sounds[-1].end_s = sound.end_s
            continue
        if sound.symbol and sounds and sound.end_s == sound.start_s == sounds[-1].end_s:
            # An l after a vowel is made as the end of that vowel, and its event comes when it is over.
            sound.start_s -= (sounds[-1].end_s - sounds[-1].start_s) / 3
            sounds[-1].end_s = sound.start_s
        if sound.symbol and sound.end_s > sound.start_s:
            sounds.append(sound)
    return sounds


def _from_closures(sounds: list[DraftPhoneme], samples: np.ndarray) -> list[DraftPhoneme]:
    """A plosive's event marks its release, so take back the silence before it."""
    for before, sound in zip([None, *sounds], sounds, strict=False):
        if sound.symbol[0] not in PLOSIVES:
            continue
        earliest_s = max(sound.start_s - CLOSURE_S, before.start_s + 0.02 if before else 0.0)
        lead = samples[round(earliest_s * SAMPLE_RATE) : round(sound.start_s * SAMPLE_RATE)]
        audible = np.flatnonzero(np.abs(lead) > 0.02)
        sound.start_s -= (len(lead) - (int(audible[-1]) + 1 if len(audible) else 0)) / SAMPLE_RATE
        if before:
            before.end_s = min(before.end_s, sound.start_s)
    return sounds
