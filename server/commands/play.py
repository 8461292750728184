"""The command that replays a take through the live server's doors."""

from typing import Annotated

from typer import Option

from server.commands.doors import Doors, with_doors
from server.commands.takes import End, Start, TakeArgument


@with_doors
def play(
    doors: Doors,
    take_path: TakeArgument,
    start: Start = 0.0,
    end: End = None,
    loop: Annotated[bool, Option("--loop", help="Go round again at the end.")] = False,
    speed: Annotated[float, Option(help="From 0.05 to 10. Only 1 has sound.")] = 1.0,
    paused: Annotated[bool, Option("--paused", help="Wait for a resume cue.")] = False,
) -> None:
    """Stream a take as if it were live, with cues to pause, seek, loop and change its speed."""
    from server.stage.cues import FASTEST, SLOWEST, CueError, Loop, Pause, Speed
    from server.takes.reader import Take
    from server.takes.replay import Replay

    if not SLOWEST <= speed <= FASTEST:
        raise CueError(f"--speed must be from {SLOWEST:g} to {FASTEST:g}, not {speed:g}.")
    take = doors.stack.enter_context(Take(take_path))
    replay = Replay(take)
    replay.take([Loop(on=loop, start=start, end=end)])
    replay.take([Speed(value=speed), *[Pause()] * paused])
    doors.open_outputs(take.rate)
    doors.notices.append(f"Playing {take_path}: {take.seconds:g} s.")
    doors.run(replay, takes=None)
