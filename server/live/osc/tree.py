"""The address space as OSCQuery's nodes, from the cues' definitions."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import inspect

from server.cues import CUES, MAX_TURN_DEGREES
from server.cues.fields import Field, particular_fields
from server.live.osc.levels import READ_ONLY, Levels
from server.live.osc.space import ROOT, faders_of, subjects_of
from server.stage.checking import NAMED, NAMED_BY_CUE
from server.stage.frame import Cast

NO_VALUE, READ, WRITE, READ_AND_WRITE = range(4)
MAX_CHOICES = 200
NEED_THEIR_FIRST_FIELD = ("say", "append", "look", "turn", "story", "nature", "clip")

Node = dict[str, Any]


def container(path: str, description: str, children: Sequence[Node]) -> Node:
    contents = {child["FULL_PATH"].rpartition("/")[2]: child for child in children}
    return {"FULL_PATH": path, "DESCRIPTION": description, "ACCESS": NO_VALUE, "CONTENTS": contents}


def method(path: str, description: str, tags: str, values: Sequence[Any], access: int = WRITE) -> Node:
    """Some clients need a value even where it cannot be read, so there it is a stand-in."""
    return {"FULL_PATH": path, "DESCRIPTION": description, "ACCESS": access, "TYPE": tags, "VALUE": values}


class Tree:
    def __init__(self, cast: Cast, library: Mapping[str, Sequence[str]]) -> None:
        """`library` has the names that a cue's first field can take, by the cue."""
        self._library = library
        self._takers = {cue: set(subjects_of(cue, cast)) for cue in CUES}
        self.kinds = {member.id: "actor" for member in cast.members}
        self.kinds |= {thing.id: thing.kind for thing in cast.whole_things}

    def subject(self, name: str, levels: Levels) -> Node:
        """An actor, a thing or the stage."""
        path = f"/{ROOT}/{name}"
        nodes = [self._cue(name, cue, levels) for cue, takers in self._takers.items() if name in takers]
        for word, meaning in READ_ONLY.items():
            if (at := f"{path}/{word}") in levels:
                nodes.append(method(at, meaning, "f", [levels[at]], READ) | {"RANGE": [{"MIN": 0, "MAX": 1}]})
        return container(
            path, f"The {self.kinds[name]}." if name in self.kinds else "The whole stage.", nodes
        )

    def _cue(self, subject: str, cue: str, levels: Levels) -> Node:
        path = f"/{ROOT}/{subject}/{cue}"
        summary = (CUES[cue].__doc__ or "").strip().splitlines()[0]
        faders = faders_of(cue, self._named(("actor",), subject))
        if faders or cue == "like":
            nodes = [
                _number(f"{path}/{word}", field.meaning, field, levels) for word, field in faders.items()
            ]
            return container(path, summary, nodes)
        fields = particular_fields(CUES[cue])
        if cue == "pose":
            root = [field for field in fields if field.name in ("position", "facing")]
            return container(
                path, summary, [self._first(f"{path}/{f.name}", f.meaning, f, [], levels) for f in root]
            )
        if not fields or _is_a_button(cue, fields[0]):
            return method(path, summary, "N", [None])
        node = self._first(path, summary, fields[0], self._choices(subject, cue, fields[0]), levels)
        for field in (field for field in fields[1:] if field.required):
            more = self._first(path, summary, field, self._choices(subject, cue, field), {})
            node["RANGE"] = [*node.get("RANGE", [{}]), *more.get("RANGE", [{}])]
            node |= {key: node[key] + more[key] for key in ("TYPE", "VALUE")}
        return node

    def _first(self, path: str, summary: str, field: Field, choices: Sequence[str], levels: Levels) -> Node:
        """A method that takes this field alone."""
        match field.kinds[0]:
            case inspect.FloatType() | inspect.IntType():
                return _number(path, summary, field, levels)
            case inspect.BoolType():
                return _number(path, summary, field, levels) | {
                    "RANGE": [{"MIN": 0, "MAX": 1, "VALS": [0, 1]}]
                }
            case inspect.ListType(item_type=inspect.FloatType() as axis) if not choices:
                return method(path, summary, "ff", [0.0, 0.0]) | {
                    "RANGE": [{"MIN": axis.ge, "MAX": axis.le}] * 2
                }
        return method(path, summary, "s", [""]) | ({"RANGE": [{"VALS": choices}]} if choices else {})

    def _choices(self, subject: str, cue: str, field: Field) -> Sequence[str]:
        if field.words or cue in self._library:
            return (field.words or self._library[cue])[:MAX_CHOICES]
        if not any(isinstance(kind, inspect.StrType) for kind in field.kinds):
            return []
        return self._named(NAMED_BY_CUE.get(CUES[cue], NAMED).get(field.name, ()), subject)

    def _named(self, kinds: Sequence[str], but: str) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds and name != but][:MAX_CHOICES]


def _is_a_button(cue: str, first: Field) -> bool:
    """Whether it is mostly given with nothing, as `hush` is. A few need their optional first field."""
    is_a_control = isinstance(first.default, bool | float)
    return not (first.required or is_a_control or cue in NEED_THEIR_FIRST_FIELD)


def _number(path: str, description: str, field: Field, levels: Levels) -> Node:
    least, most = getattr(field.kinds[0], "ge", 0.0), getattr(field.kinds[0], "le", 1.0)
    if most == MAX_TURN_DEGREES:  # a hundred turns would make a poor dial
        least = -180
        most = 180
    level = levels.get(path, float(min(max(0.0, least), most)))
    node = method(path, description, "f", [level], READ_AND_WRITE if path in levels else WRITE)
    return node | {"RANGE": [{"MIN": least, "MAX": most}]}
