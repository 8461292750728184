"""A screenplay with its show and its notes, read from their files and ready for a stage."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from server import cues
from server.base.files import check_line_count, read_text
from server.cues import cue_name
from server.screenplay.adjustments import Adjustments, Tastes
from server.screenplay.directing.director import ScreenplayDirector
from server.screenplay.directing.performance import Performance
from server.screenplay.interpreting.reader import play_from
from server.screenplay.notes.file import notes_path
from server.screenplay.notes.notebook import notes_for
from server.screenplay.play import Play, SetPiece
from server.screenplay.reading.source import script_text
from server.shows.show import Show, read_show
from server.stage.stage import Stage
from server.takes.opening import NotesFrom, Screenplay
from voice.casting import fixed_name


class Production(NamedTuple):
    path: Path
    play: Play
    show: Show
    screenplay: Screenplay  # for a take to hold
    adjustments: Adjustments
    tastes: Tastes
    unplayed_notes: list[str]

    def put_on(self, stage: Stage) -> Performance:
        """On an empty stage that has the show's library."""
        performance = Performance(self.play, self.adjustments, self.tastes)
        stage.director = ScreenplayDirector(stage, performance)
        stage.take([cue for cue in self.show.cues if cue.at])
        return performance

    def remarks(self) -> list[str]:
        """What the user should be told will not be performed."""
        used = (cues.Enter, *SetPiece.__args__)
        unused = (c for c in self.show.cues if not (c.at or isinstance(c, used) or c in self.play.backstory))
        return [
            *(f'Line {it.line} was not understood: "{it.text}" {it.why}' for it in self.play.not_understood),
            *self.unplayed_notes,
            *(
                f'The show\'s "{cue_name(cue)}" cue is not played in a screenplay. Give it an "at".'
                for cue in unused
            ),
        ]


def is_screenplay(path: Path) -> bool:
    """A .txt file may also be a cue sheet, whose first word is JSON."""
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() not in (".toml", ".jsonl", ".ndjson", ".json")
    check_line_count(path, text := read_text(path))
    lines = (line.strip() for line in text.split("\n"))
    first = next((line for line in lines if line and not line.startswith(("#", "//"))), "{")
    return not first.startswith(("{", "[")) or first.startswith("[[")


def open_production(path: Path, show_path: Path | None = None) -> Production:
    return with_notes(open_script(path, read_show(show_path) if show_path else Show([])))


def open_script(path: Path, show: Show) -> Production:
    """Without its notes."""
    play = play_from(text := script_text(path), path.name, show if show.file else None)
    screenplay = Screenplay(path.name, text, *((show.file.path.name, show.file.text) if show.file else ()))
    screenplay = replace(screenplay, voices={it.id: fixed_name(it.voice) for it in play.characters})
    return Production(path, play, show, screenplay, {}, {}, [])


def with_notes(production: Production) -> Production:
    """As its notes file now is."""
    adjustments, tastes, unplayed = notes_for(production.play, production.path, production.show.library)
    file = notes_path(production.path)
    screenplay = replace(
        production.screenplay, notes=(NotesFrom(1, read_text(file) if file.exists() else ""),)
    )
    return production._replace(
        screenplay=screenplay, adjustments=adjustments, tastes=tastes, unplayed_notes=unplayed
    )
