"""The blocking client: the asyncio one, on a thread of its own."""

from __future__ import annotations

import atexit
from collections.abc import Iterable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import Any, Generic, Self

from offbook._async import AsyncSent, AsyncStage, connect_async, launch_async
from offbook._cues import ActorCues, StageCues
from offbook._frames import Frame
from offbook._launching import Show
from offbook._portal import Portal
from offbook._streams import FRAME_BACKLOG, AsyncStream, Item
from offbook._types import OTHERS_RATE, Cue, Event, Events, Others


class Sent:
    """Cues that the stage has taken."""

    def __init__(self, portal: Portal, sent: AsyncSent) -> None:
        self.id, self.ids = sent.id, sent.ids
        self._portal, self._sent = portal, sent

    @property
    def done(self) -> bool:
        """Whether all have ended, well or badly."""
        return self._sent.done

    def wait(self, timeout: float | None = None) -> Event:
        """The last cue's `cue.done`, once all have ended. Raises CueFailed, or TimeoutError."""
        return self._portal.run(lambda: self._sent.wait(timeout))


class Stream(Generic[Item]):
    """What has come since it was made. It ends when the stage is closed, and raises if the server goes."""

    def __init__(self, portal: Portal, stream: AsyncStream[Item]) -> None:
        self._portal, self._stream = portal, stream

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Item:
        portal, stream = self._portal, self._stream
        item = stream._take() if portal.closed else portal.run(lambda: anext(stream, None))
        if item is None:
            raise StopIteration
        return item

    def drain(self) -> list[Item]:
        """All that has come and not been read, without waiting."""
        return self._stream.drain() if self._portal.closed else self._portal.call(self._stream.drain)


class Actor(ActorCues[Sent]):
    """One name on a stage, whether or not it has entered."""

    def __init__(self, stage: Stage, name: str) -> None:
        self.name, self._stage, self._actor = name, stage, stage._stage[name]

    def __repr__(self) -> str:
        return f"Actor({self.name!r})"

    def state(self) -> dict[str, Any]:
        """Its position, mood, emotions, actions and the rest, as `GET /api/actors/NAME` gives them."""
        return self._stage._portal.run(self._actor.state)

    def why(self, about: str = "") -> list[str]:
        """Sentences that lead from an emotion or an action, by default the chief one, to its cause."""
        return self._stage._portal.run(lambda: self._actor.why(about))

    def _send(self, cue: Cue) -> Sent:
        return self._stage.send({**cue, "actor": self.name})


class Stage(StageCues[Sent]):
    """A running server, from `connect` or `launch`. `stage["ada"]` is an actor. Any thread may use it."""

    def __init__(self, opening: AbstractAsyncContextManager[AsyncStage]) -> None:
        self._portal, self._stack = Portal(), AsyncExitStack()
        atexit.register(self.close)
        try:
            self._stage = self._portal.run(lambda: self._stack.enter_async_context(opening))
        except BaseException:
            self.close()
            raise
        self.url, self.rate, self.channels = self._stage.url, self._stage.rate, self._stage.channels

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getitem__(self, name: str) -> Actor:
        return Actor(self, name)

    __iter__ = None  # as AsyncStage's

    @property
    def connected(self) -> bool:
        return self._stage.connected

    def close(self) -> None:
        """Disconnect, and stop the server if this launched it."""
        atexit.unregister(self.close)
        self._portal.close(self._stack.aclose)

    def send(self, cues: Cue | Sequence[Cue]) -> Sent:
        """A cue as a dict, or a list of them, which is taken on one tick, whole or not at all."""
        return Sent(self._portal, self._portal.run(lambda: self._stage.send(cues)))

    def actors(self) -> list[Actor]:
        """Those on stage, by their ids."""
        return [self[actor.name] for actor in self._portal.run(self._stage.actors)]

    def status(self) -> dict[str, Any]:
        """The stage's `time`, `tick` and health."""
        return self._portal.run(self._stage.status)

    def get(self, route: str, **query: str) -> Any:
        """The JSON at any route under /api, such as "library" or "takes"."""
        return self._portal.run(lambda: self._stage.get(route, **query))

    def events(self, *names: str, timeout: float | None = None) -> Stream[Event]:
        """Events from now on: all, or those such as "speech.word" or "speech". `timeout` is for each."""
        return Stream(self._portal, self._portal.call(lambda: self._stage.events(*names, timeout=timeout)))

    def subscribe(
        self,
        actors: str | Iterable[str] | None = None,
        *,
        rate: float | None = None,
        others: Others = "none",
        others_rate: float = OTHERS_RATE,
        events: Events = "all",
    ) -> list[str]:
        """Later frames hold only these actors, at most `rate` times a second. Gives the absent ones."""
        return self._portal.run(
            lambda: self._stage.subscribe(
                actors, rate=rate, others=others, others_rate=others_rate, events=events
            )
        )

    def frames(self, *, backlog: int = FRAME_BACKLOG, timeout: float | None = None) -> Stream[Frame]:
        """Frames from now on. A reader that is more than `backlog` behind loses the oldest."""
        frames = self._portal.call(lambda: self._stage.frames(backlog=backlog, timeout=timeout))
        return Stream(self._portal, frames)

    def frame(self) -> Frame:
        """The next frame."""
        return self._portal.run(self._stage.frame)

    def _send(self, cue: Cue) -> Sent:
        return self.send(cue)


def connect(url: str | None = None, *, token: str | None = None) -> Stage:
    """A server that is running: by default at OFFBOOK_URL, or else on this machine at the usual port.

    The token is by default the one in `url`, or else OFFBOOK_TOKEN.
    """
    return Stage(connect_async(url, token=token))


def launch(show: Show = None, *, browser: bool = False, options: Sequence[str] = ()) -> Stage:
    """A new server on free ports, which stops with the stage. `options` are those of `offbook serve`."""
    return Stage(launch_async(show, browser=browser, options=options))
