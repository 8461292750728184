"""Takes cues from the OSC port. OSC has no replies, so refusals go to the console and to /ws."""

import asyncio
from typing import Any

from server.net.audience import Audience
from server.net.guard import Guard
from server.net.log import sparing_logger
from server.net.osc.addresses import cues_of
from server.net.osc.packets import read_message, split_packet
from server.net.ticker import Ticker
from server.stage.cues import CueError

SHOWN_ADDRESS_LENGTH = 100

log = sparing_logger(__name__)


class OscDoor(asyncio.DatagramProtocol):
    def __init__(self, ticker: Ticker, audience: Audience, guard: Guard) -> None:
        self._ticker, self._audience, self._guard = ticker, audience, guard

    def datagram_received(self, data: bytes, addr: tuple[Any, ...]) -> None:
        sender = addr[0]
        if not self._guard.allows_osc(sender):
            log.warning("OSC from %s is ignored. To admit it, add --osc-allow %s", sender, sender)
            return
        try:
            for packet in list(split_packet(data)):
                self._take(packet)
        except CueError as error:
            self._refuse("packet", error)
        except Exception:
            # On Windows, asyncio would stop reading the port.
            log.exception("A fault in Offbook cost an OSC packet.")

    def _take(self, packet: bytes) -> None:
        address = packet.partition(b"\0")[0][:SHOWN_ADDRESS_LENGTH].decode(errors="replace")
        try:
            if cues := cues_of(read_message(packet), self._audience.latest.bill.ids):
                taking = self._ticker.take(cues)
                taking.add_done_callback(lambda taken: self._refuse(address, taken.exception()))
        except CueError as error:
            self._refuse(address, error)

    def _refuse(self, what: str, error: BaseException | None) -> None:
        if error:
            # Text from the network must not steer the terminal.
            text = "".join(c if c.isprintable() else "?" for c in f"OSC {what}: {error}")
            log.warning("%s", text)
            self._audience.tell([self._audience.refusal(CueError(text))])
