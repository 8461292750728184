"""A TOML file that someone wrote, which can say on which line a mistake in it is."""

import re
import tomllib
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from common.errors import UserError
from common.names import actor_id
from server.base.files import read_text
from server.base.value_count import count_marks

MAX_TOML_BYTES, MAX_TOML_VALUES = 10_000_000, 500_000
MAX_KEY_PARTS = 64  # tomllib's time and memory grow with the square of it

Keys = tuple[str | int, ...]  # the way from the top of a file to a value

_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*\''''
_TOKEN = re.compile(rf"""{_STRING}|#[^\n]*|[][{{}},=\n]|[^][{{}},=\n"'#]+""", re.DOTALL)
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')[ \t]*+"""
_DEEP_KEY = re.compile(rf"(?:^|[{{,[])(?:{_KEY_PART}\.){{{MAX_KEY_PARTS}}}", re.MULTILINE)


class TomlFile:
    def __init__(self, path: Path) -> None:
        self.path, self.text = path, read_text(path, MAX_TOML_BYTES)
        if count_marks(self.text, ",[{=.") > MAX_TOML_VALUES:
            raise UserError(f"{path} has more than {MAX_TOML_VALUES:,} keys and values. Split it.")
        if deep := _DEEP_KEY.search(self.text):
            line = self.text.count("\n", 0, deep.end()) + 1
            raise UserError(f"{path}, line {line}: a key has more than {MAX_KEY_PARTS} dotted parts.")
        try:
            self.tables = {key.lower(): value for key, value in tomllib.loads(self.text).items()}
        except (ValueError, RecursionError) as error:  # a number of thousands of digits is a bare ValueError
            last_line = self.text.rstrip().count("\n") + 1
            cause = str(error).replace("at end of document", f"at the end, line {last_line}")
            raise UserError(f"{path} is not valid TOML: {cause}") from None

    def blame(self, keys: Keys, mistake: object) -> UserError:
        """The mistake is in the value at `keys`, and its words may tell which part of that."""
        line = _line_of(list(_spots(self.text)), keys, str(mistake))
        entry = ".".join(key for key in keys if isinstance(key, str)) if len(keys) > 1 else ""
        entry = f"cue {keys[1] + 1}" if entry == "cues" and isinstance(keys[1], int) else entry
        return UserError(f"{self.path}, line {line}{', ' * bool(entry)}{entry}: {mistake}")


class _Spot(NamedTuple):
    keys: Keys  # in lower case
    line: int
    value: str = ""


def _line_of(spots: list[_Spot], keys: Keys, mistake: str) -> int:
    keys = tuple(key.lower() if isinstance(key, str) else key for key in (*keys, *_keys_in(mistake)))
    while not (within := [spot for spot in spots if spot.keys[: len(keys)] == keys]) and keys:
        keys = keys[:-1]
    # A message names its cue before it names what is wrong with it.
    parts = [spot for spot in within if len(spot.keys) > len(keys) and spot.keys[-1] != "cue"]
    for word in re.findall(r'["`](.+?)["`]', mistake.partition("Did you mean")[0]):
        for spot in parts:
            if actor_id(word) in map(actor_id, (spot.value, *map(str, spot.keys[len(keys) :]))):
                return spot.line
    return within[0].line if within else 1


def _keys_in(mistake: str) -> Keys:
    """As msgspec gives them, or a routine does."""
    if step := re.match(r"Step (\d+):", mistake):
        return "steps", int(step[1]) - 1
    found = re.search(r"`\$([\w.\[\]]*?)(\[\.\.\.\].*)?`", mistake)
    return tuple(int(key) if key.isdigit() else key for key in re.findall(r"\w+", found[1] if found else ""))


def _spots(text: str) -> Iterator[_Spot]:
    """Every table and value of a text that is known to be TOML. tomllib keeps no lines."""
    tokens, line = deque[tuple[str, int]](), 1
    for token in _TOKEN.findall(text + "\n"):
        if token.strip(" \t") and not token.startswith("#"):
            tokens.append((token, line))
        line += token.count("\n")
    table: Keys = ()
    lengths = Counter[Keys]()  # of the arrays of tables
    while _next_item(tokens):
        if tokens[0][0] != "[":
            yield from _value(tokens, (*table, *_dotted(_up_to("=", tokens))))
            continue
        line, header, table = tokens[0][1], _up_to("\n", tokens), ()
        names = _dotted([token for token in header if token not in ("[", "]")])
        for depth, name in enumerate(names, 1):
            table += (name,)
            lengths[table] += header[1] == "[" and depth == len(names)
            table += (lengths[table] - 1,) if lengths[table] else ()
        yield _Spot(table, line)


def _value(tokens: deque[tuple[str, int]], keys: Keys) -> Iterator[_Spot]:
    (token, line), index = tokens.popleft(), 0
    yield _Spot(keys, line, token.strip(" \"'"))
    if token in ("[", "{"):
        while _next_item(tokens) not in ("]", "}"):
            yield from _value(tokens, (*keys, *((index,) if token == "[" else _dotted(_up_to("=", tokens)))))
            index += 1
        tokens.popleft()


def _next_item(tokens: deque[tuple[str, int]]) -> str:
    while tokens and tokens[0][0] in ("\n", ","):
        tokens.popleft()
    return tokens[0][0] if tokens else ""


def _up_to(end: str, tokens: deque[tuple[str, int]]) -> list[str]:
    return list(iter(lambda: tokens.popleft()[0], end))


def _dotted(tokens: list[str]) -> list[str]:
    nested: Any = tomllib.loads(f"{''.join(tokens)} = 0")
    names = []
    while nested:
        ((name, nested),) = nested.items()
        names.append(name.lower())
    return names
