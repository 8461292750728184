"""The rules of import in docs/architecture.md."""

import ast
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = {"affect", "motion", "voice", "server", "offbook", "clients", "benchmarks", "tools", "tests"}


def imported_by(folder):
    """The top-level packages. A relative import counts as none."""
    imported = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
            elif isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
    assert imported
    return imported


@pytest.mark.parametrize("package", ["affect", "motion", "voice"])
def test_inner_packages_import_no_other(package):
    assert imported_by(package) & PACKAGES == {package}


def test_the_server_imports_only_the_inner_packages_and_the_client():
    assert imported_by("server") & PACKAGES == {"affect", "motion", "voice", "server", "offbook"}


@pytest.mark.parametrize("client", ["python", "blender", "maya", "unreal"])
def test_clients_import_none_of_the_application(client):
    assert imported_by(f"clients/{client}") & PACKAGES <= {"offbook"}


def test_the_core_of_the_plug_ins_needs_only_the_standard_library():
    assert imported_by("clients/core") <= sys.stdlib_module_names
