"""What `go`, `hold`, `jump` and `panic` do to a performance."""

from server.screenplay.directing import errands, scenes, turns
from server.screenplay.directing.floor import StageFloor
from server.screenplay.directing.performance import State
from server.screenplay.directing.places import find
from server.screenplay.play import Move
from server.stage import cues


def obey(floor: StageFloor, cue: cues.Go | cues.Hold | cues.Jump) -> None:
    performance = floor.performance
    if isinstance(cue, cues.Jump):
        place = find(performance.play, cue)
        drop_all(floor)
        performance.told, performance.understood = set(), set()
        if performance.state == "ended":
            _become(floor, "running")
        scenes.open_scene(floor, place)
    elif performance.state != "ended":
        if isinstance(cue, cues.Hold):
            turns.take_back(floor, [turn for turn in performance.turns if not turn.started])
        _become(floor, "held" if isinstance(cue, cues.Hold) else "running")


def panic(floor: StageFloor) -> None:
    """The play is held, and `go` takes it up at the beat that was cut off."""
    performance = floor.performance
    places = [errand.place for errand in performance.errands if errand.place]
    drop_all(floor)
    for place in places:  # unless a speech has been heard since
        if all(isinstance(beat, Move) for beat in floor.scene.beats[place.beat : performance.next.beat]):
            performance.next = min(place, performance.next)
    for role in performance.roles.values():
        role.mask_given = None  # a secret outlasts it
    if performance.state == "running":
        _become(floor, "held")


def end(floor: StageFloor) -> None:
    _become(floor, "ended")


def drop_all(floor: StageFloor) -> None:
    turns.take_back(floor, floor.performance.turns)
    for errand in list(floor.performance.errands):
        errands.drop(floor, errand)


def _become(floor: StageFloor, state: State) -> None:
    performance = floor.performance
    if state != performance.state:
        performance.state = state
        event = "script.resumed" if state == "running" else f"script.{state}"
        floor.tell(event, line=performance.line, number=performance.number)
