"""The built-in library is many files, and a later one would silently replace an earlier one's entry."""

import tomllib
from collections import Counter

from server.library.catalogue import BUILT_IN


def test_no_name_is_defined_twice():
    files = [tomllib.loads(path.read_text(encoding="utf-8")) for path in BUILT_IN.glob("*.toml")]
    tables = [(kind, table) for file in files for kind, table in file.items() if isinstance(table, dict)]
    counts = Counter((kind, name) for kind, table in tables for name in table)
    assert ("event", "rebuff") in counts and [key for key, count in counts.items() if count > 1] == []
