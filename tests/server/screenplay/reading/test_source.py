import unicodedata

import pytest
from typer.testing import CliRunner

from common.errors import UserError
from server.cli.app import app
from server.screenplay.production import open_production
from tests.scripts import said

BAD_FILES = {
    "is a PDF": b"%PDF-1.7\n1 0 obj",
    "ZIP archive": b"PK\x03\x04\x14\x00",
    "rich text": b"{\\rtf1 ADA}",
    "line 1: this is not UTF-8": "ÉLISE\nOui.".encode("cp1252"),
    "not plain text": b"ADA\n\x00\x00",
    "larger than 10 MB": b"a" * 10_000_001,
    "over 1,000,000 characters": b"ADA\nHi.\n\n" * 120_000,
    "over 60,000 lines": b"\n" * 70_000,
    "Line 2 has over 20,000": b"ADA\n" + b"la " * 7000,
    "over 500 characters": "".join(f"EXTRA {number}\nHi.\n\n" for number in range(501)).encode(),
    "nested over 32 deep": b"<FinalDraft>" + b"<Content>" * 100_000,
    "damaged at line 2": b"<FinalDraft>\n<Content></FinalDraft>",
    "DOCTYPE": b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><FinalDraft>&b;</FinalDraft>',
    "not Final Draft's": b'<?xml version="1.0"?><svg/>',
    "nothing to perform: bad.fountain has no scenes": b"",
    "nothing to perform: bad.fountain has no speech": b"Ada: Hello.\n\nIt rains.",
}


@pytest.mark.parametrize("reason", BAD_FILES)
def test_a_bad_file_is_refused_with_the_reason(reason, tmp_path):
    (path := tmp_path / "bad.fountain").write_bytes(BAD_FILES[reason])
    with pytest.raises(UserError, match=reason):
        open_production(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_and_loose_accents_change_nothing(tmp_path, encoding):
    text = unicodedata.normalize("NFD", "ÉLISE\r\nDéjà?\r\n\r\nElise exits.")
    (path := tmp_path / "a.txt").write_bytes(text.encode(encoding))
    play = open_production(path).play
    assert said(play) == [("elise", "Déjà?")] and play.scenes[0].beats[-1].verb == "exit"


def test_the_command_tells_what_was_understood_and_what_was_not(tmp_path):
    (path := tmp_path / "a.fountain").write_text(
        "It rains.\n\nADA\n(sadly)\nSeat [B].\n\nAda juggles.", "utf-8"
    )
    printed = CliRunner().invoke(app, ["read", str(path)]).output
    assert "3  1. ada (distress 0.65): Seat \\[B\\]." in printed
    assert "performed\n    1  It rains." in printed and "Not understood\n    7  Ada juggles" in printed
