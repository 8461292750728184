"""Final Draft's FDX. A paragraph's line is the line of the file on which its text starts."""

import io
from dataclasses import dataclass, field
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl, InputSource, Locator

from defusedxml import DefusedXmlException
from defusedxml.sax import parse

from server.screenplay.play import LineKind
from server.screenplay.reading.elements import Element, Script, ScriptError, TextRun
from server.screenplay.reading.inline import NOTE, lines_of

MOST_DEPTH = 32
KINDS: dict[str, LineKind] = {
    "scene heading": "heading",
    "character": "character",
    "parenthetical": "parenthetical",
    "dialogue": "dialogue",
    "lyrics": "dialogue",
    "transition": "transition",
    "shot": "transition",
    "new act": "transition",
    "end of act": "transition",
    "cast list": "transition",
}
STRESSES = {"Italic", "Bold", "Underline"}

_PARAGRAPH = ("FinalDraft", "Content", "Paragraph")
_DUAL_PARAGRAPH = (*_PARAGRAPH, "DualDialogue", "Paragraph")
_TITLE_TEXT = ("FinalDraft", "TitlePage", "Content", "Paragraph", "Text")


def read_final_draft(text: str) -> Script:
    reader = _Reader()
    source = InputSource()
    source.setCharacterStream(io.StringIO(text))
    try:
        parse(source, reader, forbid_dtd=True)
    except SAXParseException as error:
        raise ScriptError(
            f"Its XML is damaged at line {error.getLineNumber()}: {error.getMessage()}. Save it again."
        ) from None
    except DefusedXmlException:
        raise ScriptError("It declares a DOCTYPE, which Final Draft never does. Take that out.") from None
    return Script(" ".join("".join(reader.title).split()), reader.elements)


@dataclass
class _FdxParagraph:
    kind: LineKind = "action"
    line: int = 0
    runs: list[TextRun] = field(default_factory=list)


class _Reader(ContentHandler):
    def __init__(self) -> None:
        super().__init__()
        self.elements: list[Element] = []
        self.title: list[str] = []
        self.titled = False
        self.path: tuple[str, ...] = ()
        self.paragraph = _FdxParagraph()
        self.dual_speakers = 0
        self.text: list[str] = []
        self.styles: set[str] = set()

    def setDocumentLocator(self, locator: Locator) -> None:
        self.locator = locator

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        self.path += (name,)
        if self.path[0] != "FinalDraft":
            raise ScriptError("It is XML, but not Final Draft's. Export it as Fountain or FDX.")
        if len(self.path) > MOST_DEPTH:
            raise ScriptError(f"Its XML is nested over {MOST_DEPTH} deep, as no script is. Save it again.")
        if self.path in (_PARAGRAPH, _DUAL_PARAGRAPH):
            self.paragraph = _FdxParagraph(KINDS.get(attrs.get("Type", "").lower(), "action"))
        elif name == "DualDialogue":
            self.dual_speakers = 0
        elif name == "Text":
            self.text = []
            self.styles = set(attrs.get("Style", "").split("+"))
            if self.path[:-1] in (_PARAGRAPH, _DUAL_PARAGRAPH):
                self.paragraph.line = self.paragraph.line or self.locator.getLineNumber() or 0

    def characters(self, content: str) -> None:
        if self.path[-1:] == ("Text",):
            self.text.append(content)

    def endElement(self, name: str) -> None:
        if name == "Text":
            self._end_text("".join(self.text))
        elif self.path in (_PARAGRAPH, _DUAL_PARAGRAPH):
            self._end_paragraph()
        elif self.path == _TITLE_TEXT[:-1]:
            self.titled = any(part.strip() for part in self.title)
        self.path = self.path[:-1]

    def _end_text(self, text: str) -> None:
        if self.path == _TITLE_TEXT and not self.titled:
            self.title.append(text)
        elif self.path[:3] == _PARAGRAPH and "ScriptNote" in self.path:
            self.paragraph.runs.append(TextRun(text.strip(), "note"))
        elif self.path[:-1] in (_PARAGRAPH, _DUAL_PARAGRAPH) and "Strikeout" not in self.styles:
            self.paragraph.runs += _with_notes(TextRun(text, "stress" if self.styles & STRESSES else "plain"))

    def _end_paragraph(self) -> None:
        paragraph = self.paragraph
        self.paragraph = _FdxParagraph()
        element = Element(paragraph.line, paragraph.kind, tuple(paragraph.runs))
        if element.kind == "character" and self.path == _DUAL_PARAGRAPH:
            element = element._replace(dual=self.dual_speakers > 0)
            self.dual_speakers += 1
        if element.text:
            self.elements.append(element)
        elif element.notes:
            within = element.kind in ("dialogue", "parenthetical")
            self.elements.append(element._replace(kind="note", continues=within))


def _with_notes(run: TextRun) -> list[TextRun]:
    """Writers type Fountain's [[notes]] in Final Draft too."""
    runs = []
    for index, line in enumerate(lines_of(run.text)):
        first, *others = line.marked.split(NOTE)
        runs.append(TextRun((" " if index else "") + first, run.style))
        for note, after in zip(line.notes, others, strict=True):
            runs += [TextRun(note, "note"), TextRun(after, run.style)]
    return runs
