import socket
import threading
from contextlib import contextmanager, suppress

from benchmarks.local_cluster import LocalCluster, find_nats_server
from tests.programs import missing


def local_cluster(folder):
    return LocalCluster(folder, find_nats_server() or missing("nats-server is not installed."))


class Cable:
    """A TCP relay to a port on loopback. While it is cut, bytes wait and nobody is told, as on a network."""

    def __init__(self, port):
        self._port, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.url = f"nats://127.0.0.1:{self._listener.getsockname()[1]}"
        self._is_whole = threading.Event()
        self._is_whole.set()
        threading.Thread(target=self._accept, daemon=True).start()

    @contextmanager
    def cut(self):
        self._is_whole.clear()
        try:
            yield
        finally:
            self._is_whole.set()

    def close(self):
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError), source:
            while (data := source.recv(65536)) and self._is_whole.wait():
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)
