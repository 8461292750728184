"""The clips that have been announced, and how far each WebSocket client has got with them."""

from collections.abc import Iterator
from itertools import count

from cachetools import LRUCache

from server.live.stream import wire
from server.stage.frame import Clip, Frame

KEPT_BYTES = 16_000_000  # six minutes of the cast's voices, beside the clips that are still to sound
CLIP_OVERHEAD_BYTES = 2000
PIECE_S = 0.5  # of sound in one message, so that a long clip never holds up a frame
AHEAD_S = 2.0  # how long before its time a piece may be sent


class Soundtrack:
    def __init__(self, kept_bytes: int = KEPT_BYTES, numbers: Iterator[int] | None = None) -> None:
        self.coming: dict[int, Clip] = {}  # by number: all that are still to sound, in whole or in part
        self._kept: LRUCache[int, Clip] = LRUCache(kept_bytes, _size)
        self._numbers = numbers or count(1)

    def beside(self, kept_bytes: int) -> "Soundtrack":
        """Another, whose clips never have the number of one of these."""
        return Soundtrack(kept_bytes, self._numbers)

    def follow(self, frame: Frame) -> None:
        for clip in frame.clips:
            number = next(self._numbers)
            self.coming[number] = clip
            if _size(clip) <= self._kept.maxsize:
                self._kept[number] = clip
        self.coming = {
            number: clip
            for number, clip in self.coming.items()
            if clip.utterance not in frame.silenced and clip.start_s + clip.speech.seconds > frame.time
        }

    def find(self, number: int) -> Clip | None:
        return self.coming.get(number) or self._kept.get(number)


class SoundCursor:
    """One client's share. It has no queue, so one who is new or was slow gets just what is still to sound."""

    def __init__(self, soundtrack: Soundtrack, inline: bool) -> None:
        self._soundtrack, self._inline = soundtrack, inline
        self._sent_samples: dict[int, int] = {}  # for each clip that it has been told of

    def messages(self, now_s: float, actors: frozenset[str] | None = None) -> Iterator[str | bytes]:
        before = self._sent_samples
        self._sent_samples = {}
        for number, clip in self._soundtrack.coming.items():
            if actors is not None and clip.actor not in actors:
                continue
            if number not in before:
                yield wire.encode_clip(number, clip, now_s)
            self._sent_samples[number] = sent = before.get(number, 0)
            if self._inline and (piece := _next_piece(clip, sent, now_s)):
                self._sent_samples[number] = piece.stop
                yield wire.encode_samples(number, clip, piece)


def _next_piece(clip: Clip, sent: int, now_s: float) -> range:
    rate = clip.speech.sample_rate
    first = max(sent, int((now_s - clip.start_s) * rate))
    if clip.start_s + first / rate > now_s + AHEAD_S:
        return range(0)
    return range(first, min(first + round(PIECE_S * rate), len(clip.speech.pcm) // 2))


def _size(clip: Clip) -> int:
    return len(clip.speech.pcm) + len(clip.speech.lips) + CLIP_OVERHEAD_BYTES
