"""What the commands share: progress, and errors in plain words."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

# Markup is off, so that a name or path with brackets in it stays text.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    """A file's text may hold line breaks, or codes that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A bar that appears at the first report of a share done. In a log, it is one line."""
    columns = TextColumn(label, markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)

    def report(share: float) -> None:
        if not bar.tasks:
            bar.add_task(label, total=1.0)
            bar.start()
            if bar.disable:
                errors.print(f"{label}...")
        bar.update(bar.task_ids[0], completed=share)

    try:
        yield report
    finally:
        if bar.tasks and not bar.disable:
            bar.stop()


def compile_with_progress() -> None:
    from server.live.outputs.vmc_filling import compiled_fill
    from server.stage.kernel.compiler import compiled_tick
    from server.stage.kernel.sight import compiled_sight

    with progress("Compiling the actors (first run only)") as report:
        compiled_tick(report)
        compiled_sight()
        compiled_fill()
