"""A job's own process. It takes one order, and sends news as it goes."""

import shutil
import signal
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

from common.errors import UserError
from common.processes import ParentProcess
from server.base.locks import FileBusy
from server.base.overwriting import OutputGuard
from server.live.jobs.orders import Export, JobUpdate, Order, RetakeOrder
from server.takes.format import TakeError

WRITING_SHARE = 0.9  # of an export's progress. The rest is the zip.
QUICKEST_DEFLATE = 1
MOST_NOTES = 20


def _part(parent: ParentProcess, start: float, end: float) -> Callable[[float], None]:
    return lambda share: parent.send(JobUpdate(start + share * (end - start)))


def _export(parent: ParentProcess, order: Export) -> None:
    from server.exports.export import write_files
    from server.exports.options import Options
    from server.takes.reader import TakeReader

    archive = Path(order.archive)
    folder = archive.with_name("files")
    report = _part(parent, 0.0, WRITING_SHARE)
    with TakeReader(Path(order.take)) as take:
        paths, notes = write_files(take, folder, order.formats, Options(order.fps), report)
    report = _part(parent, WRITING_SHARE, 1.0)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=QUICKEST_DEFLATE) as zipped:
        for number, path in enumerate(paths, 1):
            zipped.write(path, path.name)
            report(number / len(paths))
    shutil.rmtree(folder)
    parent.send(JobUpdate(notes=notes))


def _retake(parent: ParentProcess, order: RetakeOrder) -> None:
    from server.screenplay.perform import perform_play
    from server.screenplay.production import open_production
    from server.screenplay.retaking import retake
    from server.stage.stage import Stage
    from server.takes.reader import TakeReader

    production = open_production(Path(order.script), Path(order.show) if order.show else None)
    output = Path(order.output)
    report = _part(parent, 0.0, 1.0)
    if order.take:
        with TakeReader(Path(order.take)) as old:
            (again := retake.Retake(production, old, order.number, order.lock)).write(output, report)
        remarks = again.remarks
    else:
        stage = Stage(order.seed, order.rate, production.show.library)
        production.put_on(stage)
        remarks = list(map(retake.in_words, perform_play(stage, production.screenplay, None, output, report)))
    parent.send(JobUpdate(notes=[*production.unplayed_notes, *remarks][:MOST_NOTES]))


def _install_voices(parent: ParentProcess) -> None:
    from voice import installing
    from voice.casting import missing_models

    models = missing_models()
    for done, model in enumerate(models):
        installing.install(model, _part(parent, done / len(models), (done + 1) / len(models)))


def main(parent: ParentProcess) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that what is half made is removed
    order: Order = parent.receive()
    try:
        if isinstance(order, Export):
            _export(parent, order)
        elif isinstance(order, RetakeOrder):
            with OutputGuard().claiming_take(Path(order.output)):
                _retake(parent, order)
        else:
            _install_voices(parent)
    except (UserError, FileBusy, TakeError) as error:
        parent.send(JobUpdate(error=str(error)))
    except OSError as error:
        parent.send(JobUpdate(error=f"The server cannot write the files: {error.strerror}."))
    except Exception as fault:
        parent.send(JobUpdate(error=f"A fault in Offbook cost this job: {fault!r}"))
