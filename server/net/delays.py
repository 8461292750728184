"""The `delay=SECONDS` that any output can have, since engines and sound paths differ in their latency."""

from server.net.ports import AddressError

MAX_DELAY_S = 2.0


def read_delay(text: str, option: str, least_s: float = 0.0) -> float:
    try:
        if least_s <= float(text) <= MAX_DELAY_S:
            return float(text)
    except ValueError:
        pass
    raise AddressError(
        f"{option}: a delay is in seconds, from {least_s:g} to {MAX_DELAY_S:g}, such as delay=0.08."
    )
