"""What `go`, `hold`, `jump` and `panic` do to a performance."""

from server import cues
from server.screenplay.directing import move_runner, scenes, turns
from server.screenplay.directing.context import DirectorContext
from server.screenplay.directing.performance import State
from server.screenplay.directing.places import find
from server.screenplay.play import Move


def obey(ctx: DirectorContext, cue: cues.Go | cues.Hold | cues.Jump) -> None:
    performance = ctx.performance
    if isinstance(cue, cues.Jump):
        place = find(performance.play, cue)
        drop_all(ctx)
        performance.told, performance.understood = set(), set()
        if performance.state == "ended":
            _become(ctx, "running")
        scenes.open_scene(ctx, place)
    elif performance.state != "ended":
        if isinstance(cue, cues.Hold):
            turns.take_back(ctx, [turn for turn in performance.turns if not turn.started])
        _become(ctx, "held" if isinstance(cue, cues.Hold) else "running")


def panic(ctx: DirectorContext) -> None:
    """The play is held, and `go` takes it up at the beat that was cut off."""
    performance = ctx.performance
    places = [running.place for running in performance.running_moves if running.place]
    drop_all(ctx)
    for place in places:  # unless a speech has been heard since
        if all(isinstance(beat, Move) for beat in ctx.scene.beats[place.beat : performance.next.beat]):
            performance.next = min(place, performance.next)
    for role in performance.roles.values():
        role.mask_given = None  # a secret outlasts it
    if performance.state == "running":
        _become(ctx, "held")


def end(ctx: DirectorContext) -> None:
    _become(ctx, "ended")


def drop_all(ctx: DirectorContext) -> None:
    turns.take_back(ctx, ctx.performance.turns)
    for running in list(ctx.performance.running_moves):
        move_runner.drop(ctx, running)


def _become(ctx: DirectorContext, state: State) -> None:
    performance = ctx.performance
    if state != performance.state:
        performance.state = state
        event = "script.resumed" if state == "running" else f"script.{state}"
        ctx.tell(event, line=performance.line, number=performance.number)
