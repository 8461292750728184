"""From a datagram to its OSC messages. Time tags are ignored, because senders' clocks are often wrong."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from pythonosc import osc_message
from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_message import OscMessage
from pythonosc.parsing import osc_types

from common.errors import UserError

MAX_BUNDLE_DEPTH = 8
MAX_ADDRESS_LENGTH = 256
BUNDLE_HEADER_BYTES = 16
KNOWN_TAGS = ",ihfdsTFN"
# python-osc skips symbols and impulses, so they are read as text and true.
TAG_STAND_INS = bytes.maketrans(b"SI", b"sT")
FLOAT32_DIGITS = 7
NOT_OSC = "This is not a valid OSC packet with UTF-8 text."

Argument = str | float


class Message(NamedTuple):
    address: str
    arguments: list[Argument]


def split_packet(packet: bytes, depth: int = 0) -> Iterator[bytes]:
    """The messages in a packet. `OscBundle` would nest without limit, and loop on a negative size."""
    if not OscBundle.dgram_is_bundle(packet):
        yield packet
        return
    if depth == MAX_BUNDLE_DEPTH:
        raise UserError(f"OSC bundles can nest at most {MAX_BUNDLE_DEPTH} deep.")
    end = BUNDLE_HEADER_BYTES
    while end != len(packet):
        start = end + 4
        end = start + int.from_bytes(packet[end:start], "big")
        if not start < end <= len(packet):
            raise UserError(NOT_OSC)
        yield from split_packet(packet[start:end], depth + 1)


def address_of(packet: bytes) -> str:
    """Whatever the rest of the message is like."""
    return packet[: MAX_ADDRESS_LENGTH + 1].partition(b"\0")[0].decode(errors="replace")


def read_message(packet: bytes) -> Message:
    if not OscMessage.dgram_is_message(packet):
        raise UserError(NOT_OSC)
    if b"\0" not in packet[: MAX_ADDRESS_LENGTH + 1] and len(packet) > MAX_ADDRESS_LENGTH:
        raise UserError(f"An OSC address can be at most {MAX_ADDRESS_LENGTH} bytes long.")
    try:
        message = OscMessage(_with_known_tags(packet))
    except (osc_message.ParseError, osc_types.ParseError, UnicodeError):
        raise UserError(NOT_OSC) from None
    return Message(message.address, [_plain(value) for value in message.params if value is not None])


def _with_known_tags(packet: bytes) -> bytes:
    _, start = osc_types.get_string(packet, 0)
    if start == len(packet):
        return packet
    _, end = osc_types.get_string(packet, start)
    tags = packet[start:end].translate(TAG_STAND_INS)
    if tags.strip(b"\0" + KNOWN_TAGS.encode()):
        raise UserError("OSC arguments must be text, numbers, true or false.")
    if len(packet) % 4:
        raise UserError(NOT_OSC)
    return packet[:start] + tags + packet[end:]


def _plain(value: str | float) -> Argument:
    if isinstance(value, str):
        return value
    if not math.isfinite(value):
        raise UserError(f"OSC numbers must be finite, not {value}.")
    if isinstance(value, int):
        return float(value)
    # So that a float32's 0.8 is not reported as 0.800000011920929.
    return float(f"{value:.{FLOAT32_DIGITS}g}")
