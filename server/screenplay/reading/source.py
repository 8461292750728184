"""From a file to a script, or to a plain account of why it is not one."""

import re
import unicodedata
from pathlib import Path

from server.base.files import decode_text, read_bytes
from server.screenplay.reading.elements import Script, ScriptError
from server.screenplay.reading.final_draft import read_final_draft
from server.screenplay.reading.fountain import read_fountain

MAX_FILE_BYTES = 10_000_000
MAX_LENGTH = 1_000_000  # characters of a script's own text: about 800 pages
MAX_LINES, MAX_LINE_LENGTH = 60_000, 20_000
OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a Word, Fade In or Highland document, or another ZIP archive",
    b"{\\rtf": "rich text",
    b"\xd0\xcf\x11\xe0": "an old Word document",
}

_XML = re.compile(r"\s*<(\?xml|FinalDraft|!DOCTYPE|html)", re.I)
_INVISIBLE = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\ufeff]")


def script_text(path: Path) -> str:
    content = read_bytes(path, MAX_FILE_BYTES)
    for start, kind in OTHER_FORMATS.items():
        if content.startswith(start):
            raise ScriptError(f"{path} is {kind}. Export it as Fountain or Final Draft (.fdx).")
    return decode_text(content, path, "Save it as Fountain or Final Draft (.fdx), with the encoding UTF-8.")


def read_script(text: str, name: str) -> Script:
    """The text says which format it is. `name` is for errors."""
    try:
        return _read(text)
    except ScriptError as error:
        raise ScriptError(f"Cannot read {name}. {error}") from None


def _read(text: str) -> Script:
    if "\0" in text:
        raise ScriptError("It is not plain text. Save it as Fountain or Final Draft (.fdx), in UTF-8.")
    is_xml = bool(_XML.match(text))
    if not is_xml:
        _check_length(len(text))
    text = _INVISIBLE.sub("", re.sub(r"\r\n?", "\n", text))
    if not is_xml and text.count("\n") > MAX_LINES:
        raise ScriptError(f"It has over {MAX_LINES:,} lines. Split it into parts.")
    script = read_final_draft(text.lstrip(" ")) if is_xml else read_fountain(text)
    lengths = [sum(len(run.text) for run in element.runs) for element in script.elements]
    _check_length(sum(lengths))
    for element, length in zip(script.elements, lengths, strict=True):
        if length > MAX_LINE_LENGTH:
            raise ScriptError(f"Line {element.line} has over {MAX_LINE_LENGTH:,} characters. Break it up.")
    # Some Mac programs save an accent apart from its letter.
    composed = [
        element._replace(runs=tuple(run._replace(text=_composed(run.text)) for run in element.runs))
        for element in script.elements
    ]
    return Script(_composed(script.title), composed)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _check_length(characters: int) -> None:
    if characters > MAX_LENGTH:
        raise ScriptError(f"It has over {MAX_LENGTH:,} characters. Split it into parts.")
