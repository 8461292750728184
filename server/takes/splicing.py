"""Join takes end to end. A blend overlaps the end of one with the start of the next."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from server.stage.frame import Cast, Event, Frame
from server.takes.crossfade import Crossfade, continuing, identity, subjects_of
from server.takes.format import TakeError
from server.takes.frames import TakeFrames
from server.takes.ongoing import Ongoing, shifted
from server.takes.opening import Overlap
from server.takes.provenance import shared_screenplay
from server.takes.reader import TakeReader
from server.takes.writer import drafting

USUAL_BLEND_S, NOTICEABLE_SLIDE_M = 0.5, 0.15


class _Segment:
    """One take's frames on the clock of the whole, with labels that no other part has."""

    def __init__(self, take: TakeReader, number: int, of: int, first_tick: int, blend: int) -> None:
        self.blend = blend  # the ticks that it shares with the part before
        self.take = take
        self.first_tick = first_tick
        self.ongoing = Ongoing()
        self._number = number
        self._of = of
        self._take_frames = TakeFrames(take)
        self.recast = continuing(Cast(0, ()), Cast(0, ()))
        self.frames = map(self._frame, range(take.ticks))

    def orders(self) -> dict[str, list[str]]:
        return {self._utterance(own): digests for own, digests in self.take.facts.orders.items()}

    def joins(self) -> list[Overlap]:
        """That with the part before, and any that it had already."""
        joins = ([Overlap(0, self.blend)] if self._number else []) + list(self.take.facts.joins)
        return [Overlap(self.first_tick + first, self.first_tick + end) for first, end in joins]

    def _frame(self, tick: int) -> Frame:
        frame = shifted(self._take_frames.frame(tick), self.first_tick, self.take.rate)
        frame = frame._replace(
            events=[self._relabelled(event) for event in frame.events],
            clips=[clip._replace(utterance=self._utterance(clip.utterance)) for clip in frame.clips],
            silenced=[self._utterance(utterance) for utterance in frame.silenced],
        )
        self.ongoing.follow(frame)
        return self.recast(frame)

    def _relabelled(self, event: Event) -> Event:
        if "utterance" in event:
            event = event | {"utterance": self._utterance(event["utterance"])}
        if "action" in event:
            event = event | {"action": event["action"] * self._of + self._number}
        return event

    def _utterance(self, own: str) -> str:
        return f"{self._number + 1}.{own}"


def splice(
    takes: Sequence[TakeReader], blend_s: float | None, path: Path, report: Callable[[float], None]
) -> tuple[int, list[str]]:
    """Returns the new take's length in ticks, and what the user should know of the joins."""
    first = takes[0]
    parts = []
    ticks = 0
    notes = list[str]()
    blends = [0, *(_blend_ticks(*pair, blend_s, notes) for pair in pairwise(takes)), 0]
    for number, take in enumerate(takes):
        parts.append(_Segment(take, number, len(takes), ticks - blends[number], blends[number]))
        _check(take, first, blends[number] + blends[number + 1])
        ticks += take.ticks - blends[number]
    screenplay = shared_screenplay(takes)
    if not screenplay and any(take.facts.screenplay for take in takes):
        notes.append(
            "The takes are of different scripts or shows, so this one has none and cannot be retaken."
        )
    with drafting(path, first.rate, first.seed) as writer:
        writer.note(
            stage_time=first.facts.stage_time,
            wall_clock=first.facts.wall_clock,
            screenplay=screenplay,
            orders={utterance: digests for part in parts for utterance, digests in part.orders().items()},
            joins=sorted(join for part in parts for join in part.joins()),
        )
        for part in parts:
            for tick, cue in part.take.timed_cues(0, part.take.ticks):
                writer.add_cue(part.first_tick + tick, cue)
        for frame in _joined(parts, notes):
            writer.add(frame)
            report(frame.tick / ticks)
    return ticks, notes


def _blend_ticks(leaving: TakeReader, coming: TakeReader, asked_s: float | None, notes: list[str]) -> int:
    """Unless a blend is asked for, one that would slide an actor across the floor is a cut."""
    blend = round((USUAL_BLEND_S if asked_s is None else asked_s) * leaving.rate)
    if asked_s is None and blend < min(leaving.ticks, coming.ticks):
        old = TakeFrames(leaving).picture(leaving.ticks - blend + blend // 2)
        new = TakeFrames(coming).picture(blend // 2)
        were = dict(zip(map(identity, old.cast.members), old.poses["hips"], strict=True))
        for member, hips in zip(new.cast.members, new.poses["hips"], strict=True):
            if (gap_m := math.dist(were.get(identity(member), hips)[::2], hips[::2])) > NOTICEABLE_SLIDE_M:
                notes.append(
                    f'{coming.path.name} begins with a cut, since "{member.id}" would slide {gap_m:.2f} m.'
                )
                return 0
    return blend


def _check(take: TakeReader, first: TakeReader, blended_ticks: int) -> None:
    if take.rate != first.rate:
        raise TakeError(
            f"{take.path} has {take.rate:g} frames a second and {first.path} has {first.rate:g}."
            " Only takes of one rate can be spliced, so perform or record them with the same --rate."
        )
    if take.ticks <= blended_ticks:
        raise TakeError(
            f"{take.path} lasts {take.seconds:g} s, and blends would use all of it. Shorten --blend."
        )


def _joined(parts: list[_Segment], notes: list[str]) -> Iterator[Frame]:
    for frame in islice(parts[0].frames, parts[0].take.ticks - parts[1].blend):
        yield frame
    for (leaving, coming), next_blend in zip(
        pairwise(parts), [*(it.blend for it in parts[2:]), 0], strict=True
    ):
        fade = Crossfade(blend := coming.blend)
        before = frame.cast
        # The cast changes over half way. With no blend, that is at the first frame of what is coming.
        for step in range(blend + 1):
            frame = next(coming.frames)
            old = next(leaving.frames, None)
            if step == blend // 2:
                coming.recast = continuing(before, frame.cast)
                frame = coming.recast(frame)
                notes += _cast_notes(before, frame)
            frame = fade.mix(old, frame) if old else _broken_off(leaving.ongoing, frame, cut=not blend)
            before = frame.cast
            yield frame
        notes += [
            f'At {frame.time:.2f} s, "{actor}" slides {gap_m:.2f} m from its place in one take to the next.'
            for actor, gap_m in fade.gaps_m.items()
            if gap_m > NOTICEABLE_SLIDE_M
        ]
        for frame in islice(coming.frames, coming.take.ticks - blend - 1 - next_blend):
            yield frame


def _broken_off(ongoing: Ongoing, frame: Frame, cut: bool) -> Frame:
    return frame._replace(
        cut=frame.cut or cut,
        events=ongoing.break_off(frame.time, "a splice") + frame.events,
        silenced=[*ongoing.silence(), *frame.silenced],
    )


def _cast_notes(before: Cast, frame: Frame) -> Iterator[str]:
    old, new = subjects_of(before), subjects_of(frame.cast)
    for subjects, others, change in ((old, new, "leaves"), (new, old, "appears")):
        for subject in subjects:
            if subject not in others:
                differs = any(other.id == subject.id for other in others)
                why = "differs between the takes" if differs else "is in one take only"
                yield f'At {frame.time:.2f} s, "{subject.id}" {change}, since it {why}.'
