"""Ways to spoil a sample. Most keep its syntax, since a flipped byte seldom gets past the first check."""

import copy
import datetime
import json
import math
import re

import tomli_w

NUMBERS = [0, 1, -1, 2, 0.5, -0.0, 1e-9, 5e-324, 255, 65_536, 2**31, 2**63 - 1, 2**64, -(2**63), 10**400]
NUMBERS += [1e9, -1e9, 1e300, math.inf, -math.inf, math.nan]
TEXTS = [
    "",
    " ",
    "x",
    "0",
    "\0",
    "\n",
    "../x",
    "a/b.vrm",
    "{",
    "{0}",
    "{by.x}",
    "%s",
    "$target",
    "İ",
    "中",
    "😀",
]
TEXTS += ["²", "x" * 300, "x " * 3000]
OTHERS = [None, True, False, [], {}, [[]], [0, 0], [0, 0, 0], [0, 0, 0, 0], ["x"], [{}], {"x": 1}]
OTHERS += [datetime.date(2000, 1, 1)]
SCRAPS = [
    *"\n\n\n\r\t ()[]{}*_^@.!>~#=\\\"',;:|-&<\0é中😀İß²٣\u2028\u0301\ufeff。",
    "[[",
    "]]",
    "/*",
    "*/",
    "--",
]
SCRAPS += [" and ", " she ", " it ", " to ", "\n\n", '"""', "1e999", "nan", "-1", "9" * 5000, "x" * 300]
WORDS_OF_BYTES = [b"\x7f\x80\0\0", b"\x7f\x7f\xff\xff", b"\xff" * 4, bytes(4), b"\0\0\0\1", b"\x80\0\0\0"]


def few(dice):
    return range(dice.choice([1, 1, 1, 2, 2, 3, 6]))


def awkward(dice):
    return copy.deepcopy(dice.choice(dice.choice([NUMBERS, TEXTS, OTHERS])))


def mutated_data(data, dice):
    """A copy of a table or a list, with a few of its values, at any depth, changed."""
    whole, data = data, copy.deepcopy(data)
    for _ in few(dice):
        if not data:
            break
        (parent, key), (donor, donors_key) = _spot(data, dice), _spot(whole, dice)
        roll, other = dice.random(), copy.deepcopy(donor[donors_key])
        if roll < 0.1:
            del parent[key]
        elif roll < 0.2 and isinstance(parent, list):
            parent[key:key] = [copy.deepcopy(parent[key]) for _ in range(dice.choice([1, 2, 30]))]
        elif roll < 0.2:
            parent[dice.choice([str(donors_key), key.upper(), dice.choice(TEXTS)])] = parent.pop(key)
        elif roll < 0.3:
            parent[key] = other
        else:
            parent[key] = mutated_value(parent[key], dice)
    return data


def mutated_value(value, dice):
    """Mostly another of its own type."""
    if dice.random() < 0.25:
        return awkward(dice)
    match value:
        case bool():
            return not value
        case int():
            return dice.choice([value + 1, value - 1, value * 2, -value, 0, dice.choice(NUMBERS)])
        case float():
            return dice.choice([value * dice.choice([0, -1, 1e-6, 0.5, 2, 10]), dice.choice(NUMBERS)])
        case str():
            return dice.choice([mutated_text(value, dice), dice.choice(TEXTS)])
        case bytes():
            return mutated_bytes(value, dice)
        case [*items] if all(isinstance(item, int | float) for item in items):
            return [dice.choice([0, 0, 1, -1])] * len(items)
    return type(value)() if isinstance(value, list | dict) else awkward(dice)


def mutated_text(text, dice, scraps=()):
    words = re.findall(r"\w+", text[:20_000]) or ["x"]
    for _ in few(dice):
        lines, at, roll = text.split("\n"), dice.randint(0, len(text)), dice.random()
        if roll < 0.25:
            line = dice.randrange(len(lines))
            lines[line : line + dice.choice([0, 1, 3])] = dice.choices(lines, k=dice.choice([0, 1, 2]))
            text = "\n".join(lines)
        elif roll < 0.45:
            text = text.replace(dice.choice(words), dice.choice([*words, *scraps]), dice.choice([1, 3]))
        else:
            scrap = dice.choice(dice.choice([SCRAPS, scraps or SCRAPS]))
            times = dice.choice([1, 1, 1, 1, 2, 1 + 2000 // len(scrap)])
            text = text[:at] + scrap * times + text[at + dice.choice([0, 0, 1, 9]) :]
    return text


def mutated_bytes(data, dice):
    for _ in few(dice):
        at, roll = dice.randint(0, len(data)), dice.random()
        if roll < 0.1:
            data = data[:at]
        elif roll < 0.2:
            data = data[:at] + data[dice.randint(0, len(data)) :]
        elif roll < 0.5:
            data = data[:at] + dice.randbytes(1) + data[at + 1 :]
        else:
            at -= at % 4
            data = data[:at] + dice.choice([*WORDS_OF_BYTES, dice.randbytes(4)]) + data[at + 4 :]
    return data


def as_json(data):
    return json.dumps(data, default=str)


def as_toml(data):
    return tomli_w.dumps(_without_nulls(data))


def typed(text, dice, scraps=()):
    """As a file's bytes, now and then with slips in the typing or the saving."""
    data = (mutated_text(text, dice, scraps) if dice.random() < 0.15 else text).encode()
    return mutated_bytes(data, dice) if dice.random() < 0.03 else data


def _spot(data, dice):
    while True:
        key = dice.choice(list(data)) if isinstance(data, dict) else dice.randrange(len(data))
        if not (isinstance(data[key], list | dict) and data[key] and dice.random() < 0.9):
            return data, key
        data = data[key]


def _without_nulls(data):
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in data.items() if value is not None}
    return [_without_nulls(item) for item in data if item is not None] if isinstance(data, list) else data
