"""Which part of a file becomes a clip."""

import math
from typing import NamedTuple

from common.names import actor_id
from common.suggest import suggest
from server.clips.errors import ClipError
from server.clips.limits import FASTEST_RATE, MAX_CLIP_S

ROUNDING_FRAMES = 0.01  # forgives a time that was written with few digits
MOST_LISTED = 50


class Excerpt(NamedTuple):
    animation: str = ""  # its name in a file of several. For a take, the actor.
    start_s: float = 0.0
    end_s: float | None = None


WHOLE = Excerpt()


def choose_animation(names: list[str], wanted: str) -> str:
    if not wanted:
        if len(names) > 1:
            listed = ", ".join(names[:MOST_LISTED]) + (", ..." if len(names) > MOST_LISTED else "")
            raise ClipError(f"It has {len(names)} animations. Choose one of: {listed}.")
        return names[0]
    if wanted in names:
        return wanted
    # Blender names an animation "Armature|Walk".
    for forms in (names, [name.rpartition("|")[2] for name in names]):
        alike = [name for name, form in zip(names, forms, strict=True) if _plain(form) == _plain(wanted)]
        if len(alike) > 1:
            raise ClipError(f'"{wanted}" could be {" or ".join(alike)}. Give the exact name.')
        if alike:
            return alike[0]
    advice = suggest(wanted, names) if any(names) else "Its only one has no name, so name none."
    raise ClipError(f'It has no animation "{wanted}". {advice}')


def frames_within(excerpt: Excerpt, frames: range, rate: float, origin: int) -> range:
    """Times count from the frame `origin`. Of too fast a rate, every second or third frame is kept."""
    last_s = (frames[-1] - origin) / rate
    start_s, end_s = excerpt.start_s, math.inf if excerpt.end_s is None else excerpt.end_s
    if not 0 <= start_s <= end_s:
        raise ClipError("The start must be 0 or more, and the end must not be before it.")
    if start_s > last_s + ROUNDING_FRAMES / rate:
        raise ClipError(f"It ends at {last_s:.2f} s, so it cannot start at {start_s:g} s.")
    first = max(frames[0], origin + math.ceil(start_s * rate - ROUNDING_FRAMES))
    last = origin + math.floor(min(end_s, last_s) * rate + ROUNDING_FRAMES)
    if last < frames[0]:
        raise ClipError(f"It starts at {(frames[0] - origin) / rate:.2f} s, so it cannot end at {end_s:g} s.")
    if (seconds := (last - first) / rate) > MAX_CLIP_S:
        raise ClipError(
            f"It lasts {seconds / 60:,.1f} minutes, and a clip may last {MAX_CLIP_S // 60}. "
            "Give a start and an end."
        )
    return range(first, max(first, last) + 1, math.ceil(rate / FASTEST_RATE))


def _plain(name: str) -> str:
    return actor_id(name).replace("_", "")
