"""Speech for a caller that cannot wait: orders go to another process, and futures come back."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Self

from cachetools import LRUCache

from voice.link import Lost, VoiceProcess
from voice.models import installed_models
from voice.orders import Directed, Order, Sentence, VoiceError
from voice.speech import SpeechAudio

CACHE_BYTES = 16_000_000  # about 6 minutes
MODEL_CHECK_S = 1.0
PATIENCE_S = 30.0  # for the shortest order, with room to start the process and load a model on a busy machine
LETTERS_PER_PATIENCE = 200
AUDIO_BYTES_PER_PATIENCE = 250_000  # a minute of thrifty MP3

_Job = tuple[Order, Future[SpeechAudio] | None]  # with no future, the order is only to be prepared

log = logging.getLogger(__name__)


class VoiceWorker:
    """`submit` and `prepare` only queue. A thread of its own does the rest, and completes the futures."""

    def __init__(self, patience_s: float = PATIENCE_S) -> None:
        self._patience_s = patience_s
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._lock = threading.Lock()  # never held over anything slow
        self._cache: LRUCache[Order, SpeechAudio] = LRUCache(CACHE_BYTES, lambda speech: len(speech.pcm))
        self._models: list[str] = []
        self._warm_ups: tuple[Sentence, ...] = ()
        self._thread: threading.Thread | None = None
        self._link: VoiceProcess | None = None
        self._proven = False  # whether it has answered. A process that dies at birth is not tried for ever
        self.closed = False
        self.restarts = 0
        self.on_answer: Callable[[float], None] = lambda waited_s: None

    @property
    def pid(self) -> int | None:
        link = self._link
        return link.pid if link and link.poll() is None else None

    def start(self, voices: Iterable[str] = ()) -> None:
        """Start the process and load `voices` in the background, now and after each restart."""
        names = dict.fromkeys(voices) or ["espeak"]
        self._warm_ups = tuple(Sentence((Directed("Ready."),), name) for name in names)
        for order in self._warm_ups:
            self.prepare(order)

    def submit(self, order: Order) -> Future[SpeechAudio]:
        """The future fails with nothing but a `VoiceError`."""
        future: Future[SpeechAudio] = Future()
        future.add_done_callback(partial(self._time, time.perf_counter()))
        if speech := self._cached(order):
            future.set_result(speech)
        elif not self._queue((order, future)):
            future.set_exception(VoiceError("The voices have been shut down."))
        return future

    def prepare(self, order: Sentence) -> None:
        """Synthesise the words when there is time, so that submitting them, in any tone, is quick."""
        self._queue((order, None))

    def close(self) -> None:
        """End the process. Unfinished orders fail."""
        with self._lock:
            self.closed = True
            link = self._link
        self._jobs.put(None)
        if link:
            link.kill()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _time(self, ordered_s: float, future: Future[SpeechAudio]) -> None:
        if not (future.cancelled() or future.exception()):
            self.on_answer(time.perf_counter() - ordered_s)

    def _cached(self, order: Order) -> SpeechAudio | None:
        with self._lock:
            return self._cache.get(order) if isinstance(order, Sentence) else None

    def _queue(self, job: _Job) -> bool:
        with self._lock:
            if self.closed:
                return False
            self._jobs.put(job)
            if not self._thread:
                self._thread = threading.Thread(target=self._run, name="voice", daemon=True)
                self._thread.start()
        return True

    def _run(self) -> None:
        while True:
            self._notice_models()
            try:
                job = self._jobs.get(timeout=MODEL_CHECK_S)
            except Empty:
                if self._proven or (self._link and not self.restarts):
                    # Replaced in a lull, so that the next line need not wait for the voices to load.
                    with suppress(VoiceError, OSError):
                        self._living_link()
                continue
            if job is None:
                break
            order, future = job
            if future is None:
                with suppress(VoiceError, OSError):  # submitting it will tell what is wrong
                    self._living_link().tell(order, self._patience_s)
            elif future.set_running_or_notify_cancel():
                self._complete(order, future)
        if self._link:
            self._link.close()

    def _notice_models(self) -> None:
        """A new model changes what the name of a voice means."""
        with suppress(OSError):
            if (models := installed_models()) != self._models:
                self._models = models
                with self._lock:
                    self._cache.clear()

    def _complete(self, order: Order, future: Future[SpeechAudio]) -> None:
        try:
            speech = self._cached(order) or self._speak(order)
        except VoiceError as error:
            future.set_exception(error)
        except Exception as error:  # whatever it is, the thread must live to serve the next order
            future.set_exception(VoiceError(f"The voice process could not be used: {error!r}"))
        else:
            if isinstance(order, Sentence) and len(speech.pcm) <= CACHE_BYTES:
                with self._lock:
                    self._cache[order] = speech
            future.set_result(speech)

    def _speak(self, order: Order) -> SpeechAudio:
        size = sum(len(word.text) for word in order.words) / LETTERS_PER_PATIENCE
        if not isinstance(order, Sentence):
            size += len(order.audio) / AUDIO_BYTES_PER_PATIENCE
        deadline_s = self._patience_s * (1 + size)
        try:
            speech = self._living_link().ask(order, deadline_s)
        except Lost:
            speech = self._living_link().ask(order, deadline_s)
        self._proven = True
        return speech

    def _living_link(self) -> VoiceProcess:
        if not self.closed and not (self._link and self._link.poll() is None):
            if self._link:
                self._link.close()
                self.restarts += 1
                self._proven = False
                log.warning("The voice process ended with code %s. Starting another.", self._link.returncode)
            link = VoiceProcess()
            with self._lock:
                self._link = link
            for order in self._warm_ups:
                link.tell(order, self._patience_s)
        if self.closed or not self._link:
            raise VoiceError("The voices have been shut down.")
        return self._link
