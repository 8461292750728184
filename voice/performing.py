"""From an order to speech. This runs in the voice process."""

from voice.engines.plain import plain_reading
from voice.hearing.listen import hear
from voice.lips import with_lips
from voice.orders import Order, Sentence
from voice.prosody.acting import act
from voice.speech import Speech


def perform(order: Order) -> Speech:
    return with_lips(act(order.words, plain_reading(order)) if isinstance(order, Sentence) else hear(order))
