"""The command that runs the live server. It imports what it needs when it runs, so that --help is quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from common.errors import UserError
from server.cli.console import compile_with_progress, console
from server.cli.server_options import Endpoints
from server.cli.writing import Overwrite

if TYPE_CHECKING:
    from server.saves.snapshot import Snapshot

TAKES_FOLDER = Path("takes")
MOST_VOICES_WARMED = 8
ONLY_FOR_A_SCREENPLAY = "--show and --hold go with a screenplay, as in: SCRIPT --show SHOW"

Source = Annotated[
    Path | None, Argument(metavar="[SHOW]", help="A show (.toml) or a screenplay; else the welcome show.")
]
ShowForScript = Annotated[Path | None, Option("--show", help="A show to play a screenplay in.")]
Hold = Annotated[bool, Option("--hold", help="Keep a screenplay waiting for the go cue.")]
Rate = Annotated[int, Option(min=10, max=240, help="Frames a second.")]
Seed = Annotated[int | None, Option(min=0, max=2**63 - 1, help="Another seed, another performance.")]


def serve(
    endpoints: Endpoints,
    source: Source = None,
    show_path: ShowForScript = None,
    hold: Hold = False,
    rate: Rate = 60,
    seed: Seed = None,
    record: Annotated[Path | None, Option(metavar="TAKE", help="Record from the first frame.")] = None,
    overwrite: Overwrite = False,
    takes: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Where the record cue writes; else the show's, or ./takes."),
    ] = None,
    restore: Annotated[
        Path | None, Option(metavar="SAVE", help="Go on from a save, at its rate, with the show's outputs.")
    ] = None,
    track_vmc: Annotated[
        list[str] | None,
        Option(metavar="ACTOR=PORT", help="Let VMC sent here move an actor. May add ,regions=face+head."),
    ] = None,
    track_livelink: Annotated[
        list[str] | None,
        Option(metavar="ACTOR=PORT", help="Let the Live Link Face app move a face and head."),
    ] = None,
) -> None:
    """Run a live stage: a page to watch, cues over HTTP, WebSocket and OSC, and streams to engines."""
    from server.live import stopping
    from server.live.live_stage import LiveStage
    from server.screenplay.production import is_screenplay, open_production
    from server.shows.show import WELCOME_SHOW, check_show, read_show
    from server.takes.recorder import Recorder
    from voice.casting import first_start_note

    # All that the user could have got wrong comes before the compile.
    production = open_production(source, show_path) if source and is_screenplay(source) else None
    if production:
        show = production.show
        endpoints.notices += production.remarks()
    elif show_path or hold:
        raise UserError(ONLY_FOR_A_SCREENPLAY)
    else:
        check_show(show := read_show(source or WELCOME_SHOW))
    saved = stopping.run_interruptibly(lambda: _open(restore)) if restore else None
    rate = int(saved.rate) if saved else rate
    endpoints.open_outputs(rate, show)
    asked = {"vmc": track_vmc or [], "livelink": track_livelink or []}
    trackers = endpoints.open_tracking(
        [*show.tracking, *((kind, wish) for kind in asked for wish in asked[kind])]
    )
    takes = takes or show.takes or TAKES_FOLDER
    if takes.is_file():
        raise UserError(f"{takes} is a file. Give --takes a folder to record into.")
    if record:
        endpoints.output_guard.overwrite = overwrite
        # Only a check. The recording claims it again, for as long as it runs.
        with endpoints.output_guard.claiming_take(record):
            endpoints.notices.append(f"Recording to {record}")

    stopping.run_interruptibly(compile_with_progress)
    stage = LiveStage(show.seed if seed is None else seed, rate, show.library)
    stage.show = show
    if saved:
        stage.go_back_to(saved)
    elif production:
        production.put_on(stage).state = "held" if hold else "running"
    else:
        stage.take(show.cues)
    stage.trackers = trackers
    stage.recorder = Recorder(takes, rate, stage.seed, record, overwrite)
    stage.production = production
    stage.recorder.screenplay = production.screenplay if production else None
    speakers = production.play.characters[:MOST_VOICES_WARMED] if production else stage.world.actors.values()
    endpoints.stack.enter_context(stage.voice_queue.voices).start(speaker.voice for speaker in speakers)
    endpoints.notices += filter(None, [first_start_note()])
    try:
        endpoints.run(stage, takes)
    finally:
        for line in stage.recorder.close():
            console.print(line)


def _open(path: Path) -> "Snapshot":
    from server.saves.save_file import open_save

    compile_with_progress()
    opened = open_save(path)
    if not opened.exact:
        console.print(
            f"{path} is from another version or installation of Offbook, or has changed,"
            " so its actions start again from rest."
        )
    return opened.snapshot
