"""An actor keeps one voice through a take, whatever has been installed or recast since its first part."""

from collections.abc import Collection

import numpy as np
from msgspec.structs import replace

from common.arrays import Floats
from server.screenplay.production import Production
from server.stage.state.voice_queue import shared_worker
from server.takes.format import TakeError
from server.takes.reader import TakeReader
from voice.casting import CAST, voice_named
from voice.orders import Directed, Sentence, VoiceError
from voice.speech import SpeechAudio

SPECTRUM_SAMPLES = 256


def voices_in(take: TakeReader, now: dict[str, str]) -> dict[str, str]:
    assert take.facts.screenplay
    if named := take.facts.screenplay.voices:
        return named
    return {who: _by_ear(take, who, now[who]) for who in {clip.actor for clip in take.clips()} & now.keys()}


def with_old_voices(
    production: Production, take: TakeReader, were: dict[str, str], heard: Collection[str]
) -> tuple[Production, list[str]]:
    """`heard` are the actors whose old speech is kept. Also gives what the user should be told."""
    now = production.screenplay.voices
    kept = {who: were[who] for who in sorted(heard) if who in were and were[who] != now.get(who, were[who])}
    for who, voice in kept.items():
        try:
            voice_named(voice)
        except VoiceError as error:
            raise TakeError(f'In {take.path}, "{who}" has a voice that is not here. {error}') from None
    characters = tuple(
        replace(it, voice=kept[it.id], entrance=replace(it.entrance, voice=kept[it.id]))
        if it.id in kept
        else it
        for it in production.play.characters
    )
    production = production._replace(
        play=replace(production.play, characters=characters),
        screenplay=replace(production.screenplay, voices=now | kept),
    )
    advice = "For the new one, retake from their first line."
    return production, [
        f'"{who}" keeps the old take\'s voice, {voice}. {advice}' for who, voice in kept.items()
    ]


def _by_ear(take: TakeReader, who: str, voice: str) -> str:
    """Early takes do not name their voices. Each engine says the longest sentence, and the nearer wins."""
    engine, _, member = voice.partition(":")
    if engine != "piper" or member not in CAST:
        return voice
    old = take.clip(max((it for it in take.clips() if it.actor == who), key=lambda it: len(it.words))).speech
    words = tuple(Directed(word.text) for word in old.words)

    def difference(name: str) -> float:
        new = shared_worker().submit(Sentence(words, name)).result()
        return float(np.std(_log_spectrum(new) - _log_spectrum(old)))

    try:
        return min(voice, f"espeak:{member}", key=difference)
    except VoiceError as error:
        raise TakeError(str(error)) from None


def _log_spectrum(speech: SpeechAudio) -> Floats:
    from scipy.signal import welch  # slow to import, and seldom needed

    spectrum: Floats = np.log(
        welch(speech.samples(), nperseg=SPECTRUM_SAMPLES)[1] + np.finfo(np.float32).tiny
    )
    return spectrum
