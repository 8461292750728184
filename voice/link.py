"""One voice process, seen from its parent. `booth.py` is the other end.

It is a fresh interpreter. One from `multiprocessing` would import the parent's main module again.
"""

import os
import pickle
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, cast

from common.processes import python_running
from voice.models import voices_folder
from voice.orders import Order, VoiceError
from voice.speech import SpeechAudio

# The arrays are small, and idle pools of threads would spin on the cores that the tick needs.
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_STOPPED = "The voice process stopped during this line. Say the line again."


class Lost(VoiceError):
    """The process died before it began the order, which is therefore not to blame."""


class VoiceProcess:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            python_running("voice.process"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # The folder is made absolute, since the process changes its working folder to call eSpeak.
            env=os.environ | _ONE_THREAD | {"OFFBOOK_VOICES": str(voices_folder().absolute())},
            start_new_session=True,
        )
        self._orders = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)
        self.pid = self._process.pid

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def alive(self) -> bool:
        return self.exit_code is None

    def tell(self, order: Order, deadline_s: float) -> None:
        """Have the order prepared. There is no answer."""
        with self._within(deadline_s, Lost(_STOPPED)):
            self._send(order, wanted=False)

    def ask(self, order: Order, deadline_s: float) -> SpeechAudio:
        with self._within(deadline_s, Lost(_STOPPED)):
            self._send(order, wanted=True)
            pickle.load(self._answers)  # it has begun
        with self._within(deadline_s, VoiceError(_STOPPED)):
            answer: SpeechAudio | VoiceError = pickle.load(self._answers)
        if isinstance(answer, VoiceError):
            raise answer
        return answer

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._answers.close()
        with suppress(OSError):  # closing flushes, and nobody is reading
            self._orders.close()

    def _send(self, order: Order, wanted: bool) -> None:
        self._orders.write(pickle.dumps((order, wanted)))
        self._orders.flush()

    @contextmanager
    def _within(self, deadline_s: float, if_dead: VoiceError) -> Iterator[None]:
        """Killing the process at the deadline breaks its pipes, and so ends any wait on them."""
        due_s = time.monotonic() + deadline_s
        watchdog = threading.Timer(deadline_s, self.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            yield
        except (OSError, EOFError, pickle.UnpicklingError):
            hung = time.monotonic() >= due_s
            self.close()
            if hung:
                raise VoiceError(
                    f"The voice gave no answer in {deadline_s:.0f} s. Say the line again."
                ) from None
            raise if_dead from None
        finally:
            watchdog.cancel()
