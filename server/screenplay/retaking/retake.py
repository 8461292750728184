"""Make a take that is an old one up to a line, and from there is played by the notes as they now are."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import count, takewhile
from pathlib import Path

from msgspec.structs import replace

from server import cues
from server.screenplay.adjustments import Tastes
from server.screenplay.directing.context import DirectorContext
from server.screenplay.directing.places import share_done
from server.screenplay.notes.change import known
from server.screenplay.notes.notebook import Notebook
from server.screenplay.production import Production
from server.screenplay.retaking.catching_up import catch_up
from server.screenplay.retaking.history import direction_of, taken_over, wait_s
from server.screenplay.retaking.joining import TakeJoin, are_alike, handed_over, with_kept_happenings
from server.screenplay.retaking.locking import Locks
from server.screenplay.retaking.old_take import OldTake
from server.screenplay.retaking.recorded_speech import RecordedSpeech
from server.screenplay.retaking.voices import voices_in, with_old_voices
from server.stage.frame import Event, Frame
from server.stage.stage import Stage
from server.takes.format import TakeError
from server.takes.frames import TakeFrames
from server.takes.ongoing import Ongoing, shifted
from server.takes.opening import NotesFrom
from server.takes.provenance import joins_within
from server.takes.reader import TakeReader
from server.takes.writer import drafting

BLEND_S = 0.5
CATCH_UP_EVERY_S, CATCH_UP_FOR_S = 0.25, 10.0  # before the line
REPORT_TICKS = 10


class Retake:
    """Raises at once, before any slow work, if it cannot be made."""

    def __init__(self, production: Production, take: TakeReader, number: int, lock: Collection[str]) -> None:
        if not take.facts.screenplay:
            raise TakeError(f"{take.path} was not made from a screenplay, or was spliced from several.")
        setting = Notebook(production.play, production.path, production.show.library).setting(number)
        self._locked = {known(name, setting.actors(), "character") for name in lock}
        self._old = old = OldTake(take, production.play, number)
        self._history = tuple(
            NotesFrom(old.numbers.get(first, first) if first > 1 else 1, text)
            for first, text in take.facts.screenplay.notes
        )
        if self._locked and old.is_edited_after:
            raise TakeError(
                f"Lines have been added or cut since {take.path} was made. Retake with nobody locked."
            )
        for its in old.prepared:
            if its < number:
                old.check_words(its, f"Retake from line {its}.")
            elif old.speaker_of(its) in self._locked:
                old.check_words(its, f'Retake without locking "{old.speaker_of(its)}".')
        self._tastes: dict[int, Tastes] = {}  # by the tick from which they hold
        were = voices_in(take, production.screenplay.voices)
        heard = old.kept_speech(self._locked).values()
        self._production, self.remarks = with_old_voices(production, take, were, set(heard))
        self._revoiced = {
            who for who, voice in self._production.screenplay.voices.items() if were.get(who) != voice
        }
        if old.is_edited_before:
            self.remarks.append(
                f"Lines before {number} have been added or cut. The retake has that part as it was."
            )

    def write(self, path: Path, report: Callable[[float], None]) -> float:
        """Returns its length in seconds."""
        old, take, screenplay = self._old, self._old.take, self._production.screenplay
        ctx, recorded_speech = self._set_up()
        history = [entry for entry in self._history if entry.number < old.number]
        history += [NotesFrom(old.number, entry.text) for entry in screenplay.notes[-1:]]
        share = share_done(self._production.play)
        ticks = 0
        with drafting(path, take.rate, take.seed) as writer:
            for tick, cue in takewhile(lambda timed: timed[0] < old.tick, old.cues):
                writer.add_cue(tick, cue)
            for ticks, frame in enumerate(self._frames(ctx, recorded_speech), 1):
                writer.add(frame)
                if ticks % REPORT_TICKS == 0:
                    report(share(ctx.performance.next))
            orders = {
                recorded_speech.name_for(u): its
                for u, its in recorded_speech.orders.items()
                if u not in recorded_speech.stand_ins
            }
            orders |= {u: its for u, its in take.facts.orders.items() if u in recorded_speech.kept}
            writer.note(screenplay=replace(screenplay, notes=tuple(history)), orders=orders)
            writer.note(joins=joins_within(take.facts.joins, range(old.tick + 1)))
        return ticks / take.rate

    def _set_up(self) -> tuple[DirectorContext, RecordedSpeech]:
        old, production = self._old, self._production
        was = direction_of(self._history, production)
        now = taken_over(was, old.number, production.adjustments, production.tastes, self._locked)
        stage = Stage(old.take.seed, old.take.rate, production.show.library)
        stage.voice_queue = recorded_speech = RecordedSpeech(old, self._locked, self._revoiced)
        performance = production.put_on(stage)
        performance.adjustments = now.adjustments
        performance.timetable = old.timetable(bool(self._locked))
        for number in (starts_s := performance.timetable.speeches_s):
            starts_s[number] += wait_s(now.adjustments, number) - wait_s(was.adjustments, number)
        # A taste holds from the tick at which its line is prepared, and the first from the start.
        self._tastes = {old.prepared.get(n, old.first_tick): tastes for n, tastes in now.tastes.items()}
        performance.tastes = was.tastes[min(was.tastes)]
        if old.first_number:
            stage.take([cues.Jump(number=old.first_number)])
        return DirectorContext(stage, performance), recorded_speech

    def _frames(self, ctx: DirectorContext, recorded_speech: RecordedSpeech) -> Iterator[Frame]:
        old = self._old
        take_frames = TakeFrames(self._old.take)
        locks = Locks(self._locked, ctx, TakeFrames(old.take))
        events = defaultdict[int, list[Event]](list)
        in_old, in_new = Ongoing(), Ongoing()
        for tick, event in old.events:
            events[tick].append(event)
        for tick in range(min(old.first_tick, 0), old.tick):
            if tick >= old.first_tick:
                in_new.follow(played := self._step(ctx, tick))
                # The last time is just soon enough for the stage to show it before the join.
                left = old.tick - 2 - tick
                rate = old.take.rate
                is_time = left % round(CATCH_UP_EVERY_S * rate) == 0 and left <= CATCH_UP_FOR_S * rate
                if is_time and not are_alike(picture := take_frames.picture(max(tick, 0)), played):
                    catch_up(ctx, played, picture, take_frames)
            if tick >= 0:
                in_old.follow(frame := take_frames.frame(tick)._replace(events=events[tick]))
                yield frame
        frame = take_frames.picture(max(old.tick - 1, 0))  # a recording may start with the very line
        join = TakeJoin(frame, played, blend_ticks := round(BLEND_S * old.take.rate))
        if not join.is_exact:
            self.remarks.append(
                f"The old take did not repeat exactly, so it is blended at {frame.time:.2f} s."
            )
        last_locked = None
        for tick in count(old.tick):
            is_locked = bool(self._locked) and tick < old.end_tick
            if not is_locked and ctx.performance.state != "running":
                return
            if self._locked and tick == old.end_tick:
                if not old.is_played_out:
                    return self.remarks.append("With a lock, the retake stops where the old take did.")
                self.remarks.append(
                    f"The scene outlasts the old take, so the locks end at {frame.time:.2f} s."
                )
                join = TakeJoin(frame, played, blend_ticks)
                last_locked = frame
            before = take_frames.frame(tick)._replace(events=events[tick]) if tick < old.end_tick else None
            frame = join.carried(played := self._step(ctx, tick), before or last_locked)
            frame = with_kept_happenings(frame, before, recorded_speech, self._locked if before else ())
            if tick == old.tick:
                changes = handed_over(in_old, in_new, self._locked, frame.time)
                frame = frame._replace(events=[*changes, *frame.events])
            self.remarks += [in_words(event) for event in frame.events if event["event"] == "script.failed"]
            if is_locked and before:
                frame = locks.shown(frame, before)
                locks.keep_up(before)
            yield frame

    def _step(self, ctx: DirectorContext, tick: int) -> Frame:
        if (tastes := self._tastes.get(tick)) is not None:
            ctx.give_tastes(tastes)
        return shifted(ctx.stage.step(), self._old.first_tick, ctx.stage.rate)


def show_of(take: TakeReader, script: Path) -> Path | None:
    """The show that a take was played in, as it now is beside the script."""
    if not (take.facts.screenplay and (name := Path(take.facts.screenplay.show_name).name)):
        return None
    if not (path := script.with_name(name)).is_file():
        raise TakeError(
            f"{take.path} was played in the show {name}, which is not beside the script. Give --show."
        )
    return path


def in_words(event: Event) -> str:
    return f"Line {event['line']} failed, at {event['time']:.2f} s: {event['error']}"
