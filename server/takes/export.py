"""Write a take out in other programs' formats."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from motion.core.tables import suggest
from server.stage.frame import Poses
from server.stage.names import actor_id
from server.takes.bvh import write_bvh
from server.takes.format import TakeError
from server.takes.reader import Take
from server.takes.sampling import frame_count, sample

Report = Callable[[float], None]  # hears the share of the work that is done

WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def export(take: Take, folder: Path, formats: Sequence[str], fps: float, report: Report) -> list[Path]:
    for name in formats:
        if name not in FORMATS:
            raise TakeError(f'There is no export format "{name}". {suggest(name, FORMATS)}')
    folder.mkdir(parents=True, exist_ok=True)
    return [path for name in dict.fromkeys(formats) for path in FORMATS[name](take, folder, fps, report)]


def file_stem(actor: str) -> str:
    """A take may come from anyone, so its ids are not trusted to be ids."""
    stem = actor_id(actor)
    return f"{stem}_" if WINDOWS_DEVICES.fullmatch(stem) else stem


def _export_bvh(take: Take, folder: Path, fps: float, report: Report) -> Iterator[Path]:
    actors, frames, written = (
        list(dict.fromkeys(track.id for track in take.tracks)),
        frame_count(take, fps),
        0,
    )

    def counted(stretches: Iterator[Poses]) -> Iterator[Poses]:
        nonlocal written
        for poses in stretches:
            yield poses
            written += len(poses)
            report(written / (frames * len(actors)))

    for actor in actors:
        tracks = take.tracks_of(actor)
        if len({track.avatar for track in tracks}) > 1:
            raise TakeError(
                f'"{actor}" returns in another body, and a BVH holds one skeleton. Give each an id.'
            )
        path = folder / f"{file_stem(actor)}.bvh"
        with path.open("w", encoding="ascii", newline="\n") as file:
            write_bvh(file, take.offsets(tracks[0]), counted(sample(take, actor, fps)), frames, fps)
        yield path


def _export_events(take: Take, folder: Path, fps: float, report: Report) -> Iterator[Path]:
    path = folder / "events.jsonl"
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{event}\n" for event in take.events())
    yield path


FORMATS = {"bvh": _export_bvh, "events": _export_events}
