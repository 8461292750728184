"""The voice process.

Orders that are wanted run on the main thread. Those only to be prepared run on another, between them,
so that a line which is due never waits behind one that is not.
"""

import threading
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue

from common.processes import ParentProcess
from voice.orders import Order, Sentence, VoiceError
from voice.performing import perform
from voice.prosody.plain import plain_reading
from voice.speech import SpeechAudio

_wanted: SimpleQueue[Order] = SimpleQueue()
_ahead: SimpleQueue[Sentence] = SimpleQueue()
_idle = threading.Event()


def main(parent: ParentProcess) -> None:
    _idle.set()
    threading.Thread(target=_take_orders, args=[parent], daemon=True).start()
    threading.Thread(target=_work_ahead, daemon=True).start()
    while True:
        order = _wanted.get()
        parent.send("begun")
        answer = _answer(order)
        _idle.set()
        parent.send(answer)


def _answer(order: Order) -> SpeechAudio | VoiceError:
    try:
        return perform(order)
    except VoiceError as error:
        return VoiceError(str(error))
    except Exception as error:
        return VoiceError(f"The voice failed: {type(error).__name__}: {error}")


def _take_orders(parent: ParentProcess) -> None:
    while True:
        order, wanted = parent.receive()
        if wanted:
            _idle.clear()
        (_wanted if wanted else _ahead).put(order)


def _work_ahead() -> None:
    while True:
        order = _ahead.get()
        _idle.wait()
        with suppress(Exception):  # the same error comes again when the order is wanted
            plain_reading(order)
        if _ahead.empty():
            import_module("voice.hearing.listen")  # in a lull, so that the first recording need not wait
