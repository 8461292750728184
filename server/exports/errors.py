from server.takes.format import TakeError


class ExportError(TakeError):
    """An export cannot be made. The message says why, and how to mend it."""
