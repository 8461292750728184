"""Takes a port's connections, and goes on when one of them fails.

On Windows, asyncio's own server closes its port for good if a client resets before it has been accepted:
https://github.com/python/cpython/issues/93821.
"""

import asyncio
import logging
import socket
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack

from aiohttp import web

RETRY_S = 0.02  # so that a lasting fault, such as too many open sockets, does not take the tick's core

log = logging.getLogger(__name__)


async def start_accepting(runner: web.AppRunner, port: socket.socket, stack: AsyncExitStack) -> None:
    if sys.platform == "win32":
        assert runner.server
        stack.callback(asyncio.create_task(keep_accepting(port, runner.server)).cancel)
    else:
        await web.SockSite(runner, port).start()


async def keep_accepting(port: socket.socket, new_protocol: Callable[[], asyncio.Protocol]) -> None:
    """`port` is listening already. It is closed when this is cancelled."""
    loop = asyncio.get_running_loop()
    with port:
        port.setblocking(False)
        while True:
            try:
                connection, _ = await loop.sock_accept(port)
                await loop.connect_accepted_socket(new_protocol, connection)
            except OSError as error:
                log.debug("A connection was lost before it was accepted: %s", error)
                await asyncio.sleep(RETRY_S)
