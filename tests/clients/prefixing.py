"""A proxy that serves a server under a path, and nothing outside it."""

import re
import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

PREFIX = "/stages/east"
REQUEST_LINE = re.compile(rb"(GET|POST|DELETE) (/\S*)")


def _unprefixed(line):
    inside = line[2].startswith(f"{PREFIX}/".encode())
    return line[1] + b" " + (line[2][len(PREFIX) :] if inside else b"/outside/the/prefix")


@contextmanager
def under_a_prefix(server):
    """The server's address there."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", server.port)) as inner:
                while True:
                    source = select.select([self.request, inner], [], [])[0][0]
                    if not (data := source.recv(1 << 16)):
                        return
                    if source is inner:
                        self.request.sendall(data)
                    else:
                        inner.sendall(REQUEST_LINE.sub(_unprefixed, data, count=1))

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.url.replace(f":{server.port}", f":{proxy.server_address[1]}{PREFIX}")
        finally:
            proxy.shutdown()
