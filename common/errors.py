"""The error for a mistake that the user can mend."""

MESSAGE_END_LENGTH = 600


class UserError(ValueError):
    """A cue, a file or an option cannot be used. The message says why, and how to mend it."""

    def __init__(self, message: str) -> None:
        # It may quote an input of any length. The place is at its start, and the advice at its end.
        if len(message) > 2 * MESSAGE_END_LENGTH:
            message = f"{message[:MESSAGE_END_LENGTH]} ... {message[-MESSAGE_END_LENGTH:]}"
        super().__init__(message)
