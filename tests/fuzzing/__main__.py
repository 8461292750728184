"""The long fuzzing run: `uv run python -m tests.fuzzing --help`."""

import shutil
import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.watching import Stopped, Watched
from server.cli.console import console, progress
from tests.fuzzing.readers import READERS, write_input
from tests.fuzzing.trials import trial, warm_up

WARM_UP_S = 900  # the tick may have to be compiled


class Run:
    def __init__(self, folder: Path, failures: Path, most_mb: int, patience_s: float):
        self._folder, self._failures, self._most_mb, self._patience_s = folder, failures, most_mb, patience_s
        self._child, self.faults = None, set()

    def fuzz(self, name, seed, seconds):
        tried = accepted = failed = spent_s = peak_mb = number = 0
        with progress(name) as report:
            while spent_s < seconds:
                child, began_s = self._ready_child(), time.monotonic()
                path = write_input(name, seed, number, self._folder)
                try:
                    tally, place, account = child.call(trial, name, path, within_s=self._patience_s)
                    tried, accepted = tried + tally.tried, accepted + tally.accepted
                except Stopped as stop:
                    self._child, place, account, tried = (
                        None,
                        f"{stop} (input {number})",
                        str(stop),
                        tried + 1,
                    )
                if place:
                    failed += 1
                    self._keep(path, f"{name}-{seed}-{number}", place, account)
                spent_s, peak_mb = spent_s + time.monotonic() - began_s, max(peak_mb, child.peak_mb)
                number += 1
                report(spent_s / seconds)
        console.print(f"{name}: {tried:,} tried, {accepted:,} accepted, {failed} failed, {peak_mb:.0f} MB")

    def close(self):
        if self._child:
            self._child.close()

    def _ready_child(self):
        if not self._child:
            self._child = Watched(self._most_mb)
            self._child.call(warm_up, within_s=WARM_UP_S)
        return self._child

    def _keep(self, path, stem, place, account):
        """The first input that meets each fault."""
        if place not in self.faults:
            self.faults.add(place)
            self._failures.mkdir(parents=True, exist_ok=True)
            kept = shutil.copy(path, self._failures / path.name.replace("input", stem))
            (self._failures / f"{stem}.log").write_text(account, "utf-8", errors="backslashreplace")
            console.print(f"  {kept}: {place}")


def main(
    readers: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(READERS)}; else all.")
    ] = None,
    seed: int = 1,
    seconds: Annotated[float, typer.Option(min=0.1, help="For each reader.")] = 60,
    memory: Annotated[int, typer.Option(help="The most MB that the reading process may take.")] = 1000,
    patience: Annotated[float, typer.Option(help="The most seconds that one input may take.")] = 30,
    failures: Annotated[Path, typer.Option(help="Where failing inputs are kept.")] = Path("build/fuzzing"),
    again: Annotated[Path | None, typer.Option(help="Try only this kept input, in this process.")] = None,
):
    """Give each reader spoilt inputs. Each must give a clear error, or a result that can be played."""
    if again:
        readers = [again.name.rsplit("-", 2)[0]]
    if unknown := set(readers or ()) - set(READERS):
        raise typer.BadParameter(f"There is no reader {min(unknown)}. Choose from: {', '.join(READERS)}.")
    with tempfile.TemporaryDirectory() as folder:
        if again:
            warm_up()
            _, place, account = trial(readers[0], Path(shutil.copy(again, folder)))
            console.print(account or "It passes.")
            raise typer.Exit(bool(place))
        run = Run(Path(folder), failures, memory, patience)
        try:
            for name in readers or READERS:
                run.fuzz(name, seed, seconds)
        finally:
            run.close()
    raise typer.Exit(bool(run.faults))


if __name__ == "__main__":
    typer.run(main)
