"""One voice process, seen from its parent. `process.py` is the other end."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from common.processes import ONE_THREAD, ChildEnded, ChildProcess
from voice.models import voices_folder
from voice.orders import Order, VoiceError
from voice.speech import SpeechAudio

_STOPPED = "The voice process stopped during this line. Say the line again."


class Lost(VoiceError):
    """The process died before it began the order, which is therefore not to blame."""


class VoiceProcess(ChildProcess):
    def __init__(self) -> None:
        # The arrays are small, and idle pools of threads would spin on the cores that the tick needs.
        # The folder is made absolute, since the process changes its working folder to call eSpeak.
        super().__init__("voice.process", ONE_THREAD | {"OFFBOOK_VOICES": str(voices_folder().absolute())})

    def tell(self, order: Order, deadline_s: float) -> None:
        """Have the order prepared. There is no answer."""
        with self.deadline(deadline_s):
            self.send((order, False))

    def ask(self, order: Order, deadline_s: float) -> SpeechAudio:
        with self._within(deadline_s, Lost(_STOPPED)):
            self.send((order, True))
            self.receive()  # it has begun
        with self._within(deadline_s, VoiceError(_STOPPED)):
            answer: SpeechAudio | VoiceError = self.receive()
        if isinstance(answer, VoiceError):
            raise answer
        return answer

    @contextmanager
    def _within(self, deadline_s: float, if_dead: VoiceError) -> Iterator[None]:
        due_s = time.monotonic() + deadline_s
        try:
            with self.deadline(deadline_s):
                yield
        except ChildEnded:
            hung = VoiceError(f"The voice gave no answer in {deadline_s:.0f} s. Say the line again.")
            raise (hung if time.monotonic() >= due_s else if_dead) from None
