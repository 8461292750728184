"""The client for asyncio. The blocking one runs this on a thread."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Generator, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Self

from offbook._cues import ActorCues, StageCues
from offbook._errors import CueFailed, Disconnected, Refused
from offbook._frames import Frame
from offbook._launching import Show, child_server
from offbook._streams import FRAME_BACKLOG, AsyncStream, EventStream, FrameStream
from offbook._types import OTHERS_RATE, Cue, Event, Events, Others

if TYPE_CHECKING:
    from offbook._link import Link


class AsyncSent:
    """Cues on their way. Await it to know that the stage took them, or `wait()` to know that they ended."""

    def __init__(self, link: Link, cues: Sequence[Cue]) -> None:
        self._cues = [link.label(cue) for cue in cues]
        self.ids: list[str | int] = [cue["id"] for cue in self._cues]
        self._taken = link.send(self._cues)

    def __await__(self) -> Generator[Any, None, Self]:
        yield from asyncio.shield(self._taken).__await__()
        return self

    @property
    def id(self) -> str | int:
        """Of the last cue."""
        return self.ids[-1]

    @property
    def done(self) -> bool:
        """Whether all have ended, well or badly."""
        taken = self._taken
        return taken.done() and (bool(taken.exception()) or all(end.done() for end in taken.result()))

    async def wait(self, timeout: float | None = None) -> Event:
        """The last cue's `cue.done`, once all have ended. Running out of time does not stop them."""
        endings = await asyncio.shield(self._taken)
        try:
            async with asyncio.timeout(timeout):
                events = [_well_ended(await asyncio.shield(ending)) for ending in endings]
        except TimeoutError:
            late = next((cue for cue, end in zip(self._cues, endings, strict=True) if not end.done()), None)
            if late is None:  # they ended in the same instant
                return await self.wait()
            raise TimeoutError(f'"{late["cue"]}" has not ended after {timeout:g} s. It goes on.') from None
        return events[-1]


def _well_ended(event: Event | str) -> Event:
    if isinstance(event, str):
        raise Disconnected(event)
    if event["event"] == "cue.failed":
        raise CueFailed(event)
    return event


class AsyncActor(ActorCues[AsyncSent]):
    """One name on a stage, whether or not it has entered."""

    def __init__(self, stage: AsyncStage, name: str) -> None:
        self.name, self._stage = name, stage

    async def state(self) -> dict[str, Any]:
        """Its position, mood, emotions, actions and the rest, as `GET /api/actors/NAME` gives them."""
        return dict(await self._stage._link.get("actors", self.name))

    async def why(self, about: str = "") -> list[str]:
        """Sentences that lead from an emotion or an action, by default the chief one, to its cause."""
        query = {"about": about} if about else {}
        return list((await self._stage._link.get("actors", self.name, "why", **query))["because"])

    def _send(self, cue: Cue) -> AsyncSent:
        return self._stage.send({**cue, "actor": self.name})


class AsyncStage(StageCues[AsyncSent]):
    """A running server. `stage["ada"]` is an actor."""

    def __init__(self, link: Link) -> None:
        self.url, self.rate, self.channels = link.url, link.rate, link.channels
        self._link = link

    def __getitem__(self, name: str) -> AsyncActor:
        return AsyncActor(self, name)

    __iter__ = None  # or `"ada" in stage` would try stage[0], stage[1] and so on for ever

    @property
    def connected(self) -> bool:
        return not self._link.trouble

    def send(self, cues: Cue | Sequence[Cue]) -> AsyncSent:
        """A cue as a dict, or a list of them, which is taken on one tick, whole or not at all."""
        batch: list[Any] = list(cues) if isinstance(cues, list | tuple) else [cues]
        if not batch:
            raise Refused("There is no cue in this list.")
        return AsyncSent(self._link, batch)

    async def actors(self) -> list[AsyncActor]:
        """Those on stage, by their ids."""
        return [self[actor["id"]] for actor in await self.get("actors")]

    async def status(self) -> dict[str, Any]:
        """The stage's `time`, `tick` and health."""
        return dict(await self.get("status"))

    async def get(self, route: str, **query: str) -> Any:
        """The JSON at any route under /api, such as "library" or "takes"."""
        return await self._link.get(*route.strip("/").split("/"), **query)

    def events(self, *names: str, timeout: float | None = None) -> AsyncStream[Event]:
        """Events from now on: all, or those such as "speech.word" or "speech". `timeout` is for each."""
        return self._link.open(EventStream(names, timeout))

    async def subscribe(
        self,
        actors: str | Iterable[str] | None = None,
        *,
        rate: float | None = None,
        others: Others = "none",
        others_rate: float = OTHERS_RATE,
        events: Events = "all",
    ) -> list[str]:
        """Later frames hold only these actors, at most `rate` times a second. Gives the absent ones."""
        names = [actors] if isinstance(actors, str) else None if actors is None else list(actors)
        rest = {"others": others, "others_rate": others_rate, "events": events}
        return await self._link.subscribe({"actors": names, "rate": rate, **rest})

    def frames(self, *, backlog: int = FRAME_BACKLOG, timeout: float | None = None) -> AsyncStream[Frame]:
        """Frames from now on. A reader that is more than `backlog` behind loses the oldest."""
        return self._link.open(FrameStream(self.channels, backlog, timeout))

    async def frame(self) -> Frame:
        """The next frame."""
        async for frame in self.frames(backlog=1):
            return frame
        raise Disconnected(self._link.trouble)

    def _send(self, cue: Cue) -> AsyncSent:
        return self.send(cue)


@asynccontextmanager
async def connect_async(url: str | None = None, *, token: str | None = None) -> AsyncIterator[AsyncStage]:
    """As `connect`, for `async with`."""
    from offbook._link import linked  # aiohttp is slow to import

    async with linked(url, token) as link:
        yield AsyncStage(link)


@asynccontextmanager
async def launch_async(
    show: Show = None, *, browser: bool = False, options: Sequence[str] = ()
) -> AsyncIterator[AsyncStage]:
    """As `launch`, for `async with`."""
    async with child_server(show, browser, options) as url, connect_async(url) as stage:
        yield stage
