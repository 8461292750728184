import pytest

from common.errors import UserError
from server.shows.show import WELCOME_SHOW, read_cue_sheet, read_show
from server.stage.stage import Stage
from tests.acting import Performance, angle_deg, run

SHEET = '{"cue": "enter", "actor": "Zoë"}\n{"cue": "feel", "actor": "Zoë", "emotion": "joy", "at": 1}\n'


def written(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "file"
    path.write_bytes(text.encode(encoding))
    return path


def test_ada_and_theo_are_aware_of_each_other():
    stage = Stage()
    stage.take(read_show(WELCOME_SHOW).cues)
    frames = run(stage, 30)
    ada, theo = Performance(frames, "ada"), Performance(frames, "theo")
    for one, other in ((ada, theo), (theo, ada)):
        miss = angle_deg(one.turn("leftEye").apply([0, 0, 1]), other.place("leftEye") - one.place("leftEye"))
        assert (miss < 8).mean() > 0.6


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SHEET,
        SHEET.replace("\n", "\r\n"),
        "# Scene 1\n\n" + SHEET + "  \n",
        SHEET.replace("}", "},"),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, text):
    clean = [cue for _, cue in read_cue_sheet(written(tmp_path, SHEET))]
    assert [cue for _, cue in read_cue_sheet(written(tmp_path, text))] == clean


def test_a_sheets_errors_name_the_line_or_the_encoding(tmp_path):
    with pytest.raises(UserError, match=r'line 3: .*Did you mean "joy"'):
        read_cue_sheet(written(tmp_path, "\n" + SHEET.replace("joy", "joi")))
    with pytest.raises(UserError, match="line 2: this is not UTF-8"):
        read_cue_sheet(written(tmp_path, f"\n# Zoë\n{SHEET}", "cp1252"))


def test_a_byte_order_mark_may_say_that_a_sheet_is_utf_16(tmp_path):
    assert read_cue_sheet(written(tmp_path, SHEET, "utf-16")) == read_cue_sheet(written(tmp_path, SHEET))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "Upgrade Offbook"),
        ("[cats.ada]", 'Did you mean "cast"'),
        ("[cast.ada]\npostion = [0, 0]", r'cast\.ada: .*Did you mean "position"'),
        ("[cast.ada]\nfacing = nan", "facing"),
        ("[cast.ada\n", "line 1"),
    ],
)
def test_a_shows_errors_name_the_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read_show(written(tmp_path, text))
