"""A TOML file that someone wrote, which can say on which line a mistake in it is."""

import re
import secrets
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common.errors import Keys, UserError
from common.names import actor_id
from server.base.files import read_text
from server.base.value_count import count_marks

MAX_TOML_BYTES, MAX_TOML_VALUES = 10_000_000, 500_000
MAX_KEY_PARTS = 64  # tomllib's time and memory grow with the square of it

_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*\''''
_WORDS = rf"""(?:{_STRING}|[^][{{}},=\n"'#])++"""  # a key, or a plain value
_GAP = r"(?:\s|#[^\n]*+)*+"  # within a list, where a bracket that begins a line is no header
_TOKEN = re.compile(
    rf"(?P<header>^[ \t]*+\[\[?{_WORDS}\]\]?)|(?P<list>\[{_GAP})|,{_GAP}|#[^\n]*+|{_WORDS}="
    rf"|[ \t]++|(?P<value>{_WORDS}|\{{\s*+\}})",
    re.DOTALL | re.MULTILINE,
)
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?:^|[{{,[])(?:{_KEY_PART}\.){{{MAX_KEY_PARTS}}}", re.MULTILINE)


class TomlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = read_text(path, MAX_TOML_BYTES)
        if count_marks(self.text, ",[{=.") > MAX_TOML_VALUES:
            raise UserError(f"{path} has more than {MAX_TOML_VALUES:,} keys and values. Split it.")
        if deep := _DEEP_KEY.search(self.text):
            line = self.text.count("\n", 0, deep.end()) + 1
            raise UserError(f"{path}, line {line}: a key has more than {MAX_KEY_PARTS} dotted parts.")
        try:
            self.tables = _tables_in(self.text)
        except (ValueError, RecursionError) as error:  # a number of thousands of digits is a bare ValueError
            last_line = self.text.rstrip().count("\n") + 1
            cause = str(error).replace("at end of document", f"at the end, line {last_line}")
            raise UserError(f"{path} is not valid TOML: {cause}") from None

    def blame(self, keys: Keys, mistake: UserError | str) -> UserError:
        """The mistake is in the value at `keys`, and its own keys go on from there."""
        line = self._line_of((*keys, *mistake.keys) if isinstance(mistake, UserError) else keys)
        entry = ".".join(key for key in keys if isinstance(key, str)) if len(keys) > 1 else ""
        entry = f"cue {keys[1] + 1}" if entry == "cues" and isinstance(keys[1], int) else entry
        place = ", ".join(filter(None, (f"line {line}", entry)))
        return UserError(f"{self.path}, {place}: {mistake}")

    def _line_of(self, keys: Keys) -> int:
        """A key that the file lacks is passed over."""
        try:
            value = self.tables
            lines = _tables_in(_with_lines_for_values(self.text))
        except RecursionError:  # it was nested just shallowly enough for the first reading
            return 1
        for key in keys:
            direct = (part for name, *part in _parts(value, lines) if name == key)
            value, lines = next(direct, None) or next(_naming(key, value, lines), (value, lines))
        return _first_line(lines)


def _tables_in(text: str) -> dict[str, Any]:
    return {key.lower(): value for key, value in tomllib.loads(text).items()}


def _with_lines_for_values(text: str) -> str:
    """The same TOML with the number of its line for each value, and at the head of each list and table.

    tomllib keeps no lines, and tomlkit takes ten times as long to read a file.
    """
    own_key = secrets.token_hex(8)  # which the file cannot have
    line = 1
    counted = 0  # the characters whose line breaks have been counted

    def numbered(token: re.Match[str]) -> str:
        nonlocal line, counted
        line += text.count("\n", counted, token.start())
        counted = token.start()
        if token.lastgroup == "header":
            return f'{token[0]}\n"{own_key}" = {line}'
        return {"list": f"[{line},", "value": str(line)}.get(token.lastgroup or "", token[0])

    return _TOKEN.sub(numbered, text)


def _parts(value: Any, lines: Any) -> Iterator[tuple[str | int, Any, Any]]:
    """The key, the value and the lines of each."""
    if isinstance(value, dict):
        yield from ((key, part, lines[key]) for key, part in value.items())
    elif isinstance(value, list):
        yield from zip(range(len(value)), value, lines[len(lines) - len(value) :], strict=True)


def _naming(name: str | int, value: Any, lines: Any) -> Iterator[tuple[Any, Any]]:
    """The parts, at any depth, that have this name as their key or their value, however it is spelt."""
    waiting = list(_parts(value, lines))[::-1]  # dotted keys can nest deeper than calls can
    while waiting and isinstance(name, str):
        key, value, lines = waiting.pop()
        if actor_id(name) in (actor_id(word) for word in (key, value) if isinstance(word, str)):
            yield value, lines
        waiting += reversed(list(_parts(value, lines)))


def _first_line(lines: Any) -> int:
    while not isinstance(lines, int):
        lines = next(iter(lines.values() if isinstance(lines, dict) else lines), 1)
    return lines
