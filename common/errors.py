"""The error for a mistake that the user can mend."""

MESSAGE_END_LENGTH = 600

Keys = tuple[str | int, ...]  # the way down through tables and lists to a value


class UserError(ValueError):
    """A cue, a file or an option cannot be used. The message says why, and how to mend it.

    `keys` lead to the mistake from the table that was being checked, so that a file can tell its line.
    Code that was handed only a name gives that, and it is looked for at any depth.
    """

    def __init__(self, message: str, *keys: str | int) -> None:
        # It may quote an input of any length. The place is at its start, and the advice at its end.
        if len(message) > 2 * MESSAGE_END_LENGTH:
            message = f"{message[:MESSAGE_END_LENGTH]} ... {message[-MESSAGE_END_LENGTH:]}"
        super().__init__(message)
        self.keys = keys
