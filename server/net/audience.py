"""Hands frames, events and sound to WebSocket clients, each at its own pace."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Sequence
from functools import cached_property

from server.net import wire
from server.net.sound.soundtrack import Feed, Soundtrack
from server.net.ticker import Overtaken
from server.stage.avatars import Avatar
from server.stage.frame import Cast, Event, Frame

MAX_UNANSWERED_FRAMES = 4
MAX_QUEUED_EVENTS = 20_000


class Bill:
    """A cast, encoded when it is first wanted."""

    def __init__(self, cast: Cast) -> None:
        self.cast = cast

    @cached_property
    def encoded(self) -> str:
        return wire.encode_cast(self.cast)

    @cached_property
    def ids(self) -> set[str]:
        return {member.id for member in self.cast.members}


class Edition:
    """A frame, encoded when it is first wanted."""

    def __init__(self, frame: Frame, wall_clock_s: float, bill: Bill) -> None:
        self.frame, self.wall_clock_s, self.bill = frame, wall_clock_s, bill

    @cached_property
    def encoded(self) -> bytes:
        return wire.encode_frame(self.frame, self.wall_clock_s)


class Seat:
    """What one client has yet to be sent: the newest frame, a bounded queue of events, and its sound."""

    def __init__(self, audience: "Audience", acks: bool = False, audio: bool = False) -> None:
        self._rate, self._latest, self._acks = audience.rate, audience.latest, acks
        self._feed = Feed(audience.soundtrack, audio)
        self._cut = self._latest.frame.cut  # in any frame since the last one sent
        self._unanswered = 0
        self._events: deque[str] = deque(maxlen=MAX_QUEUED_EVENTS)
        self._dropped_events = 0
        self._news = asyncio.Event()

    def show(self, edition: Edition) -> None:
        self._latest = edition
        self._cut |= edition.frame.cut
        self._news.set()

    def tell(self, events: Sequence[str]) -> None:
        self._dropped_events += max(0, len(self._events) + len(events) - MAX_QUEUED_EVENTS)
        self._events.extend(events)
        self._news.set()

    def acknowledge(self) -> None:
        self._unanswered = max(0, self._unanswered - 1)
        self._news.set()

    async def messages(self) -> AsyncIterator[str | bytes]:
        """The client's whole stream. Each message is chosen only when the one before has been sent."""
        announced, sent = self._latest.bill, None
        yield wire.encode_hello(self._rate, announced.cast)
        while True:
            self._news.clear()
            # Taken together, so that neither events nor frames can starve the other.
            edition, events = self._latest, self._take_events()
            messages: list[str | bytes] = [*events, *self._feed.messages(edition.frame.time)]
            if edition.bill is not announced:
                announced = edition.bill
                messages.insert(0, announced.encoded)
            if edition is not sent and self._unanswered < MAX_UNANSWERED_FRAMES:
                messages.append(wire.as_cut(edition.encoded) if self._cut else edition.encoded)
                sent, self._cut = edition, False
                self._unanswered += self._acks
            for message in messages:
                yield message
            await self._news.wait()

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

    def publish(self, frame: Frame, wall_clock_s: float) -> None:
        bill = self.latest.bill
        if frame.cast.revision != bill.cast.revision:
            bill = self._new_bill(frame.cast)
        self.latest = Edition(frame, wall_clock_s, bill)
        self.soundtrack.follow(frame)
        self.tell([*wire.silences(frame), *frame.events])
        for seat in self.seats:
            seat.show(self.latest)

    def tell(self, events: Sequence[Event]) -> None:
        if events and self.seats:
            encoded = [wire.encode_event(event) for event in events]
            for seat in self.seats:
                seat.tell(encoded)

    def refusal(self, error: BaseException) -> Event:
        reason = {"reason": "interrupted"} if isinstance(error, Overtaken) else {}
        return {"time": self.latest.frame.time, "event": "cue.failed", **reason, "error": str(error)}

    def _new_bill(self, cast: Cast) -> Bill:
        self.avatars |= {member.avatar.sha256: member.avatar for member in cast.members}
        return Bill(cast)
