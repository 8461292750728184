"""The commands that give notes on a screenplay and retake it. Each imports what it needs when it runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from common.errors import UserError
from server.cli.commands.takes import Output
from server.cli.console import compile_with_progress, console, printable, progress
from server.cli.writing import Overwrite, guarded

if TYPE_CHECKING:
    from server.screenplay.notes.notebook import Note, Notebook

Script = Annotated[Path, Argument(metavar="SCRIPT", help="A screenplay.")]
ShowPath = Annotated[Path | None, Option("--show", help="The show that it is played in.")]
NUMBER = "A line of dialogue, counted from 1. `offbook note SCRIPT` lists them."


def note(
    script: Script,
    number: Annotated[int | None, Argument(metavar="[LINE]", help=NUMBER)] = None,
    words: Annotated[
        list[str] | None, Argument(metavar="[NOTE]", help='Such as "smaller, look away".')
    ] = None,
    remove: Annotated[str | None, Option(metavar="ID", help="Take a note back.")] = None,
    like: Annotated[bool, Option("--like", help="Have more of the line's gestures in such lines.")] = False,
    dislike: Annotated[bool, Option("--dislike", help="Have fewer.")] = False,
    take: Annotated[Path | None, Option(help="The take in which they were seen.")] = None,
    gesture: Annotated[str | None, Option(help="Just this gesture.")] = None,
    actor: Annotated[str | None, Option(help="Whom it is for; else the speaker.")] = None,
    show: ShowPath = None,
) -> None:
    """Give a note on a line of a screenplay, or list its lines and their notes."""
    from server.screenplay.notes.choices import Choices
    from server.screenplay.notes.notebook import Notebook
    from server.screenplay.production import open_production
    from server.takes.reader import TakeReader

    if sum(map(bool, (words, remove, like, dislike))) > 1:
        raise UserError("Give one at a time of a note, --remove, --like and --dislike.")
    if (take or gesture) and not (like or dislike):
        raise UserError("--take and --gesture go with --like or --dislike.")
    production = open_production(script, show)
    notebook = Notebook(production.play, script, production.show.library)
    if remove:
        if not notebook.remove(remove):
            raise UserError(f"There is no note {remove}. `offbook note {script}` lists them.")
        _print(f"Removed {remove}.")
    elif like or dislike:
        if number is None:
            raise UserError("Say at which line, as in: offbook note SCRIPT 6 --dislike --take TAKE")
        choices = Choices()
        if take:
            with TakeReader(take) as opened:
                choices = Choices.in_take(opened, production.play)
        verdicts = choices.verdicts(notebook.setting(number), "like" if like else "dislike", actor, gesture)
        for it in notebook.judge(verdicts):
            _print(f"{it.actor}: {it.verdict} {it.times} of {it.gesture}, in {it.act} with {it.feeling}.")
    else:
        if words and number is not None:
            notebook.add(number, {"text": " ".join(words), "actor": actor})
        _list(notebook, [it.number for it in production.play.speeches()] if number is None else [number])


def retake(
    script: Script,
    number: Annotated[int, Argument(metavar="LINE", help=NUMBER)],
    take: Annotated[Path, Option(help="The take to keep up to that line.")],
    output: Output,
    lock: Annotated[
        list[str] | None, Option(metavar="ACTOR", help="Keep this actor's performance whole. Repeatable.")
    ] = None,
    show: Annotated[Path | None, Option(help="Its show, if that is not beside the script.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Play a screenplay again from a line, by its notes as they now are."""
    from server.screenplay.production import open_production
    from server.screenplay.retaking.retake import Retake, show_of
    from server.takes.reader import TakeReader

    with guarded(overwrite) as guard, TakeReader(take) as old:
        production = open_production(script, show or show_of(old, script))
        again = Retake(production, old, number, lock or [])
        with guard.claiming_take(output):
            compile_with_progress()
            with progress("Retaking") as report:
                seconds = again.write(output, report)
    _print(f"Wrote {output}: {seconds:.1f} s.", *production.unplayed_notes, *again.remarks)


def _list(notebook: "Notebook", numbers: list[int]) -> None:
    notes = notebook.notes()
    for number in numbers:
        speech = notebook.setting(number).speech
        _print(f"{number:3}  {speech.speaker}: {speech.words}")
        _print(*(_in_words(note) for note in notes if note.number == number))
    if orphans := [note for note in notes if note.number is None]:
        _print("On no line:", *map(_in_words, orphans))


def _in_words(note: "Note") -> str:
    return f"     [{note.id or 'in the script'}] {note.text}" + (
        f" (Not played. {note.problem})" if note.problem else ""
    )


def _print(*lines: str) -> None:
    for line in lines:
        console.print(printable(line))
