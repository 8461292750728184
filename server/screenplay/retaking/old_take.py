"""What a retake needs to know of the take before it: when each beat came, and who said what."""

from collections.abc import Collection
from heapq import merge
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from server.screenplay.directing.performance import Timetable
from server.screenplay.directing.places import Place
from server.screenplay.notes.renumbering import CUT, number_of, renumbered
from server.screenplay.play import Play, Speech
from server.stage.frame import Event
from server.takes.format import TakeError
from server.takes.reader import TakeReader

RUN_UP_S = 1.0  # before the first line of a take that starts within the play
PLACING = ("script.scene", "script.beat", "script.move")


class RecordedBeat(NamedTuple):
    tick: int  # at which a line was prepared
    number: int
    was: int  # its number when the take was made


class OldTake:
    """Only the unbroken run of lines about line `number` counts, since a take may hold jumps and joins."""

    def __init__(self, take: TakeReader, play: Play, number: int) -> None:
        self.take, self.number, self._play = take, number, play
        # From here on, all numbers are the script's as it now is.
        timed = merge(take.timed_events(0, take.ticks), take.timed_cues(0, take.ticks), key=itemgetter(0))
        whole = renumbered(timed, play)
        self.cues = [(tick, it) for tick, it in whole if "event" not in it]
        self.events = events = [(tick, it) for tick, it in whole if "event" in it]
        beats = [
            RecordedBeat(tick, e["number"], e.pop("was")) for tick, e in events if e["event"] == "script.beat"
        ]
        own = _beat_of(take, beats := _with_new_line(beats, number), number)
        self.tick = own.tick  # at which the line's preparation starts
        part = _part_about(take, self.tick, number)
        beats = [beat for beat in beats if beat.tick in part]
        first = last = at = beats.index(own)
        while first and beats[first - 1].number and beats[first].number - beats[first - 1].number in (0, 1):
            first -= 1
        while last + 1 < len(beats) and beats[last + 1].number - beats[last].number == 1:
            last += 1
        self.is_edited_before = _is_edited(beats[: at + 1])
        self.is_edited_after = _is_edited(beats[last : last + 2])
        self.end_tick = beats[last + 1].tick if last + 1 < len(beats) else part.stop
        is_opened = not part.start and any(tick == 0 and _opens(event) for tick, event in events)
        from_the_top = is_opened and not first and beats[0].number == 1
        # Where to jump to, and the take's tick at which a stage must start, to arrive here with it.
        self.first_number = None if from_the_top else beats[first].number
        self.first_tick = 0 if from_the_top else beats[first].tick - round(RUN_UP_S * take.rate)
        since = 0 if from_the_top else beats[first].tick
        self._events = [(tick, event) for tick, event in events if since <= tick < self.end_tick]
        self.prepared = {beat.number: beat.tick for beat in beats[first : last + 1]}
        self.numbers = {beat.was: beat.number for beat in beats if beat.number != CUT}  # by the take's own
        self.is_played_out = any(event["event"] == "script.ended" for _, event in self._events)
        self._lines = {
            its: event
            for _, event in self._events
            if event["event"] == "speech.started" and (its := number_of(event)) in self.prepared
        }
        speaking = _being_spoken(events, self.tick)
        # The new stage never hears that line, so only the timetable can make this one wait for it.
        self._answers_an_unheard_line = not speaking <= self.utterances().keys()
        if self.end_tick == part.stop and speaking & _being_spoken(events, part.stop):
            raise TakeError(
                f"{take.path} breaks off before line {number} begins, while the line before is being spoken."
                " Retake from an earlier line, or from a take that goes on longer."
            )

    def utterances(self) -> dict[str, int]:
        """The number of each one's line."""
        return {event["utterance"]: number for number, event in self._lines.items()}

    def kept_speech(self, locked: Collection[str]) -> dict[str, str]:
        """The actor of each utterance that a retake keeps."""
        numbers = self.utterances()
        spoken = (clip for clip in self.take.clips() if clip.utterance in numbers)
        kept = [clip for clip in spoken if numbers[clip.utterance] < self.number or clip.actor in locked]
        return {clip.utterance: clip.actor for clip in (*kept, *self.take.clips(end_tick=self.tick))}

    def speaker_of(self, number: int) -> str:
        return str(self._lines.get(number, {}).get("actor", ""))

    def check_words(self, number: int, advice: str) -> None:
        """That the line, if the take has it, is still in the script as it was spoken."""
        speech = next((speech for speech in self._play.speeches() if speech.number == number), None)
        spoken = self._lines.get(number)
        if spoken and not (speech and (speech.speaker, speech.words) == (spoken["actor"], spoken["text"])):
            raise TakeError(f"Line {number} has changed since {self.take.path} was made. {advice}")

    def timetable(self, to_the_end: bool) -> Timetable:
        """On the new stage's clock. It ends as the retaken line is prepared, unless `to_the_end`."""
        timetable = Timetable()
        places = _places_of_speeches(self._play)
        place = Place()
        # Scenes may have been put in or cut before this one.
        opened = [
            e["scene"] - 1 for tick, e in self.events if e["event"] == "script.scene" and tick <= self.tick
        ]
        scenes_added = places[self.number].scene - opened[-1] if opened and self.first_number else 0
        for tick, event in self._events:
            if event["event"] not in PLACING or (tick > self.tick and not to_the_end):
                continue
            if event["event"] == "script.scene":
                if 0 < (scene := event["scene"] - 1 + scenes_added) < len(self._play.scenes):
                    ending = len(self._play.scenes[scene - 1].beats)
                    timetable.beats_s.setdefault(scene - 1, {})[ending] = self._stage_s(tick)
                place = Place(scene)
                continue
            if number := event.get("number"):
                place = places[number if number in self.prepared else self.number]
            timetable.beats_s.setdefault(place.scene, {})[place.beat] = self._stage_s(tick)
            place = Place(place.scene, place.beat + 1)
        for tick, cue in self.cues:
            number = number_of(cue) if cue["cue"] == "say" and self.first_tick <= tick < self.end_tick else 0
            is_fixed = number < self.number or (number == self.number and self._answers_an_unheard_line)
            if number in self.prepared and (to_the_end or is_fixed):
                timetable.speeches_s[number] = self._stage_s(tick)
        return timetable

    def _stage_s(self, tick: int) -> float:
        return (tick - self.first_tick) / self.take.rate


