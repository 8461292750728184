"""The command that replays a take on the live server's ports and outputs."""

from typing import Annotated

from typer import Option

from server.cli.commands.takes import End, Start, TakeArgument
from server.cli.server_options import Endpoints, with_server_options


@with_server_options
def play(
    endpoints: Endpoints,
    take_path: TakeArgument,
    start: Start = 0.0,
    end: End = None,
    loop: Annotated[bool, Option("--loop", help="Go round again at the end.")] = False,
    speed: Annotated[float, Option(help="From 0.05 to 10. Only 1 has sound.")] = 1.0,
    paused: Annotated[bool, Option("--paused", help="Wait for a resume cue.")] = False,
) -> None:
    """Stream a take as if it were live, with cues to pause, seek, loop and change its speed."""
    from common.errors import UserError
    from server.cues import FASTEST, SLOWEST, Loop, Pause, Speed
    from server.takes.reader import TakeReader
    from server.takes.replay import Replay

    if not SLOWEST <= speed <= FASTEST:
        raise UserError(f"--speed must be from {SLOWEST:g} to {FASTEST:g}, not {speed:g}.")
    take = endpoints.stack.enter_context(TakeReader(take_path))
    replay = Replay(take)
    replay.take([Loop(on=loop, start=start, end=end)])
    replay.take([Speed(value=speed), *([Pause()] if paused else [])])
    endpoints.open_outputs(take.rate)
    endpoints.notices.append(f"Playing {take_path}: {take.seconds:g} s.")
    endpoints.run(replay, takes=None)
