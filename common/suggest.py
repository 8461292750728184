"""What to offer for a name that is not known."""

import difflib
from collections.abc import Collection


def suggest(name: str, known: Collection[str]) -> str:
    """The end of an error message about an unknown name: the nearest known one, or else all of them."""
    if close := difflib.get_close_matches(name[:64], known, n=1):
        return f'Did you mean "{close[0]}"?'
    shown = list(known)[:30]
    return f"Choose from: {', '.join(shown)}{', ...' if len(known) > len(shown) else ''}."
