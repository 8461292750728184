import csv
import io

import pytest

from common.errors import UserError
from server.baking.file_names import stems_for
from server.baking.sheet import Row, read_sheet

CELLS = [
    ["id", "actor", "text", "feeling"],
    ["007", "Zoë", 'Well; "no", then.\nGo.', "sad 0,5"],
    ["b", "theo", "=1+1", ""],
]


def saved(rows=CELLS, delimiter=",", ending="\r\n"):
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=ending).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(data):
        (path := tmp_path / "lines.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_sheet(path)

    return read


@pytest.mark.parametrize(
    "data",
    [
        saved(ending="\n"),
        saved().encode("utf-8-sig"),
        saved(delimiter="\t").encode("utf-16"),
        b"\xfe\xff" + saved().encode("utf-16-be"),
        saved(delimiter=";"),
        "sep=:\r\n" + saved(delimiter=":"),
        saved([[" Line ID", "CHARACTER", "Line", "Emotion (optional)"], *CELLS[1:]]),
        saved([[row[2], "", row[0], row[3], row[1]] for row in CELLS]),
    ],
)
def test_it_reads_what_spreadsheets_save(read, data):
    assert read(data)[1:] == ([Row(2, *CELLS[1]), Row(3, *CELLS[2])], [], [])


def test_rows_are_numbered_as_the_spreadsheet_shows_them(read):
    rows = [["Act 1, final"], [], [*CELLS[0], "Notes"], CELLS[1], [""] * 5, ["", "", "", "", "cut"], CELLS[2]]
    sheet = read(saved(rows, ";"))
    assert [(row.number, row.id) for row in sheet.rows] == [(4, "007"), (7, "b")]
    assert sheet.unused_columns == ["Notes"]


def test_broken_rows_cost_only_themselves(read):
    sheet = read('id,actor,text\na,ada,"Open\nb,ada,Fine.\nc,ada,Yes, sir\nd,ada,"Yes, sir"\n')
    assert [(row.number, row.text) for row in sheet.rows] == [(3, "Fine."), (5, "Yes, sir")]
    assert [(bad.row, bad.error[:17]) for bad in sheet.problems] == [
        (2, "Its quotes do not"),
        (4, "It has more cells"),
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (saved().encode("cp1252"), "line 2: .*legacy code page.*CSV UTF-8"),
        (b"PK\x03\x04rest", "workbook.*CSV UTF-8"),
        ("id,actor,text\n".encode("utf-16-le"), "not UTF-8"),
        ("", "no column headed id or actor or text"),
        ("id;text\na;Hello", "no column headed actor\\."),
        ("id,actor,text\n,,\n", "no lines"),
        ("id,actor,text,Text\na,ada,b,c", "two columns"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_why(read, data, message):
    with pytest.raises(UserError, match=message):
        read(data)


def test_stems_are_safe_and_distinct_on_every_system():
    kept = ["VO_Guard-01.a", "007", "line 1", "caf\u00e9", "挨拶", "a_b"]
    others = [
        "vo_guard-01.A",
        "cafe\u0301",
        "CAF\u00c9",
        "a/b",
        "a\\b",
        "../a",
        "a:b",
        "..",
        "a.",
        "-rf",
        "?",
    ]
    others += ["CON", "nul.x", "com\u00b9", "aux .x", "x" * 200, "x" * 199, "語" * 99, "a\nb"]
    stems = stems_for(kept + others)
    assert [stems[id] for id in kept] == kept
    assert len({stem.lower() for stem in stems.values()}) == len(kept + others)
    for id in others:
        assert stems[id].replace("-", "").replace("_", "").isalnum() and stems[id][0] != "-"
        assert stems[id] != id and len(stems[id].encode()) <= 100
    assert stems_for(["a/b"])["a/b"] == stems["a/b"]
