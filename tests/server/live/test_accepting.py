import asyncio
import socket
import sys
from contextlib import AsyncExitStack

from aiohttp import ClientSession, ClientTimeout, web

from server.live.serving import serve_app
from tests.server.live.serving import PATIENCE_S, WINDOWS


async def test_the_port_stays_open_on_windows_when_a_client_resets_before_it_is_accepted(monkeypatch):
    # On Windows the fault is put in beneath asyncio's own server too, which would not survive it.
    loop = asyncio.get_running_loop()
    owner, name = (loop._proactor, "accept") if WINDOWS else (loop, "sock_accept")
    accept, resets = getattr(owner, name), [OSError(22, "The network name is no longer available")] * 3

    def accept_or_fail(port):
        if not resets:
            return accept(port)
        (failed := loop.create_future()).set_exception(resets.pop())
        return failed

    async def hello(request):
        return web.Response(text="Hello")

    monkeypatch.setattr(owner, name, accept_or_fail)
    app, port = web.Application(), socket.create_server(("127.0.0.1", 0))
    app.router.add_get("/", hello)
    async with AsyncExitStack() as stack, ClientSession(timeout=ClientTimeout(PATIENCE_S)) as session:
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "win32")
            await serve_app(app, port, stack)
        response = await session.get(f"http://127.0.0.1:{port.getsockname()[1]}/")
        assert await response.text() == "Hello" and not resets
    await asyncio.sleep(0)
    assert port.fileno() == -1
