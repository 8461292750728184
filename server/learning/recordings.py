"""Read a folder of one performer's clips and takes."""

from collections.abc import Callable
from pathlib import Path

from common.errors import UserError
from common.names import actor_id
from common.suggest import suggest
from motion.clips.animation import Animation
from motion.fitting.measures import Measured, measure, standing_s
from server.clips.registry import CLIP_SUFFIXES
from server.importing.reading import read_animations
from server.takes.folder import SUFFIX as TAKE_SUFFIX

MAX_FILES, SHORTEST_S, LEAST_STANDING_S = 1000, 1.0, 10.0


def read_recordings(folder: Path, actor: str | None, report: Callable[[float], None]) -> list[Measured]:
    """`actor` chooses the performer in a take that has several."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Give one that holds the performer's clips or takes.")
    paths = [path for path in sorted(folder.rglob("*")) if _is_recording(path.relative_to(folder))]
    if not paths:
        raise UserError(f"{folder} holds no file of these kinds: {', '.join(CLIP_SUFFIXES)}.")
    if len(paths) > MAX_FILES:
        raise UserError(f"{folder} holds {len(paths):,} recordings. The most is {MAX_FILES:,}.")
    recordings = []
    for done, path in enumerate(paths):
        report(done / len(paths))
        recordings += [measure(it) for it in _performances(path, actor) if it.seconds >= SHORTEST_S]
    if (seconds := standing_s(recordings)) < LEAST_STANDING_S:
        raise UserError(
            f"The performer stands in one place for only {seconds:.0f} s in {folder}."
            f" A style needs at least {LEAST_STANDING_S:.0f} s of standing or talking."
        )
    return recordings


def _is_recording(path: Path) -> bool:
    """Hidden ones are macOS's side files, or Offbook's own drafts."""
    return path.suffix.lower() in CLIP_SUFFIXES and not any(part.startswith(".") for part in path.parts)


def _performances(path: Path, actor: str | None) -> list[Animation]:
    animations = read_animations(path)
    if path.suffix.lower() != TAKE_SUFFIX or len(animations) == 1:
        return list(animations.values())
    if not actor:
        raise UserError(f"{path} has several actors: {', '.join(animations)}. Choose one with --actor.")
    if actor_id(actor) not in animations:
        raise UserError(f'There is no actor "{actor}" in {path}. {suggest(actor_id(actor), animations)}')
    return [animations[actor_id(actor)]]
