"""A stage's link to the voice worker, and its watch on the lines that are coming."""

import atexit
import bisect
import hashlib
from collections.abc import Container, Iterator
from concurrent.futures import Future
from functools import cache

import msgspec

from common.names import actor_id
from server.cues import ActorCue, Cue, Say
from server.stage.frame import Clip
from voice.orders import Order
from voice.speech import SpeechAudio
from voice.worker import VoiceWorker

DIGEST_LENGTH = 12
REHEARSAL_S = 8.0  # how long before its time a line's words go to the engine
FULL_LEAD_S = 1.1  # and how long before it is ordered, to leave time for the breath and the hands


def shared_worker() -> VoiceWorker:
    """Its process starts with the first line. Once a server has closed it, the next stage gets another."""
    if _worker().closed:
        _worker.cache_clear()
    return _worker()


@cache
def _worker() -> VoiceWorker:
    worker = VoiceWorker()
    atexit.register(worker.close)
    return worker


class VoiceQueue:
    """Offline it waits for the voice, so that a slow engine costs no stage time. Live, it never does."""

    def __init__(self, rate: float, waits: bool) -> None:
        self.voices = shared_worker()
        self.scheduled: list[tuple[int, Say]] = []  # by due tick, until each is under way
        # Since the last frame.
        self.clips: list[Clip] = []
        self.silenced: list[str] = []
        self.orders: dict[str, list[str]] = {}  # offline, the digests of each utterance's, for retakes
        self._waits = waits
        self._rehearsal_ticks, self._lead_ticks = round(REHEARSAL_S * rate), round(FULL_LEAD_S * rate)
        self._answers: dict[str, Future[SpeechAudio]] = {}  # by utterance

    def speech_for(self, utterance: str, order: Order) -> SpeechAudio | None:
        """Nothing, if it is not ready yet. Raises VoiceError."""
        if utterance not in self._answers:
            self._answers[utterance] = self.voices.submit(order)
        if self._waits:
            self.orders.setdefault(utterance, []).append(digest_of(order))
        if self._waits or self._answers[utterance].done():
            return self._answers.pop(utterance).result()
        return None

    def withdraw(self, utterance: str) -> None:
        if answer := self._answers.pop(utterance, None):
            answer.cancel()

    def hand_over(self) -> tuple[list[Clip], list[str]]:
        sounds = (self.clips, self.silenced)
        self.clips = []
        self.silenced = []
        return sounds

    def schedule(self, due_tick: int, cue: Say, tick: int) -> bool:
        """Whether it is already time to rehearse it."""
        bisect.insort_right(self.scheduled, (due_tick, cue), key=_due)
        return due_tick < tick + self._rehearsal_ticks

    def to_rehearse(self, tick: int) -> list[Say]:
        first = bisect.bisect_left(self.scheduled, tick + self._rehearsal_ticks, key=_due)
        end = bisect.bisect_right(self.scheduled, tick + self._rehearsal_ticks, key=_due)
        return [cue for _, cue in self.scheduled[first:end]]

    def to_begin(self, tick: int, on_stage: Container[str]) -> Iterator[tuple[int, Say]]:
        """Lines whose lead has come. One that must wait for its turn, or for more text, has none."""
        near = self.scheduled[: bisect.bisect_right(self.scheduled, tick + self._lead_ticks, key=_due)]
        left = []
        for due_tick, cue in near:
            if due_tick > tick and cue.interrupt and not (cue.queue or cue.open):
                if actor_id(cue.actor) in on_stage:
                    yield due_tick, cue
                else:
                    left.append((due_tick, cue))
        self.scheduled[: len(near)] = left


def digest_of(order: Order) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(order, enc_hook=float)).hexdigest()[:DIGEST_LENGTH]


def cues_for(who: str, waiting: list[tuple[int, Cue]], until_tick: int) -> Iterator[Cue]:
    for _, cue in waiting[: bisect.bisect_right(waiting, until_tick, key=_due)]:
        if isinstance(cue, ActorCue) and not cue.queue and actor_id(cue.actor) == who:
            yield cue


def _due(entry: tuple[int, Cue]) -> int:
    return entry[0]
