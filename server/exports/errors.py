from server.takes.format import TakeError


class ExportError(TakeError):
    """An export cannot be made. The message says why, and how to mend it."""


def check_size(name: str, size_bytes: float, most_bytes: int) -> None:
    if size_bytes > most_bytes:
        raise ExportError(
            f"{name} would pass the {most_bytes / 2**30:.3g} GB that its format can hold. "
            "Export less of the take with --start and --end, lower --fps, or add --reduce."
        )
