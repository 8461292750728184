"""An actor keeps one voice through a take, whatever has been installed or recast since its first part."""

from collections.abc import Collection

from msgspec.structs import replace

from server.screenplay.directing.production import Production
from server.takes.format import TakeError
from server.takes.reader import Take
from voice.casting import missing_models, voice_named
from voice.orders import VoiceError


def with_old_voices(
    production: Production, take: Take, heard: Collection[str]
) -> tuple[Production, list[str]]:
    """`heard` are the actors whose old speech is kept. Also gives what the user should be told."""
    assert take.facts.screenplay
    were, now = take.facts.screenplay.voices, production.screenplay.voices
    if heard and not were and not missing_models():
        advice = "If it was made before `offbook voices install`, retake from its first line."
        return production, [f"{take.path.name} does not say which voices it has. {advice}"]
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
