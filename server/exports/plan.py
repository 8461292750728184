"""An export's options, checked and worked out against a take. Every format is given one plan."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import numpy as np

from common.arrays import Floats, Ints
from common.names import actor_id, file_stem
from common.suggest import suggest
from server.exports.errors import ExportError
from server.exports.options import Options
from server.exports.timing import Clock, parse_fps, start_clock
from server.takes.describing import speaker_names
from server.takes.reader import ActorTrack, TakeReader, ThingTrack

Report = Callable[[float], None]  # hears the share of the work that is done
Item = TypeVar("Item")


class ExportedActor(NamedTuple):
    """An actor in one body. A skeleton cannot change within a file, so each role has its own."""

    actor: str
    stem: str  # of its files: `ada`, and `ada-2` for a second body
    tracks: list[ActorTrack]


@dataclass(frozen=True)
class Plan:
    take: TakeReader
    options: Options
    formats: tuple[str, ...]  # all that are being written
    folder: Path  # a draft: its files are moved to the user's folder once all are whole
    clock: Clock
    start_s: Fraction  # the stage time of frame 0
    end_s: Fraction
    actors: dict[str, list[ActorTrack]]  # those chosen, with their stays that fall in the range
    report: Report
    notes: list[str] = field(default_factory=list)  # for the user to read afterwards

    @property
    def fps(self) -> Fraction:
        return self.clock.fps

    @property
    def frames(self) -> int:
        return math.ceil((self.end_s - self.start_s) * self.fps)

    @property
    def roles(self) -> list[ExportedActor]:
        roles = []
        uses = Counter[str]()
        for actor, tracks in self.actors.items():
            for avatar in dict.fromkeys(track.avatar for track in tracks):
                uses[stem := file_stem(actor)] += 1
                stays = [track for track in tracks if track.avatar == avatar]
                roles.append(ExportedActor(actor, stem if uses[stem] == 1 else f"{stem}-{uses[stem]}", stays))
        return roles

    @cached_property
    def stems(self) -> dict[str, str]:
        """Of the files that an actor has one of, whatever bodies it wears."""
        return {who: file_stem(who) for who in self.voices} | {
            role.actor: role.stem for role in reversed(self.roles)
        }

    @cached_property
    def voices(self) -> dict[str, str]:
        """The names of the actors, and unless some were chosen, of those who are heard and never seen."""
        clips = (
            ()
            if self.options.actors
            else self.take.clips(float(self.start_s), self.take.tick_at(float(self.end_s)))
        )
        names = {who: stays[0].name for who, stays in self.actors.items()}
        everyone = speaker_names(self.take) if any(clip.actor not in names for clip in clips) else {}
        return names | {clip.actor: everyone[clip.actor] for clip in clips if clip.actor not in names}

    def ticks_at(self, frames: Ints) -> Floats:
        """The take's tick, with its fraction, that each frame shows."""
        rate = Fraction(self.take.rate)
        return float(self.start_s * rate) + frames * float(rate / self.fps)

    def frame_at(self, tick: int) -> int:
        """The first frame that shows this tick or a later one, kept within 0 to `frames`."""
        frame = math.ceil((tick / Fraction(self.take.rate) - self.start_s) * self.fps)
        return min(max(frame, 0), self.frames)

    def frames_of(self, stay: ActorTrack | ThingTrack) -> range:
        return range(self.frame_at(stay.first_tick), self.frame_at(stay.end_tick))

    def part(self, start: float, end: float) -> Self:
        """The same plan, whose reports fill only this share of the progress bar."""
        return replace(self, report=lambda share: self.report(start + share * (end - start)))

    def each(
        self, items: Sequence[Item], costs: Sequence[float] | None = None
    ) -> Iterator[tuple[Self, Item]]:
        """Each item, with the plan for its part of the progress bar."""
        edges = np.cumsum([0, *(costs or [1] * len(items))]).tolist()
        for index, item in enumerate(items):
            state = self.part(edges[index] / edges[-1], edges[index + 1] / edges[-1])
            yield state, item
            state.report(1.0)


def make_plan(
    take: TakeReader, options: Options, formats: Sequence[str], folder: Path, report: Report
) -> Plan:
    fps = parse_fps(options.fps) if options.fps else Fraction(take.rate)
    clock = start_clock(fps, options.timecode, options.drop_frame)
    check_reduction(options.reduce_mm)
    start_s, end_s = _range_s(take, options)
    actors = _choose_actors(take, options.actors, start_s, end_s)
    return Plan(take, options, tuple(formats), folder, clock, start_s, end_s, actors, report)


def check_reduction(reduce_mm: float | None) -> None:
    if reduce_mm is not None and not 0.01 <= reduce_mm <= 100:
        raise ExportError(f"--reduce takes millimetres from 0.01 to 100, not {reduce_mm:g}.")


def _range_s(take: TakeReader, options: Options) -> tuple[Fraction, Fraction]:
    length_s = take.ticks / Fraction(take.rate)
    if not 0 <= options.start_s < length_s:
        raise ExportError(
            f"--start must lie within the take's {float(length_s):g} s, not at {options.start_s:g}."
        )
    if options.end_s is not None and not options.end_s > options.start_s:
        raise ExportError(f"--end must be later than {options.start_s:g} s, not {options.end_s:g}.")
    # By way of text, so that 0.1 is a tenth.
    ends_early = options.end_s is not None and options.end_s < length_s
    return Fraction(str(options.start_s)), Fraction(str(options.end_s)) if ends_early else length_s


def _choose_actors(
    take: TakeReader, names: Sequence[str], start_s: Fraction, end_s: Fraction
) -> dict[str, list[ActorTrack]]:
    present: dict[str, list[ActorTrack]] = {}
    for track in take.tracks:
        if track.first_tick < end_s * Fraction(take.rate) and track.end_tick > start_s * Fraction(take.rate):
            present.setdefault(track.id, []).append(track)
    chosen = [actor_id(name) for name in names]
    for actor in chosen:
        if not take.tracks_of(actor):
            everyone = dict.fromkeys(track.id for track in take.tracks)
            raise ExportError(f'There is no actor "{actor}" in the take. {suggest(actor, everyone)}')
        if actor not in present:
            raise ExportError(f'"{actor}" is off stage from {float(start_s):g} to {float(end_s):g} s.')
    return {actor: present[actor] for actor in chosen or present}
