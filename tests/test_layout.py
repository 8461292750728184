"""The rules of docs/architecture.md that import-linter cannot see."""

import ast
import sys
from collections import Counter
from pathlib import Path

import pytest

from motion.api import Body, Face

ROOT = Path(__file__).parent.parent
APPLICATION = ("common", "affect", "motion", "voice", "server")
PACKAGES = {*APPLICATION, "offbook", "clients", "benchmarks", "tools", "tests"}
HANDLES = {"body": Body, "bodies": Body, "face": Face}


def nodes_of(*folders):
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield path.relative_to(ROOT).as_posix(), node


def imported_by(*folders):
    """The top-level packages. A relative import counts as none."""
    imported = set()
    for _, node in nodes_of(*folders):
        if isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module.partition(".")[0])
        elif isinstance(node, ast.Import):
            imported.update(alias.name.partition(".")[0] for alias in node.names)
    assert imported
    return imported


def last_name(node):
    """Of `a.b`, `a["b"]` or `b`. Any other subscript is passed over, so that of `b[slot]` is `b` too."""
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(str(name))):
            return name
        case ast.Subscript(value):
            return last_name(value)


def touches_a_body(node):
    """Whether it reads or writes a field of one, or gives one a name that this could not follow."""
    if isinstance(node, ast.Attribute | ast.Subscript):
        handle = HANDLES.get(last_name(node.value))
        return bool(handle) and last_name(node) in set(handle.dtype.names) - {"values"}
    if isinstance(node, ast.arg):
        return last_name(node.annotation) in ("Body", "Face") and node.arg not in HANDLES
    if isinstance(node, ast.Assign):
        values, targets = (getattr(it, "elts", [it]) for it in (node.value, node.targets[0]))
        return any(
            isinstance(value, ast.Attribute)
            and value.attr == "body"
            and (isinstance(value.value, ast.Subscript) or last_name(value.value) in ("ctx", "actor"))
            and last_name(target) != "body"
            for value, target in zip(values, targets, strict=False)
        )
    return False


def test_only_motion_touches_a_bodys_fields():
    nodes = nodes_of("common", "affect", "voice", "server")
    assert [f"{path}:{node.lineno}" for path, node in nodes if touches_a_body(node)] == []


@pytest.mark.parametrize(
    "code",
    [
        "ctx.body.route.active = False",
        "speed = world[who].body.root.velocity",
        'world.records["body"]["root"]',
        'world.bodies[slot]["gaze"]',
        "actor.face.winking = True",
        "mine, side = world[who].body, 0",
        "def move(figure: Body): ...",
    ],
)
def test_each_way_into_a_body_would_be_noticed(code):
    assert any(map(touches_a_body, ast.walk(ast.parse(code))))


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name.lstrip("_") for _, node in nodes_of(*APPLICATION) if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_the_application_imports_nothing_else_here_but_the_client():
    assert imported_by(*APPLICATION) & PACKAGES == {*APPLICATION, "offbook"}


@pytest.mark.parametrize("client", ["python", "blender", "maya", "unreal"])
def test_clients_import_none_of_the_application(client):
    assert imported_by(f"clients/{client}") & PACKAGES <= {"offbook"}


def test_the_core_of_the_plug_ins_needs_only_the_standard_library():
    assert imported_by("clients/core") <= sys.stdlib_module_names
