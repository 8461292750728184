class ClipError(ValueError):
    """A file cannot be imported. The message says why, and how to mend it."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line

    def naming(self, file_name: str) -> str:
        return f"{file_name}{f', line {self.line},' if self.line else ''} cannot be imported. {self}"
