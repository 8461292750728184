"""What to tell someone who lacks an optional dependency."""


def how_to_install(extra: str) -> str:
    """From the clone, since the name on a package index is not ours."""
    return f'In your clone, run `uv sync --extra {extra}`, or `pip install ".[{extra}]"`.'
