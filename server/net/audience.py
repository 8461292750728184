"""Hands frames, events and sound to WebSocket clients, each at its own pace."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Sequence
from weakref import WeakValueDictionary

from server.net import meters, wire
from server.net.editions import Bill, Edition, Selection
from server.net.sound.soundtrack import Feed, Soundtrack
from server.net.subscriptions import Others, Subscription, concerns
from server.net.ticker import Overtaken
from server.stage.avatars import Avatar
from server.stage.frame import Cast, Event, Frame

MAX_UNANSWERED_FRAMES = 4
MAX_QUEUED_EVENTS = 20_000
EVERYTHING = Subscription()


class Pace:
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

    def misses(self, edition: Edition) -> bool:
        """Whether this new frame replaces one that was due, and was never sent."""
        owed, self._owed_beat = self._owed_beat, self._beat(edition)
        return owed not in (None, self._owed_beat, self._sent_beat)

    def is_due(self, edition: Edition) -> bool:
        return self.cut or self._beat(edition) != self._sent_beat

    def send(self, edition: Edition) -> bool:
        """Whether that frame is to be flagged as a cut."""
        cut, self.cut, self._sent_beat = self.cut, False, self._beat(edition)
        return cut

    def _beat(self, edition: Edition) -> int:
        return int(edition.number / self._ticks_apart)


class Seat:
    """What one client has yet to be sent: the newest frame, a bounded queue of events, and its sound."""

    def __init__(
        self,
        audience: "Audience",
        acks: bool = False,
        audio: bool = False,
        compact: bool = False,
        subscription: Subscription = EVERYTHING,
    ) -> None:
        self._audience, self._acks, self._compact = audience, acks, compact
        self._feed = Feed(audience.soundtrack, audio)
        self._unanswered = self.dropped_frames = 0
        self._is_sending = True
        self._has_answered = False  # a client that only sends cues never does, and misses nothing
        self._events: deque[str] = deque(maxlen=MAX_QUEUED_EVENTS)
        self._dropped_events = 0
        self._news = asyncio.Event()
        self._pace, self._others_pace = Pace(audience.rate), Pace(audience.rate)
        self.subscribe(subscription)
        self.show(audience.latest)

    def subscribe(self, subscription: Subscription) -> None:
        self.heard = subscription.heard
        self._selection = self._audience.selection(subscription.actors, subscription.others)
        self._pace.set_rate(subscription.rate)
        self._others_pace.set_rate(subscription.others_rate)
        self._news.set()

    def show(self, edition: Edition) -> None:
        # Two frames can also come together because the server was held up, which is not the client's doing.
        is_behind = self._is_sending or (self._has_answered and self._unanswered >= MAX_UNANSWERED_FRAMES)
        if self._pace.misses(edition) and is_behind:
            self.dropped_frames += 1
            meters.dropped_frames.inc()
        self._pace.cut |= edition.frame.cut
        self._others_pace.cut |= edition.frame.cut
        self._news.set()

    def tell(self, events: Sequence[str]) -> None:
        if (excess := len(self._events) + len(events) - MAX_QUEUED_EVENTS) > 0:
            self._dropped_events += excess
            meters.dropped_events.inc(excess)
        self._events.extend(events)
        self._news.set()

    def acknowledge(self) -> None:
        self._unanswered, self._has_answered = max(0, self._unanswered - 1), True
        self._news.set()

    async def messages(self) -> AsyncIterator[str | bytes]:
        """The client's whole stream. Each message is chosen only when the one before has been sent."""
        self._selection.follow(self._audience.latest)
        announced = self._selection.listing
        yield wire.encode_hello(self._audience.rate, announced, self._compact)
        while True:
            self._news.clear()
            # Taken together, so that neither events nor frames can starve the other.
            edition, events = self._audience.latest, self._take_events()
            messages: list[str | bytes] = [*events, *self._feed.messages(edition.frame.time, self.heard)]
            self._selection.follow(edition)
            if self._selection.listing is not announced:
                announced = self._selection.listing
                messages.insert(0, self._selection.cast(self._compact))
                # The frames that the client holds are of no use with this cast.
                self._pace.hasten()
                self._others_pace.hasten()
            for message in messages + self._take_frames(edition):
                yield message
            self._is_sending = False
            await self._news.wait()
            self._is_sending = True

    def _take_frames(self, edition: Edition) -> list[bytes]:
        if self._unanswered >= MAX_UNANSWERED_FRAMES or not self._pace.is_due(edition):
            return []
        self._unanswered += self._acks
        frames = [self._selection.frame(self._pace.send(edition))]
        if self._selection.moves_others and self._others_pace.is_due(edition):
            frames.insert(0, self._selection.others(self._others_pace.send(edition)))
        return frames

    def _take_events(self) -> list[str]:
        events = list(self._events)
        if self._dropped_events:
            events.insert(0, wire.encode_event({"event": "events.dropped", "count": self._dropped_events}))
        self._events.clear()
        self._dropped_events = 0
        return events


class Audience:
    """All that the event loop knows of the stage, and everyone who is watching it."""

    def __init__(
        self, rate: float, first: Frame, wall_clock_s: float, soundtrack: Soundtrack | None = None
    ) -> None:
        self.rate = rate
        self.seats: set[Seat] = set()
        self.avatars: dict[str, Avatar] = {}  # by hash. They stay, for a client that is a cast behind.
        self.latest = Edition(first, wall_clock_s, self._new_bill(first.cast))
        self.soundtrack = soundtrack or Soundtrack()
        self.soundtrack.follow(first)
        self._selections: WeakValueDictionary[tuple[frozenset[str] | None, Others], Selection]
        self._selections = WeakValueDictionary()

    def selection(self, actors: frozenset[str] | None, others: Others) -> Selection:
        selection = self._selections.get((actors, others)) or Selection(actors, others, self.latest)
        self._selections[actors, others] = selection
        return selection

    def publish(self, frame: Frame, wall_clock_s: float) -> None:
        bill = self.latest.bill
        if frame.cast.revision != bill.cast.revision:
            bill = self._new_bill(frame.cast)
        self.latest = Edition(frame, wall_clock_s, bill, self.latest.number + 1)
        self.soundtrack.follow(frame)
        self.tell([*wire.silences(frame), *frame.events])
        for seat in self.seats:
            seat.show(self.latest)

    def tell(self, events: Sequence[Event]) -> None:
        told: dict[frozenset[str] | None, list[str]] = {}
        for seat in self.seats if events else ():
            if (heard := seat.heard) not in told:
                told[heard] = [wire.encode_event(event) for event in events if concerns(event, heard)]
            seat.tell(told[heard])

    def refusal(self, error: BaseException) -> Event:
        reason = {"reason": "interrupted"} if isinstance(error, Overtaken) else {}
        return {"time": self.latest.frame.time, "event": "cue.failed", **reason, "error": str(error)}

    def _new_bill(self, cast: Cast) -> Bill:
        self.avatars |= {member.avatar.sha256: member.avatar for member in cast.members}
        return Bill(cast)
