"""The options and the start-up that `serve` and `play` share. An output that is added here serves both."""

import functools
import gc
import inspect
import ipaddress
import threading
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, ExitStack, closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlencode

from typer import Option

from common.errors import UserError
from server.cli.console import console
from server.live.log import can_be_added_to, keeping_log
from server.live.network.guard import Network, guard_for
from server.live.network.ports import open_http_port, open_osc_port

if TYPE_CHECKING:
    from server.live.tick.ticker import Source, Ticker
    from server.live.tracking.trackers import Trackers
    from server.shows.show import Show

Host = Annotated[str, Option(help="The address to listen on; 0.0.0.0 for all.")]
Port = Annotated[int, Option(min=0, max=65535, help="For the page and the API; 0 for any.")]
Token = Annotated[
    str | None, Option(envvar="OFFBOOK_TOKEN", help="What clients must give; made up beyond loopback.")
]
OscAllow = Annotated[
    list[str] | None, Option(metavar="ADDRESS", help="Admit OSC from this address or network.")
]


class LogLevel(StrEnum):
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


@dataclass
class ServerOptions:
    host: Host = "127.0.0.1"
    port: Port = 8760
    osc_port: Annotated[int, Option(min=0, max=65535, help="For OSC cues; 0 for any.")] = 8761
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open the page.")] = False
    vmc: Annotated[
        list[str] | None,
        Option(metavar="ACTOR=HOST:PORT", help="Stream an actor over VMC. May add ,avatar=FILE.vrm."),
    ] = None
    livelink: Annotated[
        list[str] | None,
        Option(metavar="ACTOR=HOST:PORT", help="Stream a face to Unreal as Live Link Face does; port 11111."),
    ] = None
    osc_out: Annotated[
        list[str] | None, Option(metavar="[ACTOR=]HOST:PORT", help="Stream the stage as plain OSC.")
    ] = None
    osc_echo: Annotated[
        list[str] | None,
        Option(metavar="[ACTOR=]HOST:PORT", help="Tell a control surface where its faders stand."),
    ] = None
    oscquery_port: Annotated[
        int | None, Option(min=0, max=65535, help="Describe the OSC addresses on this port; 0 for any.")
    ] = None
    sound: Annotated[
        list[str] | None,
        Option(
            metavar="[ACTOR=]DEVICE", help="Play speech on a device, such as default. May add ,delay=0.1."
        ),
    ] = None
    token: Token = None
    osc_allow: OscAllow = None
    log_level: Annotated[LogLevel, Option(case_sensitive=False, help="The least that is logged.")] = (
        LogLevel.INFO
    )
    log_file: Annotated[Path | None, Option(metavar="FILE", help="Add the log to this file too.")] = None


