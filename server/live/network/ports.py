"""Opens the server's ports, and explains it when that fails."""

import errno
import socket
from typing import Any

from common.errors import UserError

OSC_BUFFER_BYTES = 1 << 20  # room for a console's burst of faders


class AddressError(UserError):
    """An address cannot be used. The message says why, and how to mend it."""


def resolve(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    """IPv4 where there is a choice, since many OSC programs know nothing else."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError):
        raise AddressError(f'The host "{host}" was not found. Give an address such as 127.0.0.1.') from None
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address


def open_http_port(host: str, port: int, flag: str = "--port") -> socket.socket:
    family, address = resolve(host, port)
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        raise _explained(error, host, f"TCP port {port}", flag) from None


def open_osc_port(host: str, port: int, flag: str = "--osc-port") -> socket.socket:
    family, address = resolve(host, port)
    receiver = socket.socket(family, socket.SOCK_DGRAM)
    try:
        receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, OSC_BUFFER_BYTES)
        receiver.bind(address)
    except OSError as error:
        receiver.close()
        raise _explained(error, host, f"UDP port {port}", flag) from None
    return receiver


def _explained(error: OSError, host: str, port: str, flag: str) -> AddressError:
    if error.errno == errno.EADDRNOTAVAIL:
        return AddressError(f"{host} is not an address of this machine. Give one that is with --host.")
    in_use = error.errno == errno.EADDRINUSE
    reason = "is in use, perhaps by another Offbook" if in_use else f"cannot be opened ({error.strerror})"
    return AddressError(f"{port} {reason}. Choose another with {flag}, or {flag} 0 for any free one.")
