"""Show control: what `panic` and `speed` do to a whole stage."""

from collections.abc import Callable

from motion.api import external
from server import cues
from server.cues import PRIORITIES, Cue
from server.stage.scheduler import Scheduler
from server.stage.speech import lines


def panic(scheduler: Scheduler) -> None:
    """Time has to run for the actors to come to rest with no pop."""
    stage = scheduler.stage
    unschedule(scheduler, '"panic"')
    stage.paused = False
    change_speed(scheduler, 1.0)
    for who, state in scheduler.world.actors.items():
        state.mind.inbox = []
        stage.apply(cues.Autonomy(actor=who, level=0.0))
        scheduler.stop(who, len(PRIORITIES), '"panic"')
        if external.is_posed(body := scheduler.world[who].body) or external.owns_root(body):
            stage.apply(cues.Track(actor=who, weight=0.0))  # or a tracker would take the body straight back
        stage.apply(cues.Stop(actor=who))
        stage.apply(cues.Calm(actor=who))


def unschedule(scheduler: Scheduler, why: str, only: Callable[[Cue], bool] = lambda cue: True) -> None:
    stage = scheduler.stage
    waiting = stage.waiting
    stage.waiting = []
    for due_tick, cue in waiting:
        if not only(cue):
            stage.waiting.append((due_tick, cue))
            continue
        if isinstance(cue, cues.Say):
            lines.call_off(scheduler, due_tick, cue)
        stage.report("cue.failed", cue, reason="interrupted", error=f"It was interrupted by {why}.")


def change_speed(scheduler: Scheduler, speed: float) -> None:
    """The stage clock keeps real time, so sound and takes need know nothing of this."""
    stage = scheduler.stage
    if speed == stage.speed:
        return
    stretch = stage.speed / speed
    stage.speed = speed

    def moved(due_tick: int) -> int:
        return stage.tick + round((due_tick - stage.tick) * stretch) if due_tick > stage.tick else due_tick

    def is_under_way(due_tick: int, cue: Cue) -> bool:
        return isinstance(cue, cues.Say) and bool(lines.begun_early(scheduler, due_tick, cue))

    # Cues that wait keep their place in the action.
    waiting = [(tick if is_under_way(tick, cue) else moved(tick), cue) for tick, cue in stage.waiting]
    stage.waiting = sorted(waiting, key=lambda entry: entry[0])
    stage.voice_queue.scheduled = [(moved(tick), cue) for tick, cue in stage.voice_queue.scheduled]
    for who, state in scheduler.world.actors.items():
        if state.lines:
            state.redraw_tick = 0
        scheduler.rouse(who)
