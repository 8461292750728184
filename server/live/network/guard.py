"""Who may come in. Any web page can reach loopback, so listening there is not protection enough."""

import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from urllib.parse import urlsplit

TOKEN_BYTES = 16

Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class Guard:
    exposed: bool = False  # whether the server listens beyond loopback
    names: frozenset[str] = frozenset()  # this machine's, besides localhost
    token: str | None = None
    osc_senders: Sequence[Network] = ()

    def allows_host(self, host: str) -> bool:
        """An attacker's own name can be made to lead here, but a bare address cannot."""
        name = _host_name(f"//{host}")
        return _is_loopback(name) or name in self.names or (self.exposed and _address(name) is not None)

    def allows_origin(self, origin: str | None, host: str) -> bool:
        """Programs send no origin. A page must be ours, or one served by the browser's own machine."""
        if origin is None:
            return True
        scheme, _, place = origin.lower().partition("://")
        return scheme in ("http", "https") and (place == host.lower() or _is_loopback(_host_name(origin)))

    def allows_token(self, offered: str) -> bool:
        return not self.token or secrets.compare_digest(offered.encode(errors="replace"), self.token.encode())

    def allows_osc(self, sender: str) -> bool:
        address = _address(sender)
        return address is not None and (address.is_loopback or any(address in n for n in self.osc_senders))


def guard_for(host: str, bound_address: str, token: str | None, osc_senders: Sequence[Network]) -> Guard:
    """`host` is as the user typed it. Beyond loopback there is always a token."""
    if _is_loopback(bound_address):
        return Guard(False, frozenset({host.lower()}), token, osc_senders)
    machine = socket.gethostname().lower()
    names = frozenset({host.lower(), machine, f"{machine.partition('.')[0]}.local"})
    return Guard(True, names, token or secrets.token_urlsafe(TOKEN_BYTES), osc_senders)


def _host_name(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


def _address(name: str | None) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(name or "")
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _is_loopback(name: str | None) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"
