"""Read BVH."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from common.arrays import Floats, Ints
from server.avatars.nodes import NodeTree
from server.clips.errors import ClipError
from server.clips.limits import SLOWEST_RATE, check_joint_count
from server.clips.source import SourceFile, SourceMotion, pose_from, usual_rate

CHANNELS = ("xposition", "yposition", "zposition", "xrotation", "yrotation", "zrotation")
LARGEST_VALUE = 1e8
NEAR_ZERO = 0.2  # of a position, in lengths of its offset
SHORTEST_FRAME_S = 1e-4
_WORD = re.compile(r"[{}]|[^\s{}]+")
_TIMING = re.compile(r"\s*Frames\s*:?\s*\d+\s+Frame\s*Time\s*:?\s*(\S+)", re.I)


@dataclass
class _BvhJoint:
    name: str
    parent: int
    is_tip: bool
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    columns: list[tuple[int, int]] = field(default_factory=list)  # each with its index in CHANNELS


def read_bvh(text: str) -> SourceFile:
    text = text.rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")
    words = _BvhWords(text)
    joints = _hierarchy(words)
    if not (timing := _TIMING.match(text, words.end)):
        raise ClipError('MOTION must be followed by "Frames: 100" and "Frame Time: 0.0333".', words.line)
    line = text.count("\n", 0, timing.end()) + 1
    if not SHORTEST_FRAME_S <= (frame_s := _number(timing[1], line)) <= 1 / SLOWEST_RATE:
        raise ClipError(f"Its frame time is {frame_s:g}. Give it in seconds, such as 0.0333.", line)
    # Editors often leave the count of frames as it was, so the rows decide.
    rows = _BvhRows(joints, text[timing.end() :].split("\n"), line)
    tree = NodeTree([joint.name for joint in joints], dict(enumerate(joint.parent for joint in joints)))
    moved = frozenset(node for node, joint in enumerate(joints) if joint.columns)
    motion = SourceMotion("", usual_rate(1 / frame_s), len(rows.lines), moved, rows.local, lambda _: {})
    tips = frozenset(node for node, joint in enumerate(joints) if joint.is_tip)
    return SourceFile("BVH", tree, {"zero pose": pose_from(tree, rows.unturned)}, [motion], tips=tips)


class _BvhWords:
    def __init__(self, text: str) -> None:
        self.text, self.end, self.line = text, 0, 1

    def take(self) -> str:
        if not (found := _WORD.search(self.text, self.end)):
            raise ClipError("It ends before its MOTION. Copy or export it again.", self.line)
        self.line += self.text.count("\n", self.end, found.start())
        self.end = found.end()
        return found[0]

    def name(self) -> str:
        """All up to the opening brace, since a name may have spaces."""
        found = re.compile(r"([^\n{]*+)\s*+\{").match(self.text, self.end)
        if not found:
            raise ClipError('A "{" must follow the name of a joint.', self.line)
        self.line += found[0].count("\n")
        self.end = found.end()
        return found[1].strip()

    def number(self) -> float:
        return _number(self.take(), self.line)


def _hierarchy(words: _BvhWords) -> list[_BvhJoint]:
    if not words.text.strip():
        raise ClipError("It is empty.")
    if words.take().upper() != "HIERARCHY":
        raise ClipError("It does not start with HIERARCHY, so it is not BVH.", words.line)
    joints: list[_BvhJoint] = []
    inside, width = -1, 0
    said = set[tuple[int, str]]()
    while (keyword := (word := words.take()).upper()) != "MOTION":
        if keyword in ("ROOT", "JOINT", "END"):
            name = words.name()
            joints.append(_BvhJoint("" if keyword == "END" else name, inside, keyword == "END"))
            check_joint_count(len(joints), words.line)
            inside = len(joints) - 1
        elif inside < 0 or keyword not in ("}", "OFFSET", "CHANNELS") or (inside, keyword) in said:
            raise ClipError(f'"{word[:40]}" does not belong here. Check the braces and counts.', words.line)
        else:
            said.add((inside, keyword))
            if keyword == "}":
                inside = joints[inside].parent
            elif keyword == "OFFSET":
                joints[inside].offset = [words.number() for _ in range(3)]
            else:
                joints[inside].columns = list(enumerate(_channels(words), width))
                width += len(joints[inside].columns)
    if inside >= 0:
        raise ClipError(f'The joint "{joints[inside].name[:40]}" lacks its closing "}}".', words.line)
    return joints


def _channels(words: _BvhWords) -> Iterator[int]:
    """Some tools write scales too, which count as -1 and are passed over."""
    if (count := words.number()) not in range(10):
        raise ClipError(f"A joint cannot have {count:g} channels.", words.line)
    for _ in range(int(count)):
        name = (word := words.take()).lower()
        if name not in (*CHANNELS, "xscale", "yscale", "zscale"):
            raise ClipError(f'"{word[:40]}" is not a channel, such as Xrotation.', words.line)
        yield CHANNELS.index(name) if name in CHANNELS else -1


def _number(word: str, line: int) -> float:
    try:
        value = float(word)
    except ValueError:
        advice = "Write a point for the decimal comma." if "," in word else "Export it again."
        raise ClipError(f'"{word[:40]}" is not a number. {advice}', line) from None
    if not abs(value) <= LARGEST_VALUE:
        fault = "not a number" if math.isnan(value) else "far too large"
        raise ClipError(f'"{word[:40]}" is {fault}. Export it again.', line)
    return value


class _BvhRows:
    def __init__(self, joints: list[_BvhJoint], lines: list[str], first_line: int) -> None:
        self.joints, self.width = joints, sum(len(joint.columns) for joint in joints)
        self.lines = {number: line for number, line in enumerate(lines, first_line) if line.strip()}
        if not self.lines:
            raise ClipError("It has no animation: no frames follow its frame time.", first_line)
        self.first = np.array(self._row(next(iter(self.lines))))
        self.adds_offsets = self._adds_offsets()

    @cached_property
    def values(self) -> Floats:
        with suppress(ValueError):
            values = np.loadtxt(self.lines.values(), comments=None, ndmin=2)
            if abs(values).max() <= LARGEST_VALUE:
                return values
        return np.array([self._row(number) for number in self.lines])  # slowly, to find the line at fault

    def local(self, node: int, frames: Ints) -> Floats:
        matrices = np.tile(np.eye(4), (len(frames), 1, 1))
        matrices[:, :3, 3] = offset = self.joints[node].offset
        for column, channel in self.joints[node].columns:
            values = self.values[frames, column]
            if channel >= 3:
                a, b = (channel + 1) % 3, (channel + 2) % 3
                cos, sin = np.cos(angles := np.radians(values)[:, None]), np.sin(angles)
                first, second = matrices[:, :3, a], matrices[:, :3, b]
                matrices[:, :3, a], matrices[:, :3, b] = (
                    cos * first + sin * second,
                    cos * second - sin * first,
                )
            elif channel >= 0:
                matrices[:, channel, 3] = values + self.adds_offsets * offset[channel]
        return matrices

    def unturned(self, node: int) -> Floats:
        """Some tools leave the offsets at zero, and give a bone's length only in its position channels."""
        matrix = np.eye(4)
        matrix[:3, 3] = offset = self.joints[node].offset
        for column, channel in self.joints[node].columns:
            if 0 <= channel < 3 and not any(offset):
                matrix[channel, 3] = self.first[column]
        return matrix

    def _adds_offsets(self) -> bool:
        """Most tools write a joint's whole position. Some write how far it is from its offset."""
        votes = []
        for joint in self.joints:
            position = [self.first[column] for column, channel in joint.columns if 0 <= channel < 3]
            if joint.parent >= 0 and position and any(joint.offset):
                votes.append(math.hypot(*position) < NEAR_ZERO * math.hypot(*joint.offset))
        return 2 * sum(votes) > len(votes)

    def _row(self, number: int) -> list[float]:
        if len(words := self.lines[number].split()) != self.width:
            raise ClipError(
                f"This frame has {len(words):,} values, and the joints have {self.width:,} channels. "
                "Copy or export it again.",
                number,
            )
        return [_number(word, number) for word in words]
