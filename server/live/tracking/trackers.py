"""The ports that trackers send to, and the actors who follow them. Only an option or a show opens one."""

import asyncio
import logging
import socket
import time
from collections.abc import Iterable
from contextlib import AsyncExitStack
from typing import Any

from server.live.network.guard import Guard
from server.live.network.ports import AddressError, open_osc_port
from server.live.tracking.feed import PROTOCOLS, TrackerFeed
from server.live.tracking.follower import Follower
from server.live.tracking.reading import NotTracking
from server.stage.stage import Stage
from server.stage.state.actor import ActorState

log = logging.getLogger(__name__)


class _Port(asyncio.DatagramProtocol):
    def __init__(self, opened: socket.socket, guard: Guard) -> None:
        self.socket = opened
        self.number = opened.getsockname()[1]
        self._guard = guard
        self.feeds: list[TrackerFeed] = []

    def datagram_received(self, data: bytes, addr: tuple[Any, ...]) -> None:
        sender = addr[0]
        now_s = time.perf_counter()
        if not self._guard.allows_osc(sender):
            log.warning("Tracking from %s is ignored. To admit it, add --osc-allow %s", sender, sender)
            return
        try:
            for feed in self.feeds:
                feed.hear(data, sender, now_s)
        except NotTracking as error:
            log.warning("A packet from %s to port %d is ignored. %s", sender, self.number, error)


class Trackers:
    def __init__(self, host: str, guard: Guard) -> None:
        self._host, self._guard = host, guard
        self._ports: list[_Port] = []
        self._feeds: dict[str, list[TrackerFeed]] = {}  # by actor
        self._live: set[TrackerFeed] = set()
        self._followers: dict[
            str, tuple[ActorState, int, Follower]
        ] = {}  # each with whose it is, and since when

    def add(self, kind: str, written: str) -> TrackerFeed:
        try:
            feed = TrackerFeed(kind, written)
            port = self._port_for(feed)
        except AddressError as error:
            raise AddressError(f'{PROTOCOLS[kind]} tracking "{written[:200]}": {error}') from None
        port.feeds.append(feed)
        feeds = self._feeds.setdefault(feed.wish.actor, [])
        feeds.append(feed)
        # A phone sees a face better than a body tracker does, so it comes last and wins.
        feeds.sort(key=lambda feed: feed.kind == "livelink")
        return feed

    def notices(self) -> list[str]:
        return [
            f"{PROTOCOLS[feed.kind]} tracking of {feed.wish.actor}: UDP port {port.number}"
            for port in self._ports
            for feed in port.feeds
        ]

    def status(self) -> list[dict[str, Any]]:
        return [
            {**_about(feed), "port": port.number, "live": feed in self._live, "packets": feed.packets}
            for port in self._ports
            for feed in port.feeds
        ]

    async def listen(self, stack: AsyncExitStack) -> None:
        for port in self._ports:
            transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(
                lambda port=port: port,  # type: ignore[misc]
                sock=port.socket,
            )
            stack.callback(transport.close)

    def close(self) -> None:
        for port in self._ports:
            port.socket.close()

    def drive(self, stage: Stage, now_s: float) -> None:
        """On the tick's thread, just before each step."""
        for who, feeds in self._feeds.items():
            live = [feed for feed in feeds if feed.is_live(now_s)]
            self._tell_changes(stage, feeds, live)
            try:
                self._move(stage, who, live, now_s)
            except Exception:
                log.exception("A fault in Offbook cost a tracked pose of %s.", who)
        stage.tracked = {who: follower.tracked() for who, (_, _, follower) in self._followers.items()}

    def _move(self, stage: Stage, who: str, live: list[TrackerFeed], now_s: float) -> None:
        if who not in stage.world.actors or not (live or who in self._followers):
            self._followers.pop(who, None)
        elif stage.paused:
            self._follower(stage, who).hold()
        else:
            heard_s = [feed.heard_s for feed in live]
            self._follower(stage, who).follow([feed.read() for feed in live], heard_s, now_s)
            if not live:
                del self._followers[who]

    def _follower(self, stage: Stage, who: str) -> Follower:
        state = stage.world.actors[who]
        if not (known := self._followers.get(who)) or known[0] is not state or known[1] != state.entrance:
            known = self._followers[who] = state, state.entrance, Follower(stage.scheduler, who)
        return known[2]

    def _tell_changes(self, stage: Stage, feeds: Iterable[TrackerFeed], live: list[TrackerFeed]) -> None:
        for feed in feeds:
            if (feed in live) != (feed in self._live):
                self._live ^= {feed}
                event = "tracking.started" if feed in live else "tracking.stopped"
                stage.events.append({"time": stage.time, "event": event, **_about(feed)})

    def _port_for(self, feed: TrackerFeed) -> _Port:
        """Several actors can share a port: each then takes its own subject, or they all move alike."""
        shared = next((port for port in self._ports if port.number == feed.wish.port), None)
        if shared and shared.feeds[0].kind != feed.kind:
            raise AddressError(f"That port takes {PROTOCOLS[shared.feeds[0].kind]}. Choose another.")
        if not shared:
            shared = _Port(open_osc_port(self._host, feed.wish.port, f"--track-{feed.kind}"), self._guard)
            self._ports.append(shared)
        return shared


def _about(feed: TrackerFeed) -> dict[str, str]:
    return {"actor": feed.wish.actor, "protocol": feed.kind}
