"""How much a JSON or TOML text holds, known before it is parsed.

Parsed, a value can take fifty times its bytes, so a limit on a file's size does not bound memory.
"""

MAX_JSON_VALUES = 2_000_000
TOO_MANY_VALUES = f"more than {MAX_JSON_VALUES:,} values"


def count_marks(text: str | bytes, marks: str) -> int:
    if isinstance(text, str):
        return sum(map(text.count, marks))
    return sum(map(text.count, marks.encode()))


def is_vast_json(text: str | bytes) -> bool:
    """Marks within strings count too, which only text far past its own limits would notice."""
    return len(text) > MAX_JSON_VALUES and count_marks(text, ",[{") > MAX_JSON_VALUES
