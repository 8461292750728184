"""From an order to speech. This runs in the voice process."""

from voice.casting import voice_named
from voice.engines import espeak
from voice.hearing.listen import hear
from voice.lips import with_lips
from voice.orders import Order, Sentence, VoiceError
from voice.speech import Accent, Phoneme, Speech, Word, to_pcm


def prepare(order: Sentence) -> None:
    voice_named(order.voice)


def perform(order: Order) -> Speech:
    return with_lips(_say(order) if isinstance(order, Sentence) else hear(order))


def _say(order: Sentence) -> Speech:
    voice = voice_named(order.voice)
    name = voice.name if voice.engine == "espeak" else "en-us"
    reading = espeak.read(tuple(word.text for word in order.words), name, voice.pace)
    if not reading.sounds:
        raise VoiceError("There is nothing to say in this text. Give it a word or a number.")
    words: list[Word] = []
    for index, word in enumerate(order.words):
        own = [sound for sound in reading.sounds if sound.word == index]
        at_s = words[-1].end_s if words else 0.0
        words.append(Word(word.text, own[0].start_s, own[-1].end_s) if own else Word(word.text, at_s, at_s))
    return Speech(
        to_pcm(reading.samples),
        reading.sample_rate,
        tuple(words),
        tuple(Phoneme(s.symbol, s.start_s, s.end_s, s.stress > 0) for s in reading.sounds),
        tuple(Accent(s.start_s, 0.5, s.word) for s in reading.sounds if s.stress == 2),
    )
