"""The `gateway` command. It imports what it needs when it runs, so that --help is quick."""

import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from server.cli.cluster import USUAL_NATS, Nats, require_cluster_extra
from server.cli.console import console
from server.cli.server_options import Host, Port, Token, page_url
from server.live.log import keeping_log
from server.live.network.guard import Guard, guard_for
from server.live.network.ports import open_http_port


def gateway(
    nats: Nats = USUAL_NATS, host: Host = "127.0.0.1", port: Port = 8760, token: Token = None
) -> None:
    """Serve the page, the API and the streams of every stage that workers host."""
    require_cluster_extra()
    from server.live import stopping

    stopping.leave_at_once_on_signal()
    with open_http_port(host, port) as listener:
        address, port = listener.getsockname()[:2]
        guard = guard_for(host, address, token, ())
        lines = [f"The gateway is at {page_url(address, port, guard.token)}"]
        lines += [f"Other machines need the token {guard.token}."] if guard.exposed else []
        welcome = "\n".join([*lines, "Press Ctrl-C to stop."])
        with keeping_log("info", None, guard.token):
            stopping.serve_until_signal(_serving(nats, listener, guard), lambda: console.print(welcome))


@asynccontextmanager
async def _serving(nats: str, listener: socket.socket, guard: Guard) -> AsyncIterator[None]:
    from server.cluster.bus import connected
    from server.cluster.gateway import gateway_app
    from server.live.serving import serve_app

    async with connected(nats) as bus, AsyncExitStack() as stack:
        await serve_app(gateway_app(bus, guard), listener, stack)
        yield
