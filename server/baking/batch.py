"""A whole sheet's bake: find the rows that need it, bake them, and write the manifest."""

import errno
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from common.errors import UserError
from server.baking.file_names import stems_for
from server.baking.folder import Folder, file_of
from server.baking.job import Baked, BakeJob
from server.baking.line import RATE, bake_line
from server.baking.manifest import Manifest, ManifestFile, ManifestLine
from server.baking.rows import RowJob, SheetSettings, files_named, order_for
from server.baking.sheet import Problem, Row, Sheet
from server.baking.workers import Failure, run_all
from server.base.files import beside
from server.base.overwriting import OutputError

Report = Callable[[float], None]
Runner = Callable[[int, Iterator[tuple[Any, BakeJob]]], Generator[tuple[Any, Baked | Failure], None, None]]


class Bake:
    def __init__(
        self, sheet: Sheet, common: SheetSettings, folder: Folder, tell: Callable[[Problem], None]
    ) -> None:
        """`tell` hears of each bad row as it is found."""
        self._sheet, self._common, self._folder, self._tell = sheet, common, folder, tell
        self._stems = stems_for(row.id for row in sheet.rows)
        for row in sheet.rows:  # even one that is refused before its files are read
            for name in files_named(row):
                folder.guard.protect(beside(common.folder, name))
        folder.guard.remember_inputs()
        self.unchanged: list[ManifestLine] = []
        self.baked: list[ManifestLine] = []
        self.waiting: list[Row] = []
        self.problems: list[Problem] = []

    def survey(self, again: bool, report: Report) -> None:
        for problem in self._sheet.problems:
            self._refuse(problem)
        first_rows: dict[str, int] = {}
        for done, row in enumerate(self._sheet.rows):
            report(done / len(self._sheet.rows))
            if row.id and (first := first_rows.setdefault(row.id, row.number)) != row.number:
                self._refuse(Problem(row.number, row.id, f"Row {first} has the same id. Change one of them."))
            elif order := self._order(row):
                if not again and (line := self._folder.ready(order.fingerprint)):
                    self.unchanged.append(replace(line, row=row.number))
                else:
                    self.waiting.append(row)

    def bake(self, workers: int, report: Report, run_elsewhere: Runner | None = None) -> None:
        """In so many processes here, or with so many rows out at once."""
        report(0.0)
        if run_elsewhere:
            baking = run_elsewhere(workers, self._jobs())
        else:
            baking = run_all(bake_line, self._jobs(), workers, self._folder.scratch)
        with closing(baking) as results:
            for done, ((row, order), result) in enumerate(results, 1):
                if isinstance(result, Failure):
                    self._refuse(Problem(row.number, row.id, result.error))
                else:
                    self._keep(row, order, result)
                report(done / len(self.waiting))

    def close(self, prune: bool) -> list[ManifestFile]:
        """Writes the manifest, and returns the files that are left over. Only a whole bake prunes them."""
        lines = sorted(self.unchanged + self.baked, key=lambda line: line.row)
        complete = not self.problems and len(self.baked) == len(self.waiting)
        left_over = self._folder.left_over(lines)
        while prune and complete and left_over:
            (self._folder.path / left_over.pop().name).unlink(missing_ok=True)
        problems = sorted(self.problems, key=lambda problem: problem.row)
        fps = float(Fraction(self._common.settings.options.fps or RATE))
        self._folder.publish(Manifest(complete=complete, fps=fps, lines=lines, problems=problems), left_over)
        return left_over

    def _jobs(self) -> Iterator[tuple[tuple[Row, RowJob], BakeJob]]:
        """Each is made afresh when it is wanted, since all the recordings might not fit in memory."""
        for row in self.waiting:
            if order := self._order(row):
                yield (row, order), order.job

    def _order(self, row: Row) -> RowJob | None:
        try:
            return order_for(row, self._stems[row.id], self._common)
        except UserError as error:
            self._refuse(Problem(row.number, row.id, str(error)))
            return None

    def _keep(self, row: Row, order: RowJob, baked: Baked) -> None:
        line = ManifestLine(
            row.id,
            row.number,
            order.job.player.id,
            baked.text,
            {cue.emotion: cue.intensity for cue in order.job.feelings},
            [file_of(name, data) for name, data in baked.files.items()],
            baked.timing,
            baked.warnings,
            order.fingerprint,
        )
        try:
            self._folder.add(line, baked.files)
        except OutputError as error:
            return self._refuse(Problem(row.number, row.id, str(error)))
        except OSError as error:
            if error.errno == errno.ENOSPC:
                raise
            cause = f"Cannot write {error.filename2 or error.filename}: {error.strerror}."
            return self._refuse(Problem(row.number, row.id, cause))
        self.baked.append(line)

    def _refuse(self, problem: Problem) -> None:
        self.problems.append(problem)
        self._tell(problem)
