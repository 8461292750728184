"""Read a spreadsheet of lines, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from common.errors import UserError
from server.base.files import MAX_FILE_BYTES, check_line_count, decode_text, read_bytes

MAX_ROWS = MAX_LINE_LENGTH = 100_000
MAX_LINES_IN_A_ROW = 100
HEADER_WITHIN_ROWS = 50
DELIMITERS = ",;\t|"
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx, .ods and .numbers; .xls
# What each column may be headed, without case, spaces or punctuation. The first that a sheet has is used.
HEADINGS = {
    "id": "id lineid stringid dialogueid dialogid clipid key identifier",
    "actor": "actor character speaker who npc role actorname charactername speakername",
    "text": "text dialogue dialog linetext dialoguetext dialogtext transcript subtitle line",
    "feeling": "feeling emotion feelings emotions mood",
    "intensity": "intensity strength",
    "audio": "audio audiofile audiopath audiofilename wav wavfile recording soundfile sound",
    "seed": "seed",
    "clip": "clip animationclip",
}


class Row(NamedTuple):
    number: int  # as the spreadsheet shows it
    id: str = ""
    actor: str = ""
    text: str = ""
    feeling: str = ""
    intensity: str = ""
    audio: str = ""
    seed: str = ""
    clip: str = ""


class Problem(msgspec.Struct, frozen=True):
    row: int
    id: str
    error: str


class Sheet(NamedTuple):
    path: Path
    rows: list[Row]
    problems: list[Problem]  # the rows that could not be read
    unused_columns: list[str]


Record = tuple[int, list[str] | None]  # a row's number, and its cells unless its quotes are broken


def read_sheet(path: Path) -> Sheet:
    check_line_count(path, text := _text_of(path))
    lines = io.StringIO(text, newline="").readlines()
    delimiters = DELIMITERS
    if max(map(len, lines), default=0) > MAX_LINE_LENGTH:
        raise UserError(
            f"{path} has a line of more than {MAX_LINE_LENGTH:,} characters. Save it as CSV again."
        )
    if lines and (declared := re.fullmatch(r'"?sep=([^"\r\n])"?[,;\t ]*\s*', lines[0], re.IGNORECASE)):
        lines, delimiters = lines[1:], declared[1]
    header, records = _from_header(path, lines, delimiters)
    columns = _columns(header)
    for column in columns.values():
        if [_bare(cell) for cell in header].count(_bare(header[column])) > 1:
            raise UserError(f'{path} has two columns headed "{header[column]}". Rename one of them.')
    unused = [cell for column, cell in enumerate(header) if cell and column not in columns.values()]
    sheet = Sheet(path, [], [], unused)
    for number, cells in records:
        if cells is None:
            error = "Its quotes do not pair up. Put the whole cell in quotes, and double each quote within."
            sheet.problems.append(Problem(number, "", error))
        elif cells != header:  # which comes again where sheets have been joined
            row = Row(number, **{name: cells[at] for name, at in columns.items() if at < len(cells)})
            if any(cells[len(header) :]):
                error = "It has more cells than the header. Put quotes round text that holds the separator."
                sheet.problems.append(Problem(number, row.id, error))
            elif row != Row(number):
                sheet.rows.append(row)
        if len(sheet.rows) + len(sheet.problems) > MAX_ROWS:
            raise UserError(
                f"{path} has more than {MAX_ROWS:,} lines. Split it, with a folder for each part."
            )
    if not (sheet.rows or sheet.problems):
        raise UserError(f"{path} has no lines under its header.")
    return sheet


def _text_of(path: Path) -> str:
    data = read_bytes(path, MAX_FILE_BYTES)
    advice = 'Save it as "CSV UTF-8", and bake that.'
    if data.startswith(WORKBOOK_STARTS):
        raise UserError(f"{path} is a workbook, not a CSV file. {advice}")
    if "\0" in (text := decode_text(data, path, advice)):
        raise UserError(f"{path} is not UTF-8 text. {advice}")
    return text


def _from_header(path: Path, lines: list[str], delimiters: str) -> tuple[list[str], Iterator[Record]]:
    """The header and what follows it. The delimiter is whichever makes a header appear."""
    nearest = ["id", "actor", "text"]
    for delimiter in delimiters:
        records = _records(lines, delimiter)
        for _, cells in islice(records, HEADER_WITHIN_ROWS):
            found = _columns(cells or [])
            missing = [name for name in ("id", "actor") if name not in found]
            missing += [] if found.keys() & {"text", "audio", "clip"} else ["text"]
            if cells and not missing:
                return cells, records
            nearest = min(nearest, missing, key=len)
    raise UserError(
        f"{path} has no column headed {' or '.join(nearest)}. "
        "It needs a header row such as: id,actor,text,feeling,audio"
    )


def _records(lines: list[str], delimiter: str) -> Iterator[Record]:
    """A quote that is never closed costs only its own row, since reading starts again on the next line."""
    start = number = 0
    while start < len(lines):
        number += 1
        rest = (lines[index] for index in range(start, min(start + MAX_LINES_IN_A_ROW, len(lines))))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error:
            start += 1
            yield number, None
        else:
            start += reader.line_num
            yield number, cells


def _columns(header: list[str]) -> dict[str, int]:
    bare = [_bare(cell) for cell in header]
    places = {name: [bare.index(h) for h in known.split() if h in bare] for name, known in HEADINGS.items()}
    return {name: found[0] for name, found in places.items() if found}


def _bare(heading: str) -> str:
    """`Audio file (optional)` gives `audiofile`."""
    return re.sub(r"\([^()]*\)|[\W_]", "", heading.casefold())
