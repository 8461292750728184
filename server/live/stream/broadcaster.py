"""Hands frames, events and sound to WebSocket clients, each at its own pace."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Sequence
from weakref import WeakValueDictionary

from server.avatars.registry import Avatar
from server.live.stream import wire
from server.live.stream.frame_cache import CachedFrame, CastIndex, Selection
from server.live.stream.soundtrack import SoundCursor, Soundtrack
from server.live.stream.subscriptions import Others, Subscription, concerns
from server.live.tick import counters
from server.live.tick.ticker import Overtaken
from server.stage.frame import Cast, Event, Frame

MAX_UNANSWERED_FRAMES = 4
MAX_QUEUED_EVENTS = 20_000
EVERYTHING = Subscription()


class SendPace:
    """When one kind of frame is due. Clients at one rate are due on the same ticks, and share an encoding."""

    def __init__(self, stage_rate: float) -> None:
        self.cut = False  # in any frame since the last one sent
        self._stage_rate, self._ticks_apart = stage_rate, 1.0
        self._sent_beat: int | None = None
        self._owed_beat: int | None = None

    def set_rate(self, rate: float | None) -> None:
        self._ticks_apart = max(1.0, self._stage_rate / rate) if rate else 1.0
        self._owed_beat = None
        self.hasten()

    def hasten(self) -> None:
        self._sent_beat = None

    def misses(self, cached: CachedFrame) -> bool:
        """Whether this new frame replaces one that was due, and was never sent."""
        owed = self._owed_beat
        self._owed_beat = self._beat(cached)
        return owed not in (None, self._owed_beat, self._sent_beat)

    def is_due(self, cached: CachedFrame) -> bool:
        return self.cut or self._beat(cached) != self._sent_beat

    def send(self, cached: CachedFrame) -> bool:
        """Whether that frame is to be flagged as a cut."""
        cut = self.cut
        self.cut = False
        self._sent_beat = self._beat(cached)
        return cut

    def _beat(self, cached: CachedFrame) -> int:
        return int(cached.number / self._ticks_apart)


class ClientQueue:
    """What one client has yet to be sent: the newest frame, a bounded queue of events, and its sound."""

    def __init__(
        self,
        broadcaster: "Broadcaster",
        acks: bool = False,
        audio: bool = False,
        compact: bool = False,
        subscription: Subscription = EVERYTHING,
    ) -> None:
        self._broadcaster, self._acks, self._compact = broadcaster, acks, compact
        self._feed = SoundCursor(broadcaster.soundtrack, audio)
        self._unanswered = self.dropped_frames = 0
        self._is_sending = True
        self._has_answered = False  # a client that only sends cues never does, and misses nothing
        self._events: deque[str] = deque(maxlen=MAX_QUEUED_EVENTS)
        self._dropped_events = 0
        self._news = asyncio.Event()
        self._pace, self._others_pace = SendPace(broadcaster.rate), SendPace(broadcaster.rate)
        self.subscribe(subscription)
        self.show(broadcaster.latest)

    def subscribe(self, subscription: Subscription) -> None:
        self.heard = subscription.heard
        self._selection = self._broadcaster.selection(subscription.actors, subscription.others)
        self._pace.set_rate(subscription.rate)
        self._others_pace.set_rate(subscription.others_rate)
        self._news.set()

    def show(self, cached: CachedFrame) -> None:
        # Two frames can also come together because the server was held up, which is not the client's doing.
        is_behind = self._is_sending or (self._has_answered and self._unanswered >= MAX_UNANSWERED_FRAMES)
        if self._pace.misses(cached) and is_behind:
            self.dropped_frames += 1
            counters.dropped_frames.inc()
        self._pace.cut |= cached.frame.cut
        self._others_pace.cut |= cached.frame.cut
        self._news.set()

    def tell(self, events: Sequence[str]) -> None:
        if (excess := len(self._events) + len(events) - MAX_QUEUED_EVENTS) > 0:
            self._dropped_events += excess
            counters.dropped_events.inc(excess)
        self._events.extend(events)
        self._news.set()

    def acknowledge(self) -> None:
        self._unanswered = max(0, self._unanswered - 1)
        self._has_answered = True
        self._news.set()

    async def messages(self) -> AsyncIterator[str | bytes]:
        """The client's whole stream. Each message is chosen only when the one before has been sent."""
        self._selection.follow(self._broadcaster.latest)
        announced = self._selection.listing
        yield wire.encode_hello(self._broadcaster.rate, announced, self._compact)
        while True:
            self._news.clear()
            # Taken together, so that neither events nor frames can starve the other.
            cached = self._broadcaster.latest
            events = self._take_events()
            messages: list[str | bytes] = [*events, *self._feed.messages(cached.frame.time, self.heard)]
            self._selection.follow(cached)
            if self._selection.listing is not announced:
                announced = self._selection.listing
                messages.insert(0, self._selection.cast(self._compact))
                # The frames that the client holds are of no use with this cast.
                self._pace.hasten()
                self._others_pace.hasten()
            for message in messages + self._take_frames(cached):
                yield message
            self._is_sending = False
            await self._news.wait()
            self._is_sending = True

    def _take_frames(self, cached: CachedFrame) -> list[bytes]:
        if self._unanswered >= MAX_UNANSWERED_FRAMES or not self._pace.is_due(cached):
            return []
        self._unanswered += self._acks
        frames = [self._selection.frame(self._pace.send(cached))]
        if self._selection.moves_others and self._others_pace.is_due(cached):
            frames.insert(0, self._selection.others(self._others_pace.send(cached)))
        return frames

    def _take_events(self) -> list[str]:
        events = list(self._events)
        if self._dropped_events:
            events.insert(0, wire.encode_event({"event": "events.dropped", "count": self._dropped_events}))
        self._events.clear()
        self._dropped_events = 0
        return events


