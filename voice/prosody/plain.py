"""The plain reading of a sentence by any engine, with all that does not depend on its tone."""

import threading

import numpy as np
from cachetools import LRUCache, cached
from msgspec import Struct
from msgspec.structs import replace

from voice.casting import CAST, DEFAULT_ESPEAK, Voice, voice_named
from voice.engines import espeak
from voice.engines.reading import PLOSIVES, Reading
from voice.engines.text import language_for, readable, same_language
from voice.loudness import loudness_db
from voice.orders import Sentence, VoiceError
from voice.prosody.pitch import Pulses, find_pulses
from voice.speech import LIP_RATE

MOST_LETTERS = 1500  # as written, and again as phonemes, since numbers and emoji grow
CACHE_BYTES = 32_000_000  # about 6 minutes
LEVEL_DB = -22.0  # of the voiced parts, which leaves room to shout
AUDIBLE_DB = -30.0  # against that level
LONGEST_TAIL_S = 0.2
SHORTEST_SOUND_S = 0.02
CLOSURE_S = 0.03  # before the release of a plosive that follows a pause


class Plain(Struct, frozen=True):
    reading: Reading
    pulses: Pulses
    voice: Voice


def plain_reading(order: Sentence) -> Plain:
    written = [word.text for word in order.words]
    if sum(map(len, written)) > MOST_LETTERS:
        raise _too_long()
    voice, language = _reader(order, "".join(written))
    return _plain(tuple(readable(word, language) for word in written), voice, language)


def _reader(order: Sentence, text: str) -> tuple[Voice, str]:
    """The voice named, or eSpeak in much the same character if that voice cannot read the language."""
    voice = voice_named(order.voice)
    wanted = order.language.lower().replace("_", "-")
    if voice.engine == "system" and voice.name:  # only its user knows what it can read
        return voice, wanted
    if voice.engine == "piper":
        from voice.engines import piper  # slow to import, and many never use it

        own = piper.language_of(voice.name)
    else:
        own = voice.name.partition("+")[0] or DEFAULT_ESPEAK
    language = language_for(text, wanted or own)
    if same_language(language, own):
        return voice, own
    if language not in espeak.languages():
        language = language.partition("-")[0]
    if order.voice in CAST:
        voice = CAST[order.voice].espeak
    _, plus, variant = voice.name.partition("+")
    return replace(voice, engine="espeak", name=f"{language}{plus}{variant}"), language


@cached(LRUCache(CACHE_BYTES, lambda plain: plain.reading.samples.nbytes), condition=threading.Condition())
def _plain(words: tuple[str, ...], voice: Voice, language: str) -> Plain:
    spelt = "".join(espeak.spell(words, voice.name if voice.engine == "espeak" else DEFAULT_ESPEAK))
    if len(spelt) > MOST_LETTERS:
        raise _too_long()
    reading = _read(words, voice, language) if any(c.isalpha() for c in spelt) else None
    if not reading or not reading.sounds or not reading.samples.any():
        raise VoiceError("There is nothing in this text that the voice can say. Give it a word or a number.")
    if voice.formants != 1:
        _speed_up(reading, voice.formants)
    _level_and_fit(reading)
    return Plain(reading, find_pulses(reading.samples, reading.sample_rate), voice)


def _read(words: tuple[str, ...], voice: Voice, language: str) -> Reading:
    pace = voice.pace / voice.formants  # moving the formants will make up the rest
    if voice.engine == "espeak":
        return espeak.read(words, voice.name, pace)
    if voice.engine == "system":
        from voice.engines import system
        from voice.hearing.aligning import aligned

        return aligned(system.speak(words, voice.name), words, language)
    from voice.engines import piper

    return piper.read(words, voice.name, pace)


def _speed_up(reading: Reading, factor: float) -> None:
    """As a tape does, which moves the formants. The prosody pass puts the pitch back."""
    size = 1 << (len(reading.samples) + 1024).bit_length()
    fast = np.fft.irfft(np.fft.rfft(reading.samples, size), round(size / factor))
    reading.samples = fast[: round(len(reading.samples) / factor)].astype(np.float32)
    for sound in reading.sounds:
        sound.start_s /= factor
        sound.end_s /= factor


def _level_and_fit(reading: Reading) -> None:
    """Bring every engine to one loudness, and move the edges of each pause to where the sound has them."""
    level_db = loudness_db(reading.samples, reading.sample_rate)
    speaking_db = 10 * np.log10(np.mean(10 ** (level_db[level_db > level_db.max() - 20] / 10)))
    reading.samples = (reading.samples * 10 ** ((LEVEL_DB - speaking_db) / 20)).astype(np.float32)
    audible_s = np.flatnonzero(level_db > speaking_db + AUDIBLE_DB) / LIP_RATE
    sounds = reading.sounds
    for before, after in zip([None, *sounds], [*sounds, None], strict=True):
        if before and after and after.start_s - before.end_s < SHORTEST_SOUND_S * 3:
            before.end_s = after.start_s  # too brief to be a pause
            continue
        if before:
            latest_s = min(
                before.end_s + LONGEST_TAIL_S, after.start_s - SHORTEST_SOUND_S if after else np.inf
            )
            heard_s = audible_s[(audible_s >= before.start_s) & (audible_s < latest_s)]
            if len(heard_s):
                before.end_s = max(
                    float(heard_s[-1]) + 1 / LIP_RATE, min(before.end_s, before.start_s + 0.05)
                )
        if after:
            earliest_s = max(after.start_s - LONGEST_TAIL_S, before.end_s if before else 0.0)
            heard_s = audible_s[(audible_s >= earliest_s) & (audible_s < after.end_s - SHORTEST_SOUND_S)]
            onset_s = float(heard_s[0]) if len(heard_s) else after.end_s - SHORTEST_SOUND_S
            after.start_s = max(earliest_s, onset_s - (CLOSURE_S if after.symbol[0] in PLOSIVES else 0.0))


def _too_long() -> VoiceError:
    return VoiceError(f"A sentence may have {MOST_LETTERS} letters when read out. Break it with full stops.")
