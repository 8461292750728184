"""What can go wrong. A wait that runs out raises the built-in TimeoutError."""

from offbook._types import Event

CLOSED = "This stage has been closed."


class OffbookError(Exception):
    """The message says what is wrong, and how to mend it."""


class Refused(OffbookError):
    """The server did not take a cue or a question, and nothing has changed."""


class CueFailed(OffbookError):
    """A cue was taken, but could not be carried out."""

    def __init__(self, event: Event) -> None:
        super().__init__(event)
        self.event = event
        self.reason: str = event.get("reason", "")  # one word, such as "interrupted"

    def __str__(self) -> str:
        whose = f" for {self.event['actor']}" if "actor" in self.event else ""
        return f'"{self.event["cue"]}"{whose} failed ({self.reason}): {self.event["error"]}'


class Disconnected(OffbookError, ConnectionError):
    """The server cannot be started or reached, or it has gone."""
