"""Takes cues from OSC, a tick's share at a time. It has no replies: refusals go to the console and /ws."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Hashable
from typing import Any

from cachetools import TTLCache

from common.errors import UserError
from server.cues import Cue, Panic
from server.live.network.guard import Guard
from server.live.osc.addresses import cues_of
from server.live.osc.echo import Echo
from server.live.osc.inbox import Inbox
from server.live.osc.packets import address_of, read_message, split_packet
from server.live.osc.patterns import expand
from server.live.stream.broadcaster import Broadcaster
from server.live.tick import counters
from server.live.tick.ticker import Overtaken, Ticker

SHOWN_ADDRESS_LENGTH = 100
# OSC's share of a tick. HTTP and WebSocket cues never wait behind more than this.
CUES_A_TICK, PARSING_A_TICK_S = 64, 0.004
ID_WINDOW_S, MAX_IDS = 5.0, 10_000
REFUSALS_A_SECOND = 20

Addressed = tuple[str, list[Cue]]  # a plain address, and its cues
log = logging.getLogger(__name__)


class OscReceiver(asyncio.DatagramProtocol):
    def __init__(self, ticker: Ticker, broadcaster: Broadcaster, guard: Guard, echo: Echo) -> None:
        self._ticker, self._broadcaster, self._guard, self._echo = ticker, broadcaster, guard, echo
        self._inbox = Inbox()
        self._due: deque[Addressed] = deque()  # of the message in hand
        self._ids: TTLCache[str, bool] = TTLCache(MAX_IDS, ID_WINDOW_S)
        self._refusals_s: deque[float] = deque(maxlen=REFUSALS_A_SECOND)
        self._panics = 0
        # Since the stage last caught up.
        self._keys: set[Hashable] = set()
        self._cues, self._parsing_s, self._awaiting_tick = 0, 0.0, False

    def datagram_received(self, data: bytes, addr: tuple[Any, ...]) -> None:
        if self._guard.allows_osc(sender := addr[0]):
            self.receive(data, sender)
        else:
            log.warning("OSC from %s is ignored. To admit it, add --osc-allow %s", sender, sender)

    def receive(self, data: bytes, sender: str) -> None:
        """From a sender that has been admitted."""
        self._heed_panic()
        try:
            for packet in list(split_packet(data)):
                if not (self._echo.absorbs(packet, sender) or self._panics_at(packet)):
                    self._inbox.put(packet)
        except UserError as error:
            self._refuse("packet", error)
        except Exception:
            # On Windows, asyncio would stop reading the port.
            log.exception("A fault in Offbook cost an OSC packet.")
        self._hand_over()

    def _panics_at(self, packet: bytes) -> bool:
        """A panic waits for nothing."""
        try:
            parsed = self._parse(packet) if b"panic" in packet else []
        except UserError:
            return False  # it will be refused in its turn
        match parsed:
            case [(_, [Panic(at=None), *_])]:
                for address, cues in self._without_repeats(parsed):
                    self._send(address, cues)
                self._heed_panic()
                return True
        return False

    def _heed_panic(self) -> None:
        """By whichever protocol it comes, it cancels what waits here."""
        if self._panics != self._ticker.panics:
            self._panics = self._ticker.panics
            self._inbox = Inbox()
            self._cues = 0
            self._due.clear()
            self._keys.clear()

    def _hand_over(self) -> None:
        while self._cues < CUES_A_TICK:
            if self._due:
                self._send(*self._due.popleft())
            elif (
                self._inbox
                and self._parsing_s < PARSING_A_TICK_S
                and self._inbox.next_key() not in self._keys
            ):
                self._keys.add(self._inbox.next_key())
                began_s = time.perf_counter()
                self._prepare(self._inbox.take())
                self._parsing_s += time.perf_counter() - began_s
            else:
                break
        if (self._keys or self._cues) and not self._awaiting_tick:
            self._awaiting_tick = True
            self._ticker.ask(lambda stage: None).add_done_callback(self._begin_tick)

    def _begin_tick(self, ticked: asyncio.Future[None]) -> None:
        ticked.exception()  # a full queue is told of by the cues that it refuses
        self._keys = set()
        self._cues = 0
        self._parsing_s = 0.0
        self._awaiting_tick = False
        self._heed_panic()
        self._hand_over()

    def _prepare(self, packet: bytes) -> None:
        try:
            self._due += self._without_repeats(self._parse(packet))
        except UserError as error:
            self._refuse(address_of(packet), error)
        except Exception:
            log.exception("A fault in Offbook cost an OSC message.")

    def _parse(self, packet: bytes) -> list[Addressed]:
        message = read_message(packet)
        cast_index = self._broadcaster.latest.cast_index
        addresses = expand(message.address, cast_index.cast)
        return [(plain, cues_of(message._replace(address=plain), cast_index.ids)) for plain in addresses]

    def _without_repeats(self, parsed: list[Addressed]) -> list[Addressed]:
        """The cues of one message may share an id, so they are all judged before any is remembered."""
        fresh = [
            (plain, [cue for cue in cues if cue.id is None or str(cue.id) not in self._ids])
            for plain, cues in parsed
        ]
        self._ids.update((str(cue.id), True) for _, cues in fresh for cue in cues if cue.id is not None)
        return [(plain, cues) for plain, cues in fresh if cues]

    def _send(self, address: str, cues: list[Cue]) -> None:
        def answered(taken: asyncio.Future[None]) -> None:
            if (error := taken.exception()) and not isinstance(error, Overtaken):
                self._refuse(address, error)
                for cue in cues:  # it has not run, so it may be sent again
                    self._ids.pop(str(cue.id), None)

        self._cues += len(cues)
        self._ticker.take(cues).add_done_callback(answered)

    def _refuse(self, what: str, error: BaseException) -> None:
        counters.osc_refusals.inc()
        now_s = time.monotonic()
        told_s = self._refusals_s
        if len(told_s) == REFUSALS_A_SECOND and now_s - told_s[0] < 1:
            return
        told_s.append(now_s)
        # Text from the network must not steer the terminal.
        text = "".join(c if c.isprintable() else "?" for c in f"OSC {what[:SHOWN_ADDRESS_LENGTH]}: {error}")
        log.warning("%s", text)
        self._broadcaster.tell([self._broadcaster.refusal(UserError(text))])
