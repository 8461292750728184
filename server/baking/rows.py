"""Turn a row into a job, or say what is wrong with it."""

import re
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from affect.emotions import EMOTION_WORDS
from common.errors import UserError
from common.names import actor_id
from common.suggest import suggest
from server import cues
from server.baking.casting import BakeCast, digest_of
from server.baking.clips import clips_in_text
from server.baking.job import BakeJob, Settings
from server.baking.sheet import Row
from server.clips.carrying import stored_forms
from server.clips.registry import CLIP_SUFFIXES
from server.cues.parsing import parse_cue
from server.library.catalogue import Library
from server.stage.checking import CueChecker
from server.stage.speech.directions import USUAL_INTENSITY, interpret

MAX_ID_LENGTH = 200
SEED_BYTES = 7
NOTHING = ("", "-", "none", "n/a")
# What a spreadsheet leaves of a line that starts with a dash, which it takes for a formula.
FORMULA_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|ERROR!|N/A|DIV/0!)|Err:\d+")


class RowJob(NamedTuple):
    job: BakeJob
    fingerprint: str  # the same for as long as the files would be


class SheetSettings(NamedTuple):
    """What all the rows of a sheet share."""

    folder: Path  # of the sheet
    bake_cast: BakeCast
    settings: Settings
    seed: int


def order_for(row: Row, stem: str, common: SheetSettings) -> RowJob:
    _check_cells(row)
    actor, player_digest, unasked = common.bake_cast.cast(row.actor, has_audio(row) or not row.text)
    who, library = actor.id, actor.library
    line = _line(row, who, common.folder) if row.text or has_audio(row) else None
    clip = _clip(row, who, common.folder, library) if has_clip(row) else None
    felt = _feelings(row, library).items()
    feelings = tuple(cues.Feel(who, emotion, intensity, hold=True) for emotion, intensity in felt)
    # By its id, so that no two lines move alike, and sorting the sheet changes none.
    seed = int.from_bytes(digest_of((common.seed, row.id, row.seed))[:SEED_BYTES])
    job = BakeJob(stem, actor, feelings, line, seed, common.settings, clip)
    names = (
        unasked | clips_in_text(row.text, library) | ({actor_id(clip.name)} if clip and clip.name else set())
    )
    played = {name: library.clip[name] for name in names}
    ids = [it.file for it in played.values()] + ([clip.file] if clip and clip.file else [])
    fingerprint = digest_of((replace(job, player=player_digest), played)).hex()
    return RowJob(replace(job, clips=stored_forms(ids)), fingerprint)


def has_audio(row: Row) -> bool:
    return row.audio.lower() not in NOTHING


def has_clip(row: Row) -> bool:
    return row.clip.lower() not in NOTHING


def files_named(row: Row) -> list[str]:
    return [row.audio] * has_audio(row) + [row.clip] * row.clip.lower().endswith(CLIP_SUFFIXES)


def _line(row: Row, who: str, folder: Path) -> cues.Say:
    fields = {"cue": "say", "actor": who, "text": " ".join(row.text.split())}
    line = parse_cue(fields | ({"audio": row.audio} if has_audio(row) else {}), folder)
    assert isinstance(line, cues.Say)
    if has_audio(row) and not line.audio:
        raise UserError(f"{row.audio} is empty.")
    return line


def _clip(row: Row, who: str, folder: Path, library: Library) -> cues.PlayClip:
    """Once through, even if the library has it loop."""
    field = "file" if row.clip in files_named(row) else "name"
    clip = parse_cue({"cue": "clip", "actor": who, field: row.clip, "loop": False}, folder)
    assert isinstance(clip, cues.PlayClip)
    CueChecker(library, {who: "actor"}, 1).check(clip)
    return clip


def _check_cells(row: Row) -> None:
    if not row.id:
        raise UserError("It has no id. Give it one, which will name its files.")
    if len(row.id) > MAX_ID_LENGTH:
        raise UserError(f"Its id is longer than {MAX_ID_LENGTH} characters.")
    if not row.actor:
        raise UserError("It has no actor.")
    if not (row.text or has_audio(row) or has_clip(row)):
        raise UserError("It has neither text nor audio.")
    for cell in (row.id, row.text):
        if FORMULA_ERROR.fullmatch(cell):
            raise UserError(f"{cell} is a spreadsheet's error. Format the cell as text, and type it again.")


def _feelings(row: Row, library: Library) -> dict[str, float]:
    """Such as `angry`, `Sadly` or `afraid 0.4, hopeful 30%`."""
    felt = {}
    usual = _share(row.intensity) if row.intensity.lower() not in NOTHING else USUAL_INTENSITY
    for part in re.split(r"[;+&]|,(?!\d)| and ", row.feeling.lower()):
        if part.strip() in NOTHING:
            continue
        name, *amount = re.split(r"(?=[.,]?\d)", part, maxsplit=1)
        if not (feeling := interpret((name,), library).feeling):
            raise UserError(
                f'There is no feeling "{part.strip()[:60]}". {suggest(name.strip(), EMOTION_WORDS)}'
            )
        if emotion := feeling[0]:
            felt[emotion] = _share(amount[0].strip("() ")) if amount else usual
    return felt


def _share(written: str) -> float:
    if found := re.fullmatch(r"(\d{1,3}(?:[.,]\d*)?|[.,]\d+)\s*(%?)", written):
        share = float(found[1].replace(",", ".")) / (100 if found[2] else 1)
        if share <= 1:
            return share
    raise UserError(f'An intensity is from 0 to 1, or from 0% to 100%, not "{written[:60]}".')
