"""Each reader, as the product calls it."""

from collections.abc import Callable
from pathlib import Path

from common.errors import UserError
from server.avatars.registry import admit_file
from server.baking.sheet import read_sheet
from server.cues.parsing import decode_cues
from server.library.catalogue import built_in_library, extend
from server.live.osc.packets import read_message, split_packet
from server.live.osc.patterns import expand
from server.saves.save_file import open_save
from server.screenplay.notes.file import NotesFile
from server.screenplay.production import open_production
from server.shows.perform import check_length, read_input
from server.stage.frame import Cast
from server.stage.stage import Stage
from server.takes.format import TakeError
from server.takes.frames import TakeFrames
from server.takes.reader import TakeReader


def warm_up() -> None:
    Stage().step()


def refusal(reader: str, path: Path) -> str:
    """Empty if it is accepted."""
    try:
        READERS[reader][1](path)
    except (UserError, TakeError) as error:
        return str(error)
    return ""


def _give_cues(path: Path) -> None:
    stage = Stage()
    stage.take(decode_cues(path.read_bytes()))
    for event in (event for _ in range(60) for event in stage.step().events):
        if event["event"] == "cue.failed":
            raise UserError(event["error"])


def _read_osc(path: Path) -> None:
    for packet in split_packet(path.read_bytes()):
        expand(read_message(packet).address, Cast(0, ()))


def _read_take(path: Path) -> None:
    with TakeReader(path) as take:
        reel = TakeFrames(take)
        for tick in range(take.ticks):
            reel.frame(tick)


READERS: dict[str, tuple[str, Callable[[Path], object]]] = {
    "cues": (".json", _give_cues),
    "cue sheet": (".jsonl", lambda path: check_length(read_input(path, None).cues, None)),
    "show": (".toml", lambda path: read_input(path, None)),
    "library": (".toml", lambda path: extend(built_in_library(), [path])),
    "OSC": (".osc", _read_osc),
    "screenplay": (".fountain", open_production),
    "notes": (".notes.toml", NotesFile),
    "bake sheet": (".csv", read_sheet),
    "avatar": (".vrm", admit_file),
    "take": (".take", _read_take),
    "save": (".save", open_save),
}