class Endpoints:
    """The ports and outputs. They open before any slow work, so that a mistake in them is told at once."""

    def __init__(self, options: ServerOptions, stack: ExitStack) -> None:
        from server.base.overwriting import OutputGuard

        self.stack = stack  # closed after the last tick
        self._options = options
        self.output_guard = stack.enter_context(OutputGuard().watching())
        osc_senders = [osc_network(text) for text in options.osc_allow or ()]
        self._http = stack.enter_context(open_http_port(options.host, options.port))
        self._osc = stack.enter_context(open_osc_port(options.host, options.osc_port))
        self._guard = guard_for(options.host, self._http.getsockname()[0], options.token, osc_senders)
        self.notices: list[str] = []  # printed with the address
        self._trackers: Trackers | None = None
        self._query = None
        if (port := options.oscquery_port) is not None:
            self._query = stack.enter_context(open_http_port(options.host, port, "--oscquery-port"))
            self.notices.append(f"OSCQuery: TCP port {self._query.getsockname()[1]}")

    def open_outputs(self, rate: float, show: "Show | None" = None) -> None:
        """The log's file is among them, so the inputs must have been read."""
        from server.live.output_manager import OutputManager

        self._outputs = self.stack.enter_context(closing(OutputManager(rate)))
        for kind, target in show.outputs if show else ():
            self._outputs.add(kind, target, show and show.folder)
        options = self._options
        given = {
            "vmc": options.vmc,
            "livelink": options.livelink,
            "osc": options.osc_out,
            "echo": options.osc_echo,
            "sound": options.sound,
        }
        for kind, targets in given.items():
            for target in targets or ():
                self._outputs.add(kind, target, Path())
        self.output_guard.remember_inputs()
        self._open_log()
        self.notices += [line.output.label for line in self._outputs.open]
        if any(line.kind == "vmc" and "avatar" not in line.written for line in self._outputs.open):
            self.notices.append(
                "VMC carries the proportions of the body that the actor wears. "
                "If the receiver has another, add ,avatar=FILE.vrm."
            )

    def open_tracking(self, wishes: list[tuple[str, str]]) -> "Trackers":
        from server.live.tracking.trackers import Trackers

        self._trackers = self.stack.enter_context(closing(Trackers(self._options.host, self._guard)))
        for kind, written in wishes:
            self._trackers.add(kind, written)
        self.notices += self._trackers.notices()
        return self._trackers

    def run(self, source: "Source", takes: Path | None) -> None:
        """Until a signal. `takes` is the folder that the API lists."""
        from server.live import stopping

        stopping.serve_until_signal(self._on_air(source, takes), self._welcome)

    def _open_log(self) -> None:
        level, path = self._options.log_level, self._options.log_file
        try:
            if path:
                self.output_guard.check_not_input(path)
                if not can_be_added_to(path):
                    raise UserError(f"{path} is not a log. Give --log-file another name.")
            self.stack.enter_context(keeping_log(level, path, self._guard.token))
        except OSError as error:
            raise UserError(f"The log cannot be written to {path} ({error.strerror}).") from None
        if path:
            self.output_guard.protect(path)

    def _on_air(self, source: "Source", takes: Path | None) -> AbstractAsyncContextManager["Ticker"]:
        from server.live.serving import on_air

        return on_air(
            source, self._http, self._osc, self._guard, self._outputs, takes, self._trackers, self._query
        )

    def _welcome(self) -> None:
        guard = self._guard
        url = page_url(self._http.getsockname()[0], self._http.getsockname()[1], guard.token)
        lines = [f"Offbook is live at {url}", f"OSC cues: UDP port {self._osc.getsockname()[1]}"]
        if guard.exposed:
            senders = ", ".join(map(str, guard.osc_senders)) or "no other machine (see --osc-allow)"
            lines.append(f"Other machines need the token {guard.token}. OSC is admitted from {senders}.")
        console.print("\n".join([*lines, *self.notices, "Press Ctrl-C to stop."]))
        if not self._options.no_browser:
            _open_browser(url)


def with_server_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the server's options to a command's own, and passes the open endpoints as its first argument."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = inspect.signature(ServerOptions).parameters

    @functools.wraps(command)
    def run(**options: Any) -> None:
        from server.live import stopping

        stopping.leave_at_once_on_signal()
        gc.disable()  # until the stage is on air, since collecting would only slow the imports
        with ExitStack() as stack:
            command(
                Endpoints(ServerOptions(**{name: options.pop(name) for name in shared}), stack), **options
            )

    # Typer reads a command's options from these two.
    parameters = [*own, *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def osc_network(text: str) -> Network:
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        raise UserError(
            f'--osc-allow takes an address or a network, such as 192.168.1.0/24, not "{text}".'
        ) from None


def page_url(address: str, port: int, token: str | None) -> str:
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    host = f"[{address}]" if ":" in address else address
    return f"http://{host}:{port}/" + (f"?{urlencode({'token': token})}" if token else "")


def _open_browser(url: str) -> None:
    import webbrowser

    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
