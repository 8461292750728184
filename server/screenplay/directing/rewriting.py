"""Carry a performance over to an edited script, from the place that it had reached."""

from bisect import bisect_left
from difflib import SequenceMatcher

from msgspec.structs import replace

from server.screenplay.directing import control, scenes, turns
from server.screenplay.directing.context import DirectorContext
from server.screenplay.directing.places import Place
from server.screenplay.notes.renumbering import new_numbers
from server.screenplay.play import Play, Speech


class Rewrite:
    """How two drafts correspond. That takes a while for a long script, so not on the tick."""

    def __init__(self, old: Play, new: Play) -> None:
        self.old, self.new = old, new
        self.numbers = new_numbers(list(old.speeches()), list(new.speeches()))
        self._old_places, old_steps = _steps(old, self.numbers)
        self._new_places, new_steps = _steps(new, {it.number: it.number for it in new.speeches()})
        self._blocks = SequenceMatcher(None, old_steps, new_steps, autojunk=False).get_opcodes()

    def place_of(self, place: Place) -> Place:
        """Just after what was played last, so that whatever has been put in there is played next."""
        played = bisect_left(self._old_places, place)
        _, start, _, new_start, new_end = next(
            block for block in self._blocks if block[1] <= played < block[2]
        )
        return self._new_places[max(min(new_start + played - start, new_end - 1), 0)]


def take_up(ctx: DirectorContext, rewrite: Rewrite, may_cut: bool) -> None:
    """A line that has begun is finished. It is a cut only if the edit changes what should be on stage."""
    performance, numbers = ctx.performance, rewrite.numbers
    turns.take_back(ctx, [turn for turn in performance.turns if not turn.started])
    place = rewrite.place_of(performance.next)
    needs_cut = (
        may_cut
        and performance.open_scene >= 0
        and _picture(rewrite.old, performance.next) != _picture(rewrite.new, place)
    )
    if needs_cut:
        control.drop_all(ctx)
        scenes.strike(ctx)
        place = rewrite.place_of(performance.next)
    for turn in performance.turns:
        turn.kept_id = turn.id
        turn.place = rewrite.place_of(turn.place)
        turn.speech = (
            replace(turn.speech, number=numbers[turn.speech.number]) if turn.speech.number else turn.speech
        )
    for running in performance.running_moves:
        running.place = running.place and rewrite.place_of(running.place)
    performance.told, performance.understood = (
        {numbers.get(number, 0) for number in its} for its in (performance.told, performance.understood)
    )
    for role in performance.roles.values():
        role.scaled_for = numbers.get(role.scaled_for, 0)
    performance.play, performance.next, performance.closing = rewrite.new, place, False
    performance.number = numbers.get(performance.number, 0)
    if performance.open_scene >= 0:
        performance.open_scene = place.scene
        beats = rewrite.new.scenes[place.scene].beats
        performance.line = beats[place.beat - 1].line if place.beat else ctx.scene.line
    if needs_cut:
        scenes.open_scene(ctx, place)


def _steps(play: Play, numbers: dict[int, int]) -> tuple[list[Place], list[object]]:
    """Each scene's opening and each beat, as something to compare, with the place that it leads to."""
    places, steps = list[Place](), list[object]()
    for index, scene in enumerate(play.scenes):
        places += (Place(index, beat) for beat in range(len(scene.beats) + 1))
        steps.append(scene.heading)
        steps += (numbers[it.number] if isinstance(it, Speech) else replace(it, line=0) for it in scene.beats)
    return places, steps


def _picture(play: Play, place: Place) -> object:
    scene = play.scenes[place.scene]
    return scene.set, scene.story, set(scenes.tableau(scene, place.beat).present)
