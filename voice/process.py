"""The voice process: pickled orders come on standard input, and answers leave on standard output.

Orders that are wanted run on the main thread. Those only to be prepared run on another, between them,
so that a line which is due never waits behind one that is not.
"""

import os
import pickle
import signal
import threading
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import IO

from voice.orders import Order, Sentence, VoiceError
from voice.performing import perform
from voice.prosody.plain import plain_reading
from voice.speech import SpeechAudio

_wanted: SimpleQueue[Order] = SimpleQueue()
_ahead: SimpleQueue[Sentence] = SimpleQueue()
_idle = threading.Event()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, all other use of a pipe blocks while it is being read, and imports do touch standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # engines print, from C too
    _idle.set()
    threading.Thread(target=_take_orders, args=[orders], daemon=True).start()
    threading.Thread(target=_work_ahead, daemon=True).start()
    while True:
        order = _wanted.get()
        pickle.dump("begun", answers)
        answers.flush()
        answer = _answer(order)
        _idle.set()
        pickle.dump(answer, answers)
        answers.flush()


def _answer(order: Order) -> SpeechAudio | VoiceError:
    try:
        return perform(order)
    except VoiceError as error:
        return VoiceError(str(error))
    except Exception as error:
        return VoiceError(f"The voice failed: {type(error).__name__}: {error}")


def _take_orders(orders: IO[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends, and then so does this process."""
    try:
        while True:
            order, wanted = pickle.load(orders)
            if wanted:
                _idle.clear()
            (_wanted if wanted else _ahead).put(order)
    finally:
        os._exit(0)


def _work_ahead() -> None:
    while True:
        order = _ahead.get()
        _idle.wait()
        with suppress(Exception):  # the same error comes again when the order is wanted
            plain_reading(order)
        if _ahead.empty():
            import_module("voice.hearing.listen")  # in a lull, so that the first recording need not wait


if __name__ == "__main__":
    main()
