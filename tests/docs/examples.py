"""Finds every code block in the Markdown, and says what each is.

These alone are not run:
- a block fenced as one of OTHER_LANGUAGES, or that follows a line `<!-- not run: the reason -->`;
- a command that NOT_RUN lists;
- a synopsis, which has [optional parts] or PLACEHOLDERS. Its command and options must still exist.
"""

import json
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
OTHER_LANGUAGES = {"csharp": "needs Unity", "mel": "needs Maya", "text": "is a diagram, or what is printed"}
NOT_RUN = {
    r"pytest\b": "is this suite",
    r"(uv sync|pip install)\b": "installs, as tests/test_install.py does",
    r"offbook voices install\b": "downloads 190 MB, as CI does",
    r"py .*clients/unreal/": "is typed into Unreal",
}
PROGRAMS = ("offbook", "curl", "oscsend")


class Step(NamedTuple):
    kind: str  # cue, event, python, toml, http, synopsis, or one of PROGRAMS
    content: object


class Example(NamedTuple):
    place: str
    language: str
    text: str
    excused: bool


class Unclassified(ValueError):
    pass


def examples_in(markdown, page="page"):
    tokens = MarkdownIt().parse(markdown)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type in ("fence", "code_block"):
            excused = bool(before and re.match(r"<!-- not run: \w", before.content))
            yield Example(f"{page}:{token.map[0] + 1}", token.info.strip(), token.content, excused)


def all_examples():
    return [each for page in PAGES for each in examples_in(page.read_text(encoding="utf-8"), page.name)]


def steps_of(example):
    if example.excused or example.language in OTHER_LANGUAGES:
        return []
    if example.language in ("python", "toml", "http"):
        return [Step(example.language, example.text)]
    if example.language not in ("", "json", "sh"):
        raise Unclassified(f'{example.place}: nothing here runs "{example.language}".')
    steps, rest = [], example.text.strip()
    while rest:
        try:
            if rest.startswith(("{", "[")):
                value, end = json.JSONDecoder().raw_decode(rest)
                steps.append(_json_step(value))
                rest = rest[end:]  # and a remark may follow on its line
            else:
                steps += _command_steps(rest.partition("\n")[0])
        except ValueError as error:
            raise Unclassified(f"{example.place}: {error} See {Path(__file__).name} for the rules.") from None
        rest = rest.partition("\n")[2].strip()
    return steps


def _json_step(value):
    first = value[0] if isinstance(value, list) and value else value
    if "event" in first and first.get("cue") != "event":
        return Step("event", first)
    if "cue" in first:
        return Step("cue", value)
    if "mcpServers" in first:
        arguments = first["mcpServers"]["offbook"]["args"]
        return Step("synopsis", arguments[arguments.index("offbook") :])
    raise ValueError("This JSON is neither a cue nor an event.")


def _command_steps(line):
    line = line.strip().removeprefix("uv run ")
    words = shlex.split(line, comments=True)
    if not words or any(re.match(pattern, line) for pattern in NOT_RUN):
        return []
    if words[0] not in PROGRAMS:
        raise ValueError(f'Nothing here runs "{line}". Fence TOML as toml, and a diagram as text.')
    unquoted = re.sub(r'"[^"]*"', "", line)
    if words[0] == "offbook" and re.search(r" \[| [A-Z]{3,}\b", unquoted):
        return [Step("synopsis", words)]
    if re.search(r"['#;&|<>(){}^]| @", unquoted) or re.search(r'[$`%]|\\"', line):
        raise ValueError(f'"{line}" would be read differently by cmd or PowerShell.')
    return [Step(words[0], words)]
