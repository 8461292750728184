"""Show control: what `panic` and `speed` do to a whole stage."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from server.stage import cues
from server.stage.cues import PRIORITIES, Cue
from server.stage.speech import lines

if TYPE_CHECKING:
    from server.stage.stage import Stage


def panic(stage: "Stage") -> None:
    """Time has to run for the actors to come to rest with no pop."""
    unschedule(stage, '"panic"')
    stage.paused = False
    change_speed(stage, 1.0)
    for who, part in stage.company.parts.items():
        part.mind.inbox = []
        stage.apply(cues.Autonomy(actor=who, level=0.0))
        stage.agenda.stop(who, len(PRIORITIES), '"panic"')
        if (outside := stage.company[who].body.outside).active or outside.face_active or outside.owns_root:
            stage.apply(cues.Track(actor=who, weight=0.0))  # or a tracker would take the body straight back
        stage.apply(cues.Stop(actor=who))
        stage.apply(cues.Calm(actor=who))


def unschedule(stage: "Stage", why: str, only: Callable[[Cue], bool] = lambda cue: True) -> None:
    waiting, stage.waiting = stage.waiting, []
    for due_tick, cue in waiting:
        if not only(cue):
            stage.waiting.append((due_tick, cue))
            continue
        if isinstance(cue, cues.Say):
            lines.call_off(stage.agenda, due_tick, cue)
        stage.report("cue.failed", cue, reason="interrupted", error=f"It was interrupted by {why}.")


def change_speed(stage: "Stage", speed: float) -> None:
    """The stage clock keeps real time, so sound and takes need know nothing of this."""
    if speed == stage.speed:
        return
    stretch, stage.speed = stage.speed / speed, speed

    def moved(due_tick: int) -> int:
        return stage.tick + round((due_tick - stage.tick) * stretch) if due_tick > stage.tick else due_tick

    def is_under_way(due_tick: int, cue: Cue) -> bool:
        return isinstance(cue, cues.Say) and bool(lines.begun_early(stage.agenda, due_tick, cue))

    # Cues that wait keep their place in the action.
    waiting = [(tick if is_under_way(tick, cue) else moved(tick), cue) for tick, cue in stage.waiting]
    stage.waiting = sorted(waiting, key=lambda entry: entry[0])
    stage.prompter.scheduled = [(moved(tick), cue) for tick, cue in stage.prompter.scheduled]
    for who, part in stage.company.parts.items():
        if part.lines:
            part.redraw_tick = 0
        stage.agenda.rouse(who)
