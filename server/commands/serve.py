"""The command that runs the live server. It imports what it needs when it runs, so that --help is quick."""

import gc
import ipaddress
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

from typer import Argument, Option

from server.commands.console import CommandError, compile_with_progress, console
from server.net.guard import Guard, Network, guard_for
from server.net.ports import open_http_port, open_osc_port

if TYPE_CHECKING:
    from server.net.vmc.targets import Target


def serve(
    show_path: Annotated[
        Path | None, Argument(metavar="[SHOW]", help="A show (.toml); else the welcome show.")
    ] = None,
    host: Annotated[str, Option(help="The address to listen on; 0.0.0.0 for all.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="For the page and the API; 0 for any.")] = 8760,
    osc_port: Annotated[int, Option(min=0, max=65535, help="For OSC cues; 0 for any.")] = 8761,
    rate: Annotated[int, Option(min=10, max=240, help="Frames a second.")] = 60,
    seed: Annotated[
        int | None, Option(min=0, max=2**63 - 1, help="Another seed, another performance.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open the page.")] = False,
    vmc: Annotated[
        list[str] | None,
        Option(metavar="ACTOR=HOST:PORT", help="Stream an actor over VMC. May end in ,face=vrm0 or vrm1."),
    ] = None,
    token: Annotated[
        str | None, Option(envvar="OFFBOOK_TOKEN", help="What clients must give; made up beyond loopback.")
    ] = None,
    osc_allow: Annotated[
        list[str] | None, Option(metavar="ADDRESS", help="Admit OSC from this address or network.")
    ] = None,
) -> None:
    """Run a live stage: a page to watch, cues over HTTP, WebSocket and OSC, and streams to engines."""
    from server.net import stopping

    stopping.leave_at_once_on_signal()
    gc.disable()  # until the stage is on air, since collecting would only slow the imports
    with ExitStack() as stack:
        # All that the user could have got wrong comes before the compile.
        osc_senders = [_network(text) for text in osc_allow or ()]
        http = stack.enter_context(open_http_port(host, port))
        osc = stack.enter_context(open_osc_port(host, osc_port))
        guard = guard_for(host, http.getsockname()[0], token, osc_senders)

        from server.net.live import on_air
        from server.net.log import log_to_console
        from server.net.ticker import LiveStage
        from server.net.vmc.sender import VmcSender
        from server.net.vmc.targets import parse_targets
        from server.stage.show import WELCOME_SHOW, read_show

        show = read_show(show_path or WELCOME_SHOW)
        targets = parse_targets([*show.vmc, *(vmc or ())])
        outputs = [stack.enter_context(closing(VmcSender(target))).send for target in targets]

        stopping.run_interruptibly(compile_with_progress)
        log_to_console()
        stage = LiveStage(show.seed if seed is None else seed, rate, show.library)
        stage.take(show.cues)
        url = _page_url(http.getsockname()[0], http.getsockname()[1], guard.token)

        def welcome() -> None:
            _announce(url, osc.getsockname()[1], guard, targets)
            if not no_browser:
                _open_browser(url)

        stopping.serve_until_signal(on_air(stage, http, osc, guard, outputs), welcome)


def _network(text: str) -> Network:
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        raise CommandError(
            f'--osc-allow takes an address or a network, such as 192.168.1.0/24, not "{text}".'
        ) from None


def _page_url(address: str, port: int, token: str | None) -> str:
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    host = f"[{address}]" if ":" in address else address
    return f"http://{host}:{port}/" + (f"?{urlencode({'token': token})}" if token else "")


def _announce(url: str, osc_port: int, guard: Guard, targets: "list[Target]") -> None:
    lines = [f"Offbook is live at {url}", f"OSC cues: UDP port {osc_port}"]
    if guard.exposed:
        senders = ", ".join(map(str, guard.osc_senders)) or "no other machine (see --osc-allow)"
        lines.append(f"Other machines need the token {guard.token}. OSC is admitted from {senders}.")
    lines += [f"VMC: {t.actor} to {t.host}:{t.port}, with {t.face} face names" for t in targets]
    if targets:
        lines.append("VMC carries bone lengths, so the receiver's avatar may take our actor's proportions.")
    console.print("\n".join([*lines, "Press Ctrl-C to stop."]))


def _open_browser(url: str) -> None:
    import webbrowser

    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
