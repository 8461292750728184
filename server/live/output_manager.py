"""The outputs that are open. They can come and go while the tick runs, and a fault in one costs only it."""

import logging
import threading
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from common.errors import UserError
from common.suggest import suggest
from server.live.network.ports import AddressError
from server.live.osc.surface import EchoOutput
from server.live.outputs.live_link import LiveLinkStream
from server.live.outputs.osc import OscStream
from server.live.outputs.targets import EchoTarget, LiveLinkTarget, OscTarget, VmcTarget, parse_target
from server.live.outputs.udp import Stream, UdpOutput
from server.live.outputs.vmc import VmcStream
from server.live.sound.device import SoundOutput
from server.live.sound.targets import parse_sound_target
from server.stage.frame import Frame

MAX_OUTPUTS = 256
KINDS = {"vmc": "VMC", "livelink": "Live Link Face", "osc": "OSC", "echo": "OSC echo", "sound": "Sound"}

log = logging.getLogger(__name__)


class Output(Protocol):
    label: str
    is_muted: bool  # it follows the frames, and lets nothing out

    def send(self, frame: Frame) -> None: ...
    def status(self) -> dict[str, Any]: ...
    def close(self) -> None: ...


class OpenOutput(NamedTuple):
    number: int
    kind: str
    written: str
    target: object
    output: Output

    def describe(self) -> dict[str, Any]:
        about = {"id": self.number, "kind": self.kind, "target": self.written, "label": self.output.label}
        return about | self.output.status()


class OutputManager:
    def __init__(self, rate: float) -> None:
        self.open: tuple[OpenOutput, ...] = ()  # replaced whole, so that any thread can read it
        self.is_muted: Callable[[], bool] = lambda: False  # asked on each tick
        self._rate = rate
        self._numbers = count(1)
        self._changing, self._sending = threading.Lock(), threading.Lock()

    def add(self, kind: str, written: str, folder: Path | None) -> OpenOutput:
        """It may look up a host, read an avatar or open a device, so not on the tick."""
        if kind not in KINDS:
            raise AddressError(f'There is no kind of output "{kind[:40]}". {suggest(kind, KINDS)}')
        with self._changing:
            try:
                target, open_output = self._read(kind, written, folder)
                if same := next(
                    (opened for opened in self.open if (opened.kind, opened.target) == (kind, target)), None
                ):
                    return same
                if len(self.open) >= MAX_OUTPUTS:
                    raise AddressError(f"At most {MAX_OUTPUTS} outputs can be open. Remove one.")
                opened = OpenOutput(next(self._numbers), kind, written.strip(), target, open_output())
                self._refuse_a_clash(opened.output)
            except UserError as error:
                raise AddressError(
                    f'{KINDS[kind]} output "{written[:200]}": {error}', kind, written
                ) from None
            self.open += (opened,)
            log.info("%s is open.", opened.output.label)
            return opened

    def remove(self, number: int) -> OpenOutput | None:
        with self._changing:
            gone = next((opened for opened in self.open if opened.number == number), None)
            self.open = tuple(opened for opened in self.open if opened is not gone)
        if gone:
            with self._sending:  # the tick may be in the middle of it
                pass
            gone.output.close()
            log.info("%s is closed.", gone.output.label)
        return gone

    def change(self, old: Sequence[tuple[str, str]], new: Sequence[tuple[str, str]], folder: Path) -> None:
        """From one list of kinds and targets to another. Those that are in both play on undisturbed."""
        gone = {(kind, written.strip()) for kind, written in old if (kind, written) not in new}
        for opened in self.open:
            if (opened.kind, opened.written) in gone:
                self.remove(opened.number)
        for kind, written in new:
            if (kind, written) not in old:
                self.add(kind, written, folder)

    def send(self, frame: Frame) -> None:
        is_muted = self.is_muted()
        with self._sending:
            for opened in self.open:
                try:
                    opened.output.is_muted = is_muted
                    opened.output.send(frame)
                except Exception:
                    log.exception("A fault in Offbook cost a frame of %s.", opened.output.label)

    def close(self) -> None:
        for opened in self.open:
            self.remove(opened.number)

    def _read(self, kind: str, written: str, folder: Path | None) -> tuple[object, Callable[[], Output]]:
        if kind == "sound":
            sound = parse_sound_target(written)
            return sound, lambda: SoundOutput(sound)
        if kind == "echo":
            echo = parse_target(EchoTarget, written, folder)
            return echo, lambda: EchoOutput(f"{KINDS[kind]} to {echo.host}:{echo.port}", echo, self._rate)
        target: VmcTarget | LiveLinkTarget | OscTarget
        stream: Stream
        if kind == "vmc":
            stream = VmcStream(target := parse_target(VmcTarget, written, folder))
        elif kind == "livelink":
            stream = LiveLinkStream(target := parse_target(LiveLinkTarget, written, folder), self._rate)
        else:
            stream = OscStream(target := parse_target(OscTarget, written, folder))
        label = f"{KINDS[kind]} of {' and '.join(target.actors) or 'everyone'} to {target.host}:{target.port}"
        return target, lambda: UdpOutput(label, target, stream, self._rate)

    def _refuse_a_clash(self, new: Output) -> None:
        if not isinstance(new, UdpOutput):
            return
        for old in (opened.output for opened in self.open):
            if isinstance(old, UdpOutput) and old.address == new.address and (clash := _clash(old, new)):
                new.close()
                raise AddressError(f"{old.label} is open. {clash}")


def _clash(old: UdpOutput, new: UdpOutput) -> str:
    match old.target, new.target:
        case VmcTarget(), VmcTarget():
            return "A VMC port carries one actor, so give each its own."
        case LiveLinkTarget() as a, LiveLinkTarget() as b if (a.subject or a.actors[0]) == (
            b.subject or b.actors[0]
        ):
            return "Give this one another subject=NAME."
    return ""
