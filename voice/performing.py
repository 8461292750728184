"""From an order to speech. This runs in the voice process."""

from voice.lips import with_lips
from voice.orders import Order, Sentence
from voice.prosody.acting import act
from voice.prosody.plain import plain_reading
from voice.speech import SpeechAudio


def perform(order: Order) -> SpeechAudio:
    if isinstance(order, Sentence):
        return with_lips(act(order.words, plain_reading(order)))
    from voice.hearing.listen import hear  # most of the process's start, were it imported then

    return with_lips(hear(order))
