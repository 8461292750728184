"""BVH as tools really write it reads as a clean one does, or is refused by its line."""

import re
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from common.errors import UserError
from server.clips.excerpt import WHOLE, Excerpt
from server.importing.reading import read_animation
from tests.clip_files import Acted

ACTED = Acted("cmu")
CLEAN = ACTED.bvh()
LINES = CLEAN.splitlines()
FIRST_ROW = LINES.index("MOTION") + 4  # as an editor numbers it

SPELLINGS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "braces on the same line": lambda text: text.replace("\n{\n", " { ").replace("\n}", " }"),
    "names with spaces": lambda text: re.sub("(Left|Right)", r"\1 ", text),
    "too many frames counted": lambda text: text.replace("Frames: 21", "Frames: 9999999999"),
    "too few frames counted": lambda text: text.replace("Frames: 21", "Frames: 20"),
    "exponents": lambda text: re.sub(r"-?\d+\.\d+", lambda it: f"{float(it[0]):+.9E}", text),
    "blank lines": lambda text: text.replace("\n", " \n\n") + "\n \n",
    "no last line break": str.rstrip,
    "lower case": str.lower,
    "a DOS end mark": lambda text: text + "\x1a",
}


def read(text, excerpt=WHOLE):
    return read_animation(Path("walk.bvh"), excerpt, text.encode() if isinstance(text, str) else text)


def with_row(words):
    lines = LINES.copy()
    lines[FIRST_ROW + 1] = " ".join(words(lines[FIRST_ROW + 1].split()))
    return "\n".join(lines)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_reads_the_same(spelling):
    found, clean = read(SPELLINGS[spelling](CLEAN)), read(CLEAN)
    assert all(np.array_equal(a, b) for a, b in zip(found, clean, strict=True))


@pytest.mark.parametrize("order", ["".join(axes) for axes in permutations("XYZ")])
def test_any_order_of_channels(order):
    assert max(ACTED.errors(read(ACTED.bvh(order)))) < 0.01


@pytest.mark.parametrize("positions", ["all", "added"])
def test_positions_on_every_joint(positions):
    assert max(ACTED.errors(read(ACTED.bvh(positions=positions)))) < 0.01


def test_lengths_that_only_the_positions_give():
    assert max(ACTED.errors(read(re.sub("OFFSET .*", "OFFSET 0 0 0", ACTED.bvh(positions="all"))))) < 0.01


REFUSALS = {
    "It is empty": "",
    "line 1, .* not BVH": "<html>",
    f'line {FIRST_ROW + 2}, .*"nan" is not a number': with_row(lambda it: ["nan", *it[1:]]),
    f'line {FIRST_ROW + 2}, .*"1e30" is far too large': with_row(lambda it: [*it[1:], "1e30"]),
    f"line {FIRST_ROW + 2}, .* 68 values, and the joints have 69": with_row(lambda it: it[1:]),
    f"line {len(LINES)}, .* values": CLEAN[:-100],
    "line 8, .* decimal comma": CLEAN.replace(".", ","),
    'line 9, .*"Wrotation" is not a channel': CLEAN.replace("Zrotation", "Wrotation"),
    'lacks its closing "}"': CLEAN.replace("}\nMOTION", "MOTION"),
    "ends before its MOTION": CLEAN.partition("MOTION")[0],
    "no animation": "\n".join(LINES[: FIRST_ROW - 1]),
    "frame time is 0": re.sub("Time: .*", "Time: 0", CLEAN),
    "not a humanoid .* leftLowerArm, leftHand": CLEAN.replace("LeftForeArm", "Wing").replace(
        "LeftHand", "Tip"
    ),
    "no length": re.sub("OFFSET .*", "OFFSET 0 0 0", CLEAN),
    "10 km from the origin": with_row(lambda it: ["9e7", *it[1:]]),
    "more than 10,000 joints": "HIERARCHY\n" + "ROOT a { }\n" * 10_001,
    "nested more than 200 deep": CLEAN.replace("End Site\n{", "JOINT a { " * 300 + "} " * 299, 1),
    "not UTF-8": CLEAN.replace("Reference", "Référence").encode("cp1252"),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(cause):
    with pytest.raises(UserError, match=f"^walk.bvh.*{cause}"):
        read(REFUSALS[cause])


def test_too_long_a_clip_is_refused_but_a_part_of_it_is_not():
    text = re.sub("Time: .*", "Time: 1", CLEAN) + f"{LINES[-1]}\n" * 1300
    with pytest.raises(UserError, match="a clip may last 20"):
        read(text)
    assert read(text, Excerpt("", 1000, 1010)).seconds == 10


@pytest.mark.parametrize(
    ("excerpt", "cause"),
    [
        (Excerpt("", 5), "It ends at 0.67 s"),
        (Excerpt("", 0.5, 0.2), "the end must not be before"),
        (Excerpt("", float("nan")), "The start must be"),
        (Excerpt("run"), 'no animation "run"'),
    ],
)
def test_an_excerpt_that_is_not_there(excerpt, cause):
    with pytest.raises(UserError, match=cause):
        read(CLEAN, excerpt)