def _with_new_line(beats: list[RecordedBeat], number: int) -> list[RecordedBeat]:
    """A line that was written after the take begins where the one that it displaced did."""
    if all(beat.number != number for beat in beats):
        before = RecordedBeat(0, 0, 0)
        for index, beat in enumerate(beats):
            if beat.was == before.was + 1 and before.number < number < beat.number:
                return [*beats[:index], beat._replace(number=number), *beats[index + 1 :]]
            before = beat._replace(number=beat.number or before.number)
    return beats


def _is_edited(beats: list[RecordedBeat]) -> bool:
    """Whether lines have been put in or cut among these."""
    return any(b.was - a.was == 1 != b.number - a.number for a, b in pairwise(beats))


def _beat_of(take: TakeReader, beats: list[RecordedBeat], number: int) -> RecordedBeat:
    """The last, if the take has the line more than once."""
    if own := [beat for beat in beats if beat.number == number]:
        return own[-1]
    if later := [beat.number for beat in beats if beat.number > number]:
        raise TakeError(
            f"{take.path} lacks the start of line {number}."
            f" Retake from line {min(later)}, or from a take that has it."
        )
    raise TakeError(f"{take.path} does not reach line {number}. Perform the script afresh instead.")


def _part_about(take: TakeReader, tick: int, number: int) -> range:
    """The ticks between the joins on either side."""
    start = max((join.end_tick for join in take.facts.joins if join.first_tick <= tick), default=0)
    if tick < start:
        raise TakeError(
            f"In {take.path}, line {number} is prepared within the blend of a splice."
            " Retake from another line, or retake the take that it came from and splice again."
        )
    ends = [join.first_tick for join in take.facts.joins if join.first_tick > tick]
    return range(start, min([take.ticks, *ends]))


def _being_spoken(events: list[tuple[int, Event]], tick: int) -> set[str]:
    """The utterances that began before the tick, and had not ended."""
    latest = {e["utterance"]: e["event"] for at, e in events if at < tick and "utterance" in e}
    return {its for its, kind in latest.items() if kind in ("speech.started", "speech.word")}


def _opens(event: Event) -> bool:
    return bool(event["event"] == "script.scene" and event["scene"] == 1)


def _places_of_speeches(play: Play) -> dict[int, Place]:
    return {
        beat.number: Place(index, offset)
        for index, scene in enumerate(play.scenes)
        for offset, beat in enumerate(scene.beats)
        if isinstance(beat, Speech)
    }