class Broadcaster:
    """All that the event loop knows of the stage, and everyone who is watching it."""

    def __init__(
        self, rate: float, first: Frame, wall_clock_s: float, soundtrack: Soundtrack | None = None
    ) -> None:
        self.rate = rate
        self.clients: set[ClientQueue] = set()
        self.avatars: dict[str, Avatar] = {}  # by hash. They stay, for a client that is a cast behind.
        self.latest = CachedFrame(first, wall_clock_s, self._new_bill(first.cast))
        self.soundtrack = soundtrack or Soundtrack()
        self.soundtrack.follow(first)
        self._selections: WeakValueDictionary[tuple[frozenset[str] | None, Others], Selection]
        self._selections = WeakValueDictionary()

    def selection(self, actors: frozenset[str] | None, others: Others) -> Selection:
        selection = self._selections.get((actors, others)) or Selection(actors, others, self.latest)
        self._selections[actors, others] = selection
        return selection

    def publish(self, frame: Frame, wall_clock_s: float) -> None:
        cast_index = self.latest.cast_index
        if frame.cast.revision != cast_index.cast.revision:
            cast_index = self._new_bill(frame.cast)
        self.latest = CachedFrame(frame, wall_clock_s, cast_index, self.latest.number + 1)
        self.soundtrack.follow(frame)
        self.tell([*wire.silences(frame), *frame.events])
        for client in self.clients:
            client.show(self.latest)

    def tell(self, events: Sequence[Event]) -> None:
        told: dict[frozenset[str] | None, list[str]] = {}
        for client in self.clients if events else ():
            if (heard := client.heard) not in told:
                told[heard] = [wire.encode_event(event) for event in events if concerns(event, heard)]
            client.tell(told[heard])

    def refusal(self, error: BaseException) -> Event:
        reason = {"reason": "interrupted"} if isinstance(error, Overtaken) else {}
        return {"time": self.latest.frame.time, "event": "cue.failed", **reason, "error": str(error)}

    def _new_bill(self, cast: Cast) -> CastIndex:
        self.avatars |= {member.avatar.sha256: member.avatar for member in cast.members}
        return CastIndex(cast)
